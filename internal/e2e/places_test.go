//go:build unix

package e2e

import (
	"testing"
)

func TestADistantEditOfItsHunkEndsNoVeto(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ finding, edit, path string }{
		"a new file":           {"new.txt:5 is wrong.", "echo more >>new.txt", "new.txt"},
		"a hunk that it joins": {"f000.go:11 is wrong.", "sed -i.bak 's/000015 = compute/000015 = other/' f000.go; rm *.bak", "f000.go"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := branchWorld(t, 1, "")
			w.sh("seq 100 >new.txt; git add -A; git commit -qm new")
			w.blocking(c.finding).uncovered("--facts", "x")
			w.sh(c.edit)
			w.review("--base", "origin/main")
			equal(t, "after a review that was not shown it", gateFailing(w.gate(1)), c.path+" vetoed")
			w.calling("open").uncovered()
			w.sh("echo again >>" + c.path)
			w.review("--base", "origin/main")
			equal(t, "once it is carried over", gateFailing(w.gate(1)), c.path+" vetoed")
			equal(t, "closed", len(w.uncovered().Resolved), 1)
			w.gate(0)
		})
	}
}

func TestABlockerFollowsAFileThatTheBaseMoves(t *testing.T) {
	t.Parallel()
	for path, move := range map[string]string{
		"z.go":        "git mv f000.go z.go",
		"lib/f000.go": "mkdir lib; git mv f000.go lib; echo more >>lib/f000.go",
	} {
		w := branchWorld(t, 1, "")
		w.blocking("f000.go:11 is wrong.").uncovered("--facts", "x")
		w.gateAdvance(move)
		w.sh("git rebase -q main; git push -q origin topic")
		w.review("--base", "origin/main")
		w.run(0, "receipts", "push")
		equal(t, "in a fresh clone", gateFailing(w.gateClone("--branch", "topic").gate(1, "--fetch")), path+" vetoed")
		w.replace(path, "000010 = changed(", "000010 = mended(")
		w.uncovered()
		w.gate(0)
	}
}

func TestAMergedFixVetoesNoLaterWork(t *testing.T) {
	t.Parallel()
	insert := func(line string) string {
		return "awk '{ print } NR == " + line + " { print \"return nil\" }' f000.go >new; mv new f000.go"
	}
	for name, c := range map[string]struct{ fault, finding, fix, later string }{
		"an empty file":           {": >init.py", "init.py:1 exports nothing.", "echo m >init.py", ": >.gitkeep"},
		"an empty file that went": {": >init.py", "init.py:1 exports nothing.", "rm init.py", ": >.gitkeep"},
		"the same line elsewhere": {insert("25"), "f000.go:26 hides the error.", "sed -i.bak s/nil/err/ f000.go; rm *.bak", insert("55")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := branchWorld(t, 1, "")
			w.sh(c.fault + "; git add -A; git commit -qm fault")
			w.blocking(c.finding).uncovered("--facts", "x")
			w.sh(c.fix + "; git add -A; git commit -qm fix")
			w.uncovered()
			w.sh("git push -q origin topic:main; git switch -qc later; " + c.later)
			w.review("--base", "origin/main")
			w.gate(0)
		})
	}
}

func TestAnotherCloneGoesOnWithTheBranchsHistory(t *testing.T) {
	t.Parallel()
	w := branchWorld(t, 1, "share_findings = true\n")
	w.saying("### Verdict\nREWORK\n### Blocking\n1. f000.go:11 overflows.\n### Non-blocking\n1. f000.go:41 is oddly named.\n### Questions\n1. Who calls it?\n").
		uncovered("--facts", "x", "--decided", "It stays in Go.")
	w.run(0, "receipts", "push")
	w.replace("f000.go", "000011 = compute(", "000011 = beside(")
	w.sh("git commit -qa --amend --no-edit; git push -q origin topic")
	w.gateAdvance("sed -i.bak 1d f000.go; rm *.bak")
	w.sh("git rebase -q main; git push -qf origin topic")
	history := []string{"overflows", "oddly named", "It stays in Go."}

	for _, round := range []string{"--uncovered", "--after=last"} {
		mate := w.gateClone("--branch", "topic")
		mate.gate(1, "--fetch")
		mate.calling("open").review(round)
		contains(t, w.lastTurn(), history...)
		contains(t, gateFailing(mate.gate(1)), "f000.go vetoed")
	}

	stranger := w.gateClone()
	stranger.sh("git switch -qc other; echo other >>f000.go; git commit -qam other; agy-review receipts fetch")
	stranger.uncovered("--facts", "x")
	lacks(t, w.lastTurn(), history...)
}

