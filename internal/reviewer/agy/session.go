package agy

import (
	"context"
	"fmt"
	"strings"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/reviewer"
	"github.com/agy-review/agy-review/internal/text"
)

// A Reply is one turn's answer.
type Reply struct {
	Conversation string
	Text         string
	Usage        result.Usage // of the whole conversation so far
	Context      int          // the tokens that the model saw in this turn, or 0 if unreported
	Turns        int          // in the whole conversation so far, or 0 if unreported
	// Hiccup is set if agy answered after an error that it got past. The answer
	// counts only where something in it will show that the message arrived.
	Hiccup error
}

// A session holds agy to one history that only grows.
type session struct {
	ask    func(ctx context.Context, conversation, message string) (Reply, error)
	state  reviewer.State
	echoed bool // an answer must repeat a seal or a token that was sent
}

func (s *session) State() reviewer.State { return s.state }

func (s *session) Send(ctx context.Context, message string) (string, error) {
	reply, err := s.ask(ctx, s.state.ID, message)
	if err != nil {
		return "", err
	}
	s.echoed = s.echoed || strings.Contains(message, "\n=== seal ") || strings.Contains(message, "\ntoken: ")
	if reply.Hiccup != nil && !s.echoed {
		return "", reply.Hiccup
	}
	if isBlockNotice(reply.Text) {
		return "", fault.New(fault.AnswerFiltered, "a safety filter blocked the message: %s", quoted(strings.TrimSpace(reply.Text))).
			Try("leave out what may have set it off with --exclude, or choose another --model")
	}
	if err := checkID(s.state.ID, reply.Conversation); err != nil {
		return "", err
	}
	if 0 < reply.Turns && reply.Turns <= s.state.Turns {
		return "", restarted(fmt.Sprintf("it counts %s, where %d were sent", text.Count(reply.Turns, "turn"), s.state.Turns+1))
	}
	s.state.ID = reply.Conversation
	s.state.Usage = reply.Usage
	if 0 < reply.Context && reply.Context < s.state.Context {
		return "", lost("the model's context shrank from " + text.Number(s.state.Context) + " to " + text.Count(reply.Context, "token"))
	}
	s.state.Context = max(s.state.Context, reply.Context)
	s.state.Turns = max(s.state.Turns, reply.Turns)
	return reply.Text, nil
}

var blockNotice = text.Pattern(`(?i)\bblocked by Gemini.s (?:\w+ )?filters`)

// isBlockNotice reports whether a response is the notice that agy gives, as a
// success, in place of the model's words. A review or the answer to a follow-up may
// quote that notice, but has headings or a token too.
func isBlockNotice(response string) bool {
	const longest = 1000
	ours := strings.Contains(response, "###") || strings.Contains(response, "token:")
	return len(response) <= longest && !ours && blockNotice().MatchString(response)
}

// checkID refuses a conversation id that is malformed, or not the one wanted.
func checkID(want, got string) error {
	switch {
	case !text.IsUUID(got):
		return fault.New(fault.BadConversation, "agy gave the conversation id %q, which is not a UUID", text.Clip(got, 80)).
			Try("run agy-review doctor; this version of agy may speak another protocol")
	case want != "" && got != want:
		return restarted(got + " in place of " + want)
	}
	return nil
}

// restarted is the error for a conversation that agy began again, with no history.
func restarted(sign string) error {
	return fault.New(fault.BadConversation, "agy started an empty conversation: %s", sign).
		Try("run the review again; agy must keep its conversations under the same HOME between turns")
}

// lost is the error for a history that agy no longer holds whole.
func lost(sign string) error {
	return fault.New(fault.ContextLost, "%s, so earlier input is gone", sign).
		Try("review in smaller conversations: add --split, with a lower --max-total-bytes")
}
