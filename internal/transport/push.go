package transport

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/store"
)

// Push sends every attesting receipt that the remote lacks, whatever its verdict,
// any record that it lacks and may have, and a new signature on any receipt that
// was made here. It takes nothing away. It returns the receipts that it sent.
func (r Remote) Push(ctx context.Context) (store.Found, error) {
	ours, err := r.Store.Receipts()
	if err != nil {
		return store.Found{}, err
	}
	sent, err := r.send(ctx, ours.Receipts)
	sent.Skipped = append(ours.Skipped, sent.Skipped...)
	return sent, err
}

// PushOnly is [Remote.Push] for the stored receipts with the given ids.
func (r Remote) PushOnly(ctx context.Context, ids []string) (store.Found, error) {
	var ours []store.Stored
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if own, ok := r.Store.Receipt(id); ok {
			ours = append(ours, own.Checked())
		}
	}
	if ours == nil {
		return store.Found{}, nil
	}
	return r.send(ctx, ours)
}

// send pushes to every address of the remote, even if one of them fails.
func (r Remote) send(ctx context.Context, ours []store.Stored) (sent store.Found, firstErr error) {
	ours = slices.DeleteFunc(ours, func(own store.Stored) bool { return own.Attests() != nil })
	for _, address := range r.Repo.PushURLs(ctx, r.Name) {
		some, err := r.sendTo(ctx, address, ours)
		if err != nil && ctx.Err() == nil && len(some.Receipts) > 0 {
			// Another clone that shares these receipts may have won a race for one.
			_, err = r.sendTo(ctx, address, ours)
		}
		sent.Add(some)
		firstErr = cmp.Or(firstErr, err)
	}
	slices.SortFunc(sent.Receipts, func(a, b store.Stored) int { return cmp.Compare(a.ID, b.ID) })
	sent.Receipts = slices.CompactFunc(sent.Receipts, func(a, b store.Stored) bool { return a.ID == b.ID })
	return sent, firstErr
}

func (r Remote) sendTo(ctx context.Context, address string, ours []store.Stored) (store.Found, error) {
	theirs, err := r.list(ctx, address)
	if err != nil {
		return store.Found{}, err
	}
	sent, err := r.outgoing(ctx, theirs, ours)
	if err != nil {
		return sent, err
	}
	var updates []git.RefUpdate
	for _, own := range sent.Receipts {
		commit, err := r.Repo.WriteParcel(parcel(own))
		if err != nil {
			return sent, err
		}
		updates = append(updates, git.RefUpdate{Ref: r.Prefix + own.ID, Old: theirs.receipts[own.ID], New: commit})
		theirs.receipts[own.ID] = commit
	}
	if err := r.Repo.Push(ctx, address, updates); err != nil {
		return sent, fault.From(ctx, err).Try("without push rights, run agy-review receipts export and commit the files; if the host refuses %s, set ref_prefix", r.Prefix)
	}
	if theirs.indexIsBehind(len(updates)) {
		if err := r.writeIndex(ctx, theirs); err != nil {
			sent.Skipped = append(sent.Skipped, r.indexNote(ctx, err))
		}
	}
	return sent, nil
}

// outgoing returns the receipts whose refs are to be written, as they are to be.
func (r Remote) outgoing(ctx context.Context, theirs listing, ours []store.Stored) (out store.Found, err error) {
	offers := make(map[string]store.Stored) // what might add to a ref that is there
	for _, own := range ours {
		offer := own.Outgoing(r.ShareFindings)
		commit := theirs.receipts[own.ID]
		switch {
		case commit == "":
			out.Receipts = append(out.Receipts, offer)
		case offer.Ledger == nil && !r.signedHere(own):
		case !r.isParcelOf(commit, offer) && !r.isParcelOf(commit, own):
			offers[own.ID] = offer
		}
	}
	ids := slices.Sorted(maps.Keys(offers))
	if err := r.download(ctx, theirs, ids); err != nil {
		return out, err
	}
	for _, id := range ids {
		there, err := r.open(ctx, id, theirs.receipts[id])
		if err != nil {
			return out, err
		}
		out.Add(r.amend(there, offers[id]))
	}
	return out, nil
}

// amend returns what a ref should hold, if an offer adds to what is there.
func (r Remote) amend(there store.Found, offer store.Stored) store.Found {
	same := len(there.Receipts) == 1 && bytes.Equal(there.Receipts[0].Data, offer.Data)
	switch {
	case len(there.TooNew) > 0:
		return store.Found{Skipped: there.Skipped}
	case !same && r.signedHere(offer):
		return store.Found{Receipts: []store.Stored{offer}}
	case !same:
		return store.Found{Skipped: []string{r.skipped(offer.ID, differs)}}
	}
	if !r.signedHere(offer) {
		offer.Signature = nil
	}
	if whole, added := merge(there.Receipts[0], offer); added {
		return store.Found{Receipts: []store.Stored{whole}}
	}
	return store.Found{}
}

// Prune deletes the remote's receipts that were made before a time, which their
// ids tell, and counts them.
func (r Remote) Prune(ctx context.Context, before time.Time, dryRun bool) (int, error) {
	pruned := make(map[string]bool)
	for _, address := range r.Repo.PushURLs(ctx, r.Name) {
		ids, err := r.pruneAt(ctx, address, before, dryRun)
		for _, id := range ids {
			pruned[id] = true
		}
		if err != nil {
			return len(pruned), err
		}
	}
	return len(pruned), nil
}

func (r Remote) pruneAt(ctx context.Context, address string, before time.Time, dryRun bool) (ids []string, err error) {
	theirs, err := r.list(ctx, address)
	if err != nil {
		return nil, err
	}
	var deletions []git.RefUpdate
	for _, id := range slices.Sorted(maps.Keys(theirs.receipts)) {
		if store.MadeBefore(id, before) {
			ids = append(ids, id)
			deletions = append(deletions, git.RefUpdate{Ref: r.Prefix + id})
			delete(theirs.receipts, id)
		}
	}
	if dryRun || ids == nil {
		return ids, nil
	}
	if err := r.Repo.Push(ctx, address, deletions); err != nil {
		return nil, err
	}
	_ = r.writeIndex(ctx, theirs) // an entry whose ref is gone is ignored
	return ids, nil
}
