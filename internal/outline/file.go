package outline

import "strings"

// These limits keep time and memory in step with the size of any input.
const (
	maxTokens = 1 << 20 // what follows is not outlined
	maxDepth  = 100     // of brackets, definitions, or code in strings
	maxAhead  = 400     // how far to look for the end of what may be no construct at all
)

// A class is a sort of token.
type class uint8

const (
	symbol  class = iota
	word          // a name or a keyword
	literal       // a number, string or regular expression
	opening       // this and what follows are brackets
	closing
)

// A token is a piece of the source.
type token struct {
	start, end int32 // offsets
	line, last int32 // the lines on which it starts and ends
	margin     int32 // its indentation if it starts a line, else -1
	pair       int32 // for a bracket, the index of its partner; else its own index
	class      class
}

// A file is source text as tokens, and the definitions found in it so far.
// Readers name tokens by index. An index out of range is an empty symbol.
type file struct {
	*language
	src    string
	tokens []token
	aside  []bool // by line: it holds only a comment or an attribute
	found  []Definition

	leadingSymbols []int // the tokens that may start a line of attributes
}

// A scope is the place in which a reader stands.
type scope struct {
	owner string
	local bool // inside a function, whose variables are not definitions
	depth int
}

// member returns the scope inside a type or module.
func (s scope) member(owner string) scope {
	return scope{owner: owner, depth: s.depth + 1}
}

// body returns the scope inside a function.
func (s scope) body() scope {
	return scope{local: true, depth: s.depth + 1}
}

func (f *file) has(i int) bool {
	return uint(i) < uint(len(f.tokens))
}

func (f *file) text(i int) string {
	if !f.has(i) {
		return ""
	}
	return f.src[f.tokens[i].start:f.tokens[i].end]
}

func (f *file) is(i int, c class) bool {
	return f.has(i) && f.tokens[i].class == c
}

func (f *file) startsLine(i int) bool {
	return !f.has(i) || f.tokens[i].margin >= 0
}

// touches reports whether token i follows the one before it with no space.
func (f *file) touches(i int) bool {
	return i > 0 && f.has(i) && f.tokens[i-1].end == f.tokens[i].start
}

// close returns the token that closes bracket i, or i if it opens nothing.
func (f *file) close(i int) int {
	if f.is(i, opening) {
		return int(f.tokens[i].pair)
	}
	return i
}

// open returns the token that opens bracket i, or i if it closes nothing.
func (f *file) open(i int) int {
	if f.is(i, closing) {
		return int(f.tokens[i].pair)
	}
	return i
}

// next returns the token after i, or after the brackets that i opens.
func (f *file) next(i int) int {
	return f.close(i) + 1
}

// step is like next, but also passes the <...> of a generic type.
func (f *file) step(i int) int {
	if f.text(i) != "<" {
		return f.next(i)
	}
	const deepest = 10
	depth := 0
	at := i
	for range maxAhead {
		if !f.has(at) || f.is(at, closing) || depth > deepest {
			break
		}
		switch f.text(at) {
		case "<":
			depth++
		case ">":
			depth--
		case ";":
			return i + 1
		}
		if depth == 0 {
			return at + 1
		}
		at = f.next(at)
	}
	return i + 1
}

// find returns the first token from i on that is a or b and in no bracket, or else to.
func (f *file) find(i, to int, a, b string) int {
	for i < to && f.text(i) != a && f.text(i) != b {
		i = f.step(i)
	}
	return min(i, to)
}

// lineEnd returns the last token of the line that holds i. Brackets carry a line
// on, and so does an operator at its end.
func (f *file) lineEnd(i, to int) int {
	for {
		i = f.close(i)
		if i+1 >= to || f.text(i) == ";" || f.startsLine(i+1) && !f.dangles(i) {
			return min(i, to-1)
		}
		i++
	}
}

// dangles reports whether token i is an operator that needs something after it.
func (f *file) dangles(i int) bool {
	return f.is(i, symbol) && strings.Contains("=+-*/%&|^<,.?:", f.text(i)[:1])
}

// add records a definition that is named by one token and runs from first to last.
// The caller may amend the result until it adds another.
func (f *file) add(kind Kind, in scope, name, first, last int) *Definition {
	last = min(max(last, name), len(f.tokens)-1)
	f.found = append(f.found, Definition{
		Name:  f.text(name),
		Owner: in.owner,
		Kind:  kind,
		First: int(f.tokens[min(first, name)].line),
		Line:  int(f.tokens[name].line),
		Last:  int(f.tokens[last].last),
	})
	return &f.found[len(f.found)-1]
}

// attributeEnd returns the token after the attributes, annotations or decorators
// that start at i, which is i if there are none.
func (f *file) attributeEnd(i int) int {
	for {
		switch {
		case f.text(i) == "#" && f.text(i+1) == "[":
			i = f.next(i + 1)
		case f.text(i) == "@" && f.is(i+1, word) && f.text(i+1) != "interface":
			i += 2
			for f.text(i) == "." {
				i += 2
			}
			if f.text(i) == "(" {
				i = f.next(i)
			}
		default:
			return i
		}
	}
}

// markAttributes marks the lines that hold only attributes as asides.
func (f *file) markAttributes() {
	end := 0
	for _, i := range f.leadingSymbols {
		if i < end {
			continue
		}
		end = f.attributeEnd(i)
		if !f.has(end) {
			return
		}
		for line := f.tokens[i].line; line < f.tokens[end].line; line++ {
			f.aside[line] = true
		}
	}
}

// includeAsides extends each definition over the comments and attributes above it.
func (f *file) includeAsides() {
	top := make([]int32, len(f.aside))
	for line := 1; line < len(top); line++ {
		top[line] = int32(line)
		if f.aside[line-1] {
			top[line] = top[line-1]
		}
	}
	for i := range f.found {
		f.found[i].First = int(top[f.found[i].First])
	}
}
