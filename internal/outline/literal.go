package outline

import "strings"

// emitLiteral adds a literal that runs to an offset, on any line.
func (l *lexer) emitLiteral(end int) {
	end = min(end, len(l.src))
	lines := strings.Count(l.src[l.at:end], "\n")
	l.emit(literal, end)
	l.line += lines
	if !l.dropping {
		l.tokens[len(l.tokens)-1].last = int32(l.line)
	}
}

// scanQuote reads a string. A quote that opens none, as in JSX text, is a symbol.
func (l *lexer) scanQuote() {
	quote := l.peek(0)
	switch {
	case l.triple && l.peek(1) == quote && l.peek(2) == quote:
		l.emitLiteral(l.tripleEnd())
	case l.family == rustFamily && quote == '\'' && wordBytes[l.peek(1)] && !l.isRustCharacter():
		l.emit(literal, wordEnd(l.src, l.at+1)) // a lifetime
	case strings.IndexByte(l.raw, quote) >= 0:
		l.emitLiteral(after(l.src, l.at+1, string(quote)))
	default:
		multiline := strings.IndexByte(l.multiline, quote) >= 0
		l.emitLiteral(l.quotedEnd(l.at, multiline, multiline && quote != '\''))
	}
}

func (l *lexer) isRustCharacter() bool {
	return l.peek(wordEnd(l.src, l.at+1)-l.at) == '\''
}

func (l *lexer) tripleEnd() int {
	if l.family == csharpFamily {
		rest := strings.TrimLeft(l.src[l.at:], `"`)
		start := len(l.src) - len(rest)
		return after(l.src, start, l.src[l.at:start])
	}
	quotes := l.src[l.at : l.at+3]
	for i := l.at + 3; i < len(l.src); i++ {
		if l.src[i] == '\\' {
			i++
		} else if l.src[i] == quotes[0] && strings.HasPrefix(l.src[i:], quotes) {
			return i + 3
		}
	}
	return len(l.src)
}

// quotedEnd returns the offset after the string whose delimiter, a quote or a
// bracket, is at start. If it must end on its line and does not, that is start+1.
func (l *lexer) quotedEnd(start int, multiline, embeds bool) int {
	opener := l.src[start]
	closer := opener
	if n := strings.IndexByte("([{<", opener); n >= 0 {
		closer = ")]}>"[n]
	}
	embeds = embeds && l.embed != "" && l.embedded < maxDepth
	depth := 1
	for i := start + 1; i < len(l.src); i++ {
		switch c := l.src[i]; {
		case c == '\\':
			i++
			if strings.HasPrefix(l.src[i:], "\r\n") {
				i++
			}
		case c == closer:
			depth--
			if depth == 0 {
				return i + 1
			}
		case c == opener:
			depth++
		case c == '\n' && !multiline:
			return start + 1
		case embeds && c == l.embed[0] && strings.HasPrefix(l.src[i:], l.embed):
			i = l.embeddedEnd(i+len(l.embed)) - 1
		}
	}
	return len(l.src)
}

// embeddedEnd returns the offset after the bracket that closes code inside a string.
func (l *lexer) embeddedEnd(start int) int {
	count := len(l.tokens)
	inner := lexer{file: l.file, at: start - 1, line: l.line, margin: -1, embedded: l.embedded + 1, unended: l.unended}
	inner.scan() // the opening bracket
	for inner.depth > 0 && inner.at < len(l.src) && len(l.tokens) < maxTokens {
		inner.scan()
	}
	l.tokens = l.tokens[:count]
	l.unended = inner.unended
	return inner.at
}

// scanPrefixed reads a string whose rules are changed by the word that runs to end.
func (l *lexer) scanPrefixed(end int) bool {
	prefix := l.src[l.at:end]
	switch {
	case l.family == rustFamily && l.src[end] != '{' && (prefix == "r" || prefix == "br" || prefix == "cr"):
		rest := strings.TrimLeft(l.src[end:], "#")
		quote := len(l.src) - len(rest)
		if !strings.HasPrefix(rest, `"`) {
			l.emit(word, wordEnd(l.src, quote)) // a keyword as a name: r#match
			return true
		}
		l.emitLiteral(after(l.src, quote+1, `"`+l.src[end:quote]))
	case l.family == cFamily && l.src[end] == '"' && strings.HasSuffix(prefix, "R") && strings.Contains("R LR uR UR u8R", prefix):
		const longestTag = 16
		tag, _, ok := strings.Cut(l.src[end+1:min(end+2+longestTag, len(l.src))], "(")
		if !ok {
			return false
		}
		l.emitLiteral(after(l.src, end, ")"+tag+`"`))
	case l.family == shellFamily && prefix == "$" && l.src[end] == '\'':
		l.emitLiteral(l.quotedEnd(end, true, false))
	case l.family == shellFamily && l.src[end] == '{' && strings.HasSuffix(prefix, "$"):
		l.emitLiteral(l.expansionEnd(end))
	default:
		return false
	}
	return true
}

