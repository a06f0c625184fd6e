//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/result"
)

// reworked returns a topic branch of three files, with a blocker at f000.go:11.
func reworked(t *testing.T) *world {
	t.Helper()
	w := branchWorld(t, 3, "")
	w.blocking("f000.go:11 is wrong.").uncovered("--facts", "x")
	return w
}

func TestAFixOnAnotherBranchClosesNothingHere(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ fix, unrelated string }{
		"both edit one file":         {"echo guard >>f001.go; git commit -qam fix", "echo other >>f001.go"},
		"both edit the cited file":   {"echo guard >>f000.go; git commit -qam fix", "echo other >>f000.go"},
		"both add one file":          {"echo guard >g.go; git add g.go; git commit -qm fix", "echo other >g.go"},
		"the fix takes a hunk out":   {"sed -i.bak 's/40 = changed/40 = compute/' f001.go; rm *.bak; git commit -qam fix", "echo other >>f001.go"},
		"the fix was reviewed first": {"echo guard >g.go; git add g.go; git commit -qm fix; agy-review code --commit HEAD --facts x", "echo other >>f002.go"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := reworked(t)
			w.sh("git switch -qc mended; " + c.fix)
			equal(t, "closed", len(w.uncovered("--facts", "x").Resolved), 1)
			w.gate(0)

			w.sh("git switch -q topic; " + c.unrelated)
			w.commit("Something else")
			w.review("--base", "origin/main")
			contains(t, gateFailing(w.gate(1)), "f000.go vetoed")

			// The other branch's review is not reused, even if its prompt was the same.
			equal(t, "reused", w.uncovered("--facts", "x").Reused, false)
			w.gate(0)
		})
	}
}

func TestAFixElsewhereOutlivesLaterWork(t *testing.T) {
	t.Parallel()
	w := reworked(t)
	w.appendTo("f001.go", "guard\n")
	w.commit("The fix")
	w.uncovered()

	w.gateAdvance("sed -i.bak 1d f000.go f001.go f002.go; rm *.bak")
	w.git("rebase", "-q", "main")
	equal(t, "after a clean rebase", w.uncovered().Status, result.Empty)

	w.appendTo("f001.go", "the next line\n")
	w.replace("f001.go", "000040 = changed(", "000040 = other(")
	w.commit("More work")
	equal(t, "files sent", sentPaths(w.uncovered()), "f001.go")
	lacks(t, w.lastTurn(), "is wrong.")
	w.sh("git push -q origin topic; agy-review receipts push")
	w.gateClone("--branch", "topic").gate(0, "--fetch")
}

func TestARoundNamesACoveredFileThatMayHoldTheFix(t *testing.T) {
	t.Parallel()
	w := reworked(t)
	w.write("guard.go", "guard\n")
	w.commit("The fix")
	w.review("--commit", "HEAD")
	equal(t, "files sent", sentPaths(w.uncovered()), "f000.go")
	_, since, _ := strings.Cut(w.lastTurn(), "=== CHANGED SINCE THAT REVIEW ===")
	contains(t, since, "guard.go")
	lacks(t, since, "f001.go")
}

func TestABlockerFollowsItsHunkToAnotherFile(t *testing.T) {
	t.Parallel()
	w := reworked(t)
	w.git("mv", "f000.go", "moved.go")
	w.replace("moved.go", "000040 = changed(", "000040 = other(")
	w.commit("Move it, and edit another hunk")
	w.review("--base", "origin/main")
	equal(t, "failing", gateFailing(w.gate(1)), "moved.go vetoed")

	w.calling("open").uncovered()
	contains(t, gateFailing(w.gate(1)), "moved.go vetoed")
	w.replace("moved.go", "000010 = changed(", "000010 = mended(")
	w.uncovered()
	w.gate(0)
}

func TestABlockerIsNotWeighedWithoutItsFile(t *testing.T) {
	t.Parallel()
	w := reworked(t)
	w.appendTo("f001.go", " \n")
	refusal := w.fails(fault.Usage, "code", "--uncovered", "--exclude", "f000.go")
	contains(t, refusal.Hint, "--include /f000.go")
	w.json(0, "code", "--after", "last", "--exclude", "f000.go")
	contains(t, gateFailing(w.gate(1)), "f000.go vetoed")

	w.uncovered("--exclude", "f000.go", "--include", "/f000.go")
	w.gate(0)
}

func TestTheFactsOfMergedWorkAreNotSentInSilence(t *testing.T) {
	t.Parallel()
	w := branchWorld(t, 1, "")
	w.uncovered("--facts", "The tests pass.")
	w.git("push", "-q", "origin", "topic:main")
	w.write("next.go", "package next\n")
	contains(t, strings.Join(w.uncovered().Notes, "\n"), "the facts are the last round's")
}

func TestTheFactsFromBeforeAConflictAreNotSentInSilence(t *testing.T) {
	t.Parallel()
	w := branchWorld(t, 1, "")
	w.review("--base", "origin/main")
	notes := func() string { return strings.Join(w.json(0, "code", "--after", "last").Notes, "\n") }
	lacks(t, notes(), "the facts are the last round's")

	// The branch's side wins, so its file stays as it was reviewed.
	w.gateAdvance("sed -i.bak 's/000010 = compute/000010 = theirs/' f000.go; rm *.bak")
	w.git("rebase", "-q", "-X", "theirs", "main")
	contains(t, notes(), "the facts are the last round's")
}

func TestHistoryOutlivesARebaseAndAMove(t *testing.T) {
	t.Parallel()
	w := branchWorld(t, 1, "")
	w.uncovered("--facts", "x", "--decided", "It stays in Go.")
	w.gateAdvance("echo x >upstream.txt")
	w.sh("git rebase -q main; git mv f000.go moved.go")
	w.uncovered()
	contains(t, w.lastTurn(), "It stays in Go.")
}
