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

// container holds declarations of its own.
var container = text.Pattern(`^(?:[\w()]+\s+)*(?:class|impl|trait|interface|namespace|module|mod|object|extension|struct|enum)\b`)

var proseSuffixes = strings.Fields(".adoc .csv .json .log .md .rst .svg .tsv .txt")

// A shape is a file's definitions and lines. Its methods count lines from 1.
type shape struct {
	lines       []string
	definitions []outline.Definition
}

// shapeOf returns the shape of a file, as far as edits down to line last can need it.
// To save time, it stops at the first unindented paragraph that no hunk can reach.
func shapeOf(name, src string, lines []string, last int) *shape {
	s := &shape{lines: lines}
	size := 0
	for i, line := range lines {
		if i > last+maxWidth && s.code(i) == "" && s.indent(i+1) == 0 && !s.continues(i+1) {
			s.lines = lines[:i]
			break
		}
		size += len(line)
	}
	s.definitions = outline.Parse(name, src[:size])
	return s
}

func (s *shape) code(n int) string {
	return strings.TrimSpace(s.lines[n-1])
}

// indent returns the indentation of line n, or -1 if it is blank or a comment.
func (s *shape) indent(n int) int {
	line := s.lines[n-1]
	width := 0
	for i := range len(line) {
		switch c := line[i]; {
		case c == ' ':
			width++
		case c == '\t':
			width += 8
		case c == '\n', c == '\r', c == '#', strings.HasPrefix(line[i:], "//"):
			return -1
		default:
			return width
		}
	}
	return -1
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
			if s.end(line, line+maxWidth+1)-line <= maxWidth {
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
	for first > 1 && s.isAside(first-1) {
		first--
	}
	return min(first, n), max(s.end(head, n+maxWidth), n)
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
	switch strings.TrimRight(code, ";,.") {
	case "{", "end", "fi", "done", "esac", "where":
		return true
	}
	return startsWithAny(code, "}", ")", "]", "</", "end)", "where ", "throws ")
}

// isAside reports whether line n goes with the line below, as a comment, a decorator
// or an attribute does.
func (s *shape) isAside(n int) bool {
	code := s.code(n)
	isAttribute := len(code) > 1 && code[0] == '[' && 'A' <= code[1] && code[1] <= 'Z'
	return isAttribute || startsWithAny(code, "//", "/*", "*", "#", "@", "--", "template<", "template <")
}

func startsWithAny(code string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(code, prefix) })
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

// end returns the last line of the block that line n opens, or the first
// of its lines that is at or past limit.
func (s *shape) end(n, limit int) int {
	own := s.indent(n)
	last := n
	for at := n + 1; at <= len(s.lines) && last < limit; at++ {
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
