//go:build unix

package e2e

import "testing"

func TestGateFollowsReviewedRenames(t *testing.T) {
	t.Parallel()
	for name, commits := range map[string][]string{
		"on to a removed file":      {"git rm -q b.go", "git mv a.go b.go"},
		"a source that is reborn":   {"git mv a.go z.go", "echo 'package fresh' >a.go"},
		"moved, removed, reborn":    {"git mv a.go z.go", "git rm -q z.go", "echo 'package fresh' >a.go"},
		"a source that is put back": {"git mv a.go z.go", "cp z.go a.go"},
		"a swap":                    {"git mv a.go t.go", "git mv b.go a.go", "git mv t.go b.go"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := gateWorld(t)
			for _, script := range commits {
				w.sh(script)
				w.commit("step")
				w.review("--commit", "HEAD")
			}
			w.gate(0)

			w.sh("agy-review receipts push; git push -q origin topic")
			w.gateClone("--branch", "topic").gate(0, "--fetch")
			w.sh("agy-review receipts export; git add .; git commit -qm receipts; rm -r .git/agy-review")
			w.gate(0)
		})
	}
	t.Run("on to a file whose removal was not reviewed", func(t *testing.T) {
		t.Parallel()
		w := gateWorld(t)
		w.sh("git rm -q b.go; git commit -qm remove; git mv a.go b.go")
		w.review()
		equal(t, "failing", gateFailing(w.gate(1)), "a.go never-reviewed, b.go never-reviewed")
	})
}
