package gate

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/coverage"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/plan"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/reviewer/choose"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
)

// remedy returns the one review that would let the gate pass, if its verdict does.
// It spells out all that the policy asks for, as it may be run on another machine.
func remedy(ctx context.Context, s scene, report coverage.Report) string {
	settings := s.sources.With(s.change.Config)
	line := history.NameLine(ctx, s.repo, s.target.Selection, s.repo.Branch(ctx))
	words := []string{"agy-review", "code", "--uncovered", "--base", s.target.Base}
	if head := remedyHead(ctx, s, line); head != "" {
		words = append(words, "--head", head)
	}
	for _, demand := range choose.Demands(s.policy.Policy, s.policy.Verify != nil, settings) {
		words = append(words, "--"+strings.ReplaceAll(demand.Key, "_", "-"))
		if demand.Text != "true" {
			words = append(words, demand.Text)
		}
	}
	userExcludes := capture.Matcher(config.Resolve(s.sources.User).Exclude)
	for _, f := range report.Files {
		if f.State != result.LeftOut && (s.change.Files.Find(f.Path).Omitted != "" || userExcludes(f.Path)) {
			words = append(words, "--include", capture.Literal(f.Path))
		}
	}
	if turns := turnsNeeded(ctx, s, report, settings); turns > settings.TurnLimit(true) {
		words = append(words, "--max-turns", strconv.Itoa(turns))
	}
	if !hasStandingFacts(ctx, s.change, settings.Facts) && !hasKeptFacts(s, line) {
		words = append(words, "--facts", "WHAT YOU HAVE VERIFIED")
	}
	if slices.ContainsFunc(report.Findings, func(f coverage.Finding) bool { return f.Vetoes != nil && !f.Fixable }) {
		words = append(words, "--decided", "WHY THE FINDINGS OF "+latestVeto(report)+" DO NOT HOLD")
	}
	for i, word := range words {
		words[i] = text.Shell(word)
	}
	return strings.Join(words, " ")
}

// remedyHead returns the --head of the remedy. It names a branch where it can, since
// the fix will be a later commit.
func remedyHead(ctx context.Context, s scene, line history.LineName) string {
	head := s.target.Head
	switch {
	case head == "" || s.target.Request:
		return ""
	case s.target.InCI:
		return s.change.To.ID // HEAD is another commit where the remedy is run
	case !strings.HasPrefix(s.change.To.ID, head):
		return head
	}
	return cmp.Or(s.repo.BranchAt(ctx, s.change.To, line.Branch()), head)
}

func latestVeto(report coverage.Report) string {
	latest := ""
	for _, f := range report.Findings {
		if f.Vetoes != nil {
			latest = max(latest, f.Receipt)
		}
	}
	return latest
}

// turnsNeeded returns the worst case of a review of the files that fail, with a
// margin for the facts and notes that will go with them.
func turnsNeeded(ctx context.Context, s scene, report coverage.Report, settings config.Settings) int {
	diff, err := s.change.Render(ctx, 3)
	if err != nil {
		return 0 // the review will say why
	}
	failing := report.Failing()
	files := slices.DeleteFunc(slices.Clone(diff.Files), func(f capture.File) bool {
		_, fails := slices.BinarySearchFunc(failing, f.Path, func(g result.GateFile, path string) int { return strings.Compare(g.Path, path) })
		return !fails
	})
	planned, err := plan.Code(ctx,
		plan.Change{Brief: func([]string) contract.Brief { return contract.Brief{Mode: contract.Code} }, Files: files, Source: diff, Split: true},
		plan.Limits{TurnBytes: settings.MaxPromptBytes, ConversationBytes: settings.MaxTotalBytes, SealBytes: settings.SealBytes, Lookups: settings.Lookups})
	if err != nil {
		return 0
	}
	turns := 0
	for _, batch := range planned.Batches {
		turns += batch.Delivery.Turns + batch.Allowance.Turns()
	}
	return turns + turns/10
}

// hasKeptFacts reports whether --uncovered will have the facts of an earlier round.
func hasKeptFacts(s scene, name history.LineName) bool {
	line, _ := history.In(store.In(s.repo.CommonDir)).Line(name) // without a history, they are asked for
	return !s.target.InCI && line.Next.Facts != "" && !line.Next.Ungrounded
}

func hasStandingFacts(ctx context.Context, change *capture.Change, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		facts, err := change.StandingFacts(ctx, capture.Old, path)
		return err == nil && facts.Body != ""
	})
}
