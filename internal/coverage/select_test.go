package coverage_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/catalog"
	"github.com/agy-review/agy-review/internal/coverage"
	"github.com/agy-review/agy-review/internal/ledger"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/proof"
	"github.com/agy-review/agy-review/receipt"
)

// A lottery is a random change, and random reviews of so few paths and versions that
// they often meet. A version is a number, and an edit is the difference of two.
type lottery struct {
	rng      *rand.Rand
	old, new map[string]receipt.Version
	files    capture.Files
	receipts []store.Stored
	renames  bool // a rename selects so much that it would hide the other rules
}

var lotteryPaths = []string{"a", "b", "c", "d", "e"}

func pick[T any](l *lottery, from ...T) T { return from[l.rng.IntN(len(from))] }

func (l *lottery) oneIn(n int) bool { return l.rng.IntN(n) == 0 }

func (l *lottery) version() receipt.Version {
	if l.oneIn(5) {
		return receipt.Version{}
	}
	return version(fmt.Sprint(l.rng.IntN(6)))
}

func editOf(before, after receipt.Version) string {
	if before.Blob == "" || after.Blob == "" || before == after {
		return ""
	}
	return fmt.Sprint(int(after.Blob[0]) - int(before.Blob[0]))
}

func (l *lottery) Versions(_ context.Context, path string) (before, after receipt.Version, err error) {
	return l.old[path], l.new[path], nil
}

func (*lottery) Key(_ context.Context, before, after receipt.Version) (string, error) {
	return editOf(before, after), nil
}

func (*lottery) Hunks(_ context.Context, before, after receipt.Version) ([]capture.Hunk, error) {
	return []capture.Hunk{{Digest: strings.TrimPrefix(editOf(before, after), "-")}}, nil
}

func (*lottery) Digest(context.Context) (string, error) { return "change", nil }

func drawLottery(seed uint64) *lottery {
	l := &lottery{rng: rand.New(rand.NewPCG(seed, 0)), old: map[string]receipt.Version{}, new: map[string]receipt.Version{}}
	for _, path := range lotteryPaths {
		l.old[path] = l.version()
		l.new[path] = pick(l, l.old[path], l.version())
		if f := (capture.File{Path: path, Old: l.old[path], New: l.new[path]}); f.Old != f.New {
			f.Untracked = f.Old.Mode == "" && l.oneIn(2)
			l.files = append(l.files, f)
		}
	}
	l.renames = l.oneIn(4)
	for range 5 + l.rng.IntN(40) {
		l.review()
	}
	return l
}

func (l *lottery) review() {
	r := receipt.Receipt{
		ID:       fmt.Sprint(len(l.receipts)),
		Time:     time.Unix(l.rng.Int64N(30), 0),
		Mode:     contract.Code,
		Verdict:  pick(l, contract.Ship, contract.Ship, contract.Rework),
		Grounded: !l.oneIn(10),
		Model:    pick(l, "good", "good", "other"),
		Delivery: proof.Summary{Mode: proof.Inline},
		Digests:  receipt.Digests{Decided: pick(l, "", "", "one", "two")},
	}
	files := map[string]receipt.File{}
	for range 1 + l.rng.IntN(2) {
		f := l.file()
		files[f.Path] = f
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		r.Files = append(r.Files, files[path])
	}
	book := ledger.Ledger{Change: pick(l, "change", "another"), Tree: "another"}
	if r.Verdict == contract.Rework && !l.oneIn(3) {
		place := pick(l, r.Files[0], r.Files[0], l.file(), receipt.File{})
		book.Blockers = []ledger.Blocker{{ID: "x" + r.ID, File: place, Hunk: pick(l, "", "1", "2", "3")}}
	}
	if len(l.receipts) > 0 && l.oneIn(2) {
		of := pick(l, l.receipts...)
		book.Closed = []ledger.Closing{{
			ID:     "x" + of.ID,
			Of:     []string{of.ID},
			Seen:   []string{receipt.Digest(string(of.Data))},
			Status: pick(l, contract.Fixed, contract.Answered),
			Held:   l.oneIn(2),
		}}
	}
	l.add(r, book)
	if r.Files[0].Piece.Count > 0 && !l.oneIn(4) {
		r.ID += "b"
		r.Files = slices.Clone(r.Files[:1])
		r.Files[0].Piece.Index = 2
		l.add(r, ledger.Ledger{})
	}
}

func (l *lottery) file() receipt.File {
	f := receipt.File{Path: pick(l, lotteryPaths...), Old: l.version(), New: l.version()}
	f.Key = editOf(f.Old, f.New)
	switch other := pick(l, lotteryPaths...); {
	case l.renames && l.oneIn(8) && other != f.Path && f.Key != "":
		f.OldPath = other
	case l.oneIn(8):
		f.Omitted = pick(l, receipt.Binary, string(capture.Input), "--exclude")
	case l.oneIn(8):
		f.Piece = receipt.Piece{Index: 1, Count: 2, Cut: fmt.Sprint(l.rng.Int())}
	}
	return f
}

func (l *lottery) add(r receipt.Receipt, book ledger.Ledger) {
	stored := store.Stored{Receipt: r, Data: []byte(r.ID)}
	if book.Matters() {
		stored.Ledger, stored.Findings, _ = ledger.Write(book, ledger.Findings{})
		stored.Digests.Answer = receipt.Digest(string(stored.Ledger))
	}
	l.receipts = append(l.receipts, stored)
}

// selected returns the receipts that a catalog selects.
func (l *lottery) selected() []store.Stored {
	var entries []catalog.Entry
	for _, r := range l.receipts {
		entries = append(entries, catalog.Summarize(r.Receipt, r.Ledger))
	}
	query := catalog.Query{Files: coverage.QueryFiles(l.files), Keys: func(files []receipt.File) (keys []string) {
		for _, f := range files {
			keys = append(keys, editOf(f.Old, f.New))
		}
		return keys
	}}
	ids := catalog.Select(catalog.Decode(catalog.Encode(entries)), query)
	return slices.DeleteFunc(slices.Clone(l.receipts), func(r store.Stored) bool { return !ids[r.ID] })
}

func TestTheSelectedReceiptsGiveTheSameReport(t *testing.T) {
	t.Parallel()
	var stored, selected int
	states := make(map[string]bool)
	for seed := range uint64(500) {
		l := drawLottery(seed)
		var policy coverage.Policy
		policy.Advisory = l.oneIn(8)
		policy.SingleReview = l.oneIn(8)
		policy.AllowedModels = pick(l, nil, []string{"good"})
		assess := func(receipts []store.Stored) coverage.Report {
			report, err := coverage.Assess(t.Context(), coverage.Case{
				Files: l.files, Tree: "tree", Trees: l, Policy: policy, Receipts: receipts, Now: time.Unix(25, 0),
				Shown: func(coverage.Finding) bool { return true },
			})
			if err != nil {
				t.Fatal(err)
			}
			return report
		}
		some := l.selected()
		want := assess(l.receipts)
		got := assess(some)
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d, with %d of %d receipts:\n got %+v\nwant %+v", seed, len(some), len(l.receipts), got, want)
		}
		stored += len(l.receipts)
		selected += len(some)
		for _, f := range want.Files {
			states[string(f.State)] = true
		}
	}
	if selected > stored*3/4 || len(states) < 5 {
		t.Errorf("%d of %d receipts were selected, and the states were %v", selected, stored, states)
	}
}

func (*lottery) Commits(context.Context) ([]string, error) { return nil, nil }
