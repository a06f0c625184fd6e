//go:build unix

package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// These tests hold what this program stores to the gate of the release, which knows
// receipts and nothing else.

// A newStore is one way to fill a store, and the released gate's exit status on it.
type newStore struct {
	fill       func(w *world)
	exit       int
	hasLedgers bool // once they are exported, the release takes them for unreviewed files
}

func newStores() map[string]newStore {
	ship := func(w *world, args ...string) {
		w.uncovered(append([]string{"--facts", "x"}, args...)...)
	}
	rework := func(w *world, args ...string) {
		w.blocking("f000.go:11 is wrong.").with("STANDIN_IF=+++ b/f000.go").review(append([]string{"--base", "origin/main", "--fresh"}, args...)...)
	}
	fix := func(w *world) {
		w.replace("f000.go", "000010 = changed(", "000010 = mended(")
		w.commit("The fix")
	}
	grow := func(w *world) {
		w.write("big1.go", distinctLines("one", 15_000))
		w.write("big2.go", distinctLines("two", 15_000))
		w.commit("More")
	}
	return map[string]newStore{
		"a SHIP": {fill: func(w *world) { ship(w) }},
		"nits, a look-up and a decision": {fill: func(w *world) {
			nits := "### Verdict\nSHIP WITH NITS\n### Blocking\nnone\n### Non-blocking\n1. f000.go:11 is oddly named.\n"
			ship(w.saying(nits).needing("def B"), "--decided", "It stays in Go.")
		}},
		"a split SHIP": {fill: func(w *world) {
			grow(w)
			ship(w, "--max-total-bytes", "25000")
			equal(w.t, "it is split", len(w.receipts()) > 1, true)
		}},
		"a SHIP in two rounds": {fill: func(w *world) {
			ship(w)
			fix(w)
			ship(w)
		}},
		"an open REWORK": {exit: 1, hasLedgers: true, fill: func(w *world) {
			ship(w)
			rework(w)
		}},
		"a REWORK that was asked about again": {exit: 1, hasLedgers: true, fill: func(w *world) {
			ship(w)
			rework(w, "--decided", "It is meant.")
			ship(w.calling("answered"), "--decided", "it is  meant.")
		}},
		"a dispute that failed": {exit: 1, hasLedgers: true, fill: func(w *world) {
			ship(w)
			rework(w)
			w.calling("open").review("--base", "origin/main", "--decided", "It is meant.")
		}},
		"a split REWORK": {exit: 1, hasLedgers: true, fill: func(w *world) {
			grow(w)
			ship(w)
			rework(w, "--split", "--max-total-bytes", "25000")
		}},
		// To the release, a REWORK covers nothing, so it wants the whole change again.
		"a fix, with --uncovered": {exit: 1, hasLedgers: true, fill: func(w *world) {
			rework(w)
			fix(w)
			ship(w)
		}},
		"a dispute, with --uncovered": {exit: 1, hasLedgers: true, fill: func(w *world) {
			rework(w)
			ship(w.calling("answered"), "--decided", "It is meant.")
		}},
		"a fix, with --after": {hasLedgers: true, fill: func(w *world) {
			rework(w)
			fix(w)
			w.review("--after", "last")
		}},
		"a dispute, with --after": {hasLedgers: true, fill: func(w *world) {
			rework(w)
			w.calling("answered").review("--after", "last", "--decided", "It is meant.")
		}},
	}
}

// releasedReceiptFields returns the fields of the receipts that the release wrote.
func releasedReceiptFields(w *world) (fields []string) {
	w.t.Helper()
	names, err := fs.Glob(os.DirFS(releasedPath("")), "store/receipts/*.json")
	must(w.t, err)
	for _, name := range names {
		fields = append(fields, receiptFields(w.t, w.readReleased(name))...)
	}
	return fields
}

func receiptFields(t testing.TB, data string) (fields []string) {
	t.Helper()
	index := regexp.MustCompile(`\[\d+\]`)
	for path := range jsonValues(t, data) {
		fields = append(fields, index.ReplaceAllString(path, "[]"))
	}
	return fields
}

// The release refuses a field that it does not know, and skips a newer schema. A
// receipt with no ledger keeps its rule.
func TestReceiptsAloneKeepTheReleasedRule(t *testing.T) {
	t.Parallel()
	for name, store := range newStores() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := branchWorld(t, 2, "")
			store.fill(w)
			known := releasedReceiptFields(w)
			alone := filepath.Join(w.root, "alone")
			for _, path := range w.receipts() {
				data := w.read(path)
				contains(t, data, `"schema":1,`)
				unknown := slices.DeleteFunc(receiptFields(t, data), func(field string) bool { return slices.Contains(known, field) })
				equal(t, "fields that the release never wrote", strings.Join(unknown, " "), "")
				w.write(filepath.Join(alone, filepath.Base(path)), data)
			}
			w.git("push", "-q", "origin", "topic")
			w.gateClone("--branch", "topic").gate(store.exit, "--receipts", alone)

			w.run(0, "receipts", "export")
			exported := w.sh("ls .agy-review/receipts").stdout
			equal(t, "ledgers are exported", strings.Contains(exported, ".ledger"), store.hasLedgers)
		})
	}
}

func TestTheReleasedGateOnANewStore(t *testing.T) {
	t.Parallel()
	release := releasedProgram(t)
	for name, store := range newStores() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := branchWorld(t, 2, "")
			store.fill(w)
			w.expect(store.exit, release, "gate")

			w.sh("git push -q origin topic; agy-review receipts push")
			w.gateClone("--branch", "topic").expect(store.exit, release, "gate", "--fetch")

			w.sh("agy-review receipts export; git add -A; git commit -qm receipts; git push -q origin topic")
			exit := store.exit
			if store.hasLedgers {
				exit = 1
			}
			w.gateClone("--branch", "topic").expect(exit, release, "gate")
		})
	}
}
