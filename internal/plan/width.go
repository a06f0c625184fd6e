package plan

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/agy-review/agy-review/proof"
)

// fit measures the whole change as one batch. Its hunks are widened, unless that
// would pass the budget, take room from look-ups, or turn an inline review into a
// fed one.
//
// A change whose diff alone passes the budget is not laid out at all, and its
// bytes are those of the diff.
func fit(ctx context.Context, change Change, narrow Batch) (chosen Batch, narrowed bool, err error) {
	budget := narrow.limits.ConversationBytes
	diffBytes := 0
	for _, f := range narrow.Files {
		diffBytes += len(f.Patch)
	}
	if diffBytes > budget {
		narrow.Delivery.Bytes = diffBytes
		return narrow, false, nil
	}
	if !change.Widen {
		narrow, err = narrow.measured()
		return narrow, false, err
	}

	wide, wideFits, err := widen(ctx, change.Source, narrow, budget-diffBytes)
	if err != nil {
		return Batch{}, false, err
	}
	narrowIsFed := diffBytes > narrow.limits.TurnBytes
	wanted := narrow.limits.Allowance(0, 0)
	if wideFits && wide.Allowance == wanted && (wide.Delivery.Mode == proof.Inline || narrowIsFed) {
		return wide, false, nil
	}
	narrow, err = narrow.measured()
	if err != nil || narrow.Delivery.Bytes > budget {
		return narrow, false, err
	}
	if wideFits && wide.Allowance == narrow.Allowance && wide.Delivery.Mode == narrow.Delivery.Mode {
		return wide, false, nil
	}
	return narrow, true, nil
}

// widen returns the batch with wider hunks, measured, if it then fits the budget.
// It gives up early once the hunks have grown by more than room.
func widen(ctx context.Context, source Source, narrow Batch, room int) (wide Batch, fits bool, err error) {
	wide = narrow
	wide.Files = slices.Clone(narrow.Files)
	var grown atomic.Int64
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0) + 1) // one more than the cores, as each spends some time waiting for git
	for i, f := range narrow.Files {
		if grown.Load() > int64(room) {
			break
		}
		group.Go(func() error {
			patch, err := source.Widen(ctx, f.Path)
			wide.Files[i].Patch = patch
			grown.Add(int64(max(len(patch)-len(f.Patch), 0)))
			return err
		})
	}
	if err := group.Wait(); err != nil || grown.Load() > int64(room) {
		return Batch{}, false, err
	}
	wide, overCap := wide.measured()
	return wide, overCap == nil && wide.Delivery.Bytes <= wide.limits.ConversationBytes, nil
}
