package outline

import "strings"

func (f *file) cFunction(h head, to int, in scope) (last int) {
	last = f.close(h.end)
	if f.text(h.end) != "{" {
		last = f.semicolon(h.end, to)
	}
	name := f.text(h.call)
	qualifier := h.call - 1
	switch {
	case name == "operator":
		parameters := f.find(h.call+2, h.end, "(", "(")
		name = f.src[f.tokens[h.call].start:f.tokens[parameters-1].end]
	case f.text(qualifier) == "~":
		name = "~" + name
		qualifier--
	}
	d := f.add(Function, in, h.call, h.first, last)
	d.Name = name
	d.Stub = f.text(h.end) == ";" || f.text(h.end) == "=" && f.text(h.end+1) == "0"
	if owner := f.qualifier(qualifier); owner != "" {
		d.Owner = owner
	}
	if f.isTypedef(h) || f.text(h.start) == "delegate" || f.text(h.start+1) == "delegate" {
		d.Kind = Type
		d.Stub = false
	}
	f.cBody(h.end, last, in.body())
	return last
}

// qualifier returns the Type of "Type::" or "Type<T>::" that ends at token i, or "".
func (f *file) qualifier(i int) string {
	if f.text(i) != "::" && f.text(i) != "." {
		return ""
	}
	depth := 0
	for at := i - 1; at >= max(0, i-maxDepth); at-- {
		switch {
		case f.text(at) == ">":
			depth++
		case f.text(at) == "<":
			depth--
		case depth == 0 && f.is(at, word):
			return f.text(at)
		}
	}
	return ""
}

func (f *file) isTypedef(h head) bool {
	return f.text(h.start) == "typedef" || f.text(h.start+1) == "typedef"
}

// cProperty reads a C# property, or a record's compact constructor in Java.
func (f *file) cProperty(h head, to int, in scope) (last int) {
	last = f.close(h.end)
	if f.text(last+1) == "=" {
		last = f.semicolon(last+1, to)
	}
	kind := Value
	if f.family == javaFamily {
		kind = Function
	}
	name := h.end - 1
	if f.text(name) == "]" {
		name = f.open(name) - 1 // an indexer
	}
	if f.is(name, word) {
		f.add(kind, in, name, h.first, last)
	}
	return last
}

// cTypeName returns the name that follows class, struct or the like, or -1.
func (f *file) cTypeName(h head) int {
	name := -1
	for i := h.keyword + 1; i < h.end; i = f.step(i) {
		switch f.text(i) {
		case ":", "extends", "implements", "permits", "where":
			return name
		case "final", "class", "struct":
		default:
			if f.is(i, word) && (!f.isMacro(i) || f.text(i+1) != "(") {
				name = i
			}
		}
	}
	return name
}

func (f *file) cType(h head, to int, in scope) (last int) {
	bodyEnd := f.close(h.end)
	last = bodyEnd
	// In C, variables or a typedef's names may follow the body.
	declares := f.family == cFamily && last > h.end && (f.isTypedef(h) || !f.startsLine(last+1) || f.text(last+2) == ";")
	if declares {
		last = f.semicolon(last+1, to)
	}
	inside := in.member(in.owner)
	if name := f.cTypeName(h); name >= 0 {
		d := f.add(Type, in, name, h.first, last)
		d.Stub = f.family == cFamily && f.text(h.end) != "{"
		inside.owner = d.Name
	}
	if declares && f.isTypedef(h) && f.text(bodyEnd+1) == inside.owner && f.text(bodyEnd+2) == ";" {
		declares = false // "typedef struct T {...} T" is one definition
	}
	if declares {
		count := len(f.found)
		f.cVariables(h, bodyEnd, last, in)
		if len(f.found) > count && f.cTypeName(h) < 0 {
			inside.owner = f.found[count].Name
		}
	}
	if f.family != cFamily && h.call >= 0 {
		f.recordFields(f.skipGenerics(h.call+1), inside)
	}
	members := h.end + 1
	if f.text(h.keyword) == "enum" {
		members = f.enumMembers(members, bodyEnd, inside)
	}
	f.readC(members, bodyEnd, inside)
	return last
}

