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
	settings, err := settle(ctx, w, req, in, change)
	if err != nil {
		return result.Result{}, err
	}
	chosen, err := chooseReviewer(req, settings)
	if err != nil {
		return result.Result{}, err
	}
	t := task{Request: req, inputs: in, change: change, settings: settings, identity: chosen.Identity()}
	return within(ctx, w.opened, settings.Timeout, func(ctx context.Context) (result.Result, error) {
		return review(ctx, w, t, chosen, log)
	})
}

// A task is all that is settled before a review is planned. It is only read.
type task struct {
	Request
	inputs   inputs
	change   *capture.Change
	settings config.Settings
	identity reviewer.Identity
}

func review(ctx context.Context, w workspace, t task, chosen reviewer.Reviewer, log *journal) (result.Result, error) {
	s, err := prepare(ctx, w, t, log)
	if s.standing != nil {
		return *s.standing, err
	}
	if err != nil || len(s.batches) == 0 {
		return result.New(result.Empty), err
	}
	orders, err := placeOrders(ctx, w, t, s, log)
	if err != nil {
		return result.Result{}, err
	}
	planned, err := announce(t, s, orders, log)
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
	return merge(t.Request, planned, outcomes, s.nextCommand, log)
}
