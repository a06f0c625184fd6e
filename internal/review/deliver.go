package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/converse"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/lookup"
	"github.com/agy-review/agy-review/internal/plan"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/reviewer"
	"github.com/agy-review/agy-review/internal/store"
)

// An outcome is what became of one batch.
type outcome struct {
	batch    plan.Batch
	delivery result.Delivery
	usage    result.Usage
	served   []result.Lookup

	review    *history.Review // once it is reviewed
	reused    bool
	rehearsed bool
	echoes    string // what the stand-in answered, if it was rehearsed
	unstored  string // an answer that was accepted, and whose receipt could not be written
	err       *fault.Error
}

// notSent returns the outcomes as they stand before any turn.
func notSent(orders []order) []outcome {
	outcomes := make([]outcome, len(orders))
	for i, o := range orders {
		outcomes[i] = outcome{batch: o.Batch, delivery: o.Delivery, review: o.stored, reused: o.stored != nil}
		if o.stored != nil {
			outcomes[i].delivery = *o.stored.Result.Delivery
			outcomes[i].served = o.stored.Result.Lookups
		}
	}
	return outcomes
}

// fatal are the failures that every other batch would meet too.
var fatal = []fault.Code{fault.SignedOut, fault.Silent, fault.BadModel, fault.BadAgent, fault.Quota, fault.RateLimited, fault.Rejected}

// deliver has every batch reviewed that has no stored review. The failure of a
// batch is in its outcome.
func deliver(ctx context.Context, w workspace, t task, s subject, orders []order, chosen reviewer.Reviewer, turns dump, planned result.Result, log *journal) ([]outcome, error) {
	record, err := newRecorder(ctx, w, t, s)
	if err != nil {
		return nil, err
	}
	send := sender{task: t, store: w.store, record: record, trees: t.change.Browser(t.settings.Private), changed: s.changed(), turns: turns, log: log}
	if slices.ContainsFunc(orders, func(o order) bool { return o.stored == nil }) {
		send.connection, err = chosen.Connect(ctx)
		if err != nil {
			return nil, err
		}
		defer send.connection.Close()
		log.note(send.connection.Notes()...)
	}
	log.progress.Ready(log.result(ctx, planned, nil))

	outcomes := notSent(orders)
	var stop atomic.Bool
	var group errgroup.Group
	group.SetLimit(t.settings.Jobs)
	for i, o := range orders {
		group.Go(func() error {
			out := outcomes[i]
			var err error
			if !out.reused && !stop.Load() {
				out, err = send.batch(ctx, o)
			}
			if err == nil && out.review != nil {
				out.review, err = record.finish(ctx, *out.review)
			}
			if err != nil {
				out.err = fault.From(ctx, err)
				stop.CompareAndSwap(false, ctx.Err() != nil || slices.Contains(fatal, out.err.Code))
			}
			outcomes[i] = out
			return nil
		})
	}
	return outcomes, errors.Join(group.Wait(), record.addToLine(ctx, outcomes))
}

// A sender takes batches through their conversations.
type sender struct {
	task       task
	connection reviewer.Connection
	store      store.Store
	record     recorder
	trees      *capture.Browser
	changed    capture.Files
	turns      dump
	log        *journal
}

// batch has one batch reviewed, and records the review.
func (s sender) batch(ctx context.Context, o order) (outcome, error) {
	out := outcome{batch: o.Batch, delivery: o.Delivery}
	script, err := o.Script()
	if err != nil {
		return out, err
	}
	entries, stopKeying := s.record.startKeying(ctx, o.Batch)
	defer stopKeying()

	session := s.connection.Open(reviewer.State{})
	said, err := converse.Review(ctx, session, script, converse.Options{
		Serve: lookup.Server{Trees: s.trees, Changed: s.changed, Sent: o.Sent()}.Serve,
		Watch: watch(o.Batch, s.turns, s.log),
	})
	out.delivery = said.Delivery
	out.served = said.Served
	out.usage = session.State().Usage
	if err != nil {
		return out, s.failure(fault.From(ctx, err), said.Answers...)
	}
	if !s.task.spends() {
		out.rehearsed = true
		out.echoes, _, _ = strings.Cut("\n"+said.Answer(), "\n### Verdict")
		return out, nil
	}
	review, err := s.record.issue(ctx, o, conversation{Outcome: said, state: session.State(), version: s.connection.Version()}, entries)
	if err != nil {
		out.unstored = said.Answer()
		return out, s.failure(fault.From(ctx, fmt.Errorf("the receipt could not be written: %w", err)), said.Answers...)
	}
	out.review = &review
	return out, nil
}

// failure completes the hint of a batch that failed after some answers.
func (s sender) failure(e *fault.Error, answers ...string) error {
	if s.task.Rehearse != "" && e.Code == fault.ProofFailed {
		e = e.Try("this was a rehearsal of the loss %q, and no model was consulted; a real run would stop here too", s.task.Rehearse)
	}
	if s.task.Throwaway {
		return e
	}
	return keep(s.store, e, answers...)
}

// keep saves answers that were paid for and not accepted, and adds their paths to
// the error's hint.
func keep(s store.Store, e *fault.Error, answers ...string) error {
	lead := "; the answer is in "
	for _, answer := range answers {
		if path, err := s.KeepFailed(answer); err == nil {
			e.Hint += lead + path
			lead = ", and the next in "
		}
	}
	return e
}
