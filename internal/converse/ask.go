package converse

import (
	"context"
	"regexp"
	"strings"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/plan"
	"github.com/agy-review/agy-review/internal/reviewer"
	"github.com/agy-review/agy-review/internal/text"
)

// Ask sends a follow-up question, and returns the words of its answer.
func Ask(ctx context.Context, session reviewer.Session, script plan.Script, o Options) (string, Outcome, error) {
	c := start(session, script, o)
	if err := c.prove(ctx); err != nil {
		return "", c.outcome, err
	}
	answer := c.outcome.Answer()
	if len(c.outcome.Served) > 0 {
		answer = proofBlock().ReplaceAllString(text.Unix(answer), "")
	}
	words, err := withoutToken(answer, script.Shape.Token)
	return words, c.outcome, err
}

// proofBlock matches the echoes of seals, with their heading and their fence.
var proofBlock = text.Pattern("(?im)^(?:\\W*delivery proof\\W*?\n+)?(?:```\\w*\n)?(?:\\W*seal \\d+\\W.*\n?)+(?:```$)?")

// withoutToken returns the words of an answer that holds a question's token,
// which may stand anywhere, with its label and the markup around them.
func withoutToken(answer, token string) (string, error) {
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
