package outline

// readScript reads JavaScript or TypeScript statements or expressions.
func (f *file) readScript(from, to int, in scope) {
	for i := from; i < to && in.depth < maxDepth; i++ {
		switch {
		case f.is(i, word) && f.text(i-1) != ".":
			i = f.scriptKeyword(i, to, in)
		case !f.is(i, opening) || f.text(i) != "{":
		case f.startsObject(i):
			f.scriptMembers(i, objectLiteral, in.body())
			i = f.close(i)
		case f.text(i-1) == "=>" && !in.local:
			f.readScript(i+1, f.close(i), in.body())
			i = f.close(i)
		}
	}
}

// startsObject reports whether a brace opens an object and not a block.
func (f *file) startsObject(brace int) bool {
	switch f.text(brace - 1) {
	case "=", "(", "[", ",", "?", "||", "&&", "return", "default":
		return true
	}
	return false
}

// scriptKeyword reads what the word at i starts, and returns the last token that it read.
func (f *file) scriptKeyword(i, to int, in scope) (last int) {
	named := f.is(i+1, word) && !f.startsLine(i+1)
	switch keyword := f.text(i); keyword {
	case "function":
		return f.scriptFunction(i, to, in)
	case "class":
		if named || f.text(i+1) == "{" {
			return f.scriptType(i, to, in)
		}
	case "interface", "enum", "namespace", "module":
		if named {
			return f.scriptType(i, to, in)
		}
	case "type":
		if named && f.text(f.skipGenerics(i+2)) == "=" {
			last = f.expressionEnd(i+1, to)
			f.add(Type, in, i+1, i, last)
			f.typeMembers(i+2, last, in.member(f.text(i+1)))
			return last
		}
	case "const", "let", "var":
		if f.text(i+1) != "enum" && f.text(i-1) != "as" && f.text(i-1) != "(" {
			return f.scriptVariables(i, to, in)
		}
	default:
		if f.startsLine(i) || f.text(i-1) == ";" {
			return f.scriptAssignment(i, to, in)
		}
	}
	return i
}

func (f *file) skipGenerics(i int) int {
	if f.text(i) == "<" {
		return f.step(i)
	}
	return i
}

func (f *file) scriptFunction(keyword, to int, in scope) (last int) {
	name := keyword + 1
	if f.text(name) == "*" {
		name++
	}
	parameters := name
	if f.is(name, word) {
		parameters++
	}
	parameters = f.skipGenerics(parameters)
	if f.text(parameters) != "(" {
		return keyword
	}
	body, last := f.scriptBody(parameters, to)
	repeated := f.is(name, word) && f.text(keyword-2) == f.text(name) // as in "run: function run"
	if f.is(name, word) && !repeated {
		f.add(Function, in, name, keyword, last).Stub = body > last
	}
	f.readScript(body+1, last, in.body())
	return last
}

// scriptBody returns the brace that opens a function's body, and its last token.
// A signature's body lies after its last token.
func (f *file) scriptBody(parameters, to int) (body, last int) {
	for body = f.next(parameters); body < to; body = f.step(body) {
		inType := f.dangles(body-1) || f.text(body-1) == "is" || f.text(body-1) == "extends"
		if f.text(body) == "{" && !inType {
			return body, f.close(body)
		}
		if f.endsExpression(body) {
			break
		}
	}
	return body, min(body, to) - 1
}

// scriptType reads a class, interface, enum or namespace.
func (f *file) scriptType(keyword, to int, in scope) (last int) {
	body := f.find(keyword, min(to, keyword+maxAhead), "{", ";")
	if f.text(body) != "{" {
		return keyword
	}
	last = f.close(body)
	inside := in.member(in.owner)
	if name := keyword + 1; f.is(name, word) && f.text(name) != "extends" {
		inside.owner = f.add(Type, in, name, keyword, last).Name
	}
	switch f.text(keyword) {
	case "class", "interface", "enum":
		f.scriptMembers(body, typeBody, inside)
	default:
		f.readScript(body+1, last, inside)
	}
	return last
}

// scriptVariables reads the list after const, let or var.
func (f *file) scriptVariables(keyword, to int, in scope) (last int) {
	first := keyword
	for name := keyword + 1; name < to; name = last + 2 {
		last = f.expressionEnd(name, to)
		value := f.find(name, last+1, "=", "=") + 1
		if f.is(name, word) {
			f.scriptValue(binding{name: name, first: first, value: value, last: last}, in)
		} else {
			f.scriptPattern(name, last, in)
			f.readScript(value, last+1, in.body())
		}
		if f.text(last+1) != "," {
			return last
		}
		first = last + 2
	}
	return max(last, keyword)
}

// scriptPattern adds the names that a destructuring pattern binds.
func (f *file) scriptPattern(pattern, last int, in scope) {
	for i := pattern + 1; i < f.close(pattern) && !in.local; i = f.next(i) {
		if f.is(i, word) && f.text(i+1) != ":" && (i == pattern+1 || f.text(i-1) == "," || f.text(i-1) == ":") {
			f.add(Value, in, i, pattern, last)
		}
	}
}

// scriptAssignment reads a statement such as "Queue.prototype.push = function".
func (f *file) scriptAssignment(start, to int, in scope) (last int) {
	name := start
	for f.text(name+1) == "." && f.is(name+2, word) {
		if part := f.text(name); part != "prototype" && part != "this" {
			in.owner = part
		}
		name += 2
	}
	if f.text(name+1) != "=" || name+2 >= to {
		return start
	}
	last = f.expressionEnd(name, to)
	// A constructor's body is the only one that has an owner. It declares fields.
	isField := f.text(start) == "this" && name == start+2 && in.owner != ""
	in.local = !isField && (in.local || name == start)
	f.scriptValue(binding{name: name, first: start, value: name + 2, last: last}, in)
	return last
}

// expressionEnd returns the last token of the expression or type that starts at i.
func (f *file) expressionEnd(i, to int) int {
	i = f.step(i)
	for i < to && !f.endsExpression(i) {
		if f.text(i) == "<" && !f.touches(i) && !f.dangles(i-1) && f.text(i-1) != "async" {
			i++ // a comparison
		} else {
			i = f.step(i)
		}
	}
	return min(i, to) - 1
}

// endsExpression reports whether token i is no part of the expression before it.
// A line break ends one unless an operator stands on either side of it.
func (f *file) endsExpression(i int) bool {
	text := f.text(i)
	if text == ";" || text == "," || f.is(i, closing) {
		return true
	}
	if !f.startsLine(i) {
		return false
	}
	before := f.text(i - 1)
	if f.dangles(i-1) && before != "++" && before != "--" || before == "extends" || before == "as" {
		return false
	}
	return text != "{" && text != "extends" && (!f.dangles(i) || text == "*" || text == "++" || text == "--")
}