func TestADecisionOnAnotherBranchClosesNothingHere(t *testing.T) {
	t.Parallel()
	w := reworked(t)
	w.sh("git switch -qc other; git rm -q b.go; git commit -qm 'Drop the caller'")
	equal(t, "closed there", len(w.calling("answered").uncovered("--facts", "x", "--decided", "The only caller is gone.").Resolved), 1)
	w.gate(0)
	w.git("switch", "-q", "topic")
	contains(t, gateFailing(w.gate(1)), "f000.go vetoed")

	// A decision of its own outlives a squash.
	w.calling("answered").uncovered("--decided", "It is meant.")
	w.git("commit", "-q", "--amend", "-m", "Squashed")
	w.gate(0)
}

func TestTheSameLineElsewhereIsNotTheBlockersPlace(t *testing.T) {
	t.Parallel()
	w := gateWorld(t, "f.go", distinctLines("f", 5000))
	w.replace("f.go", "var f_000010", "return nil\nvar f_000010")
	w.blocking("f.go:11 hides the error.").uncovered("--facts", "x")
	w.sh("git commit -qam early; git switch -qc other main")
	w.replace("f.go", "var f_000060", "return nil\nvar f_000060")
	w.uncovered("--facts", "x")
	lacks(t, w.lastTurn(), "hides the error")
	w.gate(0)
}

func TestAStackedBranchGetsNoLaterWordsOfItsParent(t *testing.T) {
	t.Parallel()
	w := branchWorld(t, 2, "share_findings = true\n")
	w.sh("git push -q origin topic:stacked; echo later >later.go; git add -A; git commit -qm later")
	w.saying("### Verdict\nSHIP WITH NITS\n### Blocking\nnone\n### Non-blocking\n1. later.go:1 is oddly named.\n").uncovered("--facts", "x", "--decided", "It stays in Go.")
	w.run(0, "receipts", "push")
	mate := w.gateClone("--branch", "stacked")
	mate.sh("echo mine >>f000.go; git commit -qam mine; agy-review receipts fetch")
	mate.uncovered("--facts", "x")
	lacks(t, w.lastTurn(), "oddly named", "It stays in Go.")
}

func TestABlockerFollowsANewFileThatIsMoved(t *testing.T) {
	t.Parallel()
	for _, move := range []string{"git mv new.txt impl.txt; echo more >>impl.txt", "cp new.txt impl.txt; echo stub >new.txt"} {
		w := branchWorld(t, 1, "")
		w.sh("seq 100 >new.txt; git add -A; git commit -qm new")
		w.blocking("new.txt:10 is wrong.").uncovered("--facts", "x")
		w.sh(move + "; git add -A; git commit -qm move; git push -q origin topic")
		w.review("--base", "origin/main")
		w.run(0, "receipts", "push")
		equal(t, move, gateFailing(w.gateClone("--branch", "topic").gate(1, "--fetch")), "impl.txt vetoed")
		w.appendTo("f000.go", "guard\n")
		contains(t, sentPaths(w.uncovered()), "impl.txt")
		w.gate(0)
	}
}

func TestAnOpenBlockerKeepsItsPlaceWhenLinesShift(t *testing.T) {
	t.Parallel()
	w := branchWorld(t, 1, "")
	w.blocking("f000.go:41 is wrong.").uncovered("--facts", "x")
	w.replace("f000.go", "000040 = changed(", "000040 = tried(")
	w.sh("(seq 60; cat f000.go) >longer; mv longer f000.go")
	w.calling("open").uncovered()
	w.replace("f000.go", "\n41\n", "\ntypo\n")
	w.review("--base", "origin/main")
	equal(t, "failing", gateFailing(w.gate(1)), "f000.go vetoed")
}

func TestABlockerWithNoWordsKeepsItsPlaceThroughRounds(t *testing.T) {
	t.Parallel()
	w := reworked(t)
	w.sh("git push -q origin topic; agy-review receipts push")
	mate := w.gateClone("--branch", "topic")
	mate.run(0, "receipts", "fetch")
	for range 2 {
		mate.appendTo("f001.go", "more\n")
		mate.calling("open").uncovered("--facts", "x")
		contains(t, w.lastTurn(), "f000.go:11: Another reviewer found a fault")
	}
}
