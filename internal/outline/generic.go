package outline

// readGeneric reads a language that has no reader of its own. A declaration is a line
// with a usual keyword or a C-like signature, and the lines indented under it.
func (f *file) readGeneric(from, to int, in scope) {
	for i := from; i < to && in.depth < maxDepth; i++ {
		if !f.startsLine(i) {
			continue
		}
		name, kind := f.genericName(i)
		if name < 0 || kind == Value && in.local {
			continue
		}
		last := f.indentedEnd(i, to)
		owner := in
		for kind != Value && f.touches(name+1) && f.touches(name+2) && f.is(name+2, word) && f.qualifies(name+1) {
			owner.owner = f.text(name)
			name += 2
		}
		f.add(kind, owner, name, i, last)
		inside := in.body()
		if kind == Type {
			inside = in.member(f.text(name))
		}
		f.readGeneric(name+1, last+1, inside)
		i = last
	}
}

func (f *file) qualifies(i int) bool {
	return f.text(i) == "." || f.text(i) == ":" || f.text(i) == "::"
}

// genericName returns the name that a line declares, or -1.
func (f *file) genericName(start int) (name int, kind Kind) {
	for i := start; f.has(i) && (i == start || !f.startsLine(i)); i = f.step(i) {
		name = i + 1
		if f.text(name) == "<" {
			name = f.step(name)
		}
		named := f.is(name, word) && !f.startsLine(name)
		switch text := f.text(i); {
		case isControl(text), text == "=", text == ".", f.is(i, literal), text == "end":
			return -1, Value
		case named && isFunctionKeyword(text), named && text == "fn":
			return name, Function
		case named && isTypeKeyword(text) && !isTypeKeyword(f.text(name)) && !isFunctionKeyword(f.text(name)):
			return name, Type
		case named && (text == "val" || text == "var" || text == "let" || text == "const") && !f.is(name+1, word):
			return name, Value
		case f.is(i, word) && f.text(i+1) == "(" && f.opensBody(f.next(i+1)):
			return i, Function
		case i == start && (text == "-" || text == "+") && f.text(i+1) == "(" && f.is(f.next(i+1), word):
			return f.next(i + 1), Function // Objective-C
		}
	}
	return -1, Value
}

// opensBody reports whether a brace comes at i, or after one word such as async.
func (f *file) opensBody(i int) bool {
	return f.text(i) == "{" || f.is(i, word) && !f.startsLine(i) && f.text(i+1) == "{"
}

func isFunctionKeyword(text string) bool {
	switch text {
	case "def", "defp", "defmacro", "func", "fun", "function", "sub", "proc", "procedure", "rpc":
		return true
	}
	return false
}

func isTypeKeyword(text string) bool {
	switch text {
	case "class", "struct", "enum", "interface", "trait", "object", "protocol", "extension", "module", "defmodule",
		"message", "service", "contract", "type":
		return true
	}
	return false
}

// isControl reports whether a word starts a statement that may look like a signature.
func isControl(text string) bool {
	switch text {
	case "if", "else", "elsif", "elseif", "unless", "for", "foreach", "while", "until", "switch", "when", "match", "catch", "try",
		"return", "new", "throw", "await", "using", "lock", "fixed", "synchronized", "with", "guard", "case":
		return true
	}
	return false
}

// indentedEnd returns the last token of the lines that are indented under the one
// that start begins, or that close its block.
func (f *file) indentedEnd(start, to int) int {
	margin := f.tokens[start].margin
	for i := f.next(start); i < to; i = f.next(i) {
		text := f.text(i)
		carriesOn := text == "{" || text == "end" || text == "begin" || text == "where" || text == "rescue"
		if m := f.tokens[i].margin; m >= 0 && (m < margin || m == margin && !carriesOn) {
			return i - 1
		}
	}
	return to - 1
}
