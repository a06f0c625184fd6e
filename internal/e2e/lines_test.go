//go:build unix

package e2e

import (
	"testing"

	"github.com/agy-review/agy-review/internal/fault"
)

// startLine gives a new branch its own work, facts, decision and blocker.
func (w *world) startLine(name string) {
	w.t.Helper()
	w.git("switch", "-qc", name, "main")
	w.appendTo("a.go", "// "+name+"\n")
	w.commit(name)
	w.blocking("a.go:6 "+name+"'s blocker").json(0, "code", "--base", "main", "--facts", name+"'s facts", "--decided", name+"'s decision")
}

// holdsOnly fails the test unless the last turn has one line's history and not another's.
func (w *world) holdsOnly(own, other string) {
	w.t.Helper()
	contains(w.t, w.lastTurn(), own+"'s facts", own+"'s decision", own+"'s blocker")
	lacks(w.t, w.lastTurn(), other+"'s")
}

func TestHistoryBelongsToALineOfWork(t *testing.T) {
	t.Parallel()
	for name, round := range map[string][]string{"after": {"code", "--fresh", "--after", "last"}, "uncovered": {"code", "--fresh", "--uncovered", "--base", "main"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t).calling("open")
			w.startLine("one")
			w.startLine("two")
			w.git("switch", "-q", "main")
			w.json(0, append(round, "--head", "one")...)
			w.holdsOnly("one", "two")

			w.sh("git switch -q one; git branch -m renamed; git branch -m again")
			w.json(0, round...)
			w.holdsOnly("one", "two")
			w.sh("git switch -q main; echo x >up; git add up; git commit -qm up; git rebase -q main again")
			w.json(0, round...)
			w.holdsOnly("one", "two")

			// A new branch is a new line, even with an old name.
			for _, script := range []string{"git switch -qc three main", "git switch -qc one main", "git branch -qD two; git switch -qc two main", "git switch -q --detach main"} {
				w.sh(script + "; echo // >>b.go; git commit -qam other")
				if res := w.json(2, round...); res.Error.Code != fault.NotFound && res.Error.Code != fault.NoFacts {
					t.Errorf("after %q: %+v", script, res.Error)
				}
			}
		})
	}
}

func TestUncommittedWorkFollowsARenameAndNotItsOldName(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("git switch -qc one; echo // >>a.go")
	w.review("--decided", "X")
	w.sh("git branch -m old; git switch -qc one")
	w.fails(fault.NotFound, "code", "--after", "last")
	w.git("switch", "-q", "old")
	w.json(0, "code", "--after", "last")
}

func TestDetachedWorkIsOneLineThroughAnAmend(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh("git switch -q --detach; echo // >>a.go; git commit -qam work")
	w.saying(rework).review("--base", "main")
	w.sh("echo // >>a.go; git commit -qa --amend --no-edit")
	equal(t, "resolved", len(w.json(0, "code", "--after", "last").Resolved), 1)
	w.sh("git switch -q --detach main; echo // other >>a.go; git commit -qam other")
	w.fails(fault.NotFound, "code", "--after", "last")
}

func TestAHintForACommitLeadsToItsFix(t *testing.T) {
	t.Parallel()
	w := gateWorld(t)
	w.gateEdit()
	w.commit("work")
	// The released hook names the commit by its id.
	commit := w.git("rev-parse", "HEAD")
	remedy := w.gate(1, "--head", commit).Remedy
	contains(t, remedy, "--head topic")
	for _, first := range []string{remedy, "agy-review code --fresh --facts x --base origin/main --head $(git rev-parse HEAD)"} {
		w.saying(rework).sh(first)
		w.sh("echo // the fix $$ >>a.go; git commit -qam fix")
		w.json(0, "code", "--after", "last")
		contains(t, w.lastTurn(), "+"+w.sh("tail -n 1 a.go").stdout)
		w.gate(0, "--head", "topic")
		w.sh("echo // more >>a.go; git commit -qam more")
	}
}

func TestATeammateGoesOnWithARound(t *testing.T) {
	t.Parallel()
	for _, shared := range []bool{true, false} {
		config := ""
		if shared {
			config = "share_findings = true\n"
		}
		w := branchWorld(t, 3, config)
		id := w.blocking("f000.go:11 overflows.").uncovered("--facts", "x", "--decided", "It stays in Go.").Findings[0].ID
		w.sh("git push -q origin topic; agy-review receipts push")
		author := w.gateClone("--branch", "topic")
		failed := author.gate(1, "--fetch")
		equal(t, "the id in another clone", failed.Findings[0].ID, id)
		equal(t, "its words", failed.Findings[0].Text == "f000.go:11 overflows.", shared)
		if !shared {
			author.fails(fault.NotFound, "code", "--after", "last", "--facts", "y")
			equal(t, "a dispute", sentPaths(author.calling("answered").uncovered("--facts", "y", "--decided", "It cannot.")), "f000.go")
			contains(t, author.lastTurn(), "f000.go:11: Another reviewer")
			author.gate(0)
			continue
		}
		author.calling("open").json(0, "code", "--after", "last", "--facts", "y")
		contains(t, author.lastTurn(), "f000.go:11 overflows.", "It stays in Go.")

		other := w.gateClone("--branch", "topic")
		other.run(0, "receipts", "fetch")
		other.replace("f000.go", "000010 = changed(", "000010 = mended(")
		equal(t, "a fix", sentPaths(other.uncovered("--facts", "y")), "f000.go")
		contains(t, other.lastTurn(), "f000.go:11 overflows.", "It stays in Go.")
		other.gate(0)
	}
}
