package contract

import "cmp"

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
	r := read(answer, shape)
	if r.unclear != nil {
		return Review{}, r.unclear
	}
	return r.Review, nil
}

// ParseFirst is [Parse] for an answer that can still be restated. It also refuses a
// passing verdict beside a blocking finding that is not in the form asked for, as
// "1. It leaks." and "1. It is sound." differ only in meaning.
func ParseFirst(answer string, shape Shape) (Review, error) {
	r := read(answer, shape)
	if err := cmp.Or(r.unclear, r.unconfirmed); err != nil {
		return Review{}, err
	}
	return r.Review, nil
}
