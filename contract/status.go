package contract

import (
	"strconv"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

var (
	statusLabel = text.Pattern("(?i)^[|`\\s]*E(\\d{1,6})\\b`?(?:[\\s:]*[(\\[][^)\\]]*[)\\]])?[\\s:：.|–—-]*")
	statusWord  = text.Pattern("(?i)^[`\"'“「]?(?:still\\s+|(part(?:ly|ially)|not)\\s+)?[`\"'“「]?(fixed|open|answered)[`\"'”」]?" +
		`\s*($|[:.,;|(–—―。，、；：（－-].*|(?:by|in|at|with) .*)`)
	statusMenu = text.Pattern(`(?i)^\W*(?:or )?(?:fixed|open|answered)\s*(?:$|[|/,]|or )`)
	inPart     = text.Pattern(`(?i)^\W*(?:but |only )*(?:part(?:ly|ially)|in part)\b|\bstill open\b`)
)

const closed wordSet = " fixed answered "

// readStatuses reads what became of the earlier findings. A status may go on
// over several lines.
func (r *reading) readStatuses(lines []line) {
	if opensWithLeadIn(lines) {
		lines = lines[1:]
	}
	var entries [][]string
	for i, l := range lines {
		s := plain(l.body)
		apart := l.margin == 0 && (l.listed || l.gap && lines[max(i-1, 0)].heading == 0 || opensWithPlace(s))
		switch {
		case l.header || l.isFence():
		case len(entries) == 0 || apart || statusLabel().MatchString(s):
			entries = append(entries, []string{s})
		default:
			entries[len(entries)-1] = append(entries[len(entries)-1], s)
		}
	}
	for _, entry := range entries {
		r.readStatus(entry[0], strings.Join(entry[1:], " "))
	}
}

func (r *reading) readStatus(first, more string) {
	whole := strings.TrimSpace(first + " " + more)
	label := statusLabel().FindStringSubmatch(first)
	n := 0
	if label != nil {
		n, _ = strconv.Atoi(label[1]) // it is a few digits
	}
	if n < 1 || n > len(r.Earlier) {
		// "E9: fixed" was not asked for, but hides nothing.
		if !isNone(whole) && (label == nil || !closed.covers(whole[len(label[0]):])) {
			r.leftOver("%s is no status of an earlier finding", item{text: whole})
		}
		return
	}
	m := statusWord().FindStringSubmatch(first[len(label[0]):])
	if m == nil || statusMenu().MatchString(m[3]) {
		r.doubt("the status of E%d is not plainly fixed, open or answered", n)
		return
	}
	status := Status(strings.ToLower(m[2]))
	why := strings.TrimLeft(strings.Trim(m[3]+" "+more, " |"), separators)
	if m[1] != "" || inPart().MatchString(why) {
		status = Open
	}
	switch {
	case strings.EqualFold(m[1], "not"):
		r.doubt("the status of E%d is negated", n)
	case status != Open && reservations.occursIn(codeSpan().ReplaceAllString(why, "")):
		r.doubt("E%d is called %s, with a reservation", n, status)
		r.claims = append(r.claims, claim{places: places(why, -1)})
	}
	was := r.Earlier[n-1].Status
	if was != "" && was != status {
		r.doubt("the answer calls earlier finding E%d both %s and %s", n, was, status)
	}
	if was != Open {
		r.Earlier[n-1] = Outcome{Status: status, Why: why}
	}
}
