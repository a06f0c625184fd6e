package coverage

import (
	"cmp"
	"context"
	"slices"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/steps"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/receipt"
)

// Relevant returns those of some receipts that the gate could need for a change,
// whatever their verdict.
func Relevant(ctx context.Context, files capture.Files, source Trees, all []store.Stored) ([]store.Stored, error) {
	var olds, news []state
	for _, f := range files {
		olds = append(olds, state{f.Path, f.Old})
		news = append(news, state{f.Path, f.New})
	}
	var reviewed []receipt.File
	for _, r := range all {
		reviewed = append(reviewed, r.Files...)
	}
	// A chain leads on from the base's version of a file, or back from the change's.
	// It may pass through paths that are gone, but not into the base's history.
	onward := reachable(reviewed, forward, olds, news)
	back := reachable(reviewed, backward, news, olds)
	shown := newTrees(ctx, source)
	matters := func(f receipt.File) bool {
		return onward[origin(f)] || back[destination(f)] || files.Find(f.Path) != nil && f.SameEdit(shown)
	}
	var relevant []store.Stored
	for _, r := range all {
		if slices.ContainsFunc(r.Files, matters) {
			relevant = append(relevant, r)
		}
	}
	return relevant, shown.err
}

// A state is one version of a path.
type state struct {
	path string
	receipt.Version
}

func origin(f receipt.File) state      { return state{cmp.Or(f.OldPath, f.Path), f.Old} }
func destination(f receipt.File) state { return state{f.Path, f.New} }

// A direction says at which end a reviewed step is entered, and at which it is left.
type direction struct{ near, far func(receipt.File) state }

var (
	forward  = direction{near: origin, far: destination}
	backward = direction{near: destination, far: origin}
)

// reachable returns the starts, and every version that a chain of reviewed steps
// leads to from them without entering one of the stops.
func reachable(reviewed []receipt.File, way direction, starts, stops []state) map[state]bool {
	leaving := make(map[state][]receipt.File)
	for _, f := range reviewed {
		leaving[way.near(f)] = append(leaving[way.near(f)], f)
	}
	stop := make(map[state]bool, len(stops))
	for _, s := range stops {
		stop[s] = true
	}
	walk := steps.Graph[state, receipt.File]{
		From:  func(s state) []receipt.File { return leaving[s] },
		To:    way.far,
		Allow: func(f receipt.File) bool { return !stop[way.far(f)] },
	}
	reached := make(map[state]bool)
	for _, s := range starts {
		reached[s] = true
	}
	for s := range walk.Reachable(starts...) {
		reached[s] = true
	}
	return reached
}
