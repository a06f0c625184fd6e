package patch

import (
	"path"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/outline"
	"github.com/agy-review/agy-review/internal/text"
)

// Package outline says which function holds a line. Outside functions, as in a table,
// a test's callback or a file of settings, blocks are found from indentation.

var (
	// container holds declarations of its own.
	container = text.Pattern(`^(?:[\w()]+\s+)*(?:class|impl|trait|interface|namespace|module|mod|object|extension|struct|enum)\b`)
	// aside goes with the line below: a comment, a decorator or an attribute.
	aside = text.Pattern(`^(?://|/\*|\*|#|@|--|template\s*<|\[[A-Z])`)
	// continuation, like a closing bracket, belongs to a statement above it.
	continuation = text.Pattern(`^(?:\{$|</|(?:end|fi|done|esac|where)\W*$|where |throws )`)
)

var proseSuffixes = strings.Fields(".adoc .csv .json .log .md .rst .svg .tsv .txt")

// A shape is a file's definitions and lines. Its methods count lines from 1.
type shape struct {
	lines       []string
	definitions []outline.Definition
}

func (s *shape) code(n int) string {
	return strings.TrimSpace(s.lines[n-1])
}

// indent returns the indentation of line n, or -1 if it is blank or a comment.
func (s *shape) indent(n int) int {
	line := s.lines[n-1]
	code := strings.TrimLeft(line, " \t")
	if code == "" || code[0] == '\n' || code[0] == '\r' || code[0] == '#' || strings.HasPrefix(code, "//") {
		return -1
	}
	margin := line[:len(line)-len(code)]
	return len(margin) + 7*strings.Count(margin, "\t")
}

// isProse reports whether a file is prose or data, whose hunks are not widened.
func isProse(name string) bool {
	return slices.Contains(proseSuffixes, strings.ToLower(path.Ext(name)))
}

// enclosing returns the first and last line of the declarations around an edit.
func (s *shape) enclosing(e Edit) (first, last int) {
	clamp := func(n int) int { return max(1, min(n, len(s.lines))) }
	top := clamp(min(e.From, e.To))
	bottom := clamp(e.To)
	first, last = s.around(top)
	switch {
	case e.To < e.From && last < e.From:
		// A removal lies in a declaration only if the lines on both sides do.
		return clamp(e.From), bottom
	case bottom > top:
		_, last = s.around(bottom)
	}
	return first, last
}

// around returns the innermost function that holds line n. If none does, it returns
// the outermost block that is not a large class or the like.
func (s *shape) around(n int) (first, last int) {
	d, ok := outline.Enclosing(s.definitions, n)
	if ok && d.Kind == outline.Function {
		return d.First, d.Last
	}
	first, last = s.block(n)
	if ok && d.Kind == outline.Value {
		// A string's lines may have any indentation.
		return min(first, d.First), max(last, d.Last)
	}
	return first, last
}

func (s *shape) block(n int) (first, last int) {
	at := n
	for at <= len(s.lines) && s.indent(at) < 0 {
		at++ // a blank line or a comment goes with the code below it
	}
	if at > len(s.lines) {
		return n, n
	}
	head := at
	for line := s.opener(at); line > 0; line = s.parent(line) {
		if line != at && container().MatchString(s.code(line)) {
			if s.end(line)-line <= maxWidth {
				head = line
			}
			break
		}
		head = line
	}
	if s.code(n) == "" && head >= n {
		return n, n // between two declarations
	}
	first = head
	for first > 1 && aside().MatchString(s.code(first-1)) {
		first--
	}
	return min(first, n), max(s.end(head), n)
}

// opener returns the line that starts the statement of line n, which is an
// earlier one if n holds only a brace or the end of a signature.
func (s *shape) opener(n int) int {
	own := s.indent(n)
	for at := n; at > 0; at-- {
		switch indent := s.indent(at); {
		case indent < 0 || indent > own:
		case indent < own:
			return n
		case !s.continues(at):
			return at
		}
	}
	return n
}

// continues reports whether line n is the rest or the end of an earlier line's
// statement.
func (s *shape) continues(n int) bool {
	code := s.code(n)
	return strings.ContainsAny(code[:min(len(code), 1)], "})]") || continuation().MatchString(code)
}

// parent returns the line that opens the block around line n, or 0.
func (s *shape) parent(n int) int {
	own := s.indent(n)
	for at := n - 1; at > 0 && own > 0; at-- {
		if indent := s.indent(at); 0 <= indent && indent < own {
			return s.opener(at)
		}
	}
	return 0
}

// end returns the last line of the block that line n opens.
func (s *shape) end(n int) int {
	own := s.indent(n)
	last := n
	for at := n + 1; at <= len(s.lines); at++ {
		switch indent := s.indent(at); {
		case indent < 0:
		case indent > own, indent == own && s.continues(at):
			last = at
		default:
			return last
		}
	}
	return last
}
