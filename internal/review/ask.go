package review

import (
	"cmp"
	"context"
	"crypto/rand"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/converse"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/reviewer/choose"
	"github.com/agy-review/agy-review/internal/text"
)

// A Question is a follow-up in the conversation of an earlier review.
type Question struct {
	Dir          string
	Conversation string // the latest review's, if empty
	Text         string
	NoRedact     bool
	Flags        config.Layer
}

// Ask puts a follow-up question. It writes no receipt.
func Ask(ctx context.Context, q Question, progress Progress) result.Result {
	log := &journal{progress: progress}
	res, err := ask(ctx, q, log)
	return log.result(ctx, res, err)
}

func ask(ctx context.Context, q Question, log *journal) (result.Result, error) {
	w, err := openWorkspace(ctx, q.Dir, q.Flags, false)
	if err != nil {
		return result.Result{}, err
	}
	defer w.close()
	head, err := capture.Committed(ctx, w.repo, capture.Options{Keys: choose.Keys(), NoRedact: q.NoRedact})
	if err != nil {
		return result.Result{}, err
	}
	question := mask(head, "(question)", text.Trim(text.Unix(q.Text)), log)
	if question == "" {
		return result.Result{}, fault.New(fault.Usage, "the question is empty").Try(`give one: agy-review ask "Why is the first finding blocking?"`)
	}
	c, release, err := w.history.Claim(q.Conversation)
	if err != nil {
		return result.Result{}, err
	}
	defer release()
	settings := w.sources.With(head.Config)
	return within(ctx, w.opened, settings.Timeout, func(ctx context.Context) (result.Result, error) {
		return followUp(ctx, w, settings, c, question, log)
	})
}

func followUp(ctx context.Context, w workspace, settings config.Settings, c history.Conversation, question string, log *journal) (result.Result, error) {
	chosen, err := choose.Resume(settings, c.Route)
	if err != nil {
		return result.Result{}, err
	}
	// A stateless reviewer's history is ours, and only a good answer adds to it.
	stateless := chosen.Identity().Limits.Stateless
	token := rand.Text()[:12]
	message := contract.FollowUp(question, token)
	if len(message) > settings.MaxPromptBytes {
		return result.Result{}, fault.New(fault.OverCap, "the question needs %d bytes, and one turn may hold %d", len(message), settings.MaxPromptBytes).
			Try("shorten it")
	}
	connection, err := chosen.Connect(ctx)
	if err != nil {
		return result.Result{}, err
	}
	defer connection.Close()
	log.note(connection.Notes()...)

	// It is retired until the answer proves good, so that a crash retires it too.
	c.Retired = !stateless
	if err := w.history.SaveConversation(c); err != nil {
		return result.Result{}, err
	}
	session := connection.Open(c.State)
	done := log.progress.Turn(Turn{Label: "the question", Bytes: len(message)})
	answer, err := session.Send(ctx, message)
	done()
	if err != nil {
		return result.Result{}, followUpFailure(ctx, c, err)
	}
	res := result.New(result.Reviewed)
	res.Usage = new(session.State().Usage.Plus(c.Usage, -1))
	res.Answer, err = converse.WithoutToken(answer, token)
	if err != nil {
		return res, keep(w.store, followUpFailure(ctx, c, err), answer)
	}
	res.ConversationID = c.ID
	res.Model = cmp.Or(chosen.Identity().Model, config.UnknownModel)
	c.State = session.State()
	c.Retired = false
	return res, w.history.SaveConversation(c)
}

func followUpFailure(ctx context.Context, c history.Conversation, err error) *fault.Error {
	e := fault.From(ctx, err)
	if !c.Retired {
		return e
	}
	return e.Try("%s; this conversation is now retired, so review again with --fresh before the next question", e.Hint)
}
