package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/reviewer"
	"github.com/agy-review/agy-review/internal/reviewer/choose"
	"github.com/agy-review/agy-review/internal/reviewer/standin"
	"github.com/agy-review/agy-review/internal/sign"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/proof"
	"github.com/agy-review/agy-review/receipt"
)

// hopeless are the failures that every other batch would meet too.
var hopeless = []fault.Code{fault.SignedOut, fault.Silent, fault.BadModel, fault.BadAgent, fault.Quota, fault.Rejected}

// deliverAll has every batch reviewed that has no stored review. The failure of
// a batch is kept in the batch.
func (r *run) deliverAll(ctx context.Context, batches []*batch) (err error) {
	var key *sign.Key
	if r.settings.Sign && r.req.spends() {
		found, err := sign.FindKey(ctx, r.repo)
		if err != nil {
			return err
		}
		key = &found
	}
	var chosen reviewer.Reviewer = standin.Rehearsal{Loss: r.req.Rehearse}
	if r.req.spends() && len(unpaid(batches)) > 0 {
		if chosen, err = choose.Reviewer(r.settings); err != nil {
			return err
		}
	}
	connection, err := chosen.Connect(ctx)
	if err != nil {
		return err
	}
	defer connection.Close()
	r.note(connection.Notes()...)
	r.progress.Ready(r.result)

	var stop atomic.Bool
	sideBySide(len(batches), r.settings.Jobs, func(i int) {
		b := batches[i]
		var err error
		switch {
		case b.reused:
			err = r.remember(b, b.record)
		case stop.Load():
			return
		default:
			err = r.deliver(ctx, connection.Open(reviewer.State{}), connection.Version(), b)
		}
		if err == nil && key != nil {
			err = r.sign(ctx, *key, b.record)
		}
		if err != nil {
			if b.err = fault.From(ctx, err); ctx.Err() != nil || slices.Contains(hopeless, b.err.Code) {
				stop.Store(true)
			}
		}
	})
	return nil
}

// sideBySide calls do for 0 to n-1, in order, with at most some calls under way.
func sideBySide(n, most int, do func(i int)) {
	var next atomic.Int64
	var wg sync.WaitGroup
	for range min(n, most) {
		wg.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	wg.Wait()
}

// deliver sends one batch, proves that it arrived, and records the review.
func (r *run) deliver(ctx context.Context, session reviewer.Session, agyVersion string, b *batch) error {
	s, err := r.script(b)
	if err != nil {
		return err
	}
	// The hunk keys are worked out while the model thinks.
	keying, stopKeying := context.WithCancel(ctx)
	entries := sync.OnceValues(func() ([]receipt.File, error) { return r.keyedEntries(keying, b) })
	var background sync.WaitGroup
	defer background.Wait()
	defer stopKeying()
	if r.req.spends() {
		background.Go(func() { _, _ = entries() })
	}

	t := talk{run: r, session: session, batch: b}
	defer func() { r.spent(session.State().Usage) }()
	answer, delivery, err := t.prove(ctx, s)
	if err != nil {
		return err
	}
	parsed, err := contract.Parse(answer, s.shape)
	if err != nil {
		return r.keep(answer, fault.New(fault.NoVerdict, "%v", err).Try("run the review again"))
	}
	if !r.req.spends() {
		b.echoes, _, b.rehearsed = strings.Cut("\n"+answer, "\n### Verdict")
		return nil
	}
	files, err := entries()
	if err == nil {
		b.record, err = r.record(ctx, b, reviewed{answer, parsed, delivery, session.State(), agyVersion, files})
	}
	if err != nil {
		return r.keep(answer, fault.From(ctx, fmt.Errorf("the receipt could not be written: %w", err)))
	}
	return nil
}

func (r *run) spent(u result.Usage) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.result.Usage != nil {
		u = u.Plus(*r.result.Usage, 1)
	}
	if u != (result.Usage{}) {
		r.result.Usage = &u
	}
}

// keep saves an answer that was paid for and not accepted, and adds its path to
// the error's hint.
func (r *run) keep(answer string, e *fault.Error) error {
	if path, err := r.store.KeepFailed(answer); err == nil {
		e.Hint += "; the answer is in " + path
	}
	return e
}

// A talk is one batch's conversation.
type talk struct {
	*run
	session reviewer.Session
	batch   *batch
	sent    int
}

// prove sends the turns, and returns the first answer whose echoes are right.
func (t *talk) prove(ctx context.Context, s script) (answer string, d proof.Delivery, err error) {
	for i, message := range s.turns {
		if answer, err = t.say(ctx, fmt.Sprintf("turn %d of %d", i+1, len(s.turns)), message); err != nil {
			return "", d, err
		}
	}
	for challenge := s.challenge; ; {
		var unproven *proof.UnprovenError
		if d, err = challenge.Check(answer); !errors.As(err, &unproven) {
			return answer, d, err
		}
		challenge = unproven.Retry
		retry := contract.Shape{Addresses: challenge.Addresses(), Earlier: s.shape.Earlier}.Retry()
		n := challenge.Summary().Retries
		if n > t.settings.ProofRetries || len(retry) > t.settings.MaxPromptBytes {
			return "", d, t.keep(answer, t.explain(unproven))
		}
		t.batch.delivery.Retries, t.batch.delivery.Turns = n, t.batch.delivery.Turns+1
		t.batch.delivery.Bytes += len(retry)
		if answer, err = t.say(ctx, fmt.Sprintf("retry %d, for %s", n, text.Count(len(unproven.Misses), "address")), retry); err != nil {
			return "", d, err
		}
	}
}

func (t *talk) say(ctx context.Context, label, message string) (string, error) {
	t.sent++
	if err := t.dump(t.batch, t.sent, message); err != nil {
		return "", err
	}
	if t.batches > 1 {
		label = fmt.Sprintf("batch %d, %s", t.batch.index, label)
	}
	defer t.progress.Turn(Turn{label, len(message)})()
	return t.session.Send(ctx, message)
}

func (r *run) explain(unproven *proof.UnprovenError) *fault.Error {
	const most = 10
	e := fault.New(fault.ProofFailed, "%v, so the model may not have been given the whole change", unproven)
	for i, m := range unproven.Misses {
		if i == most {
			e.Message += fmt.Sprintf("\n  and %d more", len(unproven.Misses)-most)
			break
		}
		covers := text.Paths(m.Paths)
		if m.Address.Seal == 1 {
			covers = "the facts and instructions"
		} else if covers == "" {
			covers = "the notes after the diff"
		}
		e.Message += fmt.Sprintf("\n  %s (%s): %s", m.Address, covers, m.Cause)
	}
	if r.req.Rehearse != "" {
		return e.Try("this was a rehearsal of the loss %q, and no model was consulted; a real run would stop here too", r.req.Rehearse)
	}
	return e.Try("for a miscopied echo, add --proof-retries 1; for lost input, lower --max-prompt-bytes, or add --split with a lower --max-total-bytes")
}
