package doctor

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/report"
	"github.com/agy-review/agy-review/internal/review"
	"github.com/agy-review/agy-review/internal/reviewer"
	"github.com/agy-review/agy-review/internal/reviewer/choose"
	"github.com/agy-review/agy-review/internal/text"
)

// Live adds to a report the checks that spend turns: a small review of generated
// content and, where the model could have tools, a turn that invites it to use one.
// It unsets the variables that point git at a repository.
func Live(ctx context.Context, r *Report, flags config.Layer, progress review.Progress) {
	if r.Error != nil {
		progress.Note("no live check was run, and nothing was spent, because a check above failed")
		return
	}
	ctx, cancel := r.limit(ctx)
	defer cancel()
	if err := r.liveReview(ctx, flags, progress); err != nil {
		r.fail(ctx, "live proof", err)
		return
	}
	if ban, ok := r.reviewer.(reviewer.ToolBan); ok {
		done := progress.Turn(review.Turn{Label: "the tool ban", Bytes: len(ban.Temptation())})
		check := ban.Tempt(ctx)
		done()
		r.add(ctx, check)
	}
}

func (r *Report) liveReview(ctx context.Context, flags config.Layer, progress review.Progress) error {
	dir, err := os.MkdirTemp("", "agy-review-doctor-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	var code strings.Builder
	for i := range 150 {
		fmt.Fprintf(&code, "TABLE_ENTRY_%03d = %q\n", i, rand.Text())
	}
	// Left set, as in a git hook, these would make the user's repository the one reviewed.
	for _, name := range []string{"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"} {
		if err := os.Unsetenv(name); err != nil {
			return err
		}
	}
	if err := git.Init(ctx, dir); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "table.py"), []byte(code.String()), 0o600); err != nil {
		return err
	}
	// The generated repository has no config, so it is given this one's choices.
	route := choose.RouteOf(r.settings)
	if route.Endpoint != "" {
		flags = slices.Concat(flags, config.Layer{{Key: "endpoint", Text: route.Endpoint}})
	}
	flags = slices.Concat(flags, config.Layer{
		{Key: "reviewer", Text: route.Reviewer}, {Key: "model", Text: route.Model}, {Key: "effort", Text: r.reviewer.Identity().Effort},
		{Key: "sign", Text: "false"}, {Key: "max_turns", Text: "20"},
		{Key: "timeout", Text: r.settings.Timeout.String()},
		{Key: "max_prompt_bytes", Text: "6000"}, {Key: "max_total_bytes", Text: "36000"}, {Key: "lookups", Text: "1"}, {Key: "seal_bytes", Text: "2048"}, {Key: "proof_retries", Text: "0"},
	})
	req := review.Request{
		Dir: dir, Mode: contract.Code, Flags: flags, Include: []string{"*"}, Probe: true, DryRun: true, Throwaway: true,
		Facts: "This is a generated table of random names, made to test delivery. Nothing uses it.",
		Focus: []string{"This run tests look-ups too. Before you answer, ask for: file table.py:1-5"},
	}
	plan := review.Run(ctx, req, review.Quiet{})
	if plan.Error != nil {
		return plan.Error
	}
	cost := *plan.Delivery
	cost.Turns += plan.Price.Lookups
	if ban, ok := r.reviewer.(reviewer.ToolBan); ok {
		cost.Turns++
		cost.Bytes += len(ban.Temptation())
	}
	progress.Tell(fmt.Sprintf("the live check costs %s and about %s of generated text, besides the reply to a look-up; 1 more turn if an answer must be restated", text.Count(cost.Turns, "turn"), text.Count(cost.Bytes, "byte")))
	req.DryRun = false
	res := review.Run(ctx, req, turnsOnly{progress: progress})
	if res.Error != nil {
		return res.Error
	}
	how := "inline"
	if res.Delivery.Parts > 0 {
		how = "fed in " + text.Count(res.Delivery.Parts, "part")
	}
	r.ok("live proof", "%s; %s; model %s", how, report.Proven(*res.Delivery), res.Model)
	if len(res.Lookups) == 0 {
		r.note("live look-up", "the model did not ask for the look-up that it was invited to, so reviews may see only the diff", "try another --model")
	} else {
		r.ok("live look-up", "the model asked for one, and proved that the reply reached it")
	}
	return nil
}

type turnsOnly struct {
	review.Quiet
	progress review.Progress
}

func (t turnsOnly) Turn(turn review.Turn) func() { return t.progress.Turn(turn) }
