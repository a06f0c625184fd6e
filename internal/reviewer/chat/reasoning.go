package chat

import "strings"

// answerStarts are how the answer to a review, and to a follow-up, is asked to start.
var answerStarts = []string{"### Delivery proof", "token:"}

// tagOf returns the name of the tags around a text's reasoning, and whether it has
// the opening one.
func tagOf(content string) (name string, opened bool) {
	for _, name := range []string{"think", "thinking", "thought"} {
		if strings.HasPrefix(strings.TrimSpace(content), "<"+name+">") {
			return name, true
		}
	}
	return "think", false
}

// withoutReasoning drops the reasoning that some servers put before an answer. It
// ends at a closing tag, and may have no opening one. Both the reasoning and the
// answer may quote that tag, when the change under review holds it.
func withoutReasoning(content string) string {
	name, opened := tagOf(content)
	closing := "</" + name + ">"
	// No reasoning quotes the tag more often, and each one tried costs a pass.
	const mostTags = 100
	end := 0
	for range mostTags {
		at := strings.Index(content[end:], closing)
		if at < 0 {
			break
		}
		before := content[:end+at]
		end += at + len(closing)
		if endsReasoning(before, content[end:]) {
			return strings.TrimSpace(content[end:])
		}
	}
	if !opened {
		return content
	}
	// The answer follows the tag on the same line, or there is none.
	at := strings.LastIndex(content, closing)
	for _, start := range answerStarts {
		// A tag after the answer's start is one that it quotes.
		if before := strings.LastIndex(content[:max(strings.LastIndex(content, start), 0)], closing); before >= 0 {
			at = min(at, before)
		}
	}
	if at < 0 {
		return ""
	}
	return strings.TrimSpace(content[at+len(closing):])
}

// endsReasoning tells the closing tag between two texts from a quotation of it.
func endsReasoning(before, after string) bool {
	lineBefore := strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:])
	lineAfter, _, _ := strings.Cut(after, "\n")
	lineAfter = strings.TrimSpace(lineAfter)
	switch {
	case opensFence(before) && opensFence(after):
		return false // it stands in a code block
	case strings.HasPrefix(before, "token:") && !strings.Contains(after, "token:"):
		return false // the answer to a follow-up has begun
	case lineAfter != "" && !strings.HasPrefix(lineAfter, "#") && !strings.HasPrefix(lineAfter, "token:"):
		return false // it stands in a sentence
	case lineBefore == "":
		return true
	}
	// It ends a line. If the text opens with a heading that does not come again,
	// that line is the answer's own.
	heading, _, _ := strings.Cut(strings.TrimSpace(before), "\n")
	return !strings.HasPrefix(heading, "#") || strings.Contains(after, heading)
}

// opensFence reports whether s has an odd number of code fences.
func opensFence(s string) bool {
	odd := false
	for line := range strings.Lines(s) {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			odd = !odd
		}
	}
	return odd
}
