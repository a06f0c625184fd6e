package chat

import (
	"strconv"
	"strings"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
)

const (
	// answerTokens is the room that is kept for an answer and its reasoning.
	answerTokens = 8192
	// longAnswerTokens is the most room that is made for one that needs more.
	longAnswerTokens = 3 * answerTokens
	// bytesPerToken is on the low side for code, so estimates of tokens are high.
	bytesPerToken = 3
)

// sizes are what is known of a conversation that did not fit, in tokens. Zero is unknown.
type sizes struct{ window, prompt int }

// A count of tokens has three digits or more, and is no part of a name or a date.
var tokenCount = text.Pattern(`(?:^|[\s(])(\d{1,3}(?:,\d{3}){1,2}|\d{3,9})(?:$|[\s).,])`)

// sizesIn reads a server's message. Servers word it differently, but each that
// gives the two counts gives them first.
func sizesIn(message string) sizes {
	var counts []int
	for _, match := range tokenCount().FindAllStringSubmatch(message, 2) {
		count, _ := strconv.Atoi(strings.ReplaceAll(match[1], ",", "")) // the pattern admits only digits
		counts = append(counts, count)
	}
	switch len(counts) {
	case 0:
		return sizes{}
	case 1:
		return sizes{window: counts[0]}
	}
	return sizes{window: min(counts[0], counts[1]), prompt: max(counts[0], counts[1])}
}

// budget returns how many bytes would fit, with room for the answer, of a
// conversation whose sent bytes did not.
func (z sizes) budget(sent int) int {
	room := z.window - min(z.window/4, answerTokens)
	bytes := sent / 2
	switch {
	case z.prompt > room:
		bytes = int(float64(sent) * float64(room) / float64(z.prompt))
	case z.window > 0:
		bytes = min(room*bytesPerToken, bytes)
	}
	return max(bytes/100*100, 100)
}

// smaller is the next step when a conversation is more than a server takes.
func (z sizes) smaller(sent int) string {
	return "pass --max-total-bytes " + strconv.Itoa(z.budget(sent)) + ", with --split for a code review; or use a model with a larger context"
}

func errOverflow(said string, sent int, known sizes) error {
	return fault.New(fault.ContextOverflow, "%s do not fit the model's context: %s", text.Count(sent, "byte"), said).Try("%s", known.smaller(sent))
}
