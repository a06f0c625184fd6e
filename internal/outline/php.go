package outline

import "strings"

// readPHP reads PHP's functions, classes and their members.
func (f *file) readPHP(from, to int, in scope) {
	for i := from; i < to && in.depth < maxDepth; i++ {
		if !f.is(i, word) || f.text(i-1) == "->" || f.text(i-1) == "::" {
			continue
		}
		switch f.text(i) {
		case "use":
			if f.text(i+1) == "function" || f.text(i+1) == "const" {
				i++
			}
		case "function":
			i = f.phpFunction(i, to, in)
		case "class", "interface", "trait", "enum":
			i = f.phpClass(i, to, in)
		case "const":
			i = f.phpValues(i, to, in)
		case "case":
			if in.owner != "" {
				i = f.phpValues(i, to, in)
			}
		case "public", "protected", "private", "var", "static", "readonly":
			if !in.local && f.phpIsProperty(i) {
				i = f.phpValues(i, to, in)
			}
		case "define":
			if f.text(i+1) == "(" && f.is(i+2, literal) {
				f.add(Value, scope{}, i+2, i, f.close(i+1)).Name = strings.Trim(f.text(i+2), `"'`)
			}
		}
	}
}

func (f *file) phpFunction(keyword, to int, in scope) (last int) {
	name := keyword + 1
	if f.text(name) == "&" {
		name++
	}
	if !f.is(name, word) || f.text(name+1) != "(" {
		return keyword
	}
	body := f.find(name, to, "{", ";")
	last = f.close(body)
	f.add(Function, in, name, keyword, last).Stub = f.text(body) != "{"
	f.readPHP(name+2, f.close(name+1), in.member(in.owner)) // a constructor's parameters may be properties
	f.readPHP(body+1, last, in.body())
	return last
}

func (f *file) phpClass(keyword, to int, in scope) (last int) {
	anonymous := f.text(keyword-1) == "new"
	if !anonymous && !f.is(keyword+1, word) {
		return keyword
	}
	body := f.find(keyword, to, "{", ";")
	owner := ""
	if !anonymous {
		owner = f.add(Type, in, keyword+1, keyword, f.close(body)).Name
	}
	f.readPHP(body+1, f.close(body), in.member(owner))
	return f.close(body)
}

// phpIsProperty reports whether the modifier at i leads to a variable.
func (f *file) phpIsProperty(i int) bool {
	for end := i + maxDepth; i < end; i++ {
		switch text := f.text(i); {
		case text == "function", text == "const", text == "class", text == ";", text == "::", text == "fn":
			return false
		case strings.HasPrefix(text, "$"):
			return true
		}
	}
	return false
}

// phpValues reads a list of constants or properties, each named by its last word
// before any value. A property's name is given without its $.
func (f *file) phpValues(start, to int, in scope) (last int) {
	for last = start; last < to && f.text(last) != ";" && f.text(last) != "{"; {
		first := last + 1
		last = first
		for last < to && !strings.Contains(",;{", f.text(last)) {
			last = f.next(last)
		}
		name := f.find(first, last, "=", "=") - 1
		if f.is(name, word) {
			end := last - 1
			if f.text(last) == "{" || f.text(last) == ";" {
				end = f.close(last)
			}
			f.add(Value, in, name, first, end).Name = strings.TrimPrefix(f.text(name), "$")
		}
	}
	return f.close(last)
}
