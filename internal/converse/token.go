package converse

import (
	"regexp"
	"strings"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
)

// WithoutToken returns the words of an answer that holds a question's token,
// which may stand anywhere, with its label and the markup around them.
func WithoutToken(answer, token string) (string, error) {
	if !strings.Contains(answer, token) {
		return "", fault.New(fault.StaleAnswer, "the answer lacks this question's token, so it may be an earlier one").Try("do not rely on it")
	}
	marked := "[*_`]*(?:(?i:token)[*_`]*:[*_` ]*)?" + token + "[*_`]*\\.?"
	pattern := regexp.MustCompile("```\\w*\n" + marked + "\n```|" + marked)
	words := strings.TrimSpace(pattern.ReplaceAllString(text.Unix(answer), ""))
	if words == "" {
		return "", fault.New(fault.EmptyAnswer, "the answer holds the token and nothing else").Try("put the question in other words")
	}
	return words, nil
}
