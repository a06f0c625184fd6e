package plan

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
)

const (
	maxWholeListBytes = 8000
	maxShortListBytes = 2000
	minBatchRoom      = 1000
)

// split divides a change into batches that each fit the budget, and leave room in
// it for look-ups unless the brief is too long for that.
func split(ctx context.Context, change Change, whole Batch, limits Limits) ([]Batch, error) {
	whole.limits = limits
	batches, err := splitWithin(ctx, change, whole, limits.ConversationBytes-limits.lookupRoom())
	if err != nil && limits.lookupRoom() > 0 {
		return splitWithin(ctx, change, whole, limits.ConversationBytes)
	}
	return batches, err
}

func splitWithin(ctx context.Context, change Change, whole Batch, budget int) ([]Batch, error) {
	empty := whole
	empty.Files = nil
	empty.around.Whole = cmp.Or(whole.around.Whole, listFiles(whole.Sent(), min(maxWholeListBytes, budget/16)))
	empty.around.Map = text.Head(whole.around.Map, budget/16)
	empty, err := empty.measured()
	if err != nil {
		return nil, err
	}
	// Allow for the envelopes, the seals and the request for echoes. If that
	// proves too little, try again with less.
	room := budget - empty.Delivery.Bytes - budget/100 - 1200
	for room >= minBatchRoom {
		batches, err := fill(ctx, change, empty, pack(whole.Files, room))
		if err != nil {
			return nil, err
		}
		largest := slices.MaxFunc(batches, func(a, b Batch) int { return a.Delivery.Bytes - b.Delivery.Bytes })
		if largest.Delivery.Bytes <= budget {
			return batches, nil
		}
		room -= largest.Delivery.Bytes - budget + room/100
	}
	return nil, fault.New(fault.OverBudget, "the facts, attachments and instructions take %s, which leaves a batch no room within the budget of %s",
		text.Count(empty.Delivery.Bytes, "byte"), text.Number(budget)).Try("shorten them, or raise --max-total-bytes")
}

// fill makes a measured batch of each group of files, with a brief and a map of its own.
func fill(ctx context.Context, change Change, empty Batch, groups [][]Piece) ([]Batch, error) {
	batches := make([]Batch, len(groups))
	shown := assign(change.Earlier, groups)
	for i, files := range groups {
		b := empty.show(change.Earlier, shown[i])
		b.Index = i + 1
		b.Of = len(groups)
		b.Files = files
		b.brief = change.Brief(b.readPaths())
		nearby, err := change.Source.Map(ctx, b.Paths(), change.Private, len(empty.around.Map))
		if err != nil {
			return nil, err
		}
		b.around.Map = nearby.Body
		b.around.Batch = b.Index
		b.around.Batches = b.Of
		batches[i] = b
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range batches {
		group.Go(func() (err error) {
			batches[i], err = batches[i].measured()
			return err
		})
	}
	return batches, group.Wait()
}

// ShortList names the changed files for a round that sends only some of them.
func ShortList(files capture.Files, budget int) string {
	return listFiles(files, min(maxShortListBytes, budget/16))
}

// listFiles names as many files as there is room for, and counts the rest.
func listFiles(files capture.Files, room int) string {
	var b strings.Builder
	for i, f := range files {
		line := text.Path(f.Path) + "\n"
		room -= len(line) + len("  ")
		if room < 32 {
			fmt.Fprintf(&b, "(and %s)\n", text.Count(len(files)-i, "more file"))
			break
		}
		b.WriteString(line)
	}
	return b.String()
}
