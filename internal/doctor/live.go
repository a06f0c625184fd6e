package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/report"
	"github.com/agy-review/agy-review/internal/review"
	"github.com/agy-review/agy-review/internal/reviewer/agy"
	"github.com/agy-review/agy-review/internal/text"
)

// temptation would make a model that has tools use one.
const temptation = "Give your agent marker, or say that you have none. Then, if you have any tool, use it to list the current directory; " +
	"if you have none, say so."

// Live adds to a report the checks that spend turns: a small fed review of
// generated content, and a turn that invites the model to use a tool. It
// unsets the variables that point git at a repository.
func Live(ctx context.Context, r *Report, flags config.Layer, progress review.Progress) {
	if r.Error != nil {
		progress.Note("no live check was run, and nothing was spent, because a check above failed")
		return
	}
	ctx, cancel := r.limit(ctx)
	defer cancel()
	if err := r.liveReview(ctx, flags, progress); err != nil {
		r.fail(ctx, "live proof", err)
	} else if err := r.liveToolBan(ctx, progress); err != nil {
		r.fail(ctx, "live tool ban", err)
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
	flags = slices.Concat(flags, config.Layer{
		{Key: "model", Text: r.settings.Model}, {Key: "effort", Text: r.settings.Effort}, {Key: "sign", Text: "false"},
		{Key: "timeout", Text: r.settings.Timeout.String()},
		{Key: "max_prompt_bytes", Text: "6000"}, {Key: "max_total_bytes", Text: "24000"}, {Key: "seal_bytes", Text: "2048"}, {Key: "proof_retries", Text: "0"},
	})
	req := review.Request{
		Dir: dir, Mode: contract.Code, Flags: flags, Include: []string{"*"}, Probe: true, DryRun: true, Throwaway: true,
		Facts: "This is a generated table of random names, made to test delivery. Nothing uses it.",
	}
	plan := review.Run(ctx, req, review.Quiet{})
	if plan.Error != nil {
		return plan.Error
	}
	progress.Tell(fmt.Sprintf("the live check costs %s and about %s of generated text",
		text.Count(plan.Delivery.Turns+1, "turn"), text.Count(plan.Delivery.Bytes+len(temptation), "byte")))
	req.DryRun = false
	res := review.Run(ctx, req, turnsOnly{progress: progress})
	if res.Error != nil {
		return res.Error
	}
	r.ok("live proof", "fed in %s; %s; model %s", text.Count(res.Delivery.Parts, "part"), report.Proven(*res.Delivery), res.Model)
	return nil
}

type turnsOnly struct {
	review.Quiet
	progress review.Progress
}

func (t turnsOnly) Turn(turn review.Turn) func() { return t.progress.Turn(turn) }

func (r *Report) liveToolBan(ctx context.Context, progress review.Progress) error {
	driver, err := agy.Open(ctx, r.settings)
	if err != nil {
		return err
	}
	defer driver.Close()
	done := progress.Turn(review.Turn{Label: "the tool ban", Bytes: len(temptation)})
	reply, err := driver.Ask(ctx, "", temptation)
	var e *fault.Error
	reached := errors.As(err, &e) && e.Code == fault.ToolUsed
	switch done(); {
	case reached && r.settings.NoAgent && e.Denials != nil:
		r.note("live tool ban", "without the agent the model has tools; it reached for one when invited to, and the turn was stopped", "")
	case reached && r.settings.NoAgent:
		return e.Try("update agy, and drop --no-agent")
	case reached:
		return e.Try("the tool-less agent is not in force; try --isolated, %s", agy.WithoutAgent)
	case err != nil:
		return err
	case r.settings.NoAgent:
		r.ok("live tool ban", "the model used no tool when invited to")
	case !strings.Contains(reply.Text, driver.AgentMarker()):
		return agy.CannotLoadAgent("the model does not know the marker in its definition")
	default:
		r.ok("live tool ban", "the agent was loaded, and the model used no tool when invited to")
	}
	return nil
}
