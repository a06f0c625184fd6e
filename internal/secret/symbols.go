package secret

import (
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

const (
	maxValueWithSymbols = 128
	// Without quotes, a bracket, a semicolon or a pipe is taken for syntax.
	moreBareSymbols   = bareSymbols + "*&^?="
	moreQuotedSymbols = quotedSymbols + ";|<>()[]{}"
)

var (
	// callOrSubstitution matches brackets that close, or that a substitution opens.
	callOrSubstitution = text.Pattern(`\(.*\)|\[.*\]|\{.*\}|[$#%][({]|[<>]\(`)
	// nextCommand matches the name of what a shell would run after an operator.
	nextCommand = text.Pattern(`[;&|][^;&|<>]+`)
)

// valueWithSymbols returns the value at s[start] if it is a generated password with
// symbols that code has too, or else an empty span. It must be all of a string, or
// all that follows "=" or ": ", and no part of it may mean anything as code.
func valueWithSymbols(s string, start int) span {
	// The value's own first symbols may have been taken for a part of the link.
	if before := strings.TrimRight(s[:start], "=:,?|&<>()[]{"); start-len(before) <= 2 && opensValue(before) {
		start = len(before)
	}
	s = s[:min(len(s), start+maxValueWithSymbols)]
	var end int
	var closers string
	quoted := false
	switch before := s[start-1]; {
	case s[start] == '$':
		return span{}
	case oneOf("\"'", before):
		end = runEnd(s, start, moreQuotedSymbols)
		closers = string(before)
		quoted = true
		if !opensString(s, start-1) {
			return span{}
		}
	case oneOf("=:", before), strings.HasSuffix(s[:start], ": "):
		end = runEnd(s, start, moreBareSymbols)
		closers = " \t\r\n"
	default:
		return span{}
	}
	isWhole := end == len(s) && end-start < maxValueWithSymbols || end < len(s) && oneOf(closers, s[end])
	value := s[start:end]
	if !isWhole || runEnd(s, start, bareSymbols+"=") >= end || !isNoise(value, quoted) || couldRun(value) {
		return span{}
	}
	return span{start, end}
}

// opensValue reports whether s ends with a quote that follows an assignment.
func opensValue(s string) bool {
	if !strings.HasSuffix(s, `"`) && !strings.HasSuffix(s, "'") {
		return false
	}
	before := strings.TrimSuffix(s[:len(s)-1], " ")
	return strings.HasSuffix(before, "=") || strings.HasSuffix(before, ":")
}

// isNoise reports whether a value has no word between its symbols, and looks random.
// Without quotes it could be an expression, so one of its pieces must be no name.
func isNoise(value string, quoted bool) bool {
	const shortestWord = 4
	pieces := strings.FieldsFunc(value, func(r rune) bool { return !alphanumeric(byte(r)) })
	isWord := func(piece string) bool { return len(piece) >= shortestWord && wordBytes(piece) == len(piece) }
	if slices.ContainsFunc(pieces, isWord) {
		return false
	}
	return slices.ContainsFunc(pieces, isJumble) || quoted && isJumble(strings.Join(pieces, ""))
}

// isJumble reports whether a run has digits and both cases, and is not mostly words.
func isJumble(run string) bool {
	const shortest, mostNumbers = 5, 2
	isMixed := run != strings.ToLower(run) && run != strings.ToUpper(run) && digitRuns(run) > 0
	return isMixed && len(run) >= shortest && (2*wordBytes(run) <= len(run) || digitRuns(run) > mostNumbers)
}

// couldRun reports whether a value holds a call, a substitution or a command. No
// command has both a capital and a digit in its name, unless it is a path, or expands.
func couldRun(value string) bool {
	for _, command := range nextCommand().FindAllString(value, -1) {
		if command == strings.ToLower(command) || digitRuns(command) == 0 || strings.ContainsAny(command, "/$=") {
			return true
		}
	}
	return callOrSubstitution().MatchString(value)
}
