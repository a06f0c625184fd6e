package outline

import "strings"

// A lexer fills a file with tokens.
type lexer struct {
	*file
	at       int
	line     int
	margin   int // of the next token, or -1 if the line already has one
	depth    int // opening brackets less closing ones, by weight
	embedded int // how many strings the code at hand is inside

	heredocs []string // the words that end the here-documents which this line opens
	unended  int      // how many here-documents turned out to have no end
	branches []branch // the open #if directives
	dropping bool     // inside a branch that is left out
}

// lex splits src into tokens, which it appends to buffer.
func lex(lang *language, src string, buffer []token) *file {
	const linesPerDefinition = 16 // about the usual
	f := &file{language: lang, src: src, tokens: buffer, aside: make([]bool, strings.Count(src, "\n")+2)}
	f.found = make([]Definition, 0, min(len(f.aside)/linesPerDefinition, maxTokens))
	l := lexer{file: f, line: 1}
	if lang.family == phpFamily {
		l.moveTo(after(src, 0, "<?"))
	}
	for l.at < len(src) && len(f.tokens) < maxTokens {
		l.scan()
		if l.margin < 0 && l.peek(0) == ' ' {
			l.at++ // the commonest byte of all, passed without a call
		}
	}
	if lang.family == rubyFamily {
		f.markRubyBlocks()
	}
	return f
}

// wordBytes marks the bytes that a name may hold: letters, digits, _, $ and all beyond ASCII.
var wordBytes = func() (table [256]bool) {
	for c := range table {
		table[c] = 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(byte(c)) || c == '_' || c == '$' || c >= 0x80
	}
	return table
}()

func isDigit(c byte) bool {
	return '0' <= c && c <= '9'
}

func isSpace(c byte) bool {
	return c == ' ' || c == '\t' || c == '\n' || c == '\r'
}

// wordEnd returns the offset at which the name that starts at offset i ends.
func wordEnd(src string, i int) int {
	for i < len(src) && wordBytes[src[i]] {
		i++
	}
	return i
}

// after returns the offset after the first mark from offset i on, or the end of src.
func after(src string, i int, mark string) int {
	i = min(i, len(src))
	n := strings.Index(src[i:], mark)
	if n < 0 {
		return len(src)
	}
	return i + n + len(mark)
}

// endOfLine returns the offset of the first line break from offset i on, or the end of src.
func endOfLine(src string, i int) int {
	n := strings.IndexByte(src[i:], '\n')
	if n < 0 {
		return len(src)
	}
	return i + n
}

// peek returns the byte at a distance from the one at hand, or 0 outside the source.
func (l *lexer) peek(distance int) byte {
	if uint(l.at+distance) >= uint(len(l.src)) {
		return 0
	}
	return l.src[l.at+distance]
}

// moveTo advances to an offset, counting the lines on the way.
func (l *lexer) moveTo(offset int) {
	offset = min(offset, len(l.src))
	l.line += strings.Count(l.src[l.at:offset], "\n")
	l.at = offset
}

// emit adds a token that runs to an offset on the same line.
func (l *lexer) emit(c class, end int) {
	if !l.dropping {
		l.tokens = append(l.tokens, token{})
		t := &l.tokens[len(l.tokens)-1]
		t.start = int32(l.at)
		t.end = int32(end)
		t.line = int32(l.line)
		t.last = t.line
		t.margin = int32(l.margin)
		t.pair = int32(len(l.tokens) - 1)
		t.class = c
	}
	l.aside[l.line] = false
	l.margin = -1
	l.at = end
}

// scan reads one token, comment or stretch of space.
func (l *lexer) scan() {
	c := l.src[l.at]
	if wordBytes[c] {
		l.scanWord()
		return
	}
	switch c {
	case ' ', '\t', '\r', '\f':
		l.scanSpace()
	case '\n':
		if len(l.heredocs) > 0 {
			l.skipHeredocs()
			return
		}
		l.at++
		l.line++
		l.margin = 0
		l.scanSpace()
	case '(', '[', '{':
		l.depth += weight(c)
		l.emit(opening, l.at+1)
	case ')', ']', '}':
		l.depth -= weight(c)
		l.emit(closing, l.at+1)
	case ',', ';', '.':
		l.emit(symbol, l.at+1)
	case '"', '\'', '`':
		l.scanQuote()
	case '\\':
		l.scanBackslash()
	default:
		if !l.scanComment() && !l.scanSpecial() {
			l.scanSymbol()
		}
	}
}

