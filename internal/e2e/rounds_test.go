//go:build unix

package e2e

import (
	"strings"
	"testing"
)

func TestTheNextRoundIsOfTheSameChange(t *testing.T) {
	t.Parallel()
	const rebase = "git switch -q main; echo x > trunk.go; git add trunk.go; git commit -qm trunk; git switch -q topic; git rebase -q main"
	for name, c := range map[string]struct {
		before string
		flags  []string
		after  string
	}{
		"staged":                 {"git add a.go; echo x > held-back.go", []string{"--staged"}, "git commit -qm x"},
		"the branch as its base": {"", []string{"--base", "topic"}, "git commit -qam x"},
		"a relative base":        {"git commit -qam x", []string{"--base", "HEAD~1"}, "git commit -qm y --allow-empty"},
		"rebased":                {"", nil, "git commit -qam x; " + rebase},
		"one commit, rebased":    {"git commit -qam x", []string{"--commit", "HEAD"}, rebase},
		"committed on the trunk": {"git switch -q main", nil, "git commit -qam x"},
		"another branch between": {"", nil, "git commit -qam x; git switch -qc other main; echo z > z.go; agy-review code --facts z; rm z.go; git switch -q topic"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.sh("git switch -qc topic; echo // >> a.go; " + c.before)
			w.saying(rework).review(append(c.flags, "--attach", "b.go", "--focus", "the locks")...)
			w.sh(c.after)
			res := w.json(0, "code", "--after", "last", "--decided", "It is meant.")
			if len(res.Files) != 1 || res.Files[0].Path != "a.go" || len(res.Resolved) != 1 {
				t.Errorf("got %+v, and %+v resolved", res.Files, res.Resolved)
			}
			turns := w.turns()
			contains(t, turns[len(turns)-1].Message, "The tests pass.", "- the locks\n", "REFERENCE FILE: b.go")
		})
	}
}

func TestAReusedReviewHandsOnItsLatestRange(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.appendTo("a.go", "// x\n")
	w.git("add", "a.go")
	w.review("--staged")
	equal(t, "reused", w.review().Reused, true)
	equal(t, "ends at the working tree", strings.HasSuffix(w.json(0, "code", "--after", "last").Range, "the working tree"), true)
}

func TestARoundAfterAnUngroundedOneNeedsNewFactsToAttest(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.appendTo("a.go", "// x\n")
	w.saying(rework).review("--ungrounded")
	equal(t, "with the same facts", w.json(0, "code", "--after", "last").Receipt.Attests, false)
	equal(t, "with new ones", w.review("--after", "last").Receipt.Attests, true)
}
