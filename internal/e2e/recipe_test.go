//go:build unix

package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/internal/fault"
)

// runRecipe runs the scripts of a forge's example in a fresh job. It expects an exit
// status of the job and, on GitHub, one of the step that may fail.
func (w *world) runRecipe(f *fakeForge, published, exit int) {
	w.t.Helper()
	job := w.forgeJob(f)
	if f.gitHub {
		const file = "examples/github/review.yml"
		contains(w.t, w.read(filepath.Join(projectRoot, file)), "AGY_REVIEW_REVIEWER: gemini\n", "AGY_MODEL: ", "pull-requests: write")
		job = job.with("PR=7")
		job.git("init", "-q", ".agy-review-action")
		job.gateStep(0, file, "Review")
		job.gateStep(published, file, "Publish")
		job.gateStep(exit, file, "Gate")
		return
	}
	settings, script, _ := strings.Cut(w.read(filepath.Join(projectRoot, "examples/gitlab/review.yml")), "  script:\n    - |\n")
	contains(w.t, settings, "AGY_REVIEW_REVIEWER: gemini\n")
	project := "file://" + w.root + "/remote"
	job.with("CI_PROJECT_URL="+project, "CI_MERGE_REQUEST_PROJECT_URL="+project).expect(exit, "bash", "-eo", "pipefail", "-c", script)
}

func TestRecipesReviewPublishAndGate(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not on PATH")
	}
	onBothForges(t, func(t *testing.T, w *world, f *fakeForge) {
		server := newChatServer(t)
		w = w.with("AGY_REVIEW_REVIEWER=gemini", "AGY_MODEL=standin-high", "AGY_REVIEW_ENDPOINT="+server.URL+"/v1", "AGY_BIN=/nonesuch")
		run := func(key, review string, exit, turns int) {
			t.Helper()
			server.play(script{review: review})
			published := 0
			if key == "" {
				published = fault.NotReviewed.Exit()
			}
			w.with("GEMINI_API_KEY="+key).runRecipe(f, published, exit)
			equal(t, "turns so far", len(server.received()), turns)
		}
		const key = "not-a-key"
		w.pushWrong()
		run("", "", 1, 0)
		equal(t, "writes", f.written(), 0)
		run(key, rework, 1, 1)
		equal(t, "threads", f.standing(), "a.go:0:4 open")
		run(key, "", 1, 1) // a re-run does not ask again
		equal(t, "writes", f.written(), 2)

		f.reply(f.ours()[0], forgeMaintainer, "decided: ten is right")
		run(key, "### Verdict\nREWORK\n\n### Earlier findings\nE1: open\n\n### Blocking\nnone\n", 1, 2)
		run(key, "", 1, 2) // nor does the same reply count twice
		w.sh("echo '// A is in tenths.' >>a.go; git commit -qam explain; git push -q origin topic")
		run(key, "### Verdict\nSHIP\n\n### Earlier findings\nE1: fixed\n\n### Blocking\nnone\n", 0, 3)
		equal(t, "threads", f.standing(), "a.go:0:4 resolved")
		run(key, "", 0, 3)
	})
}
