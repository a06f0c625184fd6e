//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/result"
)

// blocking returns the same world, with a stand-in that gives these blockers.
func (w *world) blocking(findings ...string) *world {
	return w.saying("### Verdict\nREWORK - it is wrong.\n\n### Blocking\n- " + strings.Join(findings, "\n- ") + "\n")
}

// calling returns the same world, with a stand-in that gives every earlier finding a status.
func (w *world) calling(status string) *world { return w.with("STANDIN_STATUS=" + status) }

func (w *world) uncovered(args ...string) result.Result {
	w.t.Helper()
	return w.json(0, append([]string{"code", "--uncovered"}, args...)...)
}

// replace changes the one place where a file has a text.
func (w *world) replace(name, old, with string) {
	w.t.Helper()
	content := w.read(name)
	if strings.Count(content, old) != 1 {
		w.t.Fatalf("%s does not hold %q once", name, old)
	}
	w.write(name, strings.Replace(content, old, with, 1))
}

func sentPaths(res result.Result) string {
	var paths []string
	for _, f := range res.Files {
		paths = append(paths, f.Path)
	}
	return strings.Join(paths, " ")
}

// branchWorld has a topic branch that edits lines 11 and 41 of some files.
func branchWorld(t *testing.T, files int, config string) *world {
	base := []string{".agy-review.toml", config}
	for i := range files {
		base = append(base, fmt.Sprintf("f%03d.go", i), distinctLines(fmt.Sprint("f", i), 3000))
	}
	w := gateWorld(t, base...)
	for i := range files {
		w.replace(fmt.Sprintf("f%03d.go", i), "000010 = compute(", "000010 = changed(")
		w.replace(fmt.Sprintf("f%03d.go", i), "000040 = compute(", "000040 = changed(")
	}
	w.commit("The change")
	return w
}

func TestEachRoundCostsWhatChanged(t *testing.T) {
	t.Parallel()
	w := branchWorld(t, 27, "")
	later := func(res result.Result, paths string) {
		t.Helper()
		equal(t, "files sent", sentPaths(res), paths)
		diffs := len(w.git(append([]string{"diff", "--merge-base", "origin/main", "--"}, strings.Fields(paths)...)...))
		if size := len(w.lastTurn()); size > 10000+diffs || res.Delivery.Turns != 1 {
			t.Errorf("the round took %d bytes for %d of diff", size, diffs)
		}
		contains(t, w.lastTurn(), "\nThe tests pass.\n", "=== ALL CHANGED FILES ===", "  f026.go\n")
	}
	first := w.saying("### Verdict\nREWORK\n### Blocking\n1. f001.go:11 overflows.\n2. f002.go:41 leaks.\n### Non-blocking\n1. f009.go:11 is oddly named.\n### Questions\n1. Who calls it?\n").
		uncovered("--facts", "The tests pass.")
	equal(t, "files of the first round", len(first.Files), 27)
	equal(t, "next", first.Next, "agy-review code --uncovered")
	o := w.run(1, "gate")
	inOrder(t, o.stdout, "Open blocker "+first.Findings[0].ID+", at f001.go:11\n  f001.go:11 overflows.", "leaks", "Next, run: agy-review code --uncovered --base origin/main", "vetoed: 27 files")
	equal(t, "files in the JSON", len(w.gate(1).Files), 27)

	w.replace("f001.go", "000010 = changed(", "000010 = mended(")
	second := w.saying(clean+"### Earlier findings\nE1: fixed\nE2: answered\nE3: open\n").uncovered("--decided", "The caller frees it.")
	later(second, "f001.go f002.go")
	contains(t, w.lastTurn(), "E2: [blocking] f002.go:41 leaks.", "E3: [non-blocking]", "Who calls it?", "    +var f1_000010 = mended(", "only on lines that have changed")
	equal(t, "ids", second.Resolved[0].ID+second.Resolved[1].ID, first.Findings[0].ID+first.Findings[1].ID)
	contains(t, strings.Join(second.Notes, "\n"), "the facts are the last round's")
	contains(t, w.run(0, "gate").stdout, "none of its blockers vetoes")
	passed := w.gate(0)
	equal(t, "open and closed", fmt.Sprint(len(passed.Findings), len(passed.Resolved)), "1 2")

	w.gateAdvance("sed -i.bak 1d f003.go f002.go; rm *.bak")
	w.git("rebase", "-q", "main")
	spent := len(w.turns())
	equal(t, "after a clean rebase", w.uncovered().Status, result.Empty)
	contains(t, w.run(0, "code", "--uncovered", "--format", "sarif").stdout, "oddly named")
	equal(t, "turns", len(w.turns()), spent)

	w.gateAdvance("sed -i.bak 's/000010 = compute/000010 = theirs/' f005.go; rm *.bak")
	w.git("rebase", "-q", "-X", "theirs", "main")
	later(w.calling("open").uncovered(), "f005.go")
	contains(t, w.lastTurn(), "The caller frees it.")

	w.replace("f007.go", "000040 = changed(", "000040 = chagned(")
	w.commit("A typo")
	later(w.calling("open").uncovered(), "f007.go")
	w.gate(0)
	w.sh("git push -q origin topic; agy-review receipts push")
	w.gateClone("--branch", "topic").gate(0, "--fetch")
}

