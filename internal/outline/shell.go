package outline

import "strings"

// readShell reads a script's functions, and the variables that it sets outside them.
func (f *file) readShell(from, to int, in scope) {
	for i := from; i < to; i++ {
		if !f.startsLine(i) && f.text(i-1) != ";" && f.text(i-1) != "&&" && f.text(i-1) != "||" {
			continue
		}
		name := i
		switch f.text(i) {
		case "function", "export", "readonly", "declare", "typeset":
			name++
		}
		for f.text(name) == "-" && name < i+maxDepth {
			name += 2 // an option of declare
		}
		if !f.is(name, word) {
			continue
		}
		if f.text(name+1) == "=" && !in.local {
			last := f.next(name + 1)
			for f.touches(last) && f.text(last) != ";" {
				last = f.next(last)
			}
			f.add(Value, in, name, i, last-1)
			continue
		}
		i = f.shellFunction(i, name, in)
	}
}

// shellFunction reads the function that starts at a token. If none does, it returns that token.
func (f *file) shellFunction(start, name int, in scope) (last int) {
	end := name + 1
	for f.touches(end) && (f.is(end, word) || f.is(end, literal) || strings.Contains("--::.+@/", f.text(end))) {
		end++ // a name may hold punctuation
	}
	body := end
	if f.text(body) == "(" && f.text(body+1) == ")" {
		body += 2
	} else if f.text(start) != "function" {
		return start
	}
	if !f.is(body, opening) {
		return start
	}
	last = f.close(body)
	f.add(Function, in, name, start, last).Name = f.src[f.tokens[name].start:f.tokens[end-1].end]
	f.readShell(body+1, last, in.body())
	return last
}
