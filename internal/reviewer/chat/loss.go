package chat

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
)

// The seals prove that a review's input arrived. The checks here read a server's
// token counts, which name the cause better, and cover what seals cannot: a later
// turn, whose echoes the model could copy from its own earlier answer.
const (
	// leastTokens is less than any prompt of ours, so a lower count is a placeholder.
	leastTokens = 256
	// maxWeightPerToken is several times what a tokenizer gives for code or prose.
	maxWeightPerToken = 16
	// growthSlack is how much fewer tokens new text may take than the text before it.
	growthSlack = 4
)

// A reading is the size of a conversation, by our measure and by the server's.
type reading struct {
	Weight int `json:"weight"`
	Tokens int `json:"tokens"`
}

// weight is the size of some messages in bytes, with each run of one byte counted
// once, since a tokenizer may make one token of a long indent or rule.
func weight(messages []message) int {
	total := 0
	for _, m := range messages {
		for i := range len(m.Content) {
			if i == 0 || m.Content[i] != m.Content[i-1] {
				total++
			}
		}
	}
	return total
}

// checkCount refuses a count of tokens that is too low for what was sent. A server
// that drops old messages may still report a rise, so the rise is measured too.
func checkCount(before, now reading, sent int) error {
	var sign string
	switch {
	case now.Tokens == 0:
		return nil
	case before.Tokens >= leastTokens && now.Tokens-before.Tokens < leastGrowth(before, now):
		sign = fmt.Sprintf("the conversation grew to %s, and the server's count of it went from %s to %s",
			text.Count(sent, "byte"), text.Number(before.Tokens), text.Count(now.Tokens, "token"))
	case now.Tokens >= leastTokens && now.Tokens < now.Weight/maxWeightPerToken:
		sign = fmt.Sprintf("the server counted %s in %s", text.Count(now.Tokens, "token"), text.Count(sent, "byte"))
	default:
		return nil
	}
	known := sizes{window: max(before.Tokens, now.Tokens)}
	return errLost(sign).Try("%s", known.smaller(sent))
}

func leastGrowth(before, now reading) int {
	tokensPerWeight := float64(before.Tokens) / float64(before.Weight)
	return int(float64(now.Weight-before.Weight) * tokensPerWeight / growthSlack)
}

func errLost(sign string) *fault.Error {
	return fault.New(fault.ContextLost, "%s, so input was lost", sign)
}

// checkOllamaCut catches Ollama's compatible API, which cuts a prompt to the size of
// its context and reports success. A round count may be that size or mere chance,
// so a longer prompt is sent: if its count is no higher, both were cut.
func checkOllamaCut(ctx context.Context, s *server, request completionRequest, got reply) error {
	tokens := got.promptTokens()
	if tokens == 0 || tokens%1024 != 0 {
		return nil
	}
	sent := size(request.Messages)
	request.MaxTokens = 1
	request.Messages = slices.Clone(request.Messages)
	request.Messages[len(request.Messages)-1].Content += "\nThis line only makes the message longer."
	longer, err := streamCompletion(ctx, s, request)
	if err != nil || longer.promptTokens() > tokens {
		return err
	}
	return errLost("Ollama cut " + text.Count(sent, "byte") + " to its context of " + text.Count(tokens, "token")).
		Try("use --reviewer ollama, which sizes the context to the conversation")
}

var llamaFingerprint = text.Pattern(`^b\d+-[0-9a-f]+$`)

// checkLlamaShift catches llama.cpp's --context-shift, which drops half of the
// prompt while the answer is written, and so perhaps after the echoes.
func checkLlamaShift(ctx context.Context, s *server, messages []message, got reply) error {
	root := *s
	root.address = s.address.JoinPath()
	root.address.Path = strings.TrimSuffix(s.address.Path, "/v1")
	root.noRetry = true
	props, err := get[struct {
		Settings struct {
			Window int `json:"n_ctx"`
		} `json:"default_generation_settings"`
	}](ctx, &root, "props")
	window := props.Settings.Window
	if err != nil || window == 0 || got.usage.Total <= window {
		return nil // a gateway in front of it may offer only the chat API
	}
	known := sizes{window: window, prompt: got.usage.Total}
	return errLost("the prompt and the answer came to "+text.Count(got.usage.Total, "token")+" in a context of "+text.Number(window)).
		Try("%s", known.smaller(size(messages)))
}
