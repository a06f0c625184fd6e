package secret

import (
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

const keyBegin, keyEnd = "-----BEGIN", "-----END"

// glue is what stands between the lines of a key, in a file or in source code:
// line ends with a diff sign, escapes, quotes, comment marks and armour headers.
const glue = `(?:\n[+-]?|\\+[nr]|\\|[bru]?["']|[ \t\r` + "`" + `,;#*>.()]|\+[ \t\r"']|\+\n[+-]?|//[ \t]|` +
	`(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\"']*)*`

// base64Run allows for the ways in which JSON writers escape "/", "+" and "=".
const base64Run = `(?:[A-Za-z0-9+/=]|\\/|\\u00(?i:2b|2f|3d))+`

var (
	keyMarker = text.Pattern(`^--(BEGIN|END) [A-Z0-9 ]*(?:PRIVATE|TESTING) KEY(?: BLOCK)?-----`)
	keyLine   = text.Pattern(`^` + glue + `(` + base64Run + `)`)
	keyWord   = text.Pattern(`\n[+-]|\\+[nrt]|(` + base64Run + `)`)
	keyCloses = text.Pattern(`^` + glue + `(?:=[A-Za-z0-9+/]{4}` + glue + `)?-+END`)
	hunkLine  = text.Pattern(`^(?:[-+ ]|@@ .* @@ )?\s*([A-Za-z0-9+/=]+)\s*$`)
)

const (
	minKeyLine  = 32 // unless it is the last
	maxKeyBytes = 32 << 10
	digits      = "0123456789"
)

// privateKey returns the lines of the key whose marker has its last two leading
// dashes at s[i:].
func privateKey(s string, i, floor int) []span {
	m := keyMarker().FindStringSubmatch(s[i:min(len(s), i+80)])
	switch {
	case m == nil:
		return nil
	case m[1] == "END":
		return keyTail(s, floor, i)
	}
	start := i + len(m[0])
	// A key ends before the next one begins, so no stretch is read twice.
	s = s[:min(len(s), start+maxKeyBytes)]
	if next := strings.Index(s[start:], keyBegin); next >= 0 {
		s = s[:start+next]
	}
	spans := gluedLines(s, start)
	if spans != nil && closes(s, spans[len(spans)-1].to) {
		return spans
	}
	if scattered := scatteredLines(s, start); len(scattered) > len(spans) {
		return scattered
	}
	return spans
}

func closes(s string, at int) bool { return keyCloses().MatchString(s[at:min(len(s), at+200)]) }

// gluedLines returns the lines of a key from s[at:] on, for as long as only glue
// parts them. The key needs no end marker.
func gluedLines(s string, at int) (spans []span) {
	for {
		line := keyLine().FindStringSubmatchIndex(s[at:])
		if line == nil {
			return spans
		}
		next := span{at + line[2], at + line[3]}
		at = next.to
		if next.to-next.from < minKeyLine && (spans == nil || !closes(s, at)) {
			return spans
		}
		if spans == nil && !strings.ContainsAny(s[next.from:next.to], digits) && next.to-next.from < 2*minKeyLine {
			return nil // a long name, or a ruled line
		}
		spans = append(spans, next)
	}
}

// scatteredLines returns the lines of a key that have other text between them,
// such as calls that append each one, or the diff of one key to another. They
// must make up a third of what stands before the end marker, indentation aside.
func scatteredLines(s string, at int) (spans []span) {
	body, _, closed := strings.Cut(s[at:], keyEnd)
	if !closed {
		return nil
	}
	size, lead := 0, "" // lead is the byte before the latest full line
	for _, m := range keyWord().FindAllStringSubmatchIndex(body, -1) {
		switch from, to := m[2], m[3]; {
		case from <= 0:
		case to-from >= minKeyLine && (spans != nil || strings.ContainsAny(body[from:to], digits)):
			spans, size, lead = append(spans, span{at + from, at + to}), size+to-from, body[from-1:from]
		case lead == body[from-1:from]: // a last line is led in like the others
			spans, lead = append(spans, span{at + from, at + to}), ""
		}
	}
	if size < 2*minKeyLine || 3*size < len(body)-strings.Count(body, " ")-strings.Count(body, "\t") {
		return nil
	}
	return spans
}

// keyTail returns the lines before an end marker that has no start, as in a
// hunk that begins inside a key.
func keyTail(s string, floor, marker int) []span {
	const maxIndent = 200
	var spans []span
	for end := lineStart(s, marker, maxIndent) - 1; end > floor && s[end] == '\n'; {
		start := strings.LastIndexByte(s[:end], '\n') + 1
		m := hunkLine().FindStringSubmatchIndex(s[start:end])
		if start < floor || m == nil || spans != nil && m[3]-m[2] < minKeyLine {
			break
		}
		spans = append(spans, span{start + m[2], start + m[3]})
		end = start - 1
	}
	if len(spans) == 1 && spans[0].to-spans[0].from < minKeyLine {
		return nil
	}
	slices.Reverse(spans)
	return spans
}
