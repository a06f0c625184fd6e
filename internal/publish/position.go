package publish

import (
	"cmp"
	"context"
	"sync"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/forge"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/patch"
	"github.com/agy-review/agy-review/internal/report"
	"github.com/agy-review/agy-review/internal/result"
)

// forgeContext is how many unchanged lines a forge shows around a change.
const forgeContext = 3

// A requestDiff finds the lines of findings in the diff that the forge shows. That is
// git's diff of the files as they are, and not the one that the model was sent.
type requestDiff struct {
	repo   *git.Repo
	cited  map[string]string
	deltas func() ([]git.Delta, error)
}

func newRequestDiff(ctx context.Context, repo *git.Repo, r outcome) requestDiff {
	deltas := func() ([]git.Delta, error) {
		return diffOfReviewed(ctx, repo, r.change.Files)
	}
	return requestDiff{repo: repo, cited: r.cited, deltas: sync.OnceValues(deltas)}
}

// diffOfReviewed does not read the files that were left out, which may be huge.
func diffOfReviewed(ctx context.Context, repo *git.Repo, files capture.Files) ([]git.Delta, error) {
	var before, after []git.Entry
	var blobs []string
	for _, f := range files {
		old := git.Entry{Name: f.Path, Mode: f.Old.Mode, ID: f.Old.Blob}
		if f.Omitted == "" && old.IsFile() {
			before = append(before, old)
			blobs = append(blobs, old.ID)
		}
		current := git.Entry{Name: f.Path, Mode: f.New.Mode, ID: f.New.Blob}
		if f.Omitted == "" && current.IsFile() {
			after = append(after, current)
			blobs = append(blobs, current.ID)
		}
	}
	if err := repo.Prefetch(ctx, blobs); err != nil {
		return nil, err
	}
	return diffOf(ctx, repo, before, after, forgeContext)
}

func diffOf(ctx context.Context, repo *git.Repo, before, after []git.Entry, contextLines int) ([]git.Delta, error) {
	oldTree, err := repo.WriteTree(before)
	if err != nil {
		return nil, err
	}
	newTree, err := repo.WriteTree(after)
	if err != nil {
		return nil, err
	}
	return repo.Diff(ctx, oldTree, newTree, contextLines, capture.MaxDiffBytes)
}

// position returns the first of a finding's lines that the diff shows.
func (d requestDiff) position(ctx context.Context, f result.Finding) (forge.Position, bool, error) {
	reviewed := d.cited[f.ID]
	if report.Place(f) == "" || f.Line == 0 || reviewed == "" {
		return forge.Position{}, false, nil
	}
	deltas, err := d.deltas()
	if err != nil {
		return forge.Position{}, false, err
	}
	for _, delta := range deltas {
		shown := cmp.Or(delta.New, delta.Old) // a deleted file is cited by its old lines
		if shown.Name != f.Path {
			continue
		}
		first, found, err := d.follow(ctx, f.Line, reviewed, shown.ID)
		if !found {
			return forge.Position{}, false, err
		}
		last := first + max(f.EndLine-f.Line, 0)
		for _, at := range positions(delta.Patch) {
			line := at.New
			if delta.New.Name == "" {
				line = at.Old
			}
			if first <= line && line <= last {
				at.Path = shown.Name
				at.OldPath = delta.Old.Name
				return at, true, nil
			}
		}
	}
	return forge.Position{}, false, nil
}

// follow returns the number that a line of one blob has in another. They differ
// after a rebase, or when the merge commit was reviewed.
func (d requestDiff) follow(ctx context.Context, line int, from, to string) (int, bool, error) {
	if from == to {
		return line, true, nil
	}
	atHand := false
	err := d.repo.Objects(ctx, []string{from}, func(_ int, o git.Object) error {
		atHand = o.ID != ""
		return nil
	})
	if err != nil || !atHand {
		return 0, false, err
	}
	file := func(blob string) []git.Entry { return []git.Entry{{Name: "file", Mode: git.ModeFile, ID: blob}} }
	deltas, err := diffOf(ctx, d.repo, file(from), file(to), 0)
	if err != nil || len(deltas) == 0 {
		return 0, false, err
	}
	moved := line
	for _, at := range positions(deltas[0].Patch) {
		switch {
		case at.Old == line:
			return 0, false, nil
		case at.New == 0 && at.Old < line:
			moved--
		case at.Old == 0 && at.New <= moved:
			moved++
		}
	}
	return moved, true, nil
}

// positions numbers each line of a file's diff.
func positions(diff string) []forge.Position {
	var all []forge.Position
	for _, file := range patch.Parse(diff) {
		for _, h := range file.Hunks {
			next := forge.Position{Old: h.Old, New: h.New}
			for _, line := range h.Lines {
				var at forge.Position
				if line[0] == ' ' || line[0] == '-' {
					at.Old = next.Old
					next.Old++
				}
				if line[0] == ' ' || line[0] == '+' {
					at.New = next.New
					next.New++
				}
				if at.Old+at.New > 0 { // or it is git's remark on a missing newline
					all = append(all, at)
				}
			}
		}
	}
	return all
}
