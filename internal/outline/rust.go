package outline

// readRust reads Rust's items, also those inside functions and calls of macros.
func (f *file) readRust(from, to int, in scope) {
	for i := from; i < to && in.depth < maxDepth; i++ {
		if !f.is(i, word) {
			continue
		}
		switch keyword := f.text(i); keyword {
		case "fn", "struct", "union", "enum", "trait", "mod", "type":
			if f.is(i+1, word) && f.text(i+1) != "as" && f.text(i+1) != "in" {
				i = f.rustItem(i, to, in)
			}
		case "impl":
			if f.startsLine(i) || f.text(i-1) == "unsafe" || f.text(i-1) == "}" {
				i = f.rustImpl(i, to, in)
			}
		case "const", "static":
			i = f.rustConstant(i, to, in)
		case "macro_rules":
			if f.is(i+2, word) {
				f.add(Value, in, i+2, i, f.close(i+3))
				i = f.close(i + 3)
			}
		}
	}
}

func (f *file) rustItem(keyword, to int, in scope) (last int) {
	name := keyword + 1
	body := f.find(name, to, "{", ";")
	last = f.close(body)
	hasBody := f.text(body) == "{"
	inside := in.member(f.text(name))
	switch f.text(keyword) {
	case "fn":
		f.add(Function, in, name, keyword, last).Stub = !hasBody
		f.readRust(body+1, last, in.body())
	case "trait", "mod":
		f.add(Type, in, name, keyword, last).Stub = !hasBody
		f.readRust(body+1, last, inside)
	default:
		f.add(Type, in, name, keyword, last)
		f.rustMembers(body+1, last, inside)
	}
	return last
}

// rustMembers reads the fields of a struct or the variants of an enum.
func (f *file) rustMembers(from, to int, in scope) {
	for i := from; i < to && in.depth < maxDepth; i++ {
		name := f.attributeEnd(i)
		i = f.find(name, to, ",", ",")
		if f.text(name) == "pub" {
			name++
		}
		if f.text(name) == "(" {
			name = f.next(name)
		}
		if name < i && f.is(name, word) {
			f.add(Value, in, name, name, i-1)
		}
		if name < i && f.text(name+1) == "{" {
			f.rustMembers(name+2, f.close(name+1), in.member(f.text(name)))
		}
	}
}

// rustImpl reads the items of an impl, which belong to the type that it is for.
func (f *file) rustImpl(keyword, to int, in scope) (last int) {
	body := f.find(keyword, to, "{", ";")
	owner := ""
	for i := keyword + 1; i < body && f.text(i) != "where"; i = f.step(i) {
		if f.is(i, word) {
			owner = f.text(i)
		}
	}
	f.readRust(body+1, f.close(body), in.member(owner))
	return f.close(body)
}

func (f *file) rustConstant(keyword, to int, in scope) (last int) {
	name := keyword + 1
	if f.text(name) == "mut" || f.text(name) == "ref" {
		name++
	}
	if !f.is(name, word) || f.text(name+1) != ":" {
		return keyword
	}
	last = name
	for last < to && f.text(last) != ";" && !f.is(last, closing) {
		last = f.next(last)
	}
	f.add(Value, in, name, keyword, last)
	f.readRust(name+1, last, in.body())
	return last
}
