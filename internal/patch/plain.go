package patch

import (
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// Plain returns a patch as git writes it by default: without a margin or colour,
// with the prefixes a/ and b/, and with the line ends that it had before it was saved.
// Whatever else it holds, such as a commit message, stays.
func Plain(diff string) string {
	rest := unixLines(withoutColour(withoutMargin(diff)))
	var out strings.Builder
	for _, f := range Parse(rest) {
		before, after, _ := strings.Cut(rest, f.Header)
		out.WriteString(before)
		out.WriteString(withUsualPrefixes(f.Header))
		rest = after
	}
	out.WriteString(rest)
	return out.String()
}

var (
	colourCode     = text.Pattern(`\x1b\[[\d;:]*[mK]`)
	colouredHeader = text.Pattern(`(?m)^(?:\x1b\[[\d;:]*m)+(?:diff |@@ -)`)
	replacedWord   = text.Pattern(`\x1b\[31m[^\x1b\n]{2,}\x1b\[m\x1b\[32m`)
	crlfHeader     = text.Pattern(`(?m)^(?:diff --git .*|@@ -[\d,]+ \+[\d,]+ @@)\r$`)
)

// withoutColour removes the colour of a patch that git has coloured. In any
// other patch a colour code is content.
func withoutColour(diff string) string {
	if !strings.Contains(diff, "\x1b") || !colouredHeader().MatchString(diff) || replacedWord().MatchString(diff) {
		return diff
	}
	plain := colourCode().ReplaceAllString(diff, "")
	for _, f := range Parse(plain) {
		if slices.ContainsFunc(f.Hunks, func(h Hunk) bool { return h.Edits() == nil }) {
			return diff // with --color-words, only the colour says what changed
		}
	}
	return plain
}

// unixLines undoes a CRLF conversion of a whole patch. A patch of CRLF files has
// plain header lines, and its carriage returns are content.
func unixLines(diff string) string {
	switch {
	case !strings.Contains(diff, "\n"):
		return text.Unix(diff)
	case !strings.Contains(diff, "\r"):
		return diff
	case strings.Count(diff, "\r\n") == strings.Count(diff, "\n"), crlfHeader().MatchString(diff):
		return strings.ReplaceAll(diff, "\r\n", "\n")
	}
	return diff
}

// withUsualPrefixes respells the names in a header that git wrote.
func withUsualPrefixes(header string) string {
	lines := strings.SplitAfter(header, "\n")
	opening := -1
	for i, line := range lines {
		if strings.HasPrefix(line, gitOpening) {
			opening = i
		}
	}
	if opening < 0 {
		return header
	}
	oldName, newName, ok := gitNames(lines[opening:])
	if !ok {
		return header
	}
	oldName = prefixed("a/", oldName)
	newName = prefixed("b/", newName)
	lines[opening] = gitOpening + oldName + " " + newName + "\n"
	for i := opening + 1; i < len(lines); i++ {
		switch line := lines[i]; {
		case strings.HasPrefix(line, "--- ") && !strings.HasPrefix(line, "--- "+absent):
			lines[i] = nameLine("--- ", oldName)
		case strings.HasPrefix(line, "+++ ") && !strings.HasPrefix(line, "+++ "+absent):
			lines[i] = nameLine("+++ ", newName)
		case strings.HasPrefix(line, "Binary files "):
			lines[i] = binaryLine(line, oldName, newName)
			return strings.Join(lines, "")
		case line == "\n": // the next commit's message follows
			return strings.Join(lines, "")
		}
	}
	return strings.Join(lines, "")
}

// prefixed puts a prefix before a name, inside any quotes.
func prefixed(prefix, name string) string {
	if inner, quoted := strings.CutPrefix(name, `"`); quoted {
		return `"` + prefix + inner
	}
	return prefix + name
}

// nameLine ends a name that has a space with a tab, as git does.
func nameLine(keyword, name string) string {
	if strings.Contains(name, " ") {
		name += "\t"
	}
	return keyword + name + "\n"
}

func binaryLine(line, oldName, newName string) string {
	if strings.HasPrefix(line, "Binary files "+absent) {
		oldName = absent
	}
	if strings.HasSuffix(line, absent+" differ\n") {
		newName = absent
	}
	return "Binary files " + oldName + " and " + newName + " differ\n"
}

// gitNames returns the two names of a header that starts with "diff --git". They
// are without their prefixes, and in any quotes that git gave them.
func gitNames(lines []string) (oldName, newName string, ok bool) {
	for _, line := range lines {
		keyword, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		side, name, _ := strings.Cut(rest, " ")
		switch moved := keyword == "rename" || keyword == "copy"; {
		case moved && side == "from":
			oldName = name
		case moved && side == "to":
			return oldName, name, oldName != ""
		}
	}
	// Without a rename it is one name twice. It may hold spaces, so try each.
	const mostSpaces = 64
	both := strings.TrimSuffix(lines[0][len(gitOpening):], "\n")
	words := strings.SplitN(both, " ", mostSpaces)
	best := ""
	for n := 1; n < len(words); n++ {
		left := strings.Join(words[:n], " ")
		if name := commonName(left, both[len(left)+1:]); len(name) > len(best) {
			best = name
		}
	}
	return best, best, best != ""
}

// commonName returns the name that is left of two when their prefixes are gone, or "".
func commonName(left, right string) string {
	if left == right {
		return left
	}
	quote := ""
	if strings.HasPrefix(left, `"`) && strings.HasPrefix(right, `"`) {
		quote = `"`
	}
	left = "/" + strings.TrimPrefix(left, quote)
	right = "/" + strings.TrimPrefix(right, quote)
	n := 0
	for n < min(len(left), len(right)) && left[len(left)-1-n] == right[len(right)-1-n] {
		n++
	}
	common := right[len(right)-n:]
	start := strings.IndexAny(common, "/:") // a prefix ends as in "w/", "old:" or "dst://"
	if start < 0 {
		return ""
	}
	prefix := right[1 : len(right)-n+start+1]
	if strings.HasPrefix(left, "/a/") && strings.HasPrefix(prefix, "b/") && prefix != "b/" {
		return "" // --no-index on two directories: the names do differ
	}
	return quote + strings.TrimLeft(common[start:], "/:")
}
