package contract

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

const partly = `(?:only )?(?:partly|partially|in part)`

var (
	// statusLine's groups are the finding's number, words that reopen it, the status and why.
	statusLine = text.Pattern(`(?i)^` + marks + `E([1-9]\d{0,5})\b(?:` + marks + `[(\[][^)\]]*[)\]])?(?:\PL*\S+:\d+)?\PL*(?:still |(not|` + partly + `) )?\PL?(fixed|open|answered)` +
		"[`\"'”」]?" + `($| ?[\p{Pd}.,;:|(。，、；：（].*| (?:by|in|at|with) .*)`)
	earlierLabel = text.Pattern(`^` + marks + `E\d+\b`)
	// inPart is a reason that reopens its finding, and mayBeInPart one that may only
	// describe code: "partially written files are removed".
	inPart      = text.Pattern(`(?i)^\W*` + partly + `(?: ?\pP|$)|(?:^|\pP )still open\b`)
	mayBeInPart = text.Pattern(`(?i)^\W*` + partly + `\b|\bstill open\b`)
)

// readStatuses reads what became of the n findings of the round before.
func readStatuses(items []item, n int) ([]Outcome, error) {
	read := make(map[int]Outcome)
	for _, it := range items {
		number, outcome, err := it.readStatus()
		was, again := read[number]
		switch {
		case err != nil:
			return nil, err
		case again && was.Status != outcome.Status:
			return nil, fmt.Errorf("the answer calls earlier finding E%d both %s and %s", number, was.Status, outcome.Status)
		case number > n && outcome.Why != "": // no such finding was given, so this may be a new one
			return nil, leftOver(it.text())
		}
		read[number] = outcome
	}
	var all []Outcome
	for number := 1; number <= n; number++ {
		outcome, ok := read[number]
		if !ok {
			return nil, fmt.Errorf("the answer does not say whether earlier finding E%d is fixed, open or answered", number)
		}
		all = append(all, outcome)
	}
	return all, nil
}

// statusItems returns each status with the lines of its reason, and each other
// thing that is said among the statuses.
func (s section) statusItems() []item {
	return cut(s.withoutAsides().lines, func(it item, l line) bool {
		hasReason := !isShort(it[len(it)-1].body, 2)
		return earlierLabel().MatchString(l.body) || l.endsReason(hasReason, l.margin == 0, cites(l.body))
	})
}

// readStatus returns the number of the earlier finding that an item is about, and its
// outcome. Beside an error, it returns what it could read of them.
func (it item) readStatus() (int, Outcome, error) {
	m := statusLine().FindStringSubmatch(plain(it[0].body))
	if m == nil {
		return 0, Outcome{}, fmt.Errorf("%s is not plainly the status of an earlier finding", quote(it.text()))
	}
	number, _ := strconv.Atoi(m[1]) // it is a few digits
	parts := []string{m[4]}
	for _, l := range it[1:] {
		parts = append(parts, plain(l.body))
	}
	outcome := Outcome{Status: Status(strings.ToLower(m[3])), Why: strings.TrimLeft(strings.Join(parts, " "), separators)}
	if m[2] != "" || inPart().MatchString(outcome.Why) {
		outcome.Status = Open
	}
	if strings.EqualFold(m[2], "not") || menu().MatchString(outcome.Why) {
		return number, outcome, fmt.Errorf("the status of E%d is not plainly fixed, open or answered", number)
	}
	said := withoutCode(outcome.Why)
	if sign := cmp.Or(reservationIn(said), mayBeInPart().FindString(said)); sign != "" && outcome.Status != Open {
		return number, outcome, fmt.Errorf("the status of E%d may be taken back by %s", number, quote(sign))
	}
	return number, outcome, nil
}
