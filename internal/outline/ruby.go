package outline

import "strings"

// rubyWordEnd extends a name over a final ? or !, and $ over the mark that names a global.
func (l *lexer) rubyWordEnd(end int) int {
	next := l.peek(end - l.at)
	if l.src[l.at:end] == "$" && next > ' ' || (next == '?' || next == '!') && l.peek(end-l.at+1) != '=' {
		return end + 1
	}
	return end
}

// scanRubyLiteral reads a symbol, character, regular expression or %-literal, if one starts here.
func (l *lexer) scanRubyLiteral() bool {
	c := l.peek(0)
	if c == ':' && wordBytes[l.peek(1)] && !wordBytes[l.peek(-1)] {
		end := l.rubyWordEnd(wordEnd(l.src, l.at+1))
		if l.peek(end-l.at) == '=' && l.peek(end-l.at+1) != '>' {
			end++ // it names a setter
		}
		l.emit(literal, end)
		return true
	}
	if c != '/' && c != '%' && c != '?' {
		return false
	}
	last := len(l.tokens) - 1
	isName := l.text(last) == "def" || l.text(last) == "." || l.peek(-1) == ':'
	isArgument := l.is(last, word) && l.peek(-1) == ' ' && !isSpace(l.peek(1)) && l.peek(1) != '='
	if isName || !l.expectsValue() && !isArgument && l.margin < 0 {
		return false
	}
	switch {
	case c == '/':
		l.emitLiteral(l.quotedEnd(l.at, true, true))
	case c == '?' && l.peek(1) > ' ' && l.peek(1) != '\\' && !wordBytes[l.peek(2)]:
		l.emit(literal, l.at+2)
	case c == '%' && strings.IndexByte("qQwWiIrsx", l.peek(1)) >= 0 && l.peek(2) > ' ' && !wordBytes[l.peek(2)]:
		l.emitLiteral(l.quotedEnd(l.at+2, true, strings.IndexByte("QWIrx", l.peek(1)) >= 0))
	case c == '%' && l.peek(1) > ' ' && !wordBytes[l.peek(1)]:
		l.emitLiteral(l.quotedEnd(l.at+1, true, true))
	default:
		return false
	}
	return true
}

// markRubyBlocks makes brackets of end and the keywords that it closes.
func (f *file) markRubyBlocks() {
	inLoopHead := false // where do opens no block of its own
	for i := range f.tokens {
		inLoopHead = inLoopHead && (!f.startsLine(i) || f.dangles(i-1) || f.text(i-1) == "or" || f.text(i-1) == "and")
		isKey := f.text(i+1) == ":" && f.touches(i+1)
		if !f.is(i, word) || isKey || f.text(i-1) == "." || f.text(i-1) == "::" || f.text(i-1) == "def" {
			continue
		}
		opens := false
		switch keyword := f.text(i); keyword {
		case "__END__":
			f.tokens = f.tokens[:i]
			return
		case "end":
			f.tokens[i].class = closing
		case "class", "module", "begin", "case":
			opens = true
		case "def":
			opens = !f.rubyIsEndless(i)
		case "do":
			opens = !inLoopHead
		case "if", "unless", "while", "until", "for":
			// After a whole expression, these only modify it.
			opens = f.startsLine(i) || f.is(i-1, symbol) || f.is(i-1, opening) || f.text(i-1) == "then" || f.text(i-1) == "else"
			inLoopHead = opens && keyword != "if" && keyword != "unless"
		}
		if opens {
			f.tokens[i].class = opening
		}
	}
}

// rubyName returns the first token of a method's name, and the token after it.
func (f *file) rubyName(def int) (name, end int) {
	name = def + 1
	if f.text(name+1) == "." || f.text(name+1) == "::" {
		name += 2
	}
	end = name + 1
	for f.touches(end) && !strings.Contains("(;", f.text(end)) && end < name+3 {
		end++ // a setter or an operator
	}
	return name, end
}

// rubyIsEndless reports whether a method has the form "def name(...) = value".
func (f *file) rubyIsEndless(def int) bool {
	_, i := f.rubyName(def)
	for depth := 0; (depth > 0 || f.text(i) == "(") && i < def+maxAhead; i++ {
		switch f.text(i) {
		case "(":
			depth++
		case ")":
			depth--
		}
	}
	return f.text(i) == "="
}

// readRuby reads Ruby's modules, classes, methods, attributes and constants.
func (f *file) readRuby(from, to int, in scope) {
	for i := from; i < to && in.depth < maxDepth; i++ {
		switch text := f.text(i); {
		case text == "def" && f.text(i-1) != "." && f.text(i+1) != ":" && i+1 < to:
			i = f.rubyMethod(i, to, in)
		case (text == "class" || text == "module") && f.is(i, opening) && f.is(i+1, word):
			name := i + 1
			for f.text(name+1) == "::" && f.is(name+2, word) {
				name += 2
			}
			d := f.add(Type, in, name, i, f.close(i))
			if name > i+1 {
				d.Owner = f.text(name - 2)
			}
			f.readRuby(name+1, f.close(i), in.member(d.Name))
			i = f.close(i)
		case in.local || !f.is(i, word):
		case 'A' <= text[0] && text[0] <= 'Z' && f.text(i+1) == "=" && f.text(i+2) != "~":
			last := f.lineEnd(i, to)
			f.add(Value, in, i, i, last)
			f.readRuby(i+2, last, in.member(text))
			i = last
		default:
			i = f.rubyMacro(i, to, in)
		}
	}
}

func (f *file) rubyMethod(def, to int, in scope) (last int) {
	last = f.close(def)
	if last == def {
		last = f.lineEnd(def, to)
	}
	name, end := f.rubyName(def)
	if !f.has(name) {
		return last
	}
	d := f.add(Function, in, name, def, last)
	d.Name = f.src[f.tokens[name].start:f.tokens[end-1].end]
	if name > def+1 && f.text(def+1) != "self" {
		d.Owner = f.text(def + 1)
	}
	f.readRuby(end, last, in.body())
	return last
}

// rubyMacro reads a call that defines the methods which its symbols name.
func (f *file) rubyMacro(call, to int, in scope) (last int) {
	kind := Function
	switch f.text(call) {
	case "attr", "attr_reader", "attr_writer", "attr_accessor":
		kind = Value
	case "alias", "alias_method", "define_method":
	default:
		return call
	}
	last = f.lineEnd(call, to)
	for i := call + 1; i <= last; i++ {
		name, isSymbol := strings.CutPrefix(f.text(i), ":")
		if name == "" || !isSymbol && f.text(call) != "alias" {
			continue
		}
		f.add(kind, in, i, call, last).Name = name
		if kind == Function {
			break
		}
	}
	return last
}
