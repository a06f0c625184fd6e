package contract

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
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

// Parse reads an answer that was asked for in the given shape. An error says
// why the answer has no clear meaning.
func Parse(answer string, shape Shape) (Review, error) {
	sections := split(answer)
	var r Review
	var err error
	if r.Stated, r.Reason, err = findVerdict(sections); err != nil {
		return Review{}, err
	}
	whole := false
	var earlier []line
	var blockers []item
	for i, s := range sections {
		switch s.kind {
		case blocking:
			// An empty section at the very end is one that was cut off.
			whole = whole || i < len(sections)-1 || len(items(s.lines)) > 0
			blockers = append(blockers, findings(s.lines)...)
		case nonBlocking:
			r.NonBlocking = append(r.NonBlocking, texts(findings(s.lines))...)
		case questions:
			r.Questions = append(r.Questions, texts(findings(s.lines))...)
		case earlierFindings:
			earlier = append(earlier, s.lines...)
		}
	}
	if !whole {
		return Review{}, errors.New("the answer has no Blocking section, so it may have been cut off")
	}
	if r.Earlier, err = outcomes(earlier, shape.Earlier); err != nil {
		return Review{}, err
	}
	// A doubt must neither pass the change nor veto it.
	if r.Stated.Passes() && len(blockers) == 1 && blockers[0].mayBeNone() {
		return Review{}, fmt.Errorf("the verdict is %s, but %q may be a blocking finding", r.Stated, text.Clip(blockers[0].text, 120))
	}
	r.Blocking = texts(blockers)
	r.Verdict = r.Stated.Beside(len(r.Blocking))
	return r, nil
}

var (
	outcomeLine = text.Pattern(`(?i)^[-+|\s]*(?:\d+[.)]\s*)?E(\d+)\b(?:[\s:]*[(\[][^)\]]*[)\]])?[\s:.|–—-]*(?:still\s+|(part(?:ly|ially))\s+)?` +
		`(fixed|open|answered)\s*($|[:.,;|(–—-].*|(?:by|in|at|with) .*)`)
	tickedWord = text.Pattern("(?i)`(E\\d+|fixed|open|answered)`")
	statusMenu = text.Pattern(`(?i)^\W*(?:or )?(?:fixed|open|answered)\s*(?:$|[|/,]|or )`)
	inPart     = text.Pattern(`(?i)^\W*(?:but |only )*(?:part(?:ly|ially)|in part)\b|\bstill open\b`)
)

func outcomes(lines []line, want int) ([]Outcome, error) {
	if want == 0 {
		return nil, nil
	}
	all := make([]Outcome, want)
	for _, l := range lines {
		m := outcomeLine().FindStringSubmatch(tickedWord().ReplaceAllString(plain(l.text), "$1"))
		if m == nil || statusMenu().MatchString(m[4]) {
			continue
		}
		n, err := strconv.Atoi(m[1])
		if err != nil || n < 1 || n > want {
			continue
		}
		status := Status(strings.ToLower(m[3]))
		if m[2] != "" || inPart().MatchString(m[4]) {
			status = Open
		}
		if was := all[n-1].Status; was != "" && was != status {
			return nil, fmt.Errorf("the answer calls earlier finding E%d both %s and %s", n, was, status)
		}
		all[n-1] = Outcome{status, strings.TrimLeft(strings.Trim(m[4], " |"), " :.,;–—-")}
	}
	for i, o := range all {
		if o.Status == "" {
			return nil, fmt.Errorf("the answer does not say whether earlier finding E%d is fixed, open or answered", i+1)
		}
	}
	return all, nil
}
