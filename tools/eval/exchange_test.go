//go:build unix

package main

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/agy-review/agy-review/internal/reviewer/standin"
)

// awaitTurns returns the open directories, once there are n of them.
func (w *world) awaitTurns(root string, n int, run <-chan string) []string {
	w.t.Helper()
	for {
		dirs := strings.Fields(w.eval("waiting", root))
		if len(dirs) == n {
			return dirs
		}
		select {
		case out := <-run:
			w.t.Fatalf("the run ended with %d trials waiting:\n%s", len(dirs), out)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func TestAnOutsideModelReviewsThroughFiles(t *testing.T) {
	w := newWorld(t)
	root := t.TempDir()
	run := w.background("run", "--exchange", root, "--jobs", "1")
	for _, dir := range w.awaitTurns(root, 2, run) {
		message := read(t, turnPath(dir, 1))
		lacks(t, message, "LATER", "Count from zero")
		lacks(t, dir, "default", w.culprit[:7], w.control[:7])
		answer := new(standin.Memory).Hear(message)
		must(t, os.WriteFile(answerPath(dir, 1), []byte(answer), 0o644))
		contains(t, w.eval("next", dir), "The conversation is over.")
	}
	contains(t, <-run, "2 of 2 finished")
	fill(t, strings.TrimSpace(w.eval("judge")), valid)
	contains(t, w.eval("score"), "| default | 0 of 1 (0%) | 0 | 0 of 0 | 0 of 1 | 0 of 2 |")
}
