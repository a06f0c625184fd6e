package contract

import (
	"fmt"
	"slices"
)

// findings returns the findings, or the questions, of a section that stands beside
// the given verdict. Beside an error, it returns those that come before the doubt.
func (s section) findings(stated Verdict) ([]string, error) {
	items := s.items()
	followsNone := len(items) > 0 && items[0].isNone()
	items = slices.DeleteFunc(items, item.isNone)
	// However terse its first point, a list of several is no way to say "none".
	isList := len(items) > 1 && items[0][0].form == bullet && !cites(items[0][0].body)
	var found []string
	for _, it := range items {
		said := it.text()
		switch {
		case !it.fits(items[0]) || it.mayBeSeveral():
			return found, leftOver(said)
		case followsNone && (s.kind != blocking || !opensWithPlace(said)),
			s.mayVeto(stated) && !it.isFault(),
			len(found) == 0 && !isList && it.mayBeNone():
			return found, fmt.Errorf("%s may be a finding, or may mean \"none\"", quote(said))
		}
		found = append(found, said)
	}
	return found, nil
}

// fits reports whether an item is of a kind with the first of its section. One that
// is not may be of another weight, whatever it says. A quotation is never sure.
func (it item) fits(first item) bool {
	sameList := it[0].form == bullet && first[0].isListed()
	return it[0].form != quoted && (it[0].form == first[0].form || sameList)
}

// mayVeto reports whether a finding in s would overrule the stated verdict.
func (s section) mayVeto(stated Verdict) bool { return s.kind == blocking && stated != Rework }