// weight makes braces count apart from other brackets, so that ") {" changes the depth.
func weight(bracket byte) int {
	if bracket == '{' || bracket == '}' {
		return maxDepth
	}
	return 1
}

func (l *lexer) scanSpace() {
	src := l.src
	width := 0
	at := l.at
	for ; at < len(src) && src[at] <= ' ' && src[at] != '\n'; at++ {
		width++
		if src[at] == '\t' {
			width = (width + 7) / 8 * 8
		}
	}
	l.at = at
	if l.margin >= 0 {
		l.margin += width
	}
}

// scanBackslash passes what a backslash escapes, which may be a line break.
func (l *lexer) scanBackslash() {
	switch {
	case l.peek(1) == '\r':
		l.moveTo(l.at + 3)
	case wordBytes[l.peek(1)]:
		l.emit(symbol, l.at+1)
	default:
		l.moveTo(l.at + 2)
	}
}

func (l *lexer) scanWord() {
	end := wordEnd(l.src, l.at)
	var next byte
	if end < len(l.src) {
		next = l.src[end]
	}
	switch {
	case isDigit(l.src[l.at]):
		if next == '\'' && l.family == cFamily {
			end = wordEnd(l.src, end+1) // 1'000
		}
		l.emit(literal, end)
	case l.family == rubyFamily:
		l.emit(word, l.rubyWordEnd(end))
	case (next == '"' || next == '#' || next == '\'' || next == '{') && l.scanPrefixed(end):
	default:
		l.emit(word, end)
	}
}

func (l *lexer) scanSymbol() {
	if l.margin >= 0 && l.embedded == 0 {
		l.leadingSymbols = append(l.leadingSymbols, len(l.tokens))
	}
	switch l.src[l.at:min(l.at+2, len(l.src))] {
	case "::", "=>", "->", "==", "!=", "<=", "<<", "&&", "||", "++", "--":
		l.emit(symbol, l.at+2)
	default:
		l.emit(symbol, l.at+1)
	}
}

// scanComment passes a comment, if one starts here.
func (l *lexer) scanComment() bool {
	var end int
	switch c := l.peek(0); {
	case c == '/' && l.slashes && l.peek(1) == '*':
		end = l.blockCommentEnd()
	case c == '/' && l.slashes && l.peek(1) == '/', c == '#' && l.hashStartsComment():
		end = l.lineCommentEnd()
	case c == '-' && l.family == otherFamily && l.peek(1) == '-' && l.margin >= 0:
		end = l.lineCommentEnd()
	case c == '=' && l.family == rubyFamily && l.margin == 0 && strings.HasPrefix(l.src[l.at:], "=begin"):
		end = after(l.src, l.at, "\n=end")
	default:
		return false
	}
	first := l.line
	shebang := l.at == 0 && l.peek(1) == '!'
	l.moveTo(end)
	for line := first; line <= l.line && l.margin >= 0 && !shebang; line++ {
		l.aside[line] = true
	}
	return true
}

func (l *lexer) hashStartsComment() bool {
	switch l.family {
	case shellFamily:
		return l.at == 0 || isSpace(l.peek(-1)) || l.peek(-1) == ';'
	case phpFamily:
		return l.peek(1) != '['
	}
	return l.hashes || l.at == 0 && l.peek(1) == '!' && l.peek(2) != '['
}

func (l *lexer) lineCommentEnd() int {
	end := endOfLine(l.src, l.at)
	if l.family != phpFamily {
		return end
	}
	// The end of the PHP ends a comment too.
	comment, _, _ := strings.Cut(l.src[l.at:end], "?>")
	return l.at + len(comment)
}

func (l *lexer) blockCommentEnd() int {
	if l.family == otherFamily && l.at > 0 && !isSpace(l.peek(-1)) {
		return l.at + 2 // more likely a pattern of file names
	}
	end := after(l.src, l.at+2, "*/")
	// Rust's comments nest.
	for from := l.at + 2; l.family == rustFamily && from < end; {
		inner := strings.Index(l.src[from:end], "/*")
		if inner < 0 {
			break
		}
		from += inner + 2
		end = after(l.src, end, "*/")
	}
	return end
}
