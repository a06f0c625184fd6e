// Package review calls the stages of a review in order: capture, plan, converse,
// record. The command line and the MCP server are thin fronts on it.
package review

import (
	"context"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/reviewer"
	"github.com/agy-review/agy-review/internal/reviewer/choose"
	"github.com/agy-review/agy-review/internal/reviewer/standin"
)

// Run carries out a review. A failure is a result too.
func Run(ctx context.Context, req Request, progress Progress) result.Result {
	log := &journal{progress: progress}
	res, err := run(ctx, req, log)
	return log.result(ctx, res, err)
}

// run captures the change, which holds the last of the settings.
func run(ctx context.Context, req Request, log *journal) (result.Result, error) {
	if err := req.check(); err != nil {
		return result.Result{}, err
	}
	w, err := openWorkspace(ctx, req.Dir, req.Flags, req.Mode == contract.Code)
	if err != nil {
		return result.Result{}, err
	}
	defer w.close()
	in, err := gatherInputs(ctx, w, req, log)
	if err != nil {
		return result.Result{}, err
	}
	change, err := within(ctx, w.opened, w.sources.Timeout(), func(ctx context.Context) (*capture.Change, error) {
		return captureChange(ctx, w, req, in)
	})
	if err != nil {
		return result.Result{}, err
	}
	settings := w.sources.With(change.Config)
	return within(ctx, w.opened, settings.Timeout, func(ctx context.Context) (result.Result, error) {
		return review(ctx, w, task{Request: req, inputs: in, change: change, settings: settings}, log)
	})
}

// A task is all that is settled before a review is planned. It is only read.
type task struct {
	Request
	inputs   inputs
	change   *capture.Change
	settings config.Settings
}

func review(ctx context.Context, w workspace, t task, log *journal) (result.Result, error) {
	chosen, err := chooseReviewer(t)
	if err != nil {
		return result.Result{}, err
	}
	identity := chosen.Identity()
	s, err := prepare(ctx, w, t, log)
	if err != nil || len(s.batches) == 0 {
		return result.New(result.Empty), err
	}
	orders := findStored(ctx, w, t, s, identity, log)
	planned, err := announce(t, s, orders, identity, log)
	if err != nil {
		return planned, err
	}
	turns, err := startDump(w, t.Request, orders)
	if err != nil {
		return planned, err
	}
	outcomes := notSent(orders)
	if !t.DryRun {
		outcomes, err = deliver(ctx, w, t, s, orders, chosen, turns, planned, log)
		if err != nil {
			return planned, err
		}
	}
	return merge(t.Request, planned, outcomes, log)
}

// chooseReviewer returns the reviewer in the settings, or a stand-in for it.
func chooseReviewer(t task) (reviewer.Reviewer, error) {
	chosen, err := choose.Reviewer(t.settings)
	if err != nil || t.Rehearse == "" {
		return chosen, err
	}
	return standin.Rehearsal{For: chosen.Identity(), Loss: t.Rehearse}, nil
}
