package chat

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math/bits"
	"strings"

	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
)

// ollama is Ollama's own API, which can be told to refuse a prompt that does not
// fit. Its compatible one cuts it.
type ollama struct{}

type ollamaRequest struct {
	Model    string        `json:"model"`
	Messages []message     `json:"messages"`
	Stream   bool          `json:"stream"`
	Truncate bool          `json:"truncate"` // drop input that does not fit
	Shift    bool          `json:"shift"`    // drop input to make room for the answer
	Options  ollamaOptions `json:"options"`
}

type ollamaOptions struct {
	Window    int `json:"num_ctx"`
	MaxTokens int `json:"num_predict,omitempty"`
}

// An ollamaLine is one piece of a stream. Its reasoning is left out, and so never read.
type ollamaLine struct {
	Error        json.RawMessage `json:"error"`
	Message      delta           `json:"message"`
	Done         bool            `json:"done"`
	DoneReason   string          `json:"done_reason"`
	PromptTokens int             `json:"prompt_eval_count"`
	AnswerTokens int             `json:"eval_count"`
}

func (ollama) base(path string) string {
	for _, suffix := range []string{"/api/chat", "/api", "/v1"} {
		path = strings.TrimSuffix(path, suffix)
	}
	return path
}

func (ollama) models(ctx context.Context, s *server) ([]string, error) {
	list, err := get[struct {
		Models []struct {
			Name string `json:"name"`
		} `json:"models"`
	}](ctx, s, "api/tags")
	var names []string
	for _, model := range list.Models {
		names = append(names, model.Name)
	}
	return names, err
}

// complete asks for a context that should hold the conversation and its answer,
// and for a larger one if the estimate was low. A context costs memory, and each
// new size loads the model again, so sizes are powers of two.
func (ollama) complete(ctx context.Context, s *server, messages []message) (reply, error) {
	sent := size(messages)
	window := 1 << bits.Len(uint(sent/bytesPerToken+answerTokens-1))
	for {
		got, err := streamOllama(ctx, s, messages, ollamaOptions{Window: window})
		var refused *refusal
		promptTooLong := errors.As(err, &refused) && refused.kind() == overflow
		answerCrowded := err == nil && got.finish == finishLength && (got.promptTokens() > window-answerTokens || got.usage.Total >= window)
		if !promptTooLong && !answerCrowded {
			return got, err
		}
		// Ollama gives no more than the model was trained for, and no text takes
		// more than a token a byte.
		trained := trainedWindow(ctx, s)
		most := sent + answerTokens
		if answerCrowded {
			most = max(most, got.promptTokens()+longAnswerTokens)
		}
		canGrow := window < most && (trained == 0 || window < trained)
		switch {
		case canGrow:
			window *= 2
		case answerCrowded:
			return got, nil
		default:
			known := sizes{window: trained, prompt: estimateTokens(ctx, s, messages, window)}
			return got, errOverflow(s.quote(refused.message), sent, known)
		}
	}
}

func streamOllama(ctx context.Context, s *server, messages []message, options ollamaOptions) (reply, error) {
	request := ollamaRequest{Model: s.model, Messages: messages, Stream: true, Truncate: false, Shift: false, Options: options}
	var got reply
	err := post(ctx, s, "api/chat", request, func(body io.Reader) (err error) {
		got, err = readOllama(s, body)
		return finalIfBegun(err, got)
	})
	return got, err
}

func readOllama(s *server, body io.Reader) (reply, error) {
	var got reply
	var content strings.Builder
	err := s.readLines(body, func(data []byte) error {
		if len(bytes.TrimSpace(data)) == 0 {
			return nil
		}
		var line ollamaLine
		switch {
		case json.Unmarshal(data, &line) != nil:
			return s.errMalformed(data)
		case present(line.Error):
			return parseRefusal(data)
		case content.Len()+len(line.Message.Content) > maxAnswerBytes:
			return s.errFlood()
		}
		content.WriteString(line.Message.Content)
		got.calledTool = got.calledTool || line.Message.callsTool()
		if !line.Done {
			return nil
		}
		got.finish = line.DoneReason
		got.usage = result.Usage{Input: line.PromptTokens, Output: line.AnswerTokens, Total: line.PromptTokens + line.AnswerTokens}
		return errEnd
	})
	got.text = content.String()
	return got, err
}

// trainedWindow returns the largest context of the model, or 0 if Ollama does not say.
func trainedWindow(ctx context.Context, s *server) int {
	request := struct {
		Model string `json:"model"`
	}{Model: s.model}
	var shown struct {
		Info map[string]json.RawMessage `json:"model_info"`
	}
	if post(ctx, s, "api/show", request, into(s, &shown)) != nil {
		return 0
	}
	var architecture string
	var window int
	if json.Unmarshal(shown.Info["general.architecture"], &architecture) != nil {
		return 0
	}
	if json.Unmarshal(shown.Info[architecture+".context_length"], &window) != nil {
		return 0
	}
	return window
}

// estimateTokens has Ollama count a sample of a conversation, since it gives no
// count for one that it refuses. It returns 0 if that fails.
func estimateTokens(ctx context.Context, s *server, messages []message, window int) int {
	const sampleBytes = 2000
	first := messages[0].Content
	sample := text.Head(first[len(text.Head(first, len(first)/2)):], sampleBytes)
	got, err := streamOllama(ctx, s, []message{{Role: roleUser, Content: sample}}, ollamaOptions{Window: window, MaxTokens: 1})
	if err != nil {
		return 0
	}
	return int(float64(size(messages)) * float64(got.promptTokens()) / float64(len(sample)))
}
