package review

import (
	"cmp"
	"context"
	"crypto/rand"
	"regexp"
	"strings"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/reviewer"
	"github.com/agy-review/agy-review/internal/reviewer/choose"
	"github.com/agy-review/agy-review/internal/store"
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

// A conversation is what a follow-up needs to carry a review's on.
type conversation struct {
	reviewer.State
	Model    string `json:"model,omitempty"`
	Effort   string `json:"effort,omitempty"`
	Isolated bool   `json:"isolated,omitempty"`
	Retired  bool   `json:"retired,omitempty"`
}

func conversations(s store.Store) store.Shelf[conversation] {
	return store.ShelfOf[conversation](s, store.Conversations)
}

// Ask puts a follow-up question. It writes no receipt.
func Ask(ctx context.Context, q Question, progress Progress) result.Result {
	return within(ctx, Request{Dir: q.Dir, NoRedact: q.NoRedact, Flags: q.Flags}, progress, func(r *run, ctx context.Context) error {
		_, layer, err := Committed(ctx, r.repo)
		if err != nil {
			return err
		}
		r.settle(layer)
		token := rand.Text()[:12]
		question := r.mask("(question)", text.Trim(text.Unix(q.Text)))
		message := contract.FollowUp(question, token)
		switch {
		case question == "":
			return fault.New(fault.Usage, "the question is empty").Try(`give one: agy-review ask "Why is the first finding blocking?"`)
		case len(message) > r.settings.MaxPromptBytes:
			return fault.New(fault.OverCap, "the question needs %d bytes, and one turn may hold %d", len(message), r.settings.MaxPromptBytes).Try("shorten it")
		}
		c, release, err := r.claim(q.Conversation)
		if err != nil {
			return err
		}
		defer release()
		return r.followUp(ctx, c, message, token)
	})
}

// claim takes one of our own conversations, which no other process is using.
func (r *run) claim(id string) (c conversation, release func(), err error) {
	if id == "" {
		if id, _, err = index(r.store).Get(lastConversation); err != nil {
			return c, nil, err
		}
	}
	shelf := conversations(r.store)
	if _, found, err := shelf.Get(id); err != nil && text.IsUUID(id) {
		return c, nil, err
	} else if !found || !text.IsUUID(id) {
		return c, nil, fault.New(fault.NotFound, "no review here has a conversation %s", cmp.Or(text.Path(id), "to go on with")).
			Try("run a review first, and take the conversation_id from its result")
	}
	if release, err = shelf.Lock(id); release == nil {
		return c, nil, cmp.Or(err, error(fault.New(fault.ConversationBusy, "another question is under way in conversation %s", id).Try("ask again when it has been answered")))
	}
	if c, _, err = shelf.Get(id); err == nil && c.Retired {
		err = fault.New(fault.ConversationRetired, "conversation %s was retired when a follow-up in it failed", id).Try("run the review again with --fresh, and ask there")
	}
	if err != nil {
		release()
	}
	return c, release, err
}

func (r *run) followUp(ctx context.Context, c conversation, message, token string) error {
	r.settings.Model, r.settings.Effort, r.settings.Isolated = c.Model, c.Effort, c.Isolated
	chosen, err := choose.Reviewer(r.settings)
	if err != nil {
		return err
	}
	driver, err := chosen.Connect(ctx)
	if err != nil {
		return err
	}
	defer driver.Close()
	r.note(driver.Notes()...)

	// It is retired until the answer proves good, so that a crash retires it too.
	c.Retired = true
	if err := conversations(r.store).Put(c.ID, c); err != nil {
		return err
	}
	before := c.Usage
	done := r.progress.Turn(Turn{"the question", len(message)})
	session := driver.Open(c.State)
	answer, err := session.Send(ctx, message)
	c.State = session.State()
	if done(); err == nil {
		r.spent(c.Usage.Plus(before, -1))
		r.result.Answer, err = r.withoutToken(answer, token)
	}
	if err != nil {
		e := fault.From(ctx, err)
		return e.Try("%s; this conversation is now retired, so review again with --fresh before the next question", e.Hint)
	}
	c.Retired = false
	r.result.Status, r.result.ConversationID, r.result.Model = result.Reviewed, c.ID, cmp.Or(c.Model, config.UnknownModel)
	return conversations(r.store).Put(c.ID, c)
}

// withoutToken returns the words of an answer that holds this question's token,
// which may stand anywhere, with its label and the markup around them.
func (r *run) withoutToken(answer, token string) (string, error) {
	if !strings.Contains(answer, token) {
		return "", r.keep(answer, fault.New(fault.StaleAnswer, "the answer lacks this question's token, so it may be an earlier one").Try("do not rely on it"))
	}
	marked := "[*_`]*(?:(?i:token)[*_`]*:[*_` ]*)?" + token + "[*_`]*\\.?"
	words := strings.TrimSpace(regexp.MustCompile("```\\w*\n"+marked+"\n```|"+marked).ReplaceAllString(text.Unix(answer), ""))
	if words == "" {
		return "", fault.New(fault.EmptyAnswer, "the answer holds the token and nothing else").Try("put the question in other words")
	}
	return words, nil
}
