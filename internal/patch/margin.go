package patch

import (
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

var (
	// marginOpening matches a file's first line after a margin, which may be in colour.
	marginOpening = text.Pattern(`^((?:[ \t|>]|\x1b\[[\d;]*m)*[ \t|>])(?:\x1b\[[\d;]*m)*diff --(?:git|cc) `)
	plainOpening  = text.Pattern(`(?m)^(?:\x1b\[[\d;]*m)*(?:diff --git |@@ -\d)`)
	graphLine     = text.Pattern(`^(?:\x1b\[[\d;]*m)*[*|]`)
)

// withoutMargin removes what stands before each line of the diffs in git log --graph,
// or in a patch that was quoted or indented. The lines between the diffs keep theirs.
func withoutMargin(diff string) string {
	if plainOpening().MatchString(diff) {
		return diff // any diff with a margin is the content of this one
	}
	var out strings.Builder
	margin := ""
	for line := range strings.Lines(diff) {
		rest, inside := strings.CutPrefix(line, margin)
		switch {
		case margin != "" && inside && !graphLine().MatchString(rest):
			line = rest
		case margin != "" && strings.TrimSpace(line) == strings.TrimSpace(margin): // an empty line, trimmed
			line = line[len(strings.TrimRight(line, "\r\n")):]
		default:
			margin = ""
			if m := marginOpening().FindStringSubmatch(line); m != nil {
				margin = m[1]
			}
			line = line[len(margin):]
		}
		out.WriteString(line)
	}
	return out.String()
}
