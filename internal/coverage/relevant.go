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
// whatever their verdict. A review of other work on the same files is not one.
// Elsewhere says which reviews are known to be of another branch.
func Relevant(ctx context.Context, files capture.Files, source Trees, all []store.Stored, elsewhere func(id string) bool) ([]store.Stored, error) {
	a := newAssessor(ctx, Case{Files: files, Trees: source, Receipts: all})
	shown := a.trees
	onChain := chainEnds(files, shown, all)
	matters := func(f receipt.File) bool {
		return onChain[destination(f)] || files.Find(f.Path) != nil && f.SameEdit(shown)
	}
	bears := func(l Listing) bool {
		isDraft := a.changedPaths(l.File) != nil && !a.isForeign(l.Receipt.ID) && !elsewhere(l.Receipt.ID)
		return isDraft || a.holds(l) != nil
	}
	rounds := a.earlierRounds()
	kept := make(map[string]bool)
	closers := make(map[string][]string) // by the id of the receipt whose blocker they close
	var queue []string
	for _, r := range all {
		if slices.ContainsFunc(r.Files, matters) || slices.Contains(rounds, r.ID) || slices.ContainsFunc(a.listings(&r.Receipt), bears) {
			queue = append(queue, r.ID)
		}
		book := a.pool.ledgers[r.ID]
		if book == nil {
			continue
		}
		for _, closing := range book.Closed {
			for _, id := range closing.Of {
				closers[id] = append(closers[id], r.ID)
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if id := queue[0]; !kept[id] {
			kept[id] = true
			queue = append(queue, closers[id]...)
		}
	}
	relevant := slices.DeleteFunc(slices.Clone(all), func(r store.Stored) bool { return !kept[r.ID] })
	return relevant, shown.err
}

// chainEnds returns the versions from which reviewed steps lead to the change's new
// side. A chain may pass through paths that are gone, but not into the base's history.
func chainEnds(files capture.Files, shown *trees, all []store.Stored) map[state]bool {
	var olds, news, existing []state
	for _, f := range files {
		olds = append(olds, state{f.Path, f.Old})
		news = append(news, state{f.Path, f.New})
		if f.Old != (receipt.Version{}) {
			existing = append(existing, state{f.Path, f.Old})
		}
	}
	var reviewed []receipt.File
	for _, r := range all {
		reviewed = append(reviewed, r.Files...)
	}
	// A deleted file may have had another name by the time that it went.
	ends := slices.Clone(news)
	for s := range reachable(reviewed, forward, existing, news) {
		if _, now := shown.Versions(s.path); now == s.Version {
			ends = append(ends, s)
		}
	}
	for {
		onChain := reachable(reviewed, backward, ends, olds)
		more := slices.DeleteFunc(besideRenames(reviewed, onChain, shown), func(s state) bool { return onChain[s] })
		if len(more) == 0 {
			return onChain
		}
		ends = append(ends, more...)
	}
}

// besideRenames returns the versions that the renames on a chain rest on: the absence
// of a file that one replaced, and a source that is there again.
func besideRenames(reviewed []receipt.File, onChain map[state]bool, shown *trees) []state {
	var states []state
	for _, f := range reviewed {
		if f.OldPath == "" || !onChain[destination(f)] {
			continue
		}
		if replaced, _ := shown.Versions(f.Path); replaced != (receipt.Version{}) {
			states = append(states, state{path: f.Path})
		}
		if _, source := shown.Versions(f.OldPath); source != (receipt.Version{}) {
			states = append(states, state{f.OldPath, source})
		}
	}
	return states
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
