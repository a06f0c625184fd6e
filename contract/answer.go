package contract

import (
	"errors"
	"fmt"
	"slices"
)

// A Verdict is the reviewer's advice.
type Verdict string

// The verdicts, from best to worst.
const (
	Ship         Verdict = "SHIP"
	ShipWithNits Verdict = "SHIP WITH NITS"
	Rework       Verdict = "REWORK"
)

// Passes reports whether v is SHIP or SHIP WITH NITS.
func (v Verdict) Passes() bool { return v == Ship || v == ShipWithNits }

// Beside returns the verdict that counts when v is stated beside some open
// blocking findings: with even one, it is REWORK.
func (v Verdict) Beside(blockers int) Verdict {
	if blockers > 0 {
		return Rework
	}
	return v
}

// A Status is what became of a finding from an earlier round.
type Status string

// The statuses.
const (
	Fixed    Status = "fixed"
	Open     Status = "open"
	Answered Status = "answered"
)

// An Outcome is the reviewer's word on one earlier finding.
type Outcome struct {
	Status Status
	Why    string
}

// A Review is a parsed answer. Its texts are the model's own Markdown.
type Review struct {
	Verdict     Verdict // REWORK if there is a blocking finding, and otherwise Stated
	Stated      Verdict // as the model wrote it
	Reason      string
	Blocking    []string
	NonBlocking []string
	Questions   []string
	Earlier     []Outcome // of E1, E2 and so on
}

// Parse reads an answer that was asked for in the given shape. An error says, in
// one short clause, what is unclear.
func Parse(answer string, shape Shape) (Review, error) {
	sections := split(answer)
	stated, reason, err := findVerdict(sections)
	if err != nil {
		return Review{}, err
	}
	found := make(map[sectionKind][]string)
	var statuses []item
	whole := false
	for _, s := range sections {
		var findings []string
		switch {
		case s.holdsFindings():
			findings, err = s.findings(stated)
		case s.kind == earlierFindings:
			statuses = append(statuses, s.statusItems()...)
		case s.kind != verdict:
			err = s.checkUnasked()
		}
		if err != nil {
			return Review{}, err
		}
		found[s.kind] = append(found[s.kind], findings...)
		// An empty section at the very end is one that was cut off.
		whole = whole || s.kind == blocking && (len(s.lines) > 0 || !s.last)
	}
	if !whole {
		return Review{}, errors.New("the answer has no Blocking section, so it may have been cut off")
	}
	earlier, err := readStatuses(statuses, shape.Earlier)
	if err != nil {
		return Review{}, err
	}
	r := Review{
		Verdict:     stated.Beside(len(found[blocking])),
		Stated:      stated,
		Reason:      reason,
		Blocking:    found[blocking],
		NonBlocking: found[nonBlocking],
		Questions:   found[questions],
		Earlier:     earlier,
	}
	if err := r.checkPass(sections); err != nil {
		return Review{}, err
	}
	return r, nil
}

// ParseFirst is [Parse] for an answer that can still be restated. It also refuses a
// passing verdict beside a blocking finding that is not in the form asked for, as
// "1. It leaks." and "1. It is sound." differ only in meaning.
func ParseFirst(answer string, shape Shape) (Review, error) {
	r, err := Parse(answer, shape)
	if err != nil || r.Verdict == r.Stated {
		return r, err
	}
	for _, s := range split(answer) {
		if s.kind == blocking && len(s.lines) > 0 && s.lines[0].isAsAsked() {
			return r, nil
		}
	}
	return Review{}, fmt.Errorf("the verdict is %s, but %s stands under Blocking", r.Stated, quote(r.Blocking[0]))
}

// allFindings returns the findings and the questions.
func (r Review) allFindings() []string {
	return slices.Concat(r.Blocking, r.NonBlocking, r.Questions)
}
