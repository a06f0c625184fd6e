package contract

import (
	"errors"
	"fmt"
	"slices"

	"github.com/agy-review/agy-review/internal/text"
)

// A claim is a part of an answer that its restatement must keep.
type claim struct {
	places    []string // as "path:line"
	isFinding bool     // it needs an item of its own, even if it cites no place
	blocks    bool     // it is clearly a blocking finding
	stray     bool     // it stood outside the sections, and may repeat a finding
}

// ParseRestated reads second, which restates the unclear answer first. Besides
// what [Parse] refuses, it refuses a restatement that softens a REWORK, closes an
// earlier finding that was open, or loses a finding or the place of one.
func ParseRestated(first, second string, shape Shape) (Review, error) {
	restated, err := Parse(second, shape)
	if err != nil {
		return Review{}, fmt.Errorf("the restatement is unclear too: %w", err)
	}
	original := read(first, shape)
	if original.saysRework() && restated.Verdict.Passes() {
		return Review{}, errors.New("the restatement turns REWORK into a pass")
	}
	for i, outcome := range original.Earlier {
		if now := restated.Earlier[i].Status; outcome.Status == Open && now != Open {
			return Review{}, fmt.Errorf("the restatement turns earlier finding E%d from open to %s", i+1, now)
		}
	}
	if err := checkPlaces(original.claims, restated); err != nil {
		return Review{}, err
	}
	if err := checkCounts(original.claims, restated); err != nil {
		return Review{}, err
	}
	return restated, nil
}

var (
	// reworkLine has the word where a verdict stands, under any label in any language.
	reworkLine = text.Pattern(`(?:^|[:：|] ?)\W*REWORK\b`)
	refusal    = text.Pattern(`(?i)\brework\b|(?:\bnot|n't) (?:\w+ )?(?:ship|merge)`)
)

// saysRework reports whether an answer gives REWORK anywhere, however unclear the rest is.
func (r *reading) saysRework() bool {
	for _, s := range r.sections {
		if s.kind.holdsFindings() {
			continue
		}
		for i, l := range append([]line{s.head}, s.lines...) {
			said := plain(l.body)
			v, _ := statedVerdict(l)
			switch {
			case l.quoted && r.Stated != "", echoLine().MatchString(said):
			case v == Rework, reworkLine().MatchString(said):
				return true
			case s.kind == verdict && i == 1 && v == "" && !verdictWord().MatchString(said) && refusal().MatchString(said):
				return true
			}
		}
	}
	return false
}

// ownPlaces returns where a finding is: its first place, and any that opens a
// line. Other places are only evidence.
func (it item) ownPlaces() []string {
	return append(places(it.text, 1), openingPlaces(it.text)...)
}

// doubtfulClaim returns what must be kept of an item that may only be a way to
// say "none". A place in the middle of such an item is the reason for the "none".
func (it item) doubtfulClaim(kind sectionKind, afterNone bool) claim {
	clause := firstClause(it.text)
	explainsNone := afterNone && kind == blocking && !it.marked && !opensWithPlace(it.text)
	switch {
	case it.isFault() && !explainsNone:
		return claim{places: places(it.text, -1), isFinding: it.marked || !afterNone, stray: true}
	case it.marked && !cites(it.text) && !it.mayBeNone() && !it.opensWithDenial() && !praise.covers(it.text):
		return claim{isFinding: true, stray: true}
	case reservations.occursIn(it.text), cites(clause) && !negatives.opens(clause) && !explainsNone:
		return claim{places: places(it.text, -1), stray: true}
	}
	return claim{places: openingPlaces(it.text[len(clause):]), stray: true}
}

func checkPlaces(claims []claim, restated Review) error {
	findings := slices.Concat(restated.Blocking, restated.NonBlocking, restated.Questions)
	for _, outcome := range restated.Earlier {
		findings = append(findings, outcome.Why)
	}
	inBlocking := newPlaceSet(restated.Blocking)
	inFindings := newPlaceSet(findings)
	inReason := newPlaceSet([]string{restated.Reason})
	for _, c := range claims {
		for i, p := range c.places {
			switch {
			case !inFindings.has(p) && (c.isFinding && i == 0 || !inReason.has(p)):
				return fmt.Errorf("the restatement loses the finding at %s", text.Clip(p, 120))
			case c.blocks && i == 0 && !inBlocking.has(p):
				return fmt.Errorf("the restatement moves the finding at %s out of Blocking", text.Clip(p, 120))
			}
		}
	}
	return nil
}

// checkCounts finds the loss of a finding that has no place, or shares its place.
func checkCounts(claims []claim, restated Review) error {
	findings := 0
	blockers := 0
	counted := make(map[string]bool) // places
	for _, stray := range []bool{false, true} {
		for _, c := range claims {
			repeats := stray && len(c.places) > 0 && counted[c.places[0]]
			if c.stray != stray || !c.isFinding || repeats {
				continue
			}
			findings++
			if c.blocks {
				blockers++
			}
			if len(c.places) > 0 {
				counted[c.places[0]] = true
			}
		}
	}
	if len(restated.Blocking) < blockers {
		return fmt.Errorf("the restatement keeps %d of %s", len(restated.Blocking), text.Count(blockers, "blocking finding"))
	}
	if kept := len(restated.Blocking) + len(restated.NonBlocking) + len(restated.Questions); kept < findings {
		return fmt.Errorf("the restatement keeps %d of %s", kept, text.Count(findings, "finding"))
	}
	return nil
}
