package coverage

import (
	"cmp"
	"context"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/transport"
)

// Gather reads receipts from the store, the given directories, and the committed
// directory on both sides, so that a change cannot delete a veto.
func Gather(ctx context.Context, repo *git.Repo, change *capture.Change, dirs []string) (store.Found, error) {
	all, err := store.In(repo.CommonDir).Receipts()
	if err != nil {
		return store.Found{}, err
	}
	for _, dir := range dirs {
		found, err := store.ReadDir(dir)
		if err != nil {
			return store.Found{}, fault.New(fault.Usage, "--receipts %s: %v", dir, err).Try("give a directory of receipts")
		}
		all.Add(found)
	}
	for _, tree := range []string{change.Trees.New, cmp.Or(change.BaseTip.Tree, change.Trees.Old)} {
		found, err := transport.Committed(ctx, repo.Tree(tree), store.ExportDir, store.ExportDir)
		if err != nil {
			return store.Found{}, err
		}
		all.Add(found)
	}
	return all, nil
}