// expansionEnd returns the offset after a shell's ${...}, whose pattern may hold any bracket.
func (l *lexer) expansionEnd(brace int) int {
	depth := 1
	for i := brace + 1; i < len(l.src); i++ {
		switch c := l.src[i]; {
		case c == '\\':
			i++
		case c == '"':
			i = l.quotedEnd(i, true, true) - 1
		case c == '{' && l.src[i-1] == '$':
			depth++
		case c == '}':
			depth--
		}
		if depth == 0 {
			return i + 1
		}
	}
	return len(l.src)
}

// scanSpecial reads what a symbol opens in this language alone, if anything.
func (l *lexer) scanSpecial() bool {
	switch c := l.peek(0); {
	case c == '#' && l.margin >= 0 && (l.family == cFamily || l.family == csharpFamily):
		l.scanDirective()
	case c == '#' && l.family == scriptFamily, c == '@' && l.family == rubyFamily:
		l.emit(word, wordEnd(l.src, l.at+1))
	case c == '@' && l.family == csharpFamily:
		l.scanVerbatim()
	case c == '?' && l.peek(1) == '>' && l.family == phpFamily:
		l.emit(symbol, l.at+2)
		l.moveTo(after(l.src, l.at, "<?"))
	case c == '<' && l.peek(1) == '<':
		return l.scanHeredoc()
	case c == '/' && l.family == scriptFamily:
		return l.scanRegexp()
	case l.family == rubyFamily:
		return l.scanRubyLiteral()
	default:
		return false
	}
	return true
}

// scanVerbatim reads C#'s @"...", in which a quote is doubled.
func (l *lexer) scanVerbatim() {
	if l.peek(1) != '"' && l.peek(1) != '$' {
		l.at++ // it lets a keyword be a name
		return
	}
	end := after(l.src, after(l.src, l.at, `"`), `"`)
	for strings.HasPrefix(l.src[end:], `"`) {
		end = after(l.src, end+1, `"`)
	}
	l.emitLiteral(end)
}

// expectsValue reports whether a value, not an operator, comes after the last token.
func (l *lexer) expectsValue() bool {
	last := len(l.tokens) - 1
	switch l.text(last) {
	case "return", "typeof", "case", "when", "if", "elsif", "unless", "while", "and", "or", "not", "then", "else", "yield":
		return true
	case "<", "++", "--", ".": // "<" as in a closing JSX tag
		return false
	case "!":
		return !l.touches(last) || !l.is(last-1, word) && !l.is(last-1, closing)
	}
	return last < 0 || l.is(last, symbol) || l.is(last, opening)
}

// scanRegexp reads a JavaScript regular expression, if one starts here.
func (l *lexer) scanRegexp() bool {
	if !l.expectsValue() {
		return false
	}
	inClass := false
	for i := 1; i < maxAhead && l.peek(i) != '\n'; i++ {
		switch c := l.peek(i); {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			l.emitLiteral(wordEnd(l.src, l.at+i+1))
			return true
		}
	}
	return false
}

// scanHeredoc reads the opening of a here-document, if one starts here.
func (l *lexer) scanHeredoc() bool {
	rest := l.src[l.at+2:]
	switch {
	case l.family == phpFamily && l.peek(2) == '<':
		rest = strings.TrimLeft(rest[1:], " ")
	case l.family == shellFamily && l.peek(2) == '<':
		l.emit(symbol, l.at+3)
		return true
	case l.family == shellFamily:
		rest = strings.TrimLeft(rest, "- \t\\")
	case l.family == rubyFamily && l.text(len(l.tokens)-1) != "class":
		rest = strings.TrimLeft(rest, "-~")
	default:
		return false
	}
	size := wordEnd(rest, 0)
	tag := rest[:size]
	if strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'") {
		size = after(rest[:min(len(rest), maxAhead)], 1, rest[:1])
		tag = strings.Trim(rest[:size], rest[:1])
	}
	const maxUnended = 10 // each costs a search to the end of the file
	if tag == "" || isDigit(tag[0]) || l.unended+len(l.heredocs) > maxUnended {
		return false
	}
	l.heredocs = append(l.heredocs, tag)
	l.emitLiteral(len(l.src) - len(rest) + size)
	return true
}

// skipHeredocs passes the bodies of the here-documents that the line opened.
func (l *lexer) skipHeredocs() {
	for _, tag := range l.heredocs {
		end := l.heredocEnd(tag)
		if end < 0 {
			l.unended++
			continue
		}
		l.moveTo(end)
		l.tokens[len(l.tokens)-1].last = int32(l.line)
	}
	l.heredocs = nil
}

// heredocEnd returns the offset after the tag that ends a here-document, or -1.
func (l *lexer) heredocEnd(tag string) int {
	for at := l.at + 1; at < len(l.src); {
		end := endOfLine(l.src, at)
		rest, ok := strings.CutPrefix(strings.TrimLeft(l.src[at:end], " \t"), tag)
		if ok && (rest == "" || rest == "\r" || l.family == phpFamily && !wordBytes[rest[0]]) {
			return end - len(rest)
		}
		at = end + 1
	}
	return -1
}
