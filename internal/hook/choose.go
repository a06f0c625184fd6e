package hook

import (
	"cmp"
	"context"
	"slices"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/receipt"
)

// choose returns the ids of the receipts to publish. A receipt names files, so one
// that reviewed anything but the pushed work goes only if the gate in CI would come
// out differently without it.
func choose(ctx context.Context, repo *git.Repo, w work) ([]string, error) {
	if w.base == "" {
		return chooseForFirstPush(ctx, repo, w)
	}
	whole, err := newTrial(ctx, repo, w.base, w.commit)
	if err != nil {
		return nil, err
	}
	pushed, err := traceWork(ctx, repo, w, whole.change)
	if err != nil {
		return nil, err
	}
	chosen, err := whole.needed(ctx, pushed)
	if err != nil {
		return nil, err
	}

	// A gate that runs on a push checks only the commits since the last one.
	old, err := repo.Lookup(ctx, w.Old)
	if err != nil || old.ID == "" || old.ID == whole.change.BaseTip.ID {
		return chosen, err
	}
	latest, err := newTrial(ctx, repo, old.ID, w.commit)
	if err != nil && fault.From(ctx, err).Code.Exit() == fault.ExitRefused {
		return chosen, nil // that gate would refuse too, whatever the receipts
	}
	if err != nil {
		return nil, err
	}
	more, err := latest.needed(ctx, pushed)
	return append(chosen, more...), err
}

func chooseForFirstPush(ctx context.Context, repo *git.Repo, w work) ([]string, error) {
	pushed, err := traceWork(ctx, repo, w, nil)
	if err != nil {
		return nil, err
	}
	found, err := store.In(repo.CommonDir).Receipts()
	own := slices.DeleteFunc(found.Receipts, func(r store.Stored) bool { return !pushed.owns(r) })
	return ids(own), err
}

// A state is one version of a path.
type state struct {
	path string
	receipt.Version
}

// A trace is what the pushed commits did, by which their receipts are known.
type trace struct {
	paths     map[string]bool
	starts    map[state]bool // the versions that they changed
	results   map[state]bool // the versions that they made
	elsewhere map[state]bool // the versions that the other local branches made

	isOfAnotherBranch func(id string) bool
}

// traceWork follows the commits that lead to the pushed one from a change's base. With no
// change, it follows all of them.
func traceWork(ctx context.Context, repo *git.Repo, w work, change *capture.Change) (trace, error) {
	tip := w.commit
	t := trace{paths: map[string]bool{}, starts: map[state]bool{}, results: map[state]bool{}, elsewhere: map[state]bool{}}
	t.isOfAnotherBranch = history.OfAnotherBranch(ctx, repo, capture.Selection{Head: w.Source})
	var notBase []string
	if change != nil {
		notBase = []string{"^" + change.BaseTip.ID}
		for _, f := range change.Files {
			t.add(f.Path, f.Old, f.New)
		}
	}
	edits, err := repo.Edits(ctx, append(notBase, tip.ID)...)
	if err != nil {
		return trace{}, err
	}
	for _, e := range edits {
		t.add(cmp.Or(e.New.Name, e.Old.Name), capture.Version(e.Old), capture.Version(e.New))
	}
	edits, err = repo.Edits(ctx, append(notBase, "--branches", "^"+tip.ID)...)
	for _, e := range edits {
		t.elsewhere[state{cmp.Or(e.New.Name, e.Old.Name), capture.Version(e.New)}] = true
	}
	return t, err
}

func (t trace) add(path string, before, after receipt.Version) {
	t.paths[path] = true
	t.starts[state{path, before}] = true
	t.results[state{path, after}] = true
}

// owns reports whether all that a receipt reviewed is pushed or, for a REWORK, is a
// draft of what is pushed.
func (t trace) owns(r store.Stored) bool {
	files := namedFiles(r)
	if r.Attests() != nil || len(files) == 0 || t.namesOthers(r) {
		return false
	}
	for _, f := range files {
		source := state{cmp.Or(f.OldPath, f.Path), f.Old}
		result := state{f.Path, f.New}
		draft := r.Verdict == contract.Rework && (t.starts[source] || t.results[source]) && !t.elsewhere[result]
		if !t.results[result] && (!draft || t.isOfAnotherBranch(r.ID)) {
			return false
		}
	}
	return true
}

// namesOthers reports whether a receipt names a file that the push does not touch.
func (t trace) namesOthers(r store.Stored) bool {
	return slices.ContainsFunc(namedFiles(r), func(f receipt.File) bool {
		return !t.paths[f.Path] || f.OldPath != "" && !t.paths[f.OldPath]
	})
}

// namedFiles returns a receipt's files, but for those that gave the review its facts.
func namedFiles(r store.Stored) []receipt.File {
	return slices.DeleteFunc(slices.Clone(r.Files), func(f receipt.File) bool { return f.Omitted == string(capture.Input) })
}
