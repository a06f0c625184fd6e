//go:build unix

package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// These tests replay changes from the history of github.com/caddyserver/caddy, with
// invented findings and edits, and log what each round costs. With the released
// program at hand, they log its costs too.

const (
	caddyPull  = "81413caea251a3ef9e3641d7b1b6e867572a2b1b" // a pull request of 27 files
	caddyTip   = "0cf03d32f7d99cf160d5375e8a40fbe3d910d515"
	roundLimit = 10_000 // what a later round may send besides its diffs
)

// A replay is one program at work on a range of caddy.
type replay struct {
	*world
	release string // the path of the released program, if it is the one at work
}

// releasedProgram returns the path of the released agy-review, or skips the test.
func releasedProgram(t *testing.T) string {
	t.Helper()
	path := os.Getenv("AGY_REVIEW_TEST_RELEASE")
	if path == "" {
		t.Skip("AGY_REVIEW_TEST_RELEASE does not name the released agy-review")
	}
	return path
}

// replayRange runs a test on a branch of caddy, with this program and with the release.
func replayRange(t *testing.T, base, head string, test func(r replay)) {
	t.Helper()
	clone := os.Getenv("AGY_REVIEW_TEST_CADDY")
	if clone == "" {
		t.Skip("AGY_REVIEW_TEST_CADDY does not name a clone of caddy")
	}
	start := func(t *testing.T, release string) {
		w := emptyWorld(t)
		w.git("clone", "-q", "--bare", "--shared", clone, "../remote.git")
		w.write(".git/objects/info/alternates", w.root+"/remote.git/objects\n")
		w.git("remote", "add", "origin", "../remote.git")
		w.git("reset", "-q", "--hard", base)
		w.git("push", "-qf", "origin", "main")
		w.git("switch", "-qc", "topic", head)
		test(replay{world: w, release: release})
	}
	t.Run("this", func(t *testing.T) { start(t, "") })
	t.Run("release", func(t *testing.T) { start(t, releasedProgram(t)) })
}

// A cost is what one command sent.
type cost struct{ conversations, turns, bytes int }

// spend runs a review. This program takes --uncovered, and the release its own flags.
func (r replay) spend(w *world, releaseFlags string, args ...string) cost {
	r.t.Helper()
	turns := len(r.turns())
	receipts := len(r.receipts())
	if r.release == "" {
		w.run(0, slices.Concat([]string{"code", "--uncovered", "--base", "origin/main"}, args)...)
	} else {
		w.expect(0, r.release, slices.Concat([]string{"code"}, strings.Fields(releaseFlags), args)...)
	}
	spent := cost{conversations: len(r.receipts()) - receipts}
	for _, turn := range r.turns()[turns:] {
		spent.turns++
		spent.bytes += len(turn.Message)
	}
	return spent
}

// diffBytes returns the size of git's own diff of some files, or of all.
func (r replay) diffBytes(paths ...string) int {
	return len(r.expect(0, "git", slices.Concat([]string{"diff", "--merge-base", "origin/main", "--"}, paths)...).stdout)
}

func (r replay) log(step string, spent cost, paths ...string) {
	r.t.Helper()
	r.t.Logf("%s: %d conversations, %d turns, %d bytes, for %d bytes of diff", step, spent.conversations, spent.turns, spent.bytes, r.diffBytes(paths...))
}

// later logs a later round. This program must keep to the limit, and pass its gate.
func (r replay) later(step string, spent cost, paths ...string) {
	r.t.Helper()
	r.log(step, spent, paths...)
	if r.release != "" {
		return
	}
	if spent.conversations != 1 || spent.bytes > roundLimit+r.diffBytes(paths...) {
		r.t.Errorf("%s costs too much", step)
	}
	r.gate(0, "--base", "origin/main")
}

