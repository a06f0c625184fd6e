// Package transport moves receipts between the local store, a remote's refs and
// the committed directory.
//
// On a remote, each receipt is one ref, PREFIX/ID, so racing pushes never meet.
// The ref is a commit with no parent, whose tree holds the receipt, its signature
// and the records that travel with it. No local ref is ever written.
package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
)

// A Remote is where a repository's receipts are shared.
type Remote struct {
	Repo          *git.Repo
	Store         store.Store
	Name          string // or a URL
	Prefix        string
	ShareFindings bool
}

// NewRemote returns a repository's remote with a name or a URL, by default origin.
func NewRemote(repo *git.Repo, name string, settings config.Settings) Remote {
	return Remote{
		Repo:          repo,
		Store:         store.In(repo.CommonDir),
		Name:          cmp.Or(name, "origin"),
		Prefix:        settings.RefPrefix,
		ShareFindings: settings.ShareFindings,
	}
}

// A listing is our refs at one address of a remote.
type listing struct {
	address  string            // a remote's name, or a URL
	receipts map[string]string // the commit of each, by id
	indexes  map[string]string // the commit of each, by the last part of its name
}

func (r Remote) list(ctx context.Context, address string) (listing, error) {
	refs, err := r.Repo.RemoteRefs(ctx, address, strings.TrimSuffix(r.Prefix, "/"))
	if err != nil {
		return listing{}, fault.From(ctx, err).Try("check that the remote %s can be reached, or name another with --remote", text.Path(r.Name))
	}
	theirs := listing{address: address, receipts: make(map[string]string, len(refs)), indexes: make(map[string]string)}
	for ref, commit := range refs {
		if id, ok := strings.CutPrefix(ref, r.Prefix); ok {
			theirs.receipts[id] = commit
		} else if name, ok := strings.CutPrefix(ref, r.indexPrefix()); ok {
			theirs.indexes[name] = commit
		}
	}
	return theirs, nil
}

func parcel(r store.Stored) git.Parcel {
	return git.Parcel{Message: "agy-review receipt " + r.ID, Time: r.Time, Files: r.Contents()}
}

// isParcelOf reports whether a commit holds just the files of a receipt.
func (r Remote) isParcelOf(commit string, own store.Stored) bool {
	id, err := r.Repo.ParcelID(parcel(own))
	return err == nil && id == commit
}

func (r Remote) skipped(id, why string) string {
	return fmt.Sprintf("skipped %s: %s", text.Path(r.Prefix+id), why)
}

// Committed reads the receipts in one directory of a tree. Name is what messages
// call it. A file that git fails to read is an error, as it might be a veto.
func Committed(ctx context.Context, tree *git.Tree, dir, name string) (store.Found, error) {
	entries, err := tree.List(ctx, dir)
	place := store.Place{Name: name}
	for _, e := range entries {
		place.Files = append(place.Files, e.Name)
	}
	var first sync.Once
	place.Read = func(file string, limit int64) ([]byte, error) {
		data, found, failure := tree.ReadFile(ctx, path.Join(dir, file), limit)
		if failure != nil {
			first.Do(func() { err = failure })
		} else if !found {
			failure = errors.New("it is not a regular file")
		}
		return data, failure
	}
	found := place.Receipts()
	return found, err
}
