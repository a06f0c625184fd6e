// Package outline finds the named declarations of a source file.
package outline

import "strings"

// A Kind is what a definition defines.
type Kind int

// The kinds of definition.
const (
	Function Kind = iota
	Type
	Value // a constant, variable, field, enum member or macro
)

// A Definition is one named declaration. Lines count from 1.
type Definition struct {
	Name  string // bare: "Parse"
	Owner string // the type, class, impl or module that holds or qualifies it, or ""
	Kind  Kind
	First int  // the first line of its comment, decorators or attributes
	Line  int  // the line that holds its name
	Last  int  // the last line of its body
	Stub  bool // a prototype, forward declaration, interface or abstract method, or overload signature
}

// Parse returns the definitions of a file, nested ones too, in order of Line.
func Parse(_, text string) []Definition {
	var all []Definition
	var open, margins []int
	for i, line := range strings.Split(text, "\n") {
		code := strings.TrimSpace(line)
		if code == "" {
			continue
		}
		margin := strings.Index(line, code)
		closes := strings.ContainsAny(code[:1], "{})") || code == "end"
		for n := len(open) - 1; n >= 0 && (margin < margins[n] || margin == margins[n] && !closes); n-- {
			open = open[:n]
			margins = margins[:n]
		}
		for _, at := range open {
			all[at].Last = i + 1
		}
		match := declaration().FindStringSubmatch(code)
		if match == nil {
			continue
		}
		d := Definition{Name: match[2] + match[3] + match[4], Owner: match[1], First: i + 1, Line: i + 1, Last: i + 1}
		if match[3] != "" {
			d.Kind = Type
		}
		open = append(open, len(all))
		margins = append(margins, margin)
		all = append(all, d)
	}
	return all
}

// Enclosing returns the innermost function that holds a line or, if none does,
// the innermost other definition.
func Enclosing(all []Definition, line int) (Definition, bool) {
	var best Definition
	found := false
	for _, d := range all {
		if line < d.First || line > d.Last {
			continue
		}
		if !found || d.Kind == Function || best.Kind != Function {
			best = d
			found = true
		}
	}
	return best, found
}
