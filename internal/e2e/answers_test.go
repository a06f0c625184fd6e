//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/result"
)

// See testdata/answers/README.md.

func answersPath(name string) string {
	return filepath.Join(projectRoot, "testdata", "answers", name)
}

// A sampleReview is one way to send the sample change, and a model's answer to it.
type sampleReview struct {
	mode           string
	maxPromptBytes string
	turns          int

	answer   string // the file of a model's answer
	verdict  contract.Verdict
	findings int
}

var sampleReviews = []sampleReview{
	{mode: "inline", maxPromptBytes: "60000", turns: 1, answer: "inline.md", verdict: contract.ShipWithNits, findings: 5},
	{mode: "fed", maxPromptBytes: "26000", turns: 3, answer: "fed.md", verdict: contract.ShipWithNits, findings: 3},
}

func TestAnswersToTheSampleChangePass(t *testing.T) {
	t.Parallel()
	for _, sample := range sampleReviews {
		t.Run(sample.mode, func(t *testing.T) {
			t.Parallel()
			w := emptyWorld(t)
			must(t, os.CopyFS(w.dir, os.DirFS(answersPath("change"))))
			args := []string{
				"code", "--facts", "Go 1.26. These packages are pure. Their tests and the packages that they import are not shown.",
				"--max-prompt-bytes", sample.maxPromptBytes, "--seal-bytes", "4096", "--lookups", "0",
			}
			if dir := os.Getenv("AGY_REVIEW_TEST_DUMP"); dir != "" {
				w.run(0, append(args, "--dry-run", "--dump", filepath.Join(dir, sample.mode))...)
			}
			w = w.with("STANDIN_ANSWER="+answersPath(sample.answer), "STANDIN_TURN="+strconv.Itoa(sample.turns))

			res := w.json(0, args...)
			equal(t, "verdict", res.Verdict, sample.verdict)
			equal(t, "delivery", res.Delivery.Mode, sample.mode)
			equal(t, "turns", res.Delivery.Turns, sample.turns)
			equal(t, "findings", len(res.Findings), sample.findings)
			if res.Delivery.Seals < 8 {
				t.Errorf("only %d seals were asked for", res.Delivery.Seals)
			}
			for _, f := range res.Findings {
				equal(t, "the citation of "+f.Path, f.Citation, result.InChange)
			}
		})
	}
}

// The changes behind these answers are not at hand, so their echoes and citations
// cannot be checked. How they are read can be.
func TestModelWrittenAnswersAreReadWhole(t *testing.T) {
	t.Parallel()
	for name, findings := range map[string]int{"other-inline.md": 9, "other-fed.md": 10} {
		w := newWorld(t)
		w.gateEdit()
		res := w.with("STANDIN_ANSWER=" + answersPath(name)).review()
		equal(t, "the verdict of "+name, res.Verdict, contract.Rework)
		equal(t, "the findings of "+name, len(res.Findings), findings)
	}
}
