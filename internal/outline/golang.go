package outline

// readGo reads Go's declarations. Inside a function it reads only types.
func (f *file) readGo(from, to int, in scope) {
	for i := from; i < to; i++ {
		if !f.is(i, word) || !f.startsLine(i) && f.text(i-1) != ";" {
			continue
		}
		switch keyword := f.text(i); {
		case keyword == "func" && !in.local:
			i = f.goFunction(i, to, in)
		case keyword == "type", !in.local && (keyword == "const" || keyword == "var"):
			i = f.goDeclaration(i, to, in)
		}
	}
}

func (f *file) goFunction(start, to int, in scope) (last int) {
	last = f.lineEnd(start, to)
	name := start + 1
	if f.text(name) == "(" {
		for i := name + 1; i < f.close(name); i = f.next(i) {
			if f.is(i, word) {
				in.owner = f.text(i)
			}
		}
		name = f.next(name)
	}
	body := f.find(name, last+1, "{", "{")
	if f.is(name, word) {
		f.add(Function, in, name, start, last).Stub = body > last
	}
	f.readGo(body, last, in.body())
	return last
}

// goDeclaration reads a type, const or var, or a group of them.
func (f *file) goDeclaration(keyword, to int, in scope) (last int) {
	if f.text(keyword+1) != "(" {
		return f.goSpec(keyword, keyword+1, to, in)
	}
	last = f.close(keyword + 1)
	for i := keyword + 2; i < last; i++ {
		i = f.goSpec(keyword, i, last, in)
	}
	return last
}

func (f *file) goSpec(keyword, name, to int, in scope) (last int) {
	last = f.lineEnd(name, to)
	switch {
	case !f.is(name, word):
	case f.text(keyword) == "type":
		f.add(Type, in, name, name, last)
	case f.text(name+1) == "=" && f.text(name+2) == "func":
		f.add(Function, in, name, name, last)
	default:
		f.goNames(name, last, in)
	}
	f.goMembers(name, last, in.member(f.text(name)))
	return last
}

// goNames adds each name of a list such as "a, b int".
func (f *file) goNames(first, last int, in scope) {
	for i := first; i <= last && f.is(i, word); i += 2 {
		if f.text(i) != "_" {
			f.add(Value, in, i, first, last)
		}
		if f.text(i+1) != "," {
			return
		}
	}
}

// goMembers reads the fields or methods of a struct or interface written between two tokens.
func (f *file) goMembers(from, to int, in scope) {
	body := f.find(from, to, "{", "=")
	sort := f.text(body - 1)
	if f.text(body) != "{" || sort != "struct" && sort != "interface" {
		return
	}
	for i := body + 1; i < f.close(body); i++ {
		last := f.lineEnd(i, f.close(body))
		embedded := i == last || f.text(i+1) == "." || f.is(i+1, literal)
		switch {
		case !f.is(i, word) || embedded:
		case sort == "struct":
			f.goNames(i, last, in)
			f.goMembers(i, last, in.member(f.text(i)))
		case f.text(i+1) == "(":
			f.add(Function, in, i, i, last).Stub = true
		}
		i = last
	}
}
