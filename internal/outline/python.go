package outline

// A suite is a def or class whose end is still to be found.
type suite struct {
	index  int // in found
	margin int32
}

// readPython reads Python statement by statement.
func (f *file) readPython(from, to int, _ scope) {
	var suites []suite
	stub := false // by a decorator of the next function
	for i := from; i < to; {
		end := f.next(i)
		for !f.startsLine(end) {
			end = f.next(end)
		}
		for len(suites) > 0 && f.tokens[i].margin <= suites[len(suites)-1].margin {
			suites = suites[:len(suites)-1]
		}
		for _, s := range suites {
			f.found[s.index].Last = int(f.tokens[end-1].last)
		}
		in := f.pythonScope(suites)
		if f.text(i) == "@" {
			decorator := f.text(end - 1)
			stub = stub || decorator == "overload" || decorator == "abstractmethod"
		} else if f.pythonSuite(i, end, in, stub) && len(suites) < maxDepth {
			suites = append(suites, suite{index: len(f.found) - 1, margin: f.tokens[i].margin})
			stub = false
		} else if !in.local {
			f.pythonAssignment(i, end, in)
		} else if f.text(i) == "self" && f.text(i+1) == "." {
			if method := f.found[suites[len(suites)-1].index]; method.Name == "__init__" {
				f.pythonAssignment(i+2, end, in.member(method.Owner))
			}
		}
		i = end
	}
}

func (f *file) pythonScope(suites []suite) scope {
	if len(suites) == 0 {
		return scope{}
	}
	d := &f.found[suites[len(suites)-1].index]
	if d.Kind == Function {
		return scope{local: true}
	}
	return scope{owner: d.Name}
}

// pythonSuite adds the def or class that a statement opens, if it opens one.
func (f *file) pythonSuite(start, end int, in scope, stub bool) bool {
	keyword := start
	if f.text(keyword) == "async" {
		keyword++
	}
	switch {
	case !f.is(keyword+1, word):
		return false
	case f.text(keyword) == "def":
		ellipsis := f.text(end-1) == "." || f.text(end) == "."
		f.add(Function, in, keyword+1, start, end-1).Stub = stub || ellipsis
	case f.text(keyword) == "class":
		f.add(Type, in, keyword+1, start, end-1)
	default:
		return false
	}
	return true
}

// pythonAssignment adds the names that a statement assigns or annotates.
func (f *file) pythonAssignment(start, end int, in scope) {
	switch f.text(start) {
	case "else", "try", "finally", "except", "lambda":
		return
	case "type":
		if start+1 < end && f.is(start+1, word) {
			f.add(Type, in, start+1, start, end-1)
			return
		}
	}
	if f.is(start, word) && f.text(start+1) == ":" {
		f.add(Value, in, start, start, end-1)
		return
	}
	unassigned := start
	for i := start; i < end && f.is(i, word) && (f.text(i+1) == "," || f.text(i+1) == "="); i += 2 {
		for ; f.text(i+1) == "=" && unassigned <= i; unassigned += 2 {
			f.add(Value, in, unassigned, start, end-1)
		}
	}
}