func TestAFixToASplitBranchTakesOneConversation(t *testing.T) {
	t.Parallel()
	w := branchWorld(t, 250, "")
	first := w.blocking("f200.go:41 is wrong.").with("STANDIN_IF=+var f200_000040").uncovered("--facts", "The tests pass.")
	if len(first.Batches) < 2 || first.Verdict != contract.Rework {
		t.Fatalf("got %d batches and %s", len(first.Batches), first.Verdict)
	}
	w.replace("f200.go", "000040 = changed(", "000040 = mended(")
	w.commit("Mend it")
	spent := len(w.turns())
	equal(t, "files sent", sentPaths(w.uncovered()), "f200.go")
	equal(t, "turns", len(w.turns())-spent, 1)
	w.gate(0)
}

func TestABlockerVetoesUntilItIsClosed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		finding string
		then    func(w *world)
	}{
		"another file is edited":  {"f000.go:11 is wrong.", func(w *world) { w.appendTo("f001.go", " \n") }},
		"another file is dropped": {"f000.go:11 is wrong.", func(w *world) { w.git("checkout", "main", "f001.go") }},
		"another hunk is edited":  {"f000.go:11 is wrong.", func(w *world) { w.replace("f000.go", "000040 = changed(", "000040 = other(") }},
		"the base edits its context": {"f000.go:11 is wrong.", func(w *world) {
			w.gateAdvance("sed -i.bak 's/000008 = compute/000008 = theirs/' f000.go; rm *.bak")
			w.git("rebase", "-q", "main")
		}},
		"its file is moved":   {"f000.go:11 is wrong.", func(w *world) { w.git("mv", "f000.go", "moved.go") }},
		"it cites no hunk":    {"f000.go:25 is now wrong.", func(w *world) { w.appendTo("f001.go", " \n") }},
		"it has no place":     {"The design is wrong.", func(w *world) { w.appendTo("f001.go", " \n") }},
		"it cites other code": {"a.go:4 now breaks.", func(w *world) { w.appendTo("f001.go", " \n") }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := branchWorld(t, 2, "")
			w.write("test.log", "untracked\n")
			w.blocking(c.finding).review("--base", "origin/main")
			w.sh("rm test.log")
			c.then(w)
			w.review("--base", "origin/main", "--fresh")
			contains(t, gateFailing(w.gate(1)), "vetoed")

			equal(t, "while it is open", w.calling("open").uncovered().Verdict, contract.Rework)
			contains(t, w.lastTurn(), c.finding)
			equal(t, "asked again", w.calling("fixed").uncovered("--fresh").Verdict, contract.Rework)
			w.gate(1)
			w.calling("answered").uncovered("--decided", "It is meant.")
			w.gate(0)
		})
	}
}

func TestAskingAgainClosesNothing(t *testing.T) {
	t.Parallel()
	w := branchWorld(t, 2, "")
	w.blocking("f000.go:11 is wrong.").uncovered("--facts", "x", "--decided", "An old decision.")
	w.gateAdvance("echo x >upstream.txt")
	w.git("rebase", "-q", "main")
	for _, status := range []string{"fixed", "answered"} {
		for _, args := range [][]string{{"--uncovered"}, {"--after", "last"}, {"--base", "origin/main", "--facts", "y", "--decided", "an  old decision."}} {
			res := w.calling(status).json(0, append([]string{"code", "--fresh"}, args...)...)
			if res.Verdict != contract.Rework || res.Overruled == "" {
				t.Errorf("%s with %q: got %s", status, args, res.Verdict)
			}
		}
	}
	w.gate(1)
	contains(t, w.run(0, "code", "--uncovered").stderr, "this review cannot close it")
	equal(t, "the same again is free", w.uncovered().Reused, true)
}

func TestAFixThatIsTakenBackReopensItsBlocker(t *testing.T) {
	t.Parallel()
	for name, fix := range map[string]string{
		"in its hunk":     "sed -i.bak 's/000010 = changed/000010 = mended/' f000.go; rm *.bak",
		"in another file": "echo guard >>f001.go",
		"in a new file":   "echo guard >guard.go",
		"by a removal":    "git checkout -q main f001.go",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := branchWorld(t, 3, "")
			w.blocking("f000.go:11 is wrong.").uncovered("--facts", "x")
			w.sh("git switch -qc mended; " + fix + "; git add -A; git commit -qm fix")
			w.uncovered("--facts", "x")
			if name == "in its hunk" { // it no longer vetoes there, so that line was not shown it
				w.sh("git switch -q topic; git merge -q mended; agy-review code --uncovered; git reset -q --hard HEAD~; git switch -q mended")
			}
			w.gate(0)
			w.git("switch", "-q", "topic")
			w.gate(1)
			w.appendTo("f002.go", "// unrelated\n")
			w.review("--base", "origin/main")
			contains(t, gateFailing(w.gate(1)), "f000.go vetoed")
		})
	}
}

