// Package transport moves receipts between the local store, a remote's refs and
// the committed directory.
//
// On a remote, each receipt is one ref, PREFIX/ID, so racing pushes never meet.
// The ref is a commit with no parent, whose tree holds the receipt and its
// signature. No local ref is ever written.
package transport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
)

// A Remote is where a repository's receipts are shared.
type Remote struct {
	Repo   *git.Repo
	Store  store.Store
	Name   string // or a URL
	Prefix string
}

func parcel(r store.Stored) git.Parcel {
	return git.Parcel{Message: "agy-review receipt " + r.ID, Time: r.Time, Files: r.Contents()}
}

// list returns the remote's commits and the local receipts, both by id.
func (r Remote) list(ctx context.Context) (theirs map[string]string, ours store.Found, err error) {
	refs, err := r.Repo.RemoteRefs(ctx, r.Name, r.Prefix)
	if err != nil {
		return nil, ours, fault.From(ctx, err).Try("check that the remote %s can be reached, or name another with --remote", text.Path(r.Name))
	}
	theirs = make(map[string]string, len(refs))
	for ref, commit := range refs {
		theirs[strings.TrimPrefix(ref, r.Prefix)] = commit
	}
	ours, err = r.Store.Receipts()
	return theirs, ours, err
}

// Push sends every attesting receipt that the remote lacks, whatever its verdict,
// and a new signature on any that was made here. It returns those that it sent.
func (r Remote) Push(ctx context.Context) (store.Found, error) {
	sent, err := r.push(ctx)
	if err != nil && ctx.Err() == nil && len(sent.Receipts) > 0 {
		// Another clone that shares these receipts may have won a race for one.
		_, err = r.push(ctx)
	}
	return sent, err
}

func (r Remote) push(ctx context.Context) (sent store.Found, err error) {
	theirs, ours, err := r.list(ctx)
	if err != nil {
		return sent, err
	}
	sent.Skipped = ours.Skipped
	var refspecs []string
	for _, own := range ours.Receipts {
		there, force := theirs[own.ID], ""
		if own.Attests() != nil || there != "" && (own.Signature == nil || !r.Store.MadeHere(own.ID)) {
			continue
		}
		commit, err := r.Repo.WriteParcel(parcel(own))
		if err != nil {
			return sent, err
		}
		if there != "" {
			force = "+"
		}
		if commit != there {
			sent.Receipts, refspecs = append(sent.Receipts, own), append(refspecs, force+commit+":"+r.Prefix+own.ID)
		}
	}
	if err := r.Repo.Push(ctx, r.Name, refspecs); err != nil {
		return sent, fault.From(ctx, err).Try("without push rights, run agy-review receipts export and commit the files; if the host refuses %s, set ref_prefix", r.Prefix)
	}
	return sent, nil
}

// Fetch stores the receipts and signatures that only the remote has, and returns
// them. It never replaces a receipt that is already here.
func (r Remote) Fetch(ctx context.Context) (got store.Found, err error) {
	theirs, ours, err := r.list(ctx)
	if err != nil {
		return got, err
	}
	local := make(map[string]store.Stored, len(ours.Receipts))
	for _, own := range ours.Receipts {
		local[own.ID] = own
		if commit, err := r.Repo.ParcelID(parcel(own)); err == nil && commit == theirs[own.ID] {
			delete(theirs, own.ID)
		}
	}
	skip := func(id, why string) {
		got.Skipped = append(got.Skipped, fmt.Sprintf("skipped %s: %s", text.Path(r.Prefix+id), why))
	}
	var ids, commits []string
	for _, id := range slices.Sorted(maps.Keys(theirs)) {
		if text.IsUUID(id) {
			ids, commits = append(ids, id), append(commits, theirs[id])
		} else {
			skip(id, "its name is not a receipt's id")
		}
	}
	if err := r.Repo.Fetch(ctx, r.Name, commits); err != nil {
		return got, err
	}
	for _, id := range ids {
		commit, err := r.Repo.Lookup(ctx, theirs[id])
		var pile store.Found
		if commit.ID != "" {
			pile, err = Committed(ctx, r.Repo.Tree(commit.Tree), ".", r.Prefix+id)
		}
		if err != nil {
			return got, err
		}
		got.Skipped = append(got.Skipped, pile.Skipped...)
		own, have := local[id]
		switch {
		case len(pile.Receipts) != 1 || pile.Receipts[0].ID != id:
			if pile.Skipped == nil {
				skip(id, "it does not hold the receipt that it names")
			}
		case have && !bytes.Equal(own.Data, pile.Receipts[0].Data):
			skip(id, "it differs from the receipt with that id here")
		case !have || pile.Receipts[0].Signature != nil && (own.Signature == nil || !r.Store.MadeHere(id)):
			got.Receipts = append(got.Receipts, pile.Receipts[0])
		}
	}
	return got, r.Store.SaveCopies(got.Receipts)
}

// Prune deletes the remote's receipts that were made before a time, which their
// ids tell, and counts them.
func (r Remote) Prune(ctx context.Context, before time.Time, dryRun bool) (int, error) {
	theirs, _, err := r.list(ctx)
	var refspecs []string
	for _, id := range slices.Sorted(maps.Keys(theirs)) {
		if u, err := uuid.Parse(id); err == nil && u.Version() == 7 && time.Unix(u.Time().UnixTime()).Before(before) {
			refspecs = append(refspecs, ":"+r.Prefix+id)
		}
	}
	if err == nil && !dryRun {
		err = r.Repo.Push(ctx, r.Name, refspecs)
	}
	if err != nil {
		return 0, err
	}
	return len(refspecs), nil
}

// Committed reads the receipts in one directory of a tree. Place names it in
// messages. A file that git fails to read is an error, as it might be a veto.
func Committed(ctx context.Context, tree *git.Tree, dir, place string) (store.Found, error) {
	entries, err := tree.List(ctx, dir)
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name
	}
	var first sync.Once
	pile := store.Gather(place, names, func(name string, limit int64) ([]byte, error) {
		data, found, failure := tree.ReadFile(ctx, path.Join(dir, name), limit)
		if failure != nil {
			first.Do(func() { err = failure })
		} else if !found {
			failure = errors.New("it is not a regular file")
		}
		return data, failure
	})
	return pile, err
}
