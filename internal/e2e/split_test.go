//go:build unix

package e2e

import (
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/result"
)

var smallBatches = []string{"--split", "--max-total-bytes", "30000", "--max-prompt-bytes", "16000"}

// splitWorld has a change of several batches under smallBatches.
func splitWorld(t *testing.T) *world {
	w := newWorld(t)
	for _, dir := range []string{"one", "two", "three"} {
		for _, name := range []string{"x", "y", "z"} {
			w.write(dir+"/"+name+".go", distinctLines(dir+name, 5000))
		}
	}
	for _, name := range []string{"p", "q", "r", "s"} {
		w.write("large/"+name+".py", distinctLines(name, 7000))
		w.write("tests/test_"+name+".py", distinctLines("test"+name, 3000))
	}
	w.write("huge.go", distinctLines("huge", 60_000))
	w.write("min.js", strings.Repeat("f(x);", 8000))
	w.write("go.sum", "left out\n")
	return w
}

func TestBatchesAreBoundedAndKeepWhatBelongsTogether(t *testing.T) {
	t.Parallel()
	w := splitWorld(t)
	plan := w.review(append(smallBatches, "--dry-run")...)
	where := make(map[string][]int)
	for _, b := range plan.Batches {
		if b.Delivery.Bytes > 30000 {
			t.Errorf("batch %d has %d bytes", b.Index, b.Delivery.Bytes)
		}
		for _, f := range b.Files {
			where[f] = append(where[f], b.Index)
		}
	}
	for _, f := range plan.Files {
		together := f.Path
		switch dir, name := path.Split(f.Path); dir {
		case "":
			equal(t, f.Path+" is cut", len(where[f.Path]) > 1, f.Bytes > 30000)
		case "tests/":
			together = "large/" + strings.TrimPrefix(name, "test_")
		case "one/", "two/", "three/":
			together = dir + "x.go"
		}
		if len(where[f.Path]) == 0 || !slices.Equal(where[f.Path], where[together]) {
			t.Errorf("%s is in %v, and %s in %v", f.Path, where[f.Path], together, where[together])
		}
	}

	turns := w.prompt(smallBatches...)
	equal(t, "turns", len(turns), plan.Delivery.Turns)
	all := strings.Join(turns, "")
	for _, shared := range []string{"\nThe tests pass.\n", "=== ALL CHANGED FILES ==="} {
		equal(t, "batches with "+shared, strings.Count(all, shared), len(plan.Batches))
	}
	w.git("add", "-A")
	equal(t, "the same batches from elsewhere", reflect.DeepEqual(w.in("two").prompt(append(smallBatches, "--jobs", "3")...), turns), true)
}

func TestAFailedBatchIsAllThatIsPaidForAgain(t *testing.T) {
	t.Parallel()
	w := splitWorld(t)
	args := append([]string{"code", "--facts", "The tests pass.", "--jobs", "3"}, smallBatches...)
	failed := w.with("STANDIN_IF=huge_000500", "STANDIN_LOSS=no-echo").json(4, args...)
	equal(t, "verdict", failed.Verdict, "")
	contains(t, failed.Error.Message+failed.Error.Hint, "1 of ", "huge.go", "pays only for")
	equal(t, "receipts", len(w.receipts()), len(failed.Batches)-1)
	for _, f := range w.gate(1, "--base", "main").Files {
		if f.Path == "huge.go" {
			contains(t, f.Why, "one piece of")
		}
	}

	// --max-turns counts only what this run pays for.
	missing := failed.Batches[slices.IndexFunc(failed.Batches, func(b result.Batch) bool { return b.Status == result.Failed })]
	before := len(w.turns())
	o := w.run(0, append(args, "--max-turns", fmt.Sprint(missing.Delivery.Turns))...)
	equal(t, "turns of the second run", len(w.turns())-before, missing.Delivery.Turns)
	contains(t, o.stdout, "SHIP", "No one conversation saw everything")
	w.gate(0, "--base", "main")
}

func TestTheWorstBatchDecides(t *testing.T) {
	t.Parallel()
	w := splitWorld(t)
	res := w.saying(strings.ReplaceAll(rework, "a.go", "two/y.go")).with("STANDIN_IF=twoy_000001").review(smallBatches...)
	if res.Verdict != contract.Rework || len(res.Findings) != 1 || res.Findings[0].Citation != result.InChange || res.Receipt != nil {
		t.Errorf("got %+v", res)
	}
	w.fails(fault.Usage, "code", "--after", "last")

	// What would fail every batch stops the run at the first.
	before := len(w.turns())
	w.fails(fault.BadModel, append([]string{"code", "--facts", "x", "--model", "none-such"}, smallBatches...)...)
	equal(t, "processes spent", len(w.turns())-before, 1)
}

// TestShards spreads a real change of 5 MB over four clones. One batch fails the
// first time, and a fifth clone's gate joins the receipts.
func TestShards(t *testing.T) {
	t.Parallel()
	size := 600_000
	if full() {
		size = 4_800_000 // of differing lines, which makes a diff of over 5 MB
	}
	w := emptyWorld(t)
	w.layOver(realPairs(t), size)
	w.git("switch", "-qc", "topic")
	w.commit("The newer version")
	clone := func(name string) *world {
		w.git("clone", "-q", ".", "../"+name)
		return w.in("../" + name)
	}
	review := []string{"code", "--base", "origin/main", "--facts", "It is Go's own source.", "--jobs", "2"}
	join := []string{"--base", "origin/main", "--receipts", w.root + "/artifacts"}
	judge := clone("judge")
	plan := judge.json(0, append(review, "--split", "--dry-run")...)

	var again *world
	for i := 1; i <= 4; i++ {
		c, exit := clone(fmt.Sprint("shard", i)), 0
		if i == 2 {
			c, again, exit = c.with("STANDIN_FAULT=unavailable", fmt.Sprintf("STANDIN_IF=This is batch 2 of %d ", len(plan.Batches))), c, 3
		}
		c.json(exit, append(review, "--shard", fmt.Sprintf("%d/4", i))...)
		c.run(0, "receipts", "export", "--base", "origin/main", "--dir", fmt.Sprint(w.root, "/artifacts/", i))
	}
	judge.gate(1, join...)

	before := len(w.turns())
	again.json(0, append(review, "--shard", "2/4")...)
	equal(t, "turns of the second run", len(w.turns())-before, plan.Batches[1].Delivery.Turns)
	again.run(0, "receipts", "export", "--base", "origin/main", "--dir", w.root+"/artifacts/2")
	equal(t, "receipts that the gate used", len(clone("fresh").gate(0, join...).Receipts), len(plan.Batches))

	diff := 0
	for _, f := range plan.Files {
		diff += f.Bytes
	}
	t.Logf("%d files, %d bytes of diff, %d batches, %d turns; the second run paid for %d", len(plan.Files), diff, len(plan.Batches), plan.Delivery.Turns, len(w.turns())-before)
	if full() && diff < 5_000_000 {
		t.Error("the change is too small")
	}
}
