package contract

import (
	"strconv"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

var (
	// statusLine's groups are the finding's number, a word that reopens it, the status and why.
	statusLine = text.Pattern(`(?i)^\W*E(\d{1,6})\b(?:\W*[(\[][^)\]]*[)\]])?\PL*(?:still |(partly|partially|not) )?\PL?(fixed|open|answered)` +
		"[`\"'”」]?" + `($| ?[\p{Pd}.,;:|(。，、；：（].*| (?:by|in|at) .*)`)
	inPart = text.Pattern(`(?i)^\W*(?:only )?(?:partly|partially|in part)\b|\bstill open\b`)
)

// readStatuses reads what became of the earlier findings. A status may go on over
// several lines.
func (r *reading) readStatuses(lines []line) {
	var entries [][]string
	for _, l := range lines {
		s := plain(l.body)
		apart := l.margin == 0 && (l.gap || l.isListed() || opensWithPlace(s))
		switch {
		case l.isFence():
		case len(entries) == 0 || apart || statusLine().MatchString(s):
			entries = append(entries, []string{s})
		default:
			entries[len(entries)-1] = append(entries[len(entries)-1], s)
		}
	}
	for _, entry := range entries {
		r.readStatus(entry)
	}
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
			r.leftOver(whole, false)
		}
		return
	}
	status := Status(strings.ToLower(m[3]))
	why := strings.TrimLeft(m[4]+whole.text[len(entry[0]):], separators)
	if m[2] != "" || inPart().MatchString(why) {
		status = Open
	}
	reserved := status != Open && reservation().MatchString(withoutCode(why))
	if reserved || strings.EqualFold(m[2], "not") || menu().MatchString(why) {
		r.doubt("the status of E%d is not plainly fixed, open or answered", n)
		r.leftOver(whole, false)
	}
	was := r.Earlier[n-1].Status
	if was != "" && was != status {
		r.doubt("the answer calls earlier finding E%d both %s and %s", n, was, status)
	}
	if was != Open {
		r.Earlier[n-1] = Outcome{Status: status, Why: why}
	}
}
