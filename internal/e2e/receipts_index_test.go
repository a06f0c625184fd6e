//go:build unix

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agy-review/agy-review/internal/catalog"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/receipt"
)

// remoteIndex returns the names of the remote's indexes.
func (w *world) remoteIndex() string {
	w.t.Helper()
	return w.git("-C", w.root+"/remote.git", "for-each-ref", "--format=%(refname)", "refs/agy-review.index/")
}

// indexedWorld returns a world with a committed change, its receipt, and enough old
// receipts of other versions of its file to be indexed.
func indexedWorld(t *testing.T) (*world, receipt.Receipt) {
	t.Helper()
	w := gateWorld(t)
	w.gateEdit()
	r := w.gateReviewed()
	w.sh("git commit -qam edit; git push -q origin topic")
	for i := range catalog.Slack + 8 {
		other := r
		other.Files = slices.Clone(r.Files)
		digest := receipt.Digest(fmt.Sprint(i))
		other.Files[0].New.Blob = digest[:40]
		other.Files[0].Key = digest
		w.gateCopy(other, gateStore, r.Time.AddDate(0, 0, -100-i))
	}
	return w, r
}

func TestGateFetchesOnlyWhatItNeeds(t *testing.T) {
	t.Parallel()
	w, r := indexedWorld(t)
	w.run(0, "receipts", "push")
	index := w.remoteIndex()
	ci := w.gateClone("-b", "topic")
	gate := func(exit int) (stored int) {
		t.Helper()
		ci.sh("rm -rf .git/agy-review")
		lacks(t, gateSaid(ci.gate(exit, "--fetch", "--base", "origin/main")), "skipped")
		return len(ci.receipts())
	}
	equal(t, "fetched", gate(0), 1)
	all := len(w.receipts())

	// A veto that the index does not know, under a new ref and under one that it does.
	veto := w.gateClone()
	r.Verdict = "REWORK"
	id := veto.gateCopy(r, gateStore, time.Now())
	veto.run(0, "receipts", "push")
	equal(t, "the index after one push", w.remoteIndex(), index)
	equal(t, "fetched with a veto", gate(1), 2)
	remote := w.in(w.root + "/remote.git")
	remote.git("update-ref", "-d", "refs/agy-review/"+id)
	veto.sh("rm -r .git/agy-review")
	r.ID = strings.TrimSuffix(strings.TrimPrefix(w.receipts()[0], w.path(gateStore)+"/"), ".json")
	w.recordsReplace(veto.recordsBind(store.Stored{Receipt: r}))
	equal(t, "fetched with a replaced ref", gate(1), 2)

	for name, script := range map[string]string{
		"cut short":      `blob=$(git show $ref:index | head -c 900 | git hash-object -w --stdin); commit`,
		"a byte changed": `blob=$(git show $ref:index | tr a b | git hash-object -w --stdin); commit`,
		"not a commit":   `git update-ref $ref $ref:index`,
		"other work":     `git update-ref $ref main`,
		"deleted":        `git update-ref -d $ref`,
	} {
		remote.with("ref=" + w.remoteIndex()).sh(`commit() {
				id=$(git commit-tree -m x $(printf '100644 blob %s\tindex\n' $blob | git mktree))
				git update-ref -d $ref; git update-ref refs/agy-review.index/1-$(echo $id | cut -c-12) $id
			}; ` + script)
		equal(t, "fetched with an index that is "+name, gate(1), all)
		veto.run(0, "receipts", "push")
		equal(t, "fetched once a push has mended it", gate(1), 2)
	}

	w.run(0, "receipts", "prune", "--remote", "origin")
	equal(t, "the index of a pruned remote", w.remoteIndex(), "")
}

func TestGateSeesThroughItsIndex(t *testing.T) {
	t.Parallel()
	w, r := indexedWorld(t)
	const index = ".git/agy-review/catalog"
	detachAwait(t, "an index", func() bool {
		w.gate(0)
		return w.exec("test", "-s", index).exit == 0
	})

	// One of the old receipts becomes a veto, and keeps its inode and its time.
	path := w.receipts()[0]
	old, err := receipt.Parse([]byte(w.read(path)))
	must(t, err)
	w.sh("cp -p " + path + " ../before")
	w.write(path, strings.NewReplacer(old.Files[0].New.Blob, r.Files[0].New.Blob, `"SHIP"`, `"REWORK"`).Replace(w.read(path)))
	w.sh("touch -r ../before " + path)
	equal(t, "failing", gateFailing(w.gate(1)), "a.go vetoed")

	w.sh("rm " + path + " " + index + "; mkdir " + index)
	w.gate(0)
	w.sh("rm " + gateStore + "/" + r.ID + ".json")
	g := w.gate(1)
	equal(t, "failing", gateFailing(g), "a.go changed-since-review")
	lacks(t, gateSaid(g), "this clone has no receipts")
}