func TestOnlyAnAcceptedReviewCloses(t *testing.T) {
	t.Parallel()
	w := branchWorld(t, 2, "[gate]\nallowed_models = [\"standin-high\"]\n")
	w.blocking("f000.go:11 is wrong.").uncovered("--facts", "x")
	answer := []string{"code", "--after", "last", "--decided", "It is meant."}
	w.calling("answered").json(0, append(answer, "--model", "standin-low")...)
	w.gate(1)
	w.calling("answered").json(0, append(answer, "--model", "standin-high", "--ungrounded")...)
	w.gate(1)
	w.fails(fault.Usage, "code", "--uncovered", "--model", "standin-low")

	closer := w.calling("answered").uncovered("--facts", "x").Receipt
	w.gate(0)
	ledger := ".git/agy-review/records/" + closer.ID + ".json.ledger"
	w.replace(ledger, `"answered"`, `"answered" `)
	w.gate(1)
	w.calling("answered").uncovered()
	w.gate(0)
}

func TestBothCommitsBlockersAreShown(t *testing.T) {
	t.Parallel()
	w := gateWorld(t)
	for _, name := range []string{"a.go", "b.go"} {
		w.appendTo(name, "// x\n")
		w.commit(name)
		w.blocking(name+":6 is wrong.").review("--commit", "HEAD")
	}
	w.gateMend("a.go vetoed, b.go vetoed")
	contains(t, w.lastTurn(), "a.go:6 is wrong.", "b.go:6 is wrong.")
}

func TestUncoveredNeedsWhatTheGateDoes(t *testing.T) {
	t.Parallel()
	w := branchWorld(t, 2, "")
	for _, flags := range []string{"--staged", "--after=last", "--commit=HEAD", "--shard=1/2", "--ungrounded"} {
		w.fails(fault.Usage, "code", "--uncovered", flags)
	}
	w.fails(fault.NoFacts, "code", "--uncovered")
	w.write("notes.md", "A fact.\n")
	w.write("logo.png", "\x89PNG\r\n\x1a\n\x00\x00\x00\x00\xff\x00")
	w.uncovered("--facts", "@notes.md")
	w.gate(0)
	w.sh("git mv f001.go moved.go")
	equal(t, "a rename", sentPaths(w.uncovered()), "moved.go")
	w.gate(0)

	single := branchWorld(t, 2, "[gate]\nsingle_review = true\n")
	single.uncovered("--facts", "x")
	single.appendTo("f001.go", "// x\n")
	equal(t, "under single_review", sentPaths(single.uncovered()), "f000.go f001.go")
	single.gate(0)
	contains(t, single.run(0, "code", "--facts", "x", "--dry-run", "--", "f001.go").stderr, "f001.go names a path", "--include /f001.go")
}

func TestAReviewThatCannotBeStoredIsStillPrinted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.appendTo("a.go", "// x\n")
	w.write(".git/agy-review", "a file in the directory's place")
	w.fails(fault.Local, "code", "--facts", "x")
	equal(t, "turns", len(w.turns()), 0)

	w.sh("rm .git/agy-review")
	held, release := detachHeld(w.saying(rework))
	var stdout strings.Builder
	review := held.command("agy-review", "code", "--facts", "x")
	review.Stdout = &stdout
	must(t, review.Start())
	detachTurn(w, 1)
	w.sh("rm -rf .git/agy-review; touch .git/agy-review")
	release()
	_ = review.Wait() // its status is checked below
	equal(t, "exit", review.ProcessState.ExitCode(), fault.ExitLocal)
	contains(t, stdout.String(), "has no receipt", "a.go:4 returns the wrong value")
}

func TestADamagedStoredReviewIsNamed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.appendTo("a.go", "// x\n")
	id := w.review().Receipt.ID
	w.write(".git/agy-review/reviews/"+id+".json", "{}")
	contains(t, w.fails(fault.Local, "receipts", "show").Message, id, "damaged")
	equal(t, "reused", w.review().Reused, false)

	w.sh("cp " + binDir + "/agy ../other-agy")
	equal(t, "reused by the same program", w.review().Reused, true)
	equal(t, "reused by another", w.with("AGY_BIN="+w.root+"/other-agy").review().Reused, false)
}