func (f *file) recordFields(parameters int, in scope) {
	to := f.close(parameters)
	for i := parameters + 1; i < to; i++ {
		first := i
		i = f.find(i, to, ",", ",")
		if name := f.find(first, i, "=", "=") - 1; f.is(name, word) {
			f.add(Value, in, name, first, i-1)
		}
	}
}

// enumMembers reads an enum's constants, and returns the token after them.
func (f *file) enumMembers(i, to int, in scope) int {
	for i < to && f.text(i) != ";" {
		first := i
		name := f.cPreambleEnd(i)
		i = name
		for i < to && f.text(i) != "," && f.text(i) != ";" {
			i = f.next(i)
		}
		if name < i && f.is(name, word) && (f.family != cFamily || f.text(name+1) != "(") {
			f.add(Value, in, name, first, i-1)
		}
		if f.family == javaFamily && f.text(i-1) == "}" {
			f.readC(f.open(i-1)+1, i-1, in.member(f.text(name)))
		}
		if f.text(i) == "," {
			i++
		}
	}
	return i
}

// cVariables adds the variables, fields or typedefs that are listed after the type
// which starts at from. Each is the last word before its size or value.
func (f *file) cVariables(h head, from, last int, in scope) {
	kind := Value
	if f.isTypedef(h) {
		kind = Type
	}
	name := -1
	inValue := false
	for i := f.step(from); i <= last; i = f.step(i) {
		i = f.attributeEnd(i)
		switch text := f.text(i); {
		case text == "," || f.close(i) >= last:
			if name >= 0 && !in.local {
				d := f.add(kind, in, name, h.first, last)
				d.Stub = f.text(h.start) == "extern" && !inValue
				if owner := f.qualifier(name - 1); owner != "" {
					d.Owner = owner
				}
			}
			name = -1
			inValue = false
		case inValue:
		case text == "=" || text == "=>" || text == ":" || text == "{":
			inValue = true
		case f.pointerName(i) >= 0:
			name = f.pointerName(i)
			inValue = true
		case f.is(i, word) && (!f.isMacro(i) || f.text(i+1) != "(" && !f.isSuffixMacro(i, name)):
			name = i
		}
	}
}

// isSuffixMacro reports whether the macro at i follows a name that is plainly a
// variable's, as in "char *name UNUSED" or "int sizes[2] ALIGNED".
func (f *file) isSuffixMacro(i, name int) bool {
	return name >= 0 && (f.text(i-1) == "]" || name == i-1 && f.text(name-1) == "*" && f.text(name) != "const" && !f.isMacro(name))
}

// cBody reads the types, anonymous classes and local functions among statements.
func (f *file) cBody(from, to int, in scope) {
	start := from + 1 // of the statement at hand
	for i := from; i < to && in.depth < maxDepth; i++ {
		c := f.src[f.tokens[i].start]
		if c == '{' && i > start {
			i = f.cNested(start, i, to, in)
		}
		if c == '{' || c == '}' || c == ';' {
			start = i + 1
		}
	}
}

// cNested reads the definition, if any, whose head runs from start to a brace.
// It returns the last token that it read.
func (f *file) cNested(start, brace, to int, in scope) (last int) {
	if f.family == javaFamily && f.isAnonymousClass(start, brace) {
		f.readC(brace+1, f.close(brace), in.member(""))
		return f.close(brace)
	}
	if isControl(f.text(start)) {
		return brace
	}
	h := f.cHead(start, brace+1)
	switch {
	case h.end != brace:
	case h.keyword >= 0 && (h.call < 0 || f.family != cFamily):
		return max(brace, f.cType(h, to, in))
	case f.family == csharpFamily && h.call > h.start && f.text(h.call-1) != "." && f.text(h.call-1) != "new":
		return f.cFunction(h, to, in)
	}
	return brace
}

// isAnonymousClass reports whether "new Type(...)" comes before a brace.
func (f *file) isAnonymousClass(start, brace int) bool {
	if f.text(brace-1) != ")" {
		return false
	}
	arguments := f.open(brace - 1)
	for i := arguments - 1; i >= min(start, max(0, arguments-maxDepth)); i-- {
		if f.text(i) == "new" {
			return true
		}
		if !f.is(i, word) && !strings.Contains("<>.,?[]", f.text(i)) {
			break
		}
	}
	return false
}
