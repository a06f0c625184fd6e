package capture

import (
	"context"
	"fmt"
	"strings"

	"github.com/agy-review/agy-review/receipt"
)

// Digest identifies the change by its edits, so that a rebase over other lines
// keeps it. It does not depend on what is left out.
func (c *Change) Digest(ctx context.Context) (string, error) {
	var b strings.Builder
	for _, f := range c.Files {
		if f.Old == f.New {
			continue // it is not in the trees
		}
		key, err := c.Key(ctx, f.Old, f.New)
		if err != nil {
			return "", err
		}
		if key == "" {
			key = f.Old.Blob + " " + f.New.Blob
		}
		fmt.Fprintf(&b, "%q %s %s %s\n", f.Path, f.Old.Mode, f.New.Mode, key)
	}
	return receipt.Digest("change\n", b.String()), nil
}

// Since returns the patch from an earlier version of a changed file to the present
// one, masked like any other. It is "" if the file is left out, or if git no longer
// has that version.
func (c *Change) Since(ctx context.Context, path string, then receipt.Version) (string, error) {
	now := c.Files.Find(path)
	if now == nil || now.Omitted != "" || !isFile(then) || !isFile(now.New) || !c.repo.Has(ctx, then.Blob) {
		return "", nil
	}
	step := *c
	step.Files = Files{{Path: path, Old: then, New: now.New}}
	step.differing = -1 // the trees of the change are not the ones to compare
	diff, err := step.Render(ctx, 1)
	if err != nil {
		return "", err
	}
	_, hunks, found := strings.Cut(diff.Files[0].Patch, "\n@@ ")
	if !found {
		return "", nil
	}
	return "@@ " + hunks, nil
}
