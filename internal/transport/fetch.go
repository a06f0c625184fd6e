package transport

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/receipt"
)

// Fetch stores the receipts, signatures and records that only the remote has, and
// returns their receipts. It never replaces a receipt that is already here.
func (r Remote) Fetch(ctx context.Context) (store.Found, error) {
	theirs, err := r.list(ctx, r.Name)
	if err != nil {
		return store.Found{}, err
	}
	return r.fetch(ctx, theirs, slices.Sorted(maps.Keys(theirs.receipts)))
}

// fetch is [Remote.Fetch] for some of the remote's receipts.
func (r Remote) fetch(ctx context.Context, theirs listing, ids []string) (got store.Found, err error) {
	var lacking []string
	for _, id := range ids {
		if !text.IsUUID(id) {
			got.Skipped = append(got.Skipped, r.skipped(id, "its name is not a receipt's id"))
		} else if _, same := r.localCopy(id, theirs.receipts[id]); !same {
			lacking = append(lacking, id)
		}
	}
	if err := r.download(ctx, theirs, lacking); err != nil {
		return got, err
	}
	for _, id := range lacking {
		found, err := r.open(ctx, id, theirs.receipts[id])
		if err != nil {
			return got, err
		}
		if len(found.Receipts) == 0 && len(found.TooNew) > 0 {
			if err := r.keepTooNew(ctx, id, theirs.receipts[id]); err != nil {
				return got, err
			}
		}
		got.Add(r.newsIn(found))
	}
	return got, r.Store.SaveCopies(got.Receipts)
}

// localCopy returns what a receipt's commit holds, if that can be told without
// fetching it: the local receipt, as it would be sent with or without its records.
func (r Remote) localCopy(id, commit string) (store.Stored, bool) {
	own, have := r.Store.Receipt(id)
	if !have {
		return store.Stored{}, false
	}
	own = own.Checked()
	bare := store.Stored{Receipt: own.Receipt, Data: own.Data, Signature: own.Signature}
	for _, sent := range []store.Stored{own, own.Outgoing(false), bare} {
		if r.isParcelOf(commit, sent) {
			return sent, true
		}
	}
	return store.Stored{}, false
}

// download brings the commits of some receipts into the scratch repository.
func (r Remote) download(ctx context.Context, theirs listing, ids []string) error {
	commits := make([]string, len(ids))
	for i, id := range ids {
		commits[i] = theirs.receipts[id]
	}
	return r.Repo.Fetch(ctx, theirs.address, commits)
}

// open reads a commit that was downloaded. It finds the receipt with that id, or none.
func (r Remote) open(ctx context.Context, id, commit string) (found store.Found, err error) {
	c, err := r.Repo.Lookup(ctx, commit)
	if c.ID != "" {
		found, err = Committed(ctx, r.Repo.Tree(c.Tree), ".", r.Prefix+id)
	}
	if len(found.Receipts) == 1 && found.Receipts[0].ID == id {
		return found, err
	}
	found.Receipts = nil
	if found.Skipped == nil {
		found.Skipped = []string{r.skipped(id, "it does not hold the receipt that it names")}
	}
	return found, err
}

// keepTooNew stores a receipt that cannot be read, as it may be a veto.
func (r Remote) keepTooNew(ctx context.Context, id, commit string) error {
	data, err := r.readFile(ctx, commit, id+".json", receipt.MaxBytes)
	if err != nil || data == nil {
		return err
	}
	return r.Store.SaveTooNew(id, data)
}

// readFile returns a file of a commit that was downloaded, or nil if it has none.
func (r Remote) readFile(ctx context.Context, commit, name string, limit int64) ([]byte, error) {
	c, err := r.Repo.Lookup(ctx, commit)
	if err != nil || c.ID == "" {
		return nil, err
	}
	data, _, err := r.Repo.Tree(c.Tree).ReadFile(ctx, name, limit)
	return data, err
}

// newsIn returns what [Remote.open] found, with its receipt only if that adds
// something to the store.
func (r Remote) newsIn(found store.Found) store.Found {
	if len(found.Receipts) == 0 {
		return found
	}
	theirs := found.Receipts[0]
	own, have := r.Store.Receipt(theirs.ID)
	if !have {
		return found
	}
	found.Receipts = nil
	if !bytes.Equal(own.Data, theirs.Data) {
		found.Skipped = append(found.Skipped, r.skipped(theirs.ID, differs))
		return found
	}
	if r.signedHere(own) {
		theirs.Signature = nil
	}
	if whole, added := merge(own.Checked(), theirs); added {
		found.Receipts = []store.Stored{whole}
	}
	return found
}

const differs = "it differs from the receipt with that id here"

// signedHere reports whether a receipt's signature is this machine's own, which
// takes the place of any other.
func (r Remote) signedHere(own store.Stored) bool {
	return own.Signature != nil && r.Store.MadeHere(own.ID)
}

// merge gives a receipt each file that another copy of it has, and reports whether
// that changed it. Both are checked, so a record can only be added.
func merge(into, from store.Stored) (whole store.Stored, changed bool) {
	take := func(file *[]byte, other []byte) {
		if other != nil && !bytes.Equal(*file, other) {
			*file = other
			changed = true
		}
	}
	take(&into.Signature, from.Signature)
	take(&into.Ledger, from.Ledger)
	take(&into.Findings, from.Findings)
	return into, changed
}
