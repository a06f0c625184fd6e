package gate

import (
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
	"github.com/agy-review/agy-review/internal/reviewer"
	"github.com/agy-review/agy-review/internal/reviewer/choose"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
)

// remedy returns the one review that would let the gate pass, if its verdict does.
func remedy(ctx context.Context, s scene, report coverage.Report) string {
	settings := s.sources.With(s.change.Config)
	words := []string{"agy-review", "code", "--base", s.target.Base}
	if head := s.target.Head; head != "" && !s.target.Request {
		if s.target.InCI {
			head = s.change.To.ID // HEAD is another commit where the remedy is run
		}
		words = append(words, "--head", head)
	}
	words = append(words, policyFlags(s.policy, settings)...)
	veto := ""
	userExclude := config.Resolve(s.sources.User).Exclude
	for _, f := range report.Files {
		if f.State == result.Vetoed {
			veto = max(veto, slices.Max(f.Receipts))
		}
		if f.State != result.LeftOut && (s.change.Files.Find(f.Path).Omitted != "" || capture.Matches(userExclude, f.Path)) {
			words = append(words, "--include", capture.Literal(f.Path))
		}
	}
	if report.Stale {
		words = append(words, "--fresh")
	}
	words = append(words, sizeFlags(ctx, s, settings)...)
	// Where the vetoing review is at hand, the model is shown the findings that are answered.
	if veto != "" && !s.target.InCI && !slices.Contains(words, "--split") && history.In(store.In(s.repo.CommonDir)).CanFollow(veto) {
		words = append(words, "--after", veto)
	} else if !hasStandingFacts(ctx, s.change, settings.Facts) {
		words = append(words, "--facts", "WHAT YOU HAVE VERIFIED")
	}
	if veto != "" {
		words = append(words, "--decided", "WHY THE FINDINGS OF "+veto+" DO NOT HOLD")
	}
	for i, word := range words {
		words[i] = text.Shell(word)
	}
	return strings.Join(words, " ")
}

// policyFlags spells out all that the policy asks for, as the remedy may be run on
// a machine with other settings.
func policyFlags(policy coverage.Policy, s config.Settings) (flags []string) {
	if models := policy.AllowedModels; len(models) > 0 {
		flags = modelFlags(models, choose.RouteOf(s))
	}
	if policy.RequireSeals {
		if !policy.AllowsSpacing(s.SealBytes) {
			s.SealBytes = config.DefaultSealBytes
		}
		flags = append(flags, "--seal-bytes", strconv.Itoa(s.SealBytes))
	}
	if policy.Verify != nil {
		flags = append(flags, "--sign")
	}
	return flags
}

// modelFlags names the model in use if it is allowed, and else the first that is.
func modelFlags(allowed []string, inUse reviewer.Route) []string {
	index := slices.IndexFunc(allowed, func(recorded string) bool {
		name, model := choose.SplitModel(recorded)
		return name == inUse.Reviewer && model == inUse.Model
	})
	name, model := choose.SplitModel(allowed[max(index, 0)])
	if name == inUse.Reviewer && name == choose.Names()[0] {
		return []string{"--model", model}
	}
	return []string{"--reviewer", name, "--model", model}
}

// sizeFlags returns what a review of this size needs so as not to be refused,
// leaving room for the facts and notes that go with the diff.
func sizeFlags(ctx context.Context, s scene, settings config.Settings) (flags []string) {
	const room = 20000
	diff, err := s.change.Render(ctx, 3)
	if err != nil {
		return nil // the review will say why
	}
	planned, err := plan.Code(ctx,
		plan.Change{Brief: func([]string) contract.Brief { return contract.Brief{Mode: contract.Code} }, Files: diff.Files, Source: diff, Split: true},
		plan.Limits{TurnBytes: settings.MaxPromptBytes, ConversationBytes: settings.MaxTotalBytes, SealBytes: settings.SealBytes})
	if err != nil {
		return nil
	}
	total := result.Delivery{Bytes: room}
	for _, batch := range planned.Batches {
		total = plan.Total(total, batch.Delivery)
	}
	limit := settings.MaxTurns
	switch {
	case total.Bytes <= settings.MaxTotalBytes:
	case s.policy.SingleReview:
		flags = []string{"--max-total-bytes", strconv.Itoa(total.Bytes)}
	default:
		flags = []string{"--split"}
		limit = settings.TurnLimit(true)
	}
	if turns := total.Turns + total.Turns/5 + 3; limit > 0 && turns > limit {
		flags = append(flags, "--max-turns", strconv.Itoa(turns))
	}
	return flags
}

func hasStandingFacts(ctx context.Context, change *capture.Change, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		facts, err := change.StandingFacts(ctx, capture.Old, path)
		return err == nil && facts.Body != ""
	})
}
