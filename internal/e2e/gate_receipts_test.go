//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/receipt"
)

// gateCopy writes a copy of a receipt into a directory, as if it were made at
// another time, and returns its id.
func (w *world) gateCopy(r receipt.Receipt, dir string, at time.Time) string {
	w.t.Helper()
	ms := fmt.Sprintf("%012x", at.UnixMilli())
	r.ID, r.Time = ms[:8]+"-"+ms[8:]+"-7"+uuid.NewString()[15:], at
	data, err := json.Marshal(r)
	must(w.t, err)
	w.write(filepath.Join(dir, r.ID+".json"), string(data))
	return r.ID
}

// gateReviewed reviews the change, and returns its receipt.
func (w *world) gateReviewed(args ...string) receipt.Receipt {
	w.t.Helper()
	r, err := receipt.Parse([]byte(w.read(w.review(args...).Receipt.Path)))
	must(w.t, err)
	return r
}

const gateStore = ".git/agy-review/receipts"

func TestGateSkipsDamagedReceipts(t *testing.T) {
	t.Parallel()
	w := gateWorld(t)
	w.gateEdit()
	good := w.gateReviewed()
	w.sh("rm -r .git/agy-review; git commit -qam edit")

	damaged := w.root + "/damaged"
	want := make(map[string]string)
	for why, damage := range map[string]func(string) string{
		"it is truncated":         func(s string) string { return s[:len(s)-1] },
		"it is truncated, or not": func(string) string { return "" },
		"it is too large":         func(s string) string { return s + strings.Repeat(" ", receipt.MaxBytes) },
		"it is not a receipt":     func(string) string { return `{"name": "package.json"}` },
		"a receipt with its id":   func(s string) string { return strings.Replace(s, `"id":"0`, `"id":"f`, 1) },
	} {
		id := w.gateCopy(good, damaged, time.Now())
		w.write(damaged+"/"+id+".json", damage(w.read(damaged+"/"+id+".json")))
		want[id] = why
	}
	check := func(place string, w *world, args ...string) {
		t.Helper()
		g := w.gate(1, args...)
		contains(t, gateFailing(g), "a.go never-reviewed")
		for id, why := range want {
			contains(t, gateSaid(g), strings.ReplaceAll(place, "ID", id)+"/"+id+".json: "+why)
		}
	}
	check(damaged, w, "--receipts", damaged)

	w.sh(`git init -q ../parcels; cd ../parcels; for f in ../damaged/*; do
			tree=$(printf '100644 blob %s\t%s\n' $(git hash-object -w "$f") $(basename "$f") | git mktree)
			git update-ref refs/agy-review/$(basename "$f" .json) $(git commit-tree -m x $tree)
		done; git update-ref refs/agy-review/foreign $tree`)
	check("refs/agy-review/ID", w, "--fetch", "--remote", w.root+"/parcels")
	contains(t, w.run(0, "receipts", "fetch", "--remote", "../parcels").stderr, "refs/agy-review/foreign: its name is not")

	w.sh("git switch -qc committed; mkdir .agy-review; cp -r ../damaged .agy-review/receipts; git add .; git commit -qm x; git switch -q -")
	check(".agy-review/receipts", w, "--head", "committed")

	w.sh("mkdir -p .git/agy-review; mv ../damaged " + gateStore)
	must(t, syscall.Mkfifo(w.path(gateStore+"/pipe.json"), 0o600))
	check(gateStore, w)
	contains(t, w.run(0, "receipts", "push").stdout, "pushed 0 receipts")
	contains(t, gateSaid(w.gateMend("a.go never-reviewed")), "pipe.json: it is not a regular file")
	equal(t, "no such directory", w.gate(2, "--receipts", "nowhere").Error.Code, fault.Usage)
}

