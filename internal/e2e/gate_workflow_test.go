//go:build unix

package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// gateStep runs the script of one named step of a workflow or an action, as a
// runner would.
func (w *world) gateStep(exit int, file, name string) outcome {
	w.t.Helper()
	_, step, _ := strings.Cut(w.read(filepath.Join(projectRoot, file)), "- name: "+name+"\n")
	m := regexp.MustCompile(`(?m)^( +)run: \|\n`).FindStringSubmatchIndex(step)
	if m == nil {
		w.t.Fatalf("%s has no script for the step %q", file, name)
	}
	script := regexp.MustCompile(`^(?:` + step[m[2]:m[3]] + ` .*\n)+`).FindString(step[m[1]:])
	lacks(w.t, script, "${{")
	return w.expect(exit, "bash", "-eo", "pipefail", "-c", script)
}

// gateJob returns a fresh runner for the pull request of topic into main.
func (w *world) gateJob() *world {
	w.t.Helper()
	if _, err := exec.LookPath("bash"); err != nil {
		w.t.Skip("bash is not on PATH")
	}
	job := w.gateClone()
	job.sh("git switch -q --detach; git merge -q --no-ff --no-edit origin/topic; git init -q .agy-review-action")
	return job.gateOnGitHub(gatePullRequest, "main", w.git("rev-parse", "main"), w.git("rev-parse", "topic")).
		with("GITHUB_BASE_REF=main", "GEMINI_API_KEY=not-a-key", "RUNNER_TEMP="+w.t.TempDir())
}

func TestWorkflowShardsJoinInOneGate(t *testing.T) {
	t.Parallel()
	const file = "examples/github/shards.yml"
	w := gateWorld(t, ".agy-review.toml", "facts = ['facts.md']\nmax_total_bytes = 12000", "facts.md", "The tests pass.")
	w.write("big.go", distinctLines("big", 20000))
	w.sh("git add .; git commit -qm big; git push -q origin topic")
	artifacts := t.TempDir()
	gate := w.gateJob().with("RUNNER_TEMP=" + artifacts)
	for _, i := range []int{4, 3, 2, 1} {
		gate.gateStep(1, file, "Gate")
		job := w.gateJob().with(fmt.Sprintf("SHARD=%d/4", i), fmt.Sprint("RUNNER_TEMP=", artifacts, "/receipts/", i))
		job.gateStep(0, file, "Review one share")
		job.gateStep(0, file, "Export the receipts")
	}
	contains(t, gate.gateStep(0, file, "Gate").stdout, "1 file covered")
}

func TestWorkflowActionTakesInputsAsData(t *testing.T) {
	t.Parallel()
	w := gateWorld(t)
	w.gateEdit()
	w.review()
	w.sh("git commit -qam edit; git push -q origin topic; agy-review receipts export --dir '../two words; exit 9'")
	job := w.gateJob().with("BASE=", "HEAD=", "RECEIPTS=")
	job.gateStep(1, "action.yml", "Run the gate")
	passed := job.with("BASE=origin/main", "HEAD=origin/topic", "RECEIPTS=../two words; exit 9").gateStep(0, "action.yml", "Run the gate")
	contains(t, passed.stderr, "to origin/topic")
}
