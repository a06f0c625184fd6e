package capture

import (
	"context"

	"github.com/agy-review/agy-review/internal/git"
)

// Reopen returns the change between two trees that were captured before, or nil if
// they are no longer at hand. Uncommitted work is at hand while it is unchanged, and
// once it has been committed as it was.
func Reopen(ctx context.Context, repo *git.Repo, trees Trees, o Options) (*Change, error) {
	if !repo.Has(ctx, trees.New) && repo.Root != "" {
		// The same work makes the same tree. If it does not, the check below says so.
		again := o
		again.Selection = Selection{Staged: o.Staged}
		_, _ = Capture(ctx, repo, again)
	}
	if !repo.Has(ctx, trees.Old) || !repo.Has(ctx, trees.New) {
		return nil, ctx.Err()
	}
	c, err := start(ctx, repo, trees.Old, o)
	if err != nil {
		return nil, err
	}
	c.Trees = trees
	c.new = repo.Tree(trees.New)
	return c, c.list(ctx, nil)
}
