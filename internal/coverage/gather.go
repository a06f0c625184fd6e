package coverage

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/catalog"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/transport"
	"github.com/agy-review/agy-review/receipt"
)

// Gather returns every receipt that could bear on a change: from the store, the
// given directories, and the committed directory on both sides, so that a change
// cannot delete a veto. The stored receipts with the wanted ids come too, with those
// that close their blockers.
func Gather(ctx context.Context, repo *git.Repo, change *capture.Change, dirs []string, wanted ...string) (store.Found, error) {
	stored, err := store.In(repo.CommonDir).Catalog()
	if err != nil {
		return store.Found{}, err
	}
	return GatherFrom(ctx, repo, stored, change, dirs, wanted...)
}

// GatherFrom is [Gather] for a caller that has the store's catalog already.
func GatherFrom(ctx context.Context, repo *git.Repo, stored *store.Catalog, change *capture.Change, dirs []string, wanted ...string) (store.Found, error) {
	h, err := openHoldings(ctx, repo, stored, change, dirs)
	if err != nil {
		return store.Found{}, err
	}
	ids, err := h.choose(ctx, change, nil, catalog.Query{Wanted: slices.Clone(wanted), Drafts: true})
	if err != nil {
		return store.Found{}, err
	}
	found := h.stored.Read(ids)
	found.Add(h.files)
	return found, nil
}

// Fetch stores those of a remote's receipts that an assessment of a change
// depends on, and maybe more.
func Fetch(ctx context.Context, remote transport.Remote, change *capture.Change, dirs []string) (store.Found, error) {
	return remote.FetchSome(ctx, func(theirs []catalog.Entry) (map[string]bool, error) {
		stored, err := remote.Store.Catalog()
		if err != nil {
			return nil, err
		}
		h, err := openHoldings(ctx, remote.Repo, stored, change, dirs)
		if err != nil {
			return nil, err
		}
		return h.choose(ctx, change, theirs, catalog.Query{})
	})
}

// holdings are the receipts on this machine.
type holdings struct {
	stored *store.Catalog
	files  store.Found // those in directories, committed or not, which are all read
}

func openHoldings(ctx context.Context, repo *git.Repo, stored *store.Catalog, change *capture.Change, dirs []string) (holdings, error) {
	h := holdings{stored: stored}
	for _, dir := range dirs {
		found, err := store.ReadDir(dir)
		if err != nil {
			return h, fault.New(fault.Usage, "--receipts %s: %v", dir, err).Try("give a directory of receipts")
		}
		h.files.Add(found)
	}
	for _, tree := range []string{change.Trees.New, cmp.Or(change.BaseTip.Tree, change.Trees.Old)} {
		found, err := transport.Committed(ctx, repo.Tree(tree), store.ExportDir, store.ExportDir)
		if err != nil {
			return h, err
		}
		h.files.Add(found)
	}
	return h, nil
}

// choose returns the ids of the receipts that could bear on a change, of those that
// are here and some others. A chain may run through several places. It adds the
// change to the query.
func (h holdings) choose(ctx context.Context, change *capture.Change, others []catalog.Entry, query catalog.Query) (map[string]bool, error) {
	entries := slices.Concat(h.stored.Entries, others)
	for _, r := range h.files.Receipts {
		entries = append(entries, catalog.Summarize(r.Receipt, r.Ledger))
		query.Wanted = append(query.Wanted, r.ID) // another copy may have a signature, or differ
	}
	query.Files = queryFiles(change.Files)
	var err error
	if query.Commits, err = change.Commits(ctx); err != nil {
		return nil, err
	}
	query.Keys = func(files []receipt.File) (keys []string) {
		keys, err = hunkKeys(ctx, change, files)
		return keys
	}
	ids := catalog.Select(entries, query)
	return ids, err
}

func queryFiles(changed capture.Files) []receipt.File {
	files := make([]receipt.File, len(changed))
	for i, f := range changed {
		files[i] = receipt.File{Path: f.Path, Old: f.Old, New: f.New}
		if f.Untracked {
			files[i].Omitted = string(capture.Input) // it needs no review if it gave facts to one
		}
	}
	return files
}

// hunkKeys works out the keys of some changed files side by side.
func hunkKeys(ctx context.Context, change *capture.Change, files []receipt.File) ([]string, error) {
	keys := make([]string, len(files))
	var work errgroup.Group
	work.SetLimit(runtime.GOMAXPROCS(0))
	for i, f := range files {
		work.Go(func() (err error) {
			keys[i], err = change.Key(ctx, f.Old, f.New)
			return err
		})
	}
	return keys, work.Wait()
}
