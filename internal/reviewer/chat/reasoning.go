package chat

import "strings"

const (
	thinkOpen  = "<think>"
	thinkClose = "</think>"
)

// withoutReasoning drops the reasoning that some servers put before an answer. It
// ends at a closing tag, and may have no opening one. Both the reasoning and the
// answer may quote that tag, when the change under review holds it.
func withoutReasoning(content string) string {
	opened := strings.HasPrefix(strings.TrimSpace(content), thinkOpen)
	// No reasoning quotes the tag more often, and each one tried costs a pass.
	const mostTags = 100
	end := 0
	for range mostTags {
		at := strings.Index(content[end:], thinkClose)
		if at < 0 {
			break
		}
		before := content[:end+at]
		end += at + len(thinkClose)
		if endsReasoning(before, content[end:]) {
			return strings.TrimSpace(content[end:])
		}
	}
	if !opened {
		return content
	}
	// The answer follows the tag on the same line, or there is none.
	at := strings.LastIndex(content, thinkClose)
	if at < 0 {
		return ""
	}
	return strings.TrimSpace(content[at+len(thinkClose):])
}

// endsReasoning tells the closing tag between two texts from a quotation of it.
func endsReasoning(before, after string) bool {
	lineBefore := strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:])
	lineAfter, _, _ := strings.Cut(after, "\n")
	lineAfter = strings.TrimSpace(lineAfter)
	switch {
	case opensFence(before) && opensFence(after):
		return false // it stands in a code block
	case lineAfter != "" && !strings.HasPrefix(lineAfter, "#"):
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
