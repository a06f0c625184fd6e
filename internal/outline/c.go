package outline

import "strings"

// C, C++, C# and Java have no keyword for a function or a variable, so their
// declarations are told apart by the shape of their heads.

// A head is a declaration up to its body, value or semicolon. Each field is a
// token, or -1.
type head struct {
	first   int
	start   int // after attributes and template parameters
	keyword int // class, struct or the like
	call    int // the name before the parameters
	end     int // the token that ends it
}

// readC reads the declarations of a file, namespace or type.
func (f *file) readC(from, to int, in scope) {
	for i := from; i < to && in.depth < maxDepth; i++ {
		if skipped := f.cNoise(i); skipped > i {
			i = skipped - 1
			continue
		}
		i = max(i, f.cDeclaration(f.cHead(i, to), to, &in))
	}
}

// cNoise returns the token after an access label, or after a macro that stands alone.
func (f *file) cNoise(i int) int {
	if f.family != cFamily {
		return i
	}
	switch f.text(i) {
	case "public", "private", "protected", "signals", "slots", "Q_SIGNALS", "Q_SLOTS":
		if f.text(i+1) == ":" {
			return i + 2
		}
		if f.text(i+2) == ":" {
			return i + 3
		}
	}
	if !f.isMacro(i) {
		return i
	}
	end := i + 1
	if f.text(end) == "(" {
		end = f.next(end)
	}
	if !f.is(end, word) || !f.startsLine(end) {
		return i
	}
	apart := f.tokens[end].line > f.tokens[end-1].line+1
	if apart || f.text(end+1) == ":" || end > i+1 && f.text(end+1) != "(" {
		return end
	}
	return i
}

// isMacro reports whether token i is written as C's macros and extensions are.
func (f *file) isMacro(i int) bool {
	if f.family != cFamily || !f.is(i, word) {
		return false
	}
	name := f.text(i)
	for _, c := range []byte(name) {
		if 'a' <= c && c <= 'z' {
			return strings.HasPrefix(name, "__attribute") || name == "__declspec" || name == "alignas" || name == "__asm__"
		}
	}
	return len(name) > 1
}

// cHead reads the head of the declaration that starts at first.
func (f *file) cHead(first, to int) head {
	h := head{first: first, start: f.cPreambleEnd(first), keyword: -1, call: -1}
	inList := false // of base types, constraints or initializers
	for h.end = h.start; h.end < to; h.end = f.step(f.attributeEnd(h.end)) {
		i := f.attributeEnd(h.end)
		switch f.text(i) {
		case "{":
			initializes := f.family == cFamily && inList && h.call >= 0 && h.keyword < 0 && (f.is(i-1, word) || f.text(i-1) == ">")
			if !initializes {
				h.end = i
				return h
			}
		case ";", "=", "=>":
			h.end = i
			return h
		case ":", "where", "extends", "implements", "throws", "permits":
			inList = inList || f.family != cFamily || f.text(i) == ":"
		case "class", "struct", "union", "enum", "interface", "record", "namespace":
			if h.keyword < 0 && !inList && f.isCKeyword(i) {
				h.keyword = i
				h.call = -1
			}
		case "operator":
			if f.family != javaFamily && !inList && f.text(i+1) != ";" && f.text(i+1) != "=" || f.text(i+2) == "(" {
				h.call = i
				h.keyword = -1
				h.end = f.find(i+2, min(to, i+maxDepth), "(", ";")
			}
		default:
			if !inList && f.isCall(i) && (h.call < 0 || f.isMacro(h.call) && (!f.isMacro(i) || h.call == h.start && f.startsLine(i))) {
				h.call = i
			}
		}
	}
	h.end = to
	return h
}

// cPreambleEnd returns the token after attributes and template parameters.
func (f *file) cPreambleEnd(i int) int {
	for {
		i = f.attributeEnd(i)
		switch {
		case f.text(i) == "[":
			i = f.next(i)
		case f.text(i) == "template" && f.text(i+1) == "<":
			i = f.step(i + 1)
		default:
			return i
		}
	}
}