// Each clone has a receipt of its own, and one that all of them share.
func TestReceiptsTwentyRacingPushes(t *testing.T) {
	t.Parallel()
	w := gateWorld(t)
	w.gateEdit()
	r := w.gateReviewed()
	var start, done sync.WaitGroup
	start.Add(1)
	for range 20 {
		clone := w.gateClone()
		clone.write(gateStore+"/"+r.ID+".json", w.read(w.receipts()[0]))
		clone.gateCopy(r, gateStore, time.Now())
		done.Go(func() {
			start.Wait()
			if out, err := clone.command("agy-review", "receipts", "push").CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	start.Done()
	done.Wait()
	contains(t, w.gateClone().run(0, "receipts", "fetch").stdout, "fetched 21 receipts")
}

func TestReceiptsTravel(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		config, prefix string
		clone          []string
	}{
		"shallow":        {"", "refs/agy-review/", []string{"--depth", "1"}},
		"blobless":       {"", "refs/agy-review/", []string{"--filter=blob:none"}},
		"protocol 0":     {"", "refs/agy-review/", []string{"-c", "protocol.version=0"}},
		"another prefix": {"ref_prefix = 'refs/heads/agy-receipts/'", "refs/heads/agy-receipts/", nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := gateWorld(t, ".agy-review.toml", c.config)
			w.git("-C", "../remote.git", "config", "uploadpack.allowFilter", "true")
			author, ci := w.gateClone(c.clone...), w.gateClone(c.clone...)
			const state = "git for-each-ref; git count-objects -v; git fsck; ls .git | grep -vx agy-review"
			author.gateEdit()
			author.run(0, "code", "--ungrounded")
			id := author.review().Receipt.ID
			before := author.sh(state).stdout
			contains(t, author.run(0, "receipts", "push").stdout, "pushed 1 receipt")
			contains(t, author.run(0, "receipts", "push").stdout, "pushed 0 receipts")
			equal(t, "the author's repository", author.sh(state).stdout, before)
			contains(t, w.git("ls-remote", "origin"), c.prefix+id)

			ci.gateEdit()
			before = ci.sh(state).stdout
			ci.gate(0, "--fetch")
			equal(t, "CI's repository", ci.sh(state).stdout, before)
			contains(t, ci.run(0, "receipts", "fetch").stdout, "fetched 0 receipts")
			contains(t, ci.run(0, "receipts", "list").stdout, id, "SHIP", "attests", "a.go")
			contains(t, ci.run(0, "receipts", "list", "--json").stdout, id, `"verdict"`)
			contains(t, ci.run(0, "receipts", "show", id).stdout, "Only the receipt is here")
			contains(t, ci.fails(fault.NotFound, "receipts", "show").Hint, "receipts show "+id)
		})
	}
}

func TestGateFailsIfItCannotFetch(t *testing.T) {
	t.Parallel()
	w := gateWorld(t)
	w.gateEdit()
	w.review()
	token := "ghp_" + strings.Repeat("a1B2", 9)
	e := w.gate(6, "--fetch", "--remote", w.root+"/"+token).Error
	contains(t, e.Hint, "can be reached")
	lacks(t, e.Message+e.Hint, token)
}

func TestGateFailsIfGitCannotReadAVeto(t *testing.T) {
	t.Parallel()
	w := gateWorld(t)
	w.gateEdit()
	veto := w.saying(rework).review().Receipt
	w.gateAdvance("mkdir -p .agy-review/receipts; mv " + veto.Path + " .agy-review/receipts")
	w.review("--base", "main")
	blob := w.git("rev-parse", "main:.agy-review/receipts/"+veto.ID+".json")
	must(t, os.Remove(w.path(".git/objects/"+blob[:2]+"/"+blob[2:])))
	equal(t, "code", w.gate(6).Error.Code, fault.Git)
}

func TestReceiptsPrune(t *testing.T) {
	t.Parallel()
	w := gateWorld(t)
	w.gateEdit()
	r := w.saying(rework).gateReviewed()
	old := w.gateCopy(r, gateStore, time.Now().AddDate(0, 0, -100))
	w.gateCopy(r, gateStore, time.Now().AddDate(0, 0, -50))
	w.run(0, "receipts", "push")

	contains(t, w.run(0, "receipts", "prune", "--remote", "origin", "--older-than", "30d", "--dry-run").stdout, "would prune 2 receipts on origin", "would prune 2 receipts here")
	contains(t, w.run(0, "receipts", "prune", "--remote", "origin").stdout, "pruned 1 receipt on origin", "pruned 1 receipt here")
	refs := w.git("ls-remote", "origin")
	equal(t, "receipts on the remote", strings.Count(refs, "refs/agy-review/"), 2)
	lacks(t, refs+strings.Join(w.receipts(), " "), old)
	contains(t, w.run(0, "receipts", "show").stdout, "returns the wrong value")
	equal(t, "failing", gateFailing(w.gate(1)), "a.go vetoed")
}

func TestReceiptsExportTakesTheBranchsOwn(t *testing.T) {
	t.Parallel()
	w := gateWorld(t, "long", distinctLines("long", 1000))
	step := func(w *world, script string) string {
		w.sh(script)
		defer w.commit("step")
		return w.review().Receipt.ID
	}
	step(w, "echo merged >>a.go")
	w.sh("git push -q origin topic:main; git branch -qf main topic")
	want := []string{
		step(w.saying(rework), "echo wrong >>b.go"),
		step(w, "echo one >>a.go"), step(w, "mv a.go gone.go"), step(w, "mv gone.go z.go"),
		step(w, "echo last >>long"),
	}
	w.gateAdvance("sed 1d long >new; mv new long")
	w.git("rebase", "-q", "main")

	w.run(0, "receipts", "export", "--dir", "../artifacts/one")
	entries, err := os.ReadDir(w.path("../artifacts/one"))
	must(t, err)
	var got []string
	for _, e := range entries {
		got = append(got, strings.TrimSuffix(e.Name(), ".json"))
	}
	want = slices.Insert(want, 1, want[0]+".json.ledger") // the REWORK's
	equal(t, "exported", fmt.Sprint(got), fmt.Sprint(want))
	w.sh("rm -r .git/agy-review")
	equal(t, "failing", gateFailing(w.gate(1, "--receipts", "../artifacts")), "b.go vetoed")
}
