// Package outline finds the named declarations of a source file.
//
// It needs no grammar. A lexer drops comments and makes one token of each string
// (lex.go, literal.go), brackets are paired so that a body is passed in one step
// (pair.go), and a small reader for each family of languages picks out the
// declarations. Where brackets do not balance, indentation pairs them, so a syntax
// error spoils only the code around it. Other languages are read by their keywords
// and indentation (generic.go).
package outline

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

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

// buffers keeps token slices between calls, as a look-up parses many files in a row.
var buffers = sync.Pool{New: func() any { return new([]token) }}

// Parse returns the definitions of a file, nested ones too, in order of Line. Local
// variables are left out, and prose and data have none. The path, or else a #! line,
// gives the language. The names share memory with text.
func Parse(path, text string) []Definition {
	text = strings.TrimPrefix(text, "\uFEFF")
	lang := languageOf(path, text)
	if lang == nil {
		return nil
	}
	if lang == component {
		text = scriptsOf(text)
	}
	buffer := buffers.Get().(*[]token)
	defer buffers.Put(buffer)

	const bytesPerToken = 5 // a little under the usual
	f := lex(lang, text, slices.Grow((*buffer)[:0], min(len(text)/bytesPerToken, maxTokens)))
	*buffer = f.tokens
	f.pairBrackets()
	f.markAttributes()
	lang.read(f, 0, len(f.tokens), scope{})
	f.includeAsides()
	slices.SortStableFunc(f.found, func(a, b Definition) int { return cmp.Compare(a.Line, b.Line) })
	return f.found
}

// Enclosing returns the innermost function that holds a line or, if none does,
// the innermost other definition.
func Enclosing(all []Definition, line int) (Definition, bool) {
	var best *Definition
	for i := range all {
		d := &all[i]
		if d.First <= line && line <= d.Last && (best == nil || closer(d, best)) {
			best = d
		}
	}
	if best == nil {
		return Definition{}, false
	}
	return *best, true
}

// closer reports whether a is a better answer than b for a line that both hold.
func closer(a, b *Definition) bool {
	if (a.Kind == Function) != (b.Kind == Function) {
		return a.Kind == Function
	}
	return a.Last-a.First < b.Last-b.First
}
