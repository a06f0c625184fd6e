package outline

import "strings"

// A branch is the part of an #if that the lexer is in.
type branch struct {
	depth   int  // of brackets where it began
	dropped bool // the whole #if lies in a branch that is left out
	settled bool // an earlier branch left brackets unbalanced
}

// scanDirective reads a line for the preprocessor. All branches of an #if are kept,
// unless one opens or closes a bracket for them all: then the later ones are left out.
func (l *lexer) scanDirective() {
	first := l.line
	end := l.directiveEnd()
	rest := strings.TrimLeft(l.src[l.at+1:end], " \t")
	name := rest[:wordEnd(rest, 0)]
	rest = strings.TrimLeft(rest[len(name):], " \t\\\r\n")
	operand := rest[:wordEnd(rest, 0)]
	l.aside[first] = false
	l.moveTo(end)

	last := len(l.branches) - 1
	switch {
	case name == "define" && operand != "":
		l.found = append(l.found, Definition{Name: operand, Kind: Value, First: first, Line: first, Last: l.line})
	case strings.HasPrefix(name, "if"):
		l.branches = append(l.branches, branch{depth: l.depth, dropped: l.dropping})
		l.dropping = l.dropping || strings.TrimSpace(rest) == "0"
	case last < 0:
	case strings.HasPrefix(name, "el"):
		b := &l.branches[last]
		b.settled = b.settled || !l.dropping && l.depth != b.depth
		l.leaveBranch(*b)
		b.depth = l.depth
		l.dropping = b.dropped || b.settled
	case name == "endif":
		l.leaveBranch(l.branches[last])
		l.branches = l.branches[:last]
	}
}

// leaveBranch forgets the brackets of a branch that was left out.
func (l *lexer) leaveBranch(b branch) {
	if l.dropping {
		l.depth = b.depth
	}
	l.dropping = b.dropped
}

// directiveEnd returns the offset of the line break that ends a directive.
func (l *lexer) directiveEnd() int {
	for i := l.at; i < len(l.src); i++ {
		switch rest := l.src[i:]; rest[0] {
		case '\n':
			return i
		case '\\':
			i++
			if strings.HasPrefix(rest, "\\\r\n") {
				i++
			}
		case '"':
			i = l.quotedEnd(i, false, false) - 1
		case '/':
			if strings.HasPrefix(rest, "//") || l.family == csharpFamily {
				return endOfLine(l.src, i)
			}
			if strings.HasPrefix(rest, "/*") {
				i = after(l.src, i+2, "*/") - 1
			}
		}
	}
	return len(strings.TrimSuffix(l.src, "\n"))
}
