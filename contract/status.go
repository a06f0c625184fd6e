package contract

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

var (
	// statusLine's groups are the finding's number, a word that reopens it, the status and why.
	statusLine = text.Pattern(`(?i)^\W*E(\d{1,6})\b(?:\W*[(\[][^)\]]*[)\]])?(?:\PL*\S+:\d+)?\PL*(?:still |(partly|partially|not) )?\PL?(fixed|open|answered)` +
		"[`\"'”」]?" + `($| ?[\p{Pd}.,;:|(。，、；：（].*| (?:by|in|at) .*)`)
	earlierLabel = text.Pattern(`^\W*E\d+\b`)
	// inPart is a reason that reopens its finding, and mayBeInPart one that may only
	// describe code: "partially written files are removed".
	inPart      = text.Pattern(`(?i)^\W*(?:only )?(?:partly|partially|in part)(?: ?\pP|$)|(?:^|\pP )still open\b`)
	mayBeInPart = text.Pattern(`(?i)^\W*(?:only )?(?:partly|partially|in part)\b|\bstill open\b`)
)

// readStatuses reads what became of the earlier findings. A status may go on over
// several lines.
func (r *reading) readStatuses(lines []line) {
	var entries [][]string
	for _, l := range lines {
		s := plain(l.body)
		switch {
		case l.isFence():
		case len(entries) == 0 || statusLine().MatchString(s) || l.standsApart(entries[len(entries)-1]):
			entries = append(entries, []string{s})
		default:
			entries[len(entries)-1] = append(entries[len(entries)-1], s)
		}
	}
	for _, entry := range entries {
		r.readStatus(entry)
	}
}

// standsApart reports whether l may say something new, and not why the status above
// it was given.
func (l line) standsApart(status []string) bool {
	hasReason := len(status) > 1 || !isShort(status[0], 2)
	switch {
	case l.isWrapped(status[len(status)-1]):
		return false
	case l.margin > 0:
		return hasReason && cites(l.body)
	}
	return hasReason || l.gap || l.isListed() || cites(l.body)
}

func (r *reading) readStatus(entry []string) {
	whole := item{text: strings.Join(entry, " ")}
	m := statusLine().FindStringSubmatch(entry[0])
	n := 0
	if m != nil {
		n, _ = strconv.Atoi(m[1]) // it is a few digits
	}
	if n < 1 || n > len(r.Earlier) {
		// A bare status of a finding that was never given says nothing.
		bare := m != nil && len(entry) == 1 && strings.Trim(m[4], separators) == ""
		if !bare && !whole.isNone() {
			r.doubt("%s is not plainly the status of an earlier finding", quote(whole.text))
			r.leftOverStatus(whole)
		}
		return
	}
	status := Status(strings.ToLower(m[3]))
	why := strings.TrimLeft(m[4]+whole.text[len(entry[0]):], separators)
	if m[2] != "" || inPart().MatchString(why) {
		status = Open
	}
	said := withoutCode(why)
	if sign := cmp.Or(reservation().FindString(said), mayBeInPart().FindString(said)); status != Open && sign != "" {
		r.doubt("the status of E%d may be taken back by %s", n, quote(sign))
		r.leftOverStatus(whole)
	}
	if strings.EqualFold(m[2], "not") || menu().MatchString(why) {
		r.doubt("the status of E%d is not plainly fixed, open or answered", n)
		r.leftOverStatus(whole)
	}
	was := r.Earlier[n-1].Status
	if was != "" && was != status {
		r.doubt("the answer calls earlier finding E%d both %s and %s", n, was, status)
	}
	if was != Open {
		r.Earlier[n-1] = Outcome{Status: status, Why: why}
	}
}

// leftOverStatus doubts an entry. The first place in an earlier finding's own entry is
// that finding's, so a restatement need not repeat it, unless it follows a "but".
func (r *reading) leftOverStatus(entry item) {
	r.leftOver(entry, false)
	c := &r.claims[len(r.claims)-1]
	if len(c.places) > 0 && earlierLabel().MatchString(entry.text) && !reservation().MatchString(entry.text) {
		c.places = c.places[1:]
	}
}
