package receipt_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/agy-review/agy-review/receipt"
)

var names = []string{"a", "b", "c", "d"}

// A history is random work on a few paths, in which no text is written twice.
type history struct {
	random *rand.Rand
	texts  int
}

func (h *history) newText() string {
	h.texts++
	return "text " + strconv.Itoa(h.texts) + "\n"
}

// next adds, edits, removes or renames a file, and returns the step as a review
// would list it. If forced, a rename may overwrite a file, and is then shown as if it had not.
func (h *history) next(now tree, forced bool) file {
	path := names[h.random.IntN(len(names))]
	other := names[h.random.IntN(len(names))]
	old := now[path]
	switch {
	case old != "" && other != path && (now[other] == "" || forced):
		now[other] = old
		if h.random.IntN(3) == 0 {
			now[other] = h.newText()
		}
		delete(now, path)
		return renamed(path, step(other, old, now[other]))
	case old != "" && h.random.IntN(2) == 0:
		delete(now, path)
	default:
		now[path] = h.newText()
	}
	return step(path, old, now[path])
}

// coveringIDs returns whether every changed path is covered, and by which receipts.
func coveringIDs(c change, all receipts) (passes bool, ids []string) {
	changed := slices.DeleteFunc(slices.Clone(names), func(p string) bool { return c.before[p] == c.after[p] })
	for _, got := range receipt.Check(changed, c, all, receipt.Rule{}) {
		if got.CoveredBy == nil {
			return false, nil
		}
		ids = append(ids, got.CoveredBy...)
	}
	return true, ids
}

// unseen returns a text that came or went with no review to show for it, or "". It
// follows texts alone, where the rule under test follows paths.
func unseen(c change, all receipts) string {
	olds := slices.Collect(maps.Values(c.before))
	news := slices.Collect(maps.Values(c.after))
	derived := append(slices.Clone(olds), "")   // by reviewed steps, from the old tree or from nothing
	accounted := append(slices.Clone(news), "") // they lead to the new tree, or to a reviewed removal
	for range all {
		for _, r := range all {
			f := r.Files[0]
			if slices.Contains(derived, f.Old.Blob) {
				derived = append(derived, f.New.Blob)
			}
			if slices.Contains(accounted, f.New.Blob) {
				accounted = append(accounted, f.Old.Blob)
			}
		}
	}
	for _, text := range news {
		if !slices.Contains(derived, text) {
			return text
		}
	}
	for _, text := range olds {
		if !slices.Contains(accounted, text) {
			return text
		}
	}
	return ""
}

func TestRenamesPassOnlyWhatWasSeen(t *testing.T) {
	t.Parallel()
	var whole, refusals int
	for seed := range uint64(6000) {
		h := history{random: rand.New(rand.NewPCG(seed, 0))}
		before := tree{"a": h.newText(), "b": h.newText(), "c": h.newText()}
		c := change{before, maps.Clone(before)}
		careless := seed%3 != 0
		var all receipts
		for i := range 1 + h.random.IntN(9) {
			r := ship(h.next(c.after, careless && h.random.IntN(5) == 0))
			r.ID = strconv.Itoa(i)
			if !careless || h.random.IntN(6) != 0 {
				all = append(all, r)
			}
		}
		if careless { // a review of work that was then thrown away
			all = append(all, ship(h.next(maps.Clone(before), false)))
		}
		h.random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })

		passes, ids := coveringIDs(c, all)
		if !passes && !careless {
			t.Fatalf("seed %d: every step was reviewed, yet %v fails", seed, c)
		}
		if !passes {
			refusals++
			continue
		}
		whole++
		cited := slices.DeleteFunc(all, func(r receipt.Receipt) bool { return !slices.Contains(ids, r.ID) })
		if again, _ := coveringIDs(c, cited); !again {
			t.Fatalf("seed %d: the cited receipts do not cover %v", seed, c)
		}
		if text := unseen(c, cited); text != "" {
			t.Fatalf("seed %d: %v passes, though no review accounts for %q", seed, c, text)
		}
	}
	if whole < 1000 || refusals < 1000 {
		t.Errorf("%d passes and %d refusals are too few to show both sides", whole, refusals)
	}
}
