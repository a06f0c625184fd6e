//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/agy-review/agy-review/internal/result"
)

func TestGateFailsOnAnyLaterEdit(t *testing.T) {
	t.Parallel()
	const (
		png     = `printf '\211PNG\r\n\032\n\0\0\0%s' `
		module  = "mkdir -p sub; git update-index --add --cacheinfo 160000,111111111111111111111111111111111111111"
		twin    = `printf '%s\n' 1 2 3 4 5 6 `
		patched = `printf '%s\n' 1 2 3 x 4 5 6 `
	)
	for _, c := range []struct{ name, reviewed, then, failing string }{
		{"one byte", "echo x >>a.go", "echo >>a.go", "a.go changed-since-review"},
		{"indentation", "echo x >>a.go", "git checkout -q a.go; echo ' x' >>a.go", "a.go changed-since-review"},
		{"a new file", "echo x >>a.go", "echo x >'new file'", "new file never-reviewed"},
		{"a removed file", "echo x >>a.go", "rm b.go", "b.go never-reviewed"},
		{"a mode", "echo x >>a.go", "chmod +x a.go", "a.go changed-since-review"},
		{"a binary", png + "1 >p.png", png + "2 >p.png", "p.png changed-since-review"},
		{"a symlink", "ln -s a.go link", "ln -sf b.go link", "link changed-since-review"},
		{"a file made a symlink", "printf a.go >link", "ln -sf a.go link", "link changed-since-review"},
		{"a submodule", module + "1,sub", module + "2,sub", "sub changed-since-review"},
		{"the hunk moved to a twin", patched + ">twins; " + twin + ">>twins", twin + ">twins; " + patched + ">>twins", "twins changed-since-review"},
		{"a rename's source kept", "mv a.go z.go", "cp z.go a.go", "z.go never-reviewed"},
		{"a name with a line break", `echo 1 >"$(printf 'n\nl')"`, `echo 2 >"$(printf 'n\nl')"`, "n\nl changed-since-review"},
		{"code under .agy-review", "echo x >>a.go", "mkdir -p .agy-review/receipts; echo x >.agy-review/x.sh; echo x >.agy-review/receipts/x.go",
			".agy-review/receipts/x.go never-reviewed, .agy-review/x.sh never-reviewed"},
		{"code named like a receipt", "echo x >>a.go", "mkdir -p .agy-review/receipts; echo x >.agy-review/receipts/019b5a2e-7c00-7000-8000-000000000001.json.sig",
			".agy-review/receipts/019b5a2e-7c00-7000-8000-000000000001.json.sig never-reviewed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := gateWorld(t, "twins", strings.Repeat("1\n2\n3\n4\n5\n6\n", 2))
			w.sh(c.reviewed)
			w.review()
			w.gate(0)
			w.sh(c.then)
			w.commit("later")
			w.gateMend(c.failing)
		})
	}
}

func TestGateCountsOnlyAttestingReceipts(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name   string
		review func(*world)
		why    string
	}{
		{"none", func(*world) {}, ""},
		{"excluded", func(w *world) { w.review("--exclude", "a.go") }, "left the file out (--exclude)"},
		{"excluded by the user's config", func(w *world) {
			w.write(w.root+"/home/config/agy-review/config.toml", `exclude = ["a.*"]`)
			w.review()
		}, "exclude in the user's config"},
		{"ungrounded", func(w *world) { w.run(0, "code", "--ungrounded") }, "ungrounded"},
		{"a probe", func(w *world) { w.with("AGY_PROBE=1").review() }, "probe"},
		{"a plan", func(w *world) { w.run(0, "plan", "a.go", "--facts", "x") }, ""},
		{"a diff", func(w *world) { w.fed(w.git("diff")+"\n").run(0, "diff", "-", "--facts", "x") }, ""},
		{"a follow-up", func(w *world) {
			w.run(0, "code", "--ungrounded")
			w.run(0, "ask", "Is it SHIP?")
		}, "ungrounded"},
		{"no delivery", func(w *world) {
			w.gateAlter(w.review().Receipt.Path, func(r map[string]any) { delete(r, "delivery") })
		}, "review again"},
		{"no delivery, reviewed as the remedy would", func(w *world) {
			w.sh(w.gate(1).Remedy)
			w.gateAlter(w.receipts()[0], func(r map[string]any) { r["delivery"] = "fed" })
		}, "review again"},
		{"two versions, reviewed as the remedy would", func(w *world) {
			w.sh(w.gate(1).Remedy + "; agy-review receipts export; echo >>.agy-review/receipts/$(ls .agy-review/receipts)")
		}, "two versions"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := gateWorld(t)
			w = w.with("XDG_CONFIG_HOME=" + w.root + "/home/config")
			w.gateEdit()
			c.review(w)
			contains(t, gateSaid(w.gateMend("a.go never-reviewed")), c.why)
		})
	}
}