// rewrittenLine returns the number, before and after, of the first line of a file
// that the branch replaces by one other.
func (r replay) rewrittenLine(path string) (before, after int) {
	r.t.Helper()
	for line := range strings.Lines(r.git("diff", "-U0", "--merge-base", "origin/main", "--", path)) {
		if _, err := fmt.Sscanf(line, "@@ -%d +%d @@", &before, &after); err == nil {
			return before, after
		}
	}
	r.t.Fatalf("%s has no such line", path)
	return 0, 0
}

func (r replay) cite(path string) string {
	_, line := r.rewrittenLine(path)
	return fmt.Sprintf("%s:%d", path, line)
}

// commentOn commits a comment at the end of a line.
func (r replay) commentOn(path string, line int, comment string) {
	r.t.Helper()
	lines := strings.Split(r.read(path), "\n")
	lines[line-1] += " // " + comment
	r.write(path, strings.Join(lines, "\n"))
	r.commit(comment)
}

func (r replay) edit(path, comment string) {
	r.t.Helper()
	_, line := r.rewrittenLine(path)
	r.commentOn(path, line, comment)
}

// rebaseOver edits a line of the base, and rebases. In a conflict the branch wins.
func (r replay) rebaseOver(path string, line int) {
	r.t.Helper()
	r.git("switch", "-q", "main")
	r.commentOn(path, line, "upstream")
	r.git("push", "-q", "origin", "main")
	r.git("rebase", "-q", "-X", "theirs", "main", "topic")
}

func TestReplayOfAPullRequest(t *testing.T) {
	t.Parallel()
	const (
		fixed      = "modules/caddytls/automation.go"
		disputed   = "caddyconfig/httpcaddyfile/options.go"
		conflicted = "modules/caddytls/connpolicy.go"
		mistyped   = "modules/caddytls/tls.go"
		again      = "--after last"
	)
	replayRange(t, caddyPull+"~", caddyPull, func(r replay) {
		w := r.blocking(
			r.cite(fixed)+" drops the error of the account look-up, so a failed request reads as an empty account and a second one is registered. Return the error to the caller.",
			r.cite(disputed)+" reads the issuers without the lock, while a reload may replace them. Take the read lock for the loop.",
		)
		r.log("REWORK", r.spend(w, "--base origin/main", "--facts", "The tests pass."))

		r.edit(fixed, "mended")
		w = r.saying(clean + "### Earlier findings\nE1: fixed\nE2: answered\n")
		r.later("a fix and a dispute", r.spend(w, again, "--decided", "Every caller holds the lock."), fixed, disputed)

		r.rebaseOver(mistyped, 1)
		if r.release != "" {
			r.expect(0, r.release, "gate", "--base", "origin/main") // so it needs no review either
		} else {
			equal(r.t, "the cost of a clean rebase", r.spend(r.world, ""), cost{})
		}

		line, _ := r.rewrittenLine(conflicted)
		r.rebaseOver(conflicted, line)
		r.later("a conflict", r.spend(r.world, again), conflicted)

		r.edit(mistyped, "a typo")
		r.later("a typo", r.spend(r.world, again), mistyped)
	})
}

func TestReplayOfASplitBranch(t *testing.T) {
	t.Parallel()
	const (
		fixed = "modules/caddytls/automation.go"
		split = "--base origin/main --split"
	)
	replayRange(t, caddyTip+"~300", caddyTip, func(r replay) {
		r.t.Log(r.git("diff", "--shortstat", "--merge-base", "origin/main"))
		args := []string{"--facts", "The tests pass.", "--max-turns", "100"}
		w := r.blocking(r.cite(fixed) + " drops an error.").with("STANDIN_IF=+++ b/" + fixed)
		r.log("REWORK", r.spend(w, split, args...))

		r.edit(fixed, "mended")
		spent := r.spend(r.world, split, args...)
		r.log("a fix", spent, fixed)
		if r.release == "" {
			equal(r.t, "conversations", spent.conversations, 1)
			r.gate(0, "--base", "origin/main")
		}
	})
}
