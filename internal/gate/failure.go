package gate

import (
	"context"
	"os"
	"slices"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/coverage"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
)

// failure returns the error of a gate that did not pass.
func failure(ctx context.Context, s scene, report coverage.Report, remedy string) error {
	failing := report.Failing()
	hint := "run: " + remedy
	if behindBase(ctx, s, failing) {
		hint = "bring the branch up to date with its base, which has changed what the review would read, then " + hint
	}
	if slices.ContainsFunc(failing, func(f result.GateFile) bool { return f.State == result.Vetoed }) {
		hint = "fix the open findings, or say with --decided why they are wrong, then " + hint
	}
	return fault.New(fault.GateFailed, "the gate failed on %d of %s", len(failing), text.Count(len(report.Files), "file")).Try("%s", hint)
}

// otherCauses names what else may be behind a failure than a missing review.
func otherCauses(s scene, o Options, receipts int) (notes []string) {
	if s.target.InCI || os.Getenv("CI") != "" {
		notes = append(notes, "if the change was reviewed, its receipts may only need pushing (agy-review receipts push, or receipts export from a fork) and this check re-running")
	} else if !o.Fetch && receipts == 0 {
		notes = append(notes, "this clone has no receipts; if the change was reviewed elsewhere, run the gate with --fetch")
	} else if !o.Fetch && s.change.Trees.New == s.change.To.Tree {
		notes = append(notes, "if these commits were reviewed elsewhere, run the gate with --fetch")
	}
	if config.Probing() {
		notes = append(notes, "unset AGY_PROBE before you review: a probe attests nothing")
	}
	return notes
}

// behindBase reports whether the gate is checking a merge that CI made, with a
// base that has since changed a failing file or the config. A review of the branch
// as it is may then miss.
func behindBase(ctx context.Context, s scene, failing []result.GateFile) bool {
	merge := s.change.To
	if !s.target.Request || len(merge.Parents) != 2 || merge.Parents[0] != s.change.From.ID {
		return false
	}
	fork, err := s.repo.MergeBase(ctx, s.change.From, git.Commit{ID: merge.Parents[1]})
	if err != nil || fork.ID == "" {
		return false // a shallow clone cannot tell
	}
	then := s.repo.Tree(fork.Tree)
	now := s.repo.Tree(s.change.Trees.Old)
	moved := func(path string) bool {
		was, _ := then.Find(ctx, path) // a failed read can only add the advice
		is, _ := now.Find(ctx, path)
		return was != is
	}
	return moved(config.FileName) || slices.ContainsFunc(failing, func(f result.GateFile) bool { return moved(f.Path) })
}