// isCKeyword reports whether a word that opens a type in some language does so here.
func (f *file) isCKeyword(i int) bool {
	switch f.text(i) {
	case "record", "interface":
		return f.family != cFamily && f.is(i+1, word)
	case "union":
		return f.family == cFamily
	case "namespace", "struct":
		if f.family == javaFamily {
			return false
		}
	}
	return f.is(i+1, word) || f.is(i+1, opening) || f.text(i+1) == ":"
}

// isCall reports whether token i is a name with parameters after it.
func (f *file) isCall(i int) bool {
	parameters := f.skipGenerics(i + 1)
	if !f.is(i, word) || f.text(parameters) != "(" || f.pointerName(parameters) >= 0 {
		return false
	}
	switch f.text(i) {
	case "decltype", "typeof", "__typeof__", "noexcept", "throw", "requires", "_Atomic", "static_assert", "_Static_assert",
		"public", "private", "protected", "internal", "static", "readonly", "override", "virtual", "abstract", "async", "void":
		return false
	}
	return true
}

// pointerName returns the name in a declarator such as (*name)(int), or -1.
func (f *file) pointerName(bracket int) int {
	if f.family != cFamily || f.text(bracket) != "(" {
		return -1
	}
	if follows := f.text(f.next(bracket)); follows != "(" && follows != "[" {
		return -1
	}
	name := -1
	for i := bracket + 1; i < f.close(bracket); i = f.next(i) {
		if f.is(i, word) {
			name = i
		}
	}
	return name
}

// cDeclaration reads the rest of a declaration, and returns its last token.
func (f *file) cDeclaration(h head, to int, in *scope) (last int) {
	hasBody := f.text(h.end) == "{"
	switch f.text(h.start) {
	case "using", "import", "package", "friend":
		if f.text(h.end) == "=" && f.is(h.start+1, word) && h.call < 0 {
			last = f.semicolon(h.end, to)
			f.add(Type, *in, h.start+1, h.first, last)
			return last
		}
		if !hasBody {
			return f.semicolon(h.end, to)
		}
	}
	// A record or class may have parameters, and a macro may come before a type's name.
	isType := h.keyword >= 0 && (h.call < 0 || f.family != cFamily || f.isMacro(h.call) && f.text(h.end-1) != ")")
	switch {
	case isType && f.text(h.keyword) == "namespace" && hasBody:
		f.readC(h.end+1, f.close(h.end), in.member(f.text(f.cTypeName(h))))
	case isType && f.text(h.keyword) == "namespace":
		in.owner = f.text(f.cTypeName(h))
		return f.semicolon(h.end, to)
	case hasBody && f.is(h.end-1, literal): // extern "C"
		f.readC(h.end+1, f.close(h.end), in.member(in.owner))
	case isType && (hasBody || f.family != cFamily || h.end == h.keyword+2 && f.text(h.end) == ";"):
		return f.cType(h, to, *in)
	case h.call >= 0 && (hasBody || !f.isMacro(h.call) || f.text(h.call) == in.owner):
		return f.cFunction(h, to, *in)
	case hasBody && (h.end == h.start || f.text(h.end-1) == "static"):
		f.cBody(h.end, f.close(h.end), in.body())
	case hasBody && f.family != cFamily:
		return f.cProperty(h, to, *in)
	case hasBody && f.text(h.end-1) == ")": // a function that a macro names, or that returns a pointer to one
		f.cVariables(h, h.start, f.close(h.end), *in)
	default:
		last = f.semicolon(h.end, to)
		f.cVariables(h, h.start, last, *in)
		f.cBody(h.end, last, in.body())
		return last
	}
	return f.close(h.end)
}

// semicolon returns the first semicolon from i on that is in no bracket, or the last token before to.
func (f *file) semicolon(i, to int) int {
	for i < to-1 && f.text(i) != ";" {
		i = f.next(i)
	}
	return min(i, to-1)
}