func TestGateVeto(t *testing.T) {
	t.Parallel()
	for name, reroll := range map[string]func(*world){
		"alone":       func(*world) {},
		"re-rolled":   func(w *world) { w.review("--fresh") },
		"other facts": func(w *world) { w.review("--facts", "And more.") },
		"an unrelated edit": func(w *world) {
			w.appendTo("b.go", "// unrelated\n")
			w.review()
		},
		"answered, and REWORK again": func(w *world) { w.saying(rework + "### Earlier findings\nE1: open\n").sh(w.gate(1).Remedy) },
		"answered by a clock that was behind": func(w *world) {
			w.sh(w.gate(1).Remedy)
			w.gateAlter(w.receipts()[0], func(r map[string]any) { r["time"] = time.Now() })
		},
		"its committed copy deleted": func(w *world) {
			w.sh("agy-review receipts export; mv .agy-review ..; rm -r .git/agy-review")
			w.gateAdvance("mv ../.agy-review .")
			w.sh("git merge -q --no-edit main; git rm -rq .agy-review")
			w.review("--base", "main")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := gateWorld(t)
			w.gateEdit()
			w.saying(rework).review()
			reroll(w)
			remedy := w.gateMend("a.go vetoed").Remedy
			equal(t, "a decision is needed", strings.Contains(remedy, "--decided"), name != "an unrelated edit")
		})
	}
}

func TestGateRemedyFitsAnySize(t *testing.T) {
	t.Parallel()
	const small = "max_total_bytes = 12000\n"
	for _, c := range []struct {
		name, config string
		size         int
	}{
		{"over the default budget", "", 250000},
		{"over the turns", small + "max_turns = 2\n", 30000},
		{"in a single review", small + "[gate]\nsingle_review = true\n", 30000},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := gateWorld(t, ".agy-review.toml", c.config)
			w.write("big.go", distinctLines("big", c.size))
			contains(t, w.gateMend("big.go never-reviewed").Remedy, "--uncovered")
		})
	}
}

func TestGateNeedsEveryPiece(t *testing.T) {
	t.Parallel()
	start := func(t *testing.T) *world {
		t.Parallel()
		w := gateWorld(t, ".agy-review.toml", "max_total_bytes = 12000\n")
		w.write("big.go", distinctLines("big", 20000))
		return w
	}
	t.Run("one missing", func(t *testing.T) {
		w := start(t)
		w.review("--shard", "1/2")
		contains(t, gateSaid(w.gateMend("big.go never-reviewed")), "one piece of")
	})
	t.Run("one REWORK", func(t *testing.T) {
		w := start(t)
		w.saying(rework).with("STANDIN_IF=big_000200").review("--split")
		w.gateMend("big.go vetoed")
	})
}

func TestGateSaysWhatItUsed(t *testing.T) {
	t.Parallel()
	w := gateWorld(t, ".agy-review.toml", `exclude = ["vendor/"]`, ".gitattributes", "*.gen linguist-generated\n")
	w.sh("mkdir vendor; echo x | tee -a go.sum vendor/v.go x.gen")
	equal(t, "receipts for left-out files", len(w.gate(0).Receipts), 0)

	w.sh("echo x | tee -a a.go b.go .env notes.md")
	id := w.review("--facts", "@notes.md").Receipt.ID
	w.git("checkout", "b.go")
	contains(t, w.run(0, "gate").stdout, "receipt "+id+": SHIP", "reviewed, and no longer in the change: b.go",
		"left out of its review: go.sum (lock file)", "left out: .env (untracked credential file)",
		"left out: notes.md (untracked facts or decisions)", "1 file covered, 5 left out")

	w.commit("all of it")
	w.gateMend(".env never-reviewed, notes.md never-reviewed")
}

func TestGateTellsNeverFromChanged(t *testing.T) {
	t.Parallel()
	w := gateWorld(t)
	for i := range 2 {
		w.appendTo("a.go", fmt.Sprintln("//", i))
		w.review()
		w.commit("merged")
	}
	w.git("push", "-q", "origin", "topic:main")
	w.gateEdit()
	equal(t, "after reviews of its history", w.gate(1).Files[0].State, result.NeverReviewed)

	w.review()
	w.gateAdvance("git merge -q origin/main; sed 's/^}/} /' a.go >new; mv new a.go")
	w.git("rebase", "-q", "main")
	w.gateMend("a.go changed-since-review")
}
