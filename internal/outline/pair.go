package outline

// pairBrackets gives each bracket its partner. If they do not balance, it starts
// again and trusts indentation to say where a block ends.
func (f *file) pairBrackets() {
	if f.pair(false) {
		return
	}
	for i := range f.tokens {
		f.tokens[i].pair = int32(i)
	}
	f.pair(true)
}

// A pending bracket is open, in a statement with some indentation.
type pending struct {
	index  int32
	margin int32
}

// pair reports whether the brackets balance. One that is never closed is paired
// with the last token of its block.
func (f *file) pair(byMargin bool) bool {
	stack := make([]pending, 0, maxDepth)
	balanced := true
	var margin int32
	for i := range f.tokens {
		t := &f.tokens[i]
		if !byMargin && t.class < opening {
			continue
		}
		if t.margin >= 0 {
			margin = t.margin
		}
		for byMargin && len(stack) > 0 && f.leaves(i, stack[len(stack)-1]) {
			f.tokens[stack[len(stack)-1].index].pair = int32(i - 1)
			stack = stack[:len(stack)-1]
		}
		switch {
		case f.family == shellFamily && (f.text(i) == "[" || f.text(i) == "]"): // a command, or part of a pattern
		case t.class == opening && len(stack) < maxDepth:
			if byMargin {
				margin = f.blockMargin(i, margin)
			}
			stack = append(stack, pending{index: int32(i), margin: margin})
		case t.class != closing:
		case len(stack) > 0 && f.fits(int(stack[len(stack)-1].index), i):
			top := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			f.tokens[top.index].pair = int32(i)
			t.pair = top.index
			margin = top.margin
		case f.family != shellFamily || f.text(i) != ")": // as after a case's pattern
			balanced = false
		}
	}
	for _, p := range stack {
		f.tokens[p.index].pair = int32(len(f.tokens) - 1)
	}
	return balanced && len(stack) == 0
}

// blockMargin returns the indentation outside the block that a bracket opens. It is
// that of its line, unless the line only continues a statement.
func (f *file) blockMargin(bracket int, line int32) int32 {
	first := bracket + 1
	if f.text(bracket) != "{" || !f.is(first, word) || !f.startsLine(first) {
		return line
	}
	return min(line, f.tokens[first].margin-1)
}

// fits reports whether two brackets are of one sort.
func (f *file) fits(left, right int) bool {
	closer := f.src[f.tokens[right].start]
	switch f.src[f.tokens[left].start] {
	case '(':
		return closer == ')'
	case '[':
		return closer == ']'
	case '{':
		return closer == '}'
	}
	return closer == 'e' // Ruby's end
}

// leaves reports whether token i is indented too little to be inside a bracket.
func (f *file) leaves(i int, p pending) bool {
	margin := f.tokens[i].margin
	if margin < 0 || margin > p.margin {
		return false
	}
	if f.is(i, closing) {
		return margin < p.margin || !f.fits(int(p.index), i)
	}
	switch f.text(i) {
	case "{", "case", "default", "when", "in", "else", "elsif", "rescue", "ensure":
		return margin < p.margin
	}
	isLabel := f.text(i+1) == ":" && f.family != pythonFamily
	return !isLabel
}
