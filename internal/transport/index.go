package transport

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agy-review/agy-review/internal/catalog"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
)

// A remote with many receipts has an index of them, in a namespace beside theirs
// that no ref_prefix can name: refs/agy-review.index/COUNT-COMMIT. The name tells a
// push how far behind the index is, and racing pushes write different names.

const indexFile = "index"

func (r Remote) indexPrefix() string { return strings.TrimSuffix(r.Prefix, "/") + ".index/" }

func indexName(receipts int, commit string) string { return fmt.Sprintf("%d-%.12s", receipts, commit) }

// FetchSome is [Remote.Fetch] for every receipt that the remote's index does not
// describe as it is, and then for those of the others whose ids choose returns.
func (r Remote) FetchSome(ctx context.Context, choose func([]catalog.Entry) (map[string]bool, error)) (store.Found, error) {
	theirs, err := r.list(ctx, r.Name)
	if err != nil {
		return store.Found{}, err
	}
	entries, unknown := r.readIndex(ctx, theirs)
	got, err := r.fetch(ctx, theirs, unknown)
	if err != nil || entries == nil {
		return got, err
	}
	chosen, err := choose(entries)
	if err != nil {
		return got, err
	}
	var ids []string
	for _, e := range entries {
		if chosen[e.ID] {
			ids = append(ids, e.ID)
		}
	}
	more, err := r.fetch(ctx, theirs, ids)
	got.Add(more)
	return got, err
}

// readIndex returns the entries that were made from the commits which the remote
// has now, and the ids of its other refs. An index that cannot be had is empty.
func (r Remote) readIndex(ctx context.Context, theirs listing) (entries []catalog.Entry, unknown []string) {
	left := maps.Clone(theirs.receipts)
	if commit, _ := theirs.fullestIndex(); commit != "" {
		for _, e := range catalog.Decode(r.downloadIndex(ctx, theirs.address, commit)) {
			if source, there := left[e.ID]; there && source == e.Source {
				entries = append(entries, e)
				delete(left, e.ID)
			}
		}
	}
	return entries, slices.Sorted(maps.Keys(left))
}

func (r Remote) downloadIndex(ctx context.Context, address, commit string) []byte {
	if r.Repo.Fetch(ctx, address, []string{commit}) != nil {
		return nil
	}
	data, _ := r.readFile(ctx, commit, indexFile, catalog.MaxBytes) // what cannot be read decodes to nothing
	return data
}

// fullestIndex returns the index that was written for the most receipts, of those
// whose names agree with their commits.
func (l listing) fullestIndex() (commit string, receipts int) {
	for _, name := range slices.Sorted(maps.Keys(l.indexes)) {
		count, _, _ := strings.Cut(name, "-")
		n, _ := strconv.Atoi(count) // any other name fails the test below
		if n > receipts && name == indexName(n, l.indexes[name]) {
			commit = l.indexes[name]
			receipts = n
		}
	}
	return commit, receipts
}

// indexIsBehind reports whether the index is worth writing, after a push that wrote
// some refs.
func (l listing) indexIsBehind(written int) bool {
	_, indexed := l.fullestIndex()
	return max(written, len(l.receipts)-indexed, indexed-len(l.receipts)) >= catalog.Slack
}

// writeIndex replaces the remote's indexes by one of all its receipts, or by none if
// they are few.
func (r Remote) writeIndex(ctx context.Context, theirs listing) error {
	var updates []git.RefUpdate
	name := ""
	if len(theirs.receipts) >= catalog.Slack {
		commit, err := r.buildIndex(ctx, theirs)
		if err != nil {
			return err
		}
		name = indexName(len(theirs.receipts), commit)
		updates = append(updates, git.RefUpdate{Ref: r.indexPrefix() + name, Old: theirs.indexes[name], New: commit})
	}
	for _, old := range slices.Sorted(maps.Keys(theirs.indexes)) {
		if old != name {
			updates = append(updates, git.RefUpdate{Ref: r.indexPrefix() + old})
		}
	}
	return r.Repo.Push(ctx, theirs.address, updates)
}

// buildIndex returns the commit of a new index. It leaves out any ref that has a note,
// so that every fetch meets it.
func (r Remote) buildIndex(ctx context.Context, theirs listing) (string, error) {
	entries, unknown := r.readIndex(ctx, theirs)
	add := func(one store.Stored) {
		e := catalog.Summarize(one.Receipt, one.Ledger)
		e.Source = theirs.receipts[one.ID]
		entries = append(entries, e)
	}
	var lacking []string
	for _, id := range slices.DeleteFunc(unknown, func(id string) bool { return !text.IsUUID(id) }) {
		if own, same := r.localCopy(id, theirs.receipts[id]); same && own.Readable() {
			add(own)
		} else {
			lacking = append(lacking, id)
		}
	}
	if err := r.download(ctx, theirs, lacking); err != nil {
		return "", err
	}
	for _, id := range lacking {
		found, err := r.open(ctx, id, theirs.receipts[id])
		if err != nil {
			return "", err
		}
		if found.Skipped == nil {
			add(found.Receipts[0])
		}
	}
	slices.SortFunc(entries, func(a, b catalog.Entry) int { return strings.Compare(a.ID, b.ID) })
	files := map[string][]byte{indexFile: catalog.Encode(entries)}
	return r.Repo.WriteParcel(git.Parcel{Message: "agy-review index", Time: time.Unix(0, 0), Files: files})
}

// indexNote says what it means that the index could not be written.
func (r Remote) indexNote(ctx context.Context, err error) string {
	return fmt.Sprintf("%s was not updated, so gate --fetch may fetch more than it needs: %s", r.indexPrefix(), fault.From(ctx, err).Message)
}
