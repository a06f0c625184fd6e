package chat

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"

	"github.com/google/uuid"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/reviewer"
	"github.com/agy-review/agy-review/internal/text"
)

const (
	roleUser      = "user"
	roleAssistant = "assistant"

	finishStop   = "stop"
	finishLength = "length"
)

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

func size(messages []message) int {
	total := 0
	for _, m := range messages {
		total += len(m.Content)
	}
	return total
}

// A transcript is a conversation so far. It holds no reasoning, and no key.
type transcript struct {
	Messages []message `json:"messages"`
	Last     reading   `json:"last"`               // of the latest request that the server counted
	KeyMark  string    `json:"key_mark,omitempty"` // see [keyMark]
}

// keyMark tells one key from another within a conversation. It is too short to
// give the key away, and is "" for no key.
func keyMark(conversation, key string) string {
	if key == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(conversation + key))
	return hex.EncodeToString(sum[:2])
}

type session struct {
	server   *server
	recalled bool // see [Options]
	state    reviewer.State
}

func (s *session) State() reviewer.State { return s.state }

func (s *session) Send(ctx context.Context, content string) (string, error) {
	past, err := s.resume()
	if err != nil {
		return "", err
	}
	past.Messages = append(past.Messages, message{Role: roleUser, Content: content})
	sent := size(past.Messages)

	got, err := s.server.protocol.complete(ctx, s.server, past.Messages)
	s.state.Usage = s.state.Usage.Plus(got.usage, 1)
	if err != nil {
		return "", cmp.Or(context.Cause(ctx), s.server.explain(err, sent))
	}
	now := reading{Weight: weight(past.Messages), Tokens: got.promptTokens()}
	if err := checkCount(past.Last, now, sent); err != nil {
		return "", err
	}
	answer, err := s.server.judge(got, sent)
	if err != nil {
		return "", err
	}

	if now.Tokens > 0 {
		past.Last = now
	}
	past.Messages = append(past.Messages, message{Role: roleAssistant, Content: answer})
	past.KeyMark = keyMark(s.state.ID, s.server.key)
	s.state.Turns++
	s.state.Context = max(s.state.Context, now.Tokens)
	s.state.Transcript, err = json.Marshal(past)
	return answer, err
}

// resume returns the conversation so far, and names one that is new.
func (s *session) resume() (transcript, error) {
	var past transcript
	if s.state.ID == "" {
		s.state.ID = uuid.NewString()
		return past, nil
	}
	if json.Unmarshal(s.state.Transcript, &past) != nil || len(past.Messages) == 0 || len(past.Messages) != 2*s.state.Turns {
		return past, fault.New(fault.BadConversation, "the stored transcript of conversation %s is damaged", s.state.ID).
			Try("run the review again with --fresh")
	}
	// The key at hand may be for another server than the one that this review used.
	if s.recalled && past.KeyMark != keyMark(s.state.ID, s.server.key) {
		keyless := *s.server
		keyless.key = ""
		keyless.keyVariable = KeyVariable + ", and pass --endpoint " + s.server.address.String()
		s.server = &keyless
	}
	return past, nil
}

// judge returns the answer in a reply that ended cleanly.
func (s *server) judge(got reply, sent int) (string, error) {
	switch {
	case got.calledTool || got.finish == "tool_calls" || got.finish == "function_call":
		return "", fault.New(fault.ToolUsed, "the model called a tool, though none was offered, which voids the review").
			Try("run the review again; if it recurs, choose another --model")
	case got.finish == "":
		return "", s.errStopped()
	case got.finish == finishLength:
		known := sizes{window: got.usage.Total, prompt: got.promptTokens()}
		cut := fault.New(fault.AnswerCut, "the answer was cut off, at the model's limit on output or the end of its context")
		if got.usage.Output > answerTokens && got.usage.Output > known.prompt { // a smaller prompt would hardly help
			return "", cut.Try("it had run to %s, so choose a --model that reasons less, or that has a higher limit", text.Count(got.usage.Output, "token"))
		}
		return "", cut.Try("%s", known.smaller(sent))
	case got.finish == "content_filter" || got.refusal != "":
		return "", fault.New(fault.AnswerFiltered, "the answer was withheld: %s", s.quote(cmp.Or(got.refusal, "a content filter stopped it"))).
			Try(filterHint)
	case got.finish != finishStop:
		return "", fault.New(fault.AgyFailed, "the answer ended with the reason %q, so it may not be whole", s.quote(got.finish)).
			Try("run the review again; if it recurs, choose another --model")
	}
	answer := withoutReasoning(got.text)
	if strings.TrimSpace(answer) == "" {
		return "", fault.New(fault.EmptyAnswer, "the model gave no answer, or only its reasoning").Try("run the review again, or choose another --model")
	}
	return s.hideKey(answer), nil
}
