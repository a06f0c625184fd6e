package contract

import (
	"fmt"
	"slices"
)

// findings returns the findings, or the questions, of a section that stands beside
// the given verdict.
func (s section) findings(stated Verdict) ([]string, error) {
	switch {
	case s.kind == verdict || s.kind == earlierFindings:
		return nil, nil // each has a reader of its own
	case !s.holdsFindings():
		return nil, s.checkUnasked()
	}
	all := s.items()
	items := slices.DeleteFunc(slices.Clone(all), item.isNone)
	var found []string
	for _, it := range items {
		said := it.text()
		switch {
		case !it.fits(items[0]) || it.mayBeSeveral():
			return nil, leftOver(said)
		case all[0].isNone() && (s.kind != blocking || !opensWithPlace(said)),
			s.mayVeto(stated) && !it.isFault(),
			len(found) == 0 && it.mayBeNone():
			return nil, fmt.Errorf("%s may be a finding, or may mean \"none\"", quote(said))
		}
		found = append(found, said)
	}
	return found, nil
}

// fits reports whether an item is of a kind with the first of its section. One that
// is not may be of another weight, whatever it says. A quotation is never sure.
func (it item) fits(first item) bool {
	return it[0].form != quoted && it[0].isMarked() == first[0].isMarked() && it[0].isTitle() == first[0].isTitle()
}

// mayVeto reports whether a finding in s would overrule the stated verdict.
func (s section) mayVeto(stated Verdict) bool { return s.kind == blocking && stated != Rework }
