package review

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/converse"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/lookup"
	"github.com/agy-review/agy-review/internal/plan"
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
		server, err := reopen(ctx, w, q, settings, c.Reviewed, log)
		if err != nil {
			return result.Result{}, err
		}
		return followUp(ctx, w, settings, c, question, server, log)
	})
}

// reopen returns a server on the trees that were reviewed. If there are to be no
// look-ups, it has no trees.
func reopen(ctx context.Context, w workspace, q Question, settings config.Settings, reviewed *history.Reviewed, log *journal) (lookup.Server, error) {
	if reviewed == nil || w.repo == nil || settings.Lookups == 0 {
		return lookup.Server{}, nil
	}
	change, err := capture.Reopen(ctx, w.repo, reviewed.Trees, capture.Options{
		Selection:   capture.Selection{Staged: reviewed.Staged},
		Exclude:     reviewed.Exclude,
		Include:     reviewed.Include,
		UserExclude: config.Resolve(w.sources.User).Exclude,
		Inputs:      reviewed.Inputs,
		Keys:        choose.Keys(),
		NoRedact:    q.NoRedact,
	})
	var diff *capture.Diff
	if err == nil && change != nil {
		diff, err = change.Render(ctx, narrowContext)
	}
	if err != nil || change == nil {
		log.note("the work that was reviewed is no longer at hand as it was, so nothing can be looked up")
		return lookup.Server{}, ctx.Err()
	}
	sent := slices.DeleteFunc(slices.Clone(diff.Files), func(f capture.File) bool { return !slices.Contains(reviewed.Paths, f.Path) })
	return lookup.Server{Trees: change.Browser(slices.Concat(reviewed.Private, settings.Private)), Changed: diff.Files, Sent: sent}, nil
}

func followUp(ctx context.Context, w workspace, settings config.Settings, c history.Conversation, question string, server lookup.Server, log *journal) (result.Result, error) {
	chosen, err := choose.Resume(settings, c.Route)
	if err != nil {
		return result.Result{}, err
	}
	// A stateless reviewer's history is ours, and only a good answer adds to it.
	stateless := chosen.Identity().Limits.Stateless
	bounds := limits(settings, chosen.Identity())
	if server.Trees == nil {
		bounds.Lookups = 0
	}
	script, err := plan.Question(question, rand.Text()[:12], c.Bytes, bounds)
	if err != nil {
		return result.Result{}, err
	}
	res := result.New(result.Reviewed)
	res.Price = new(script.Allowance.Price(1))
	log.tell("the question: %s", res.Price)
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
	words, said, err := converse.Ask(ctx, session, script, converse.Options{Serve: server.Serve, Watch: watch(plan.Batch{}, "", log)})
	res.Lookups = said.Served
	res.Usage = new(session.State().Usage.Plus(c.Usage, -1))
	if err != nil {
		return res, keep(w.store, followUpFailure(ctx, c, err), said.Answers...)
	}
	res.Answer = words
	res.ConversationID = c.ID
	res.Model = cmp.Or(chosen.Identity().Model, config.UnknownModel)
	c.State = session.State()
	c.Bytes += said.Delivery.Bytes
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
