package coverage

import (
	"cmp"
	"context"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/receipt"
)

// trees shows a change to package receipt, which is pure and takes no errors. It
// keeps the first error, and all that it has worked out.
type trees struct {
	ctx    context.Context
	source Trees
	keys   map[[2]receipt.Version]string
	hunks  map[[2]receipt.Version][]capture.Hunk
	digest string
	err    error
}

func newTrees(ctx context.Context, source Trees) *trees {
	return &trees{ctx: ctx, source: source, keys: make(map[[2]receipt.Version]string), hunks: make(map[[2]receipt.Version][]capture.Hunk)}
}

func (t *trees) Versions(path string) (before, after receipt.Version) {
	before, after, err := t.source.Versions(t.ctx, path)
	t.err = cmp.Or(t.err, err)
	return before, after
}

func (t *trees) Key(before, after receipt.Version) string {
	edit := [2]receipt.Version{before, after}
	if key, known := t.keys[edit]; known {
		return key
	}
	key, err := t.source.Key(t.ctx, before, after)
	t.err = cmp.Or(t.err, err)
	t.keys[edit] = key
	return key
}

func (t *trees) Hunks(before, after receipt.Version) []capture.Hunk {
	edit := [2]receipt.Version{before, after}
	if hunks, known := t.hunks[edit]; known {
		return hunks
	}
	hunks, err := t.source.Hunks(t.ctx, before, after)
	t.err = cmp.Or(t.err, err)
	t.hunks[edit] = hunks
	return hunks
}

func (t *trees) Commits() []string {
	commits, err := t.source.Commits(t.ctx)
	t.err = cmp.Or(t.err, err)
	return commits
}

func (t *trees) Digest() string {
	if t.digest == "" && t.err == nil {
		t.digest, t.err = t.source.Digest(t.ctx)
	}
	return t.digest
}
