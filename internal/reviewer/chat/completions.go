package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"strings"

	"github.com/agy-review/agy-review/internal/result"
)

// completions is the chat-completions API.
type completions struct {
	compresses bool // the provider cuts the middle of a long prompt, unless told not to
}

// A completionRequest has few fields, as some providers refuse any that they do not know.
type completionRequest struct {
	Model         string        `json:"model"`
	Messages      []message     `json:"messages"`
	Stream        bool          `json:"stream"`
	StreamOptions streamOptions `json:"stream_options"`
	MaxTokens     int           `json:"max_tokens,omitempty"`
	Plugins       []plugin      `json:"plugins,omitempty"`
}

type streamOptions struct {
	IncludeUsage bool `json:"include_usage"`
}

type plugin struct {
	ID      string `json:"id"`
	Enabled bool   `json:"enabled"`
}

// An event is one piece of a stream, or a whole reply. The fields that carry
// reasoning are left out, and so never read.
type event struct {
	Error       json.RawMessage  `json:"error"`
	Fingerprint string           `json:"system_fingerprint"`
	Usage       *completionUsage `json:"usage"`
	Choices     []choice         `json:"choices"`
}

type choice struct {
	Index   int             `json:"index"`
	Delta   *delta          `json:"delta"`
	Message *delta          `json:"message"`
	Finish  string          `json:"finish_reason"`
	Error   json.RawMessage `json:"error"`
}

type delta struct {
	Content      string            `json:"content"`
	Refusal      string            `json:"refusal"`
	ToolCalls    []json.RawMessage `json:"tool_calls"`
	FunctionCall struct {
		Name string `json:"name"`
	} `json:"function_call"`
}

func (d delta) callsTool() bool { return len(d.ToolCalls) > 0 || d.FunctionCall.Name != "" }

type completionUsage struct {
	Prompt        int `json:"prompt_tokens"`
	Completion    int `json:"completion_tokens"`
	Total         int `json:"total_tokens"`
	PromptDetails struct {
		Cached int `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
	CompletionDetails struct {
		Reasoning int `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`
}

// result counts cached tokens apart from the other input.
func (u completionUsage) result() result.Usage {
	cached := min(u.PromptDetails.Cached, u.Prompt)
	return result.Usage{
		Input:     u.Prompt - cached,
		CacheRead: cached,
		Output:    u.Completion,
		Thinking:  u.CompletionDetails.Reasoning,
		Total:     cmp.Or(u.Total, u.Prompt+u.Completion),
	}
}

func (completions) base(path string) string { return strings.TrimSuffix(path, "/chat/completions") }

func (completions) models(ctx context.Context, s *server) ([]string, error) {
	list, err := get[struct {
		Data []struct {
			ID string `json:"id"`
		} `json:"data"`
	}](ctx, s, "models")
	var ids []string
	for _, model := range list.Data {
		ids = append(ids, model.ID)
	}
	return ids, err
}

func (c completions) complete(ctx context.Context, s *server, messages []message) (reply, error) {
	request := completionRequest{Model: s.model, Messages: messages, Stream: true, StreamOptions: streamOptions{IncludeUsage: true}}
	if c.compresses {
		request.Plugins = []plugin{{ID: "context-compression", Enabled: false}}
	}
	got, err := streamCompletion(ctx, s, request)
	switch {
	case err != nil:
	case got.fingerprint == "fp_ollama":
		err = checkOllamaCut(ctx, s, request, got.reply)
	case llamaFingerprint().MatchString(got.fingerprint):
		err = checkLlamaShift(ctx, s, messages, got.reply)
	}
	return got.reply, err
}

// A completion is what a stream has shown so far.
type completion struct {
	reply
	server      *server
	fingerprint string // tells some makes of server apart
	content     strings.Builder
}

func streamCompletion(ctx context.Context, s *server, request completionRequest) (*completion, error) {
	c := &completion{server: s}
	err := post(ctx, s, "chat/completions", request, func(body io.Reader) error {
		c = &completion{server: s}
		err := s.readEvents(body, c.take)
		c.text = c.content.String()
		return finalIfBegun(err, c.reply)
	})
	return c, err
}

func (c *completion) take(data []byte) error {
	if string(data) == "[DONE]" {
		return errEnd
	}
	var e event
	err := json.Unmarshal(data, &e)
	switch {
	case present(e.Error), data[0] == '[' && json.Valid(data):
		return parseRefusal(data)
	case err != nil:
		return c.server.errMalformed(data)
	}
	c.fingerprint = cmp.Or(e.Fingerprint, c.fingerprint)
	if e.Usage != nil {
		c.usage = e.Usage.result()
	}
	for _, choice := range e.Choices {
		if err := c.takeChoice(choice); err != nil {
			return err
		}
	}
	return nil
}

func (c *completion) takeChoice(choice choice) error {
	piece := cmp.Or(choice.Delta, choice.Message, &delta{})
	switch {
	case present(choice.Error):
		return parseRefusal(choice.Error)
	case choice.Index != 0:
		return c.server.errUnreadable("it holds more than one answer")
	case c.finish != "" && piece.Content != "":
		return c.server.errUnreadable("it goes on after its end")
	case c.content.Len()+len(c.refusal)+len(piece.Content) > maxAnswerBytes:
		return c.server.errFlood()
	}
	c.content.WriteString(piece.Content)
	c.refusal += piece.Refusal
	c.calledTool = c.calledTool || piece.callsTool()
	if c.finish == "" || c.finish == finishStop {
		c.finish = cmp.Or(choice.Finish, c.finish)
	}
	return nil
}
