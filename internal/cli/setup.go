package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/doctor"
	"github.com/agy-review/agy-review/internal/job"
	"github.com/agy-review/agy-review/internal/mcp"
	"github.com/agy-review/agy-review/internal/report"
	"github.com/agy-review/agy-review/internal/reviewer/agy"
	"github.com/agy-review/agy-review/internal/scaffold"
)

func defineDoctor(a *app, f *flags) action {
	live := f.Bool("live", false, "also spend a few small turns, to show that the proof and the tool ban hold")
	f.setting("reviewer", "endpoint", "allow_http", "model", "effort", "timeout", "isolated", "no_agent", "no_sandbox")
	out := defineJSON(f)
	return func(ctx context.Context, _ []string) (err error) {
		r := doctor.Run(ctx, f.settings)
		if *live {
			doctor.Live(ctx, &r, f.settings, a.console)
		}
		if a.answered = true; out.json {
			return cmp.Or(failure(r.Error), report.WriteJSON(a.stdout, r))
		}
		for _, c := range r.Checks {
			if err = errors.Join(err, a.printf("%-6s  %-13s  %s", c.State, c.Name, c.Detail)); c.Fix != "" {
				err = errors.Join(err, a.printf("%21s  fix: %s", "", c.Fix))
			}
		}
		return cmp.Or(failure(r.Error), err)
	}
}

func defineInit(a *app, f *flags) action {
	var o scaffold.Options
	f.setting("reviewer", "endpoint", "allow_http", "model")
	f.BoolVar(&o.Hook, "hook", false, "also write a pre-push hook that runs the gate and pushes receipts")
	f.BoolVar(&o.Workflow, "workflow", false, "also write a GitHub workflow that runs the gate")
	return func(ctx context.Context, _ []string) error {
		o.Flags = f.settings
		done, err := scaffold.Run(ctx, o)
		for _, path := range done.Written {
			err = errors.Join(err, a.printf("wrote %s", path))
		}
		for _, path := range done.Kept {
			if err = errors.Join(err, a.printf("kept %s, which was already there", path)); strings.HasSuffix(path, "/pre-push") {
				a.console.Note("unless that hook runs the gate already, add to it: agy-review gate --head HEAD && agy-review receipts push")
			}
		}
		if !slices.Contains(done.Written, config.FileName) {
			return err
		}
		if done.Model == "" {
			a.console.Note("no model is pinned, as the reviewer offered no clear choice; set model in " + config.FileName)
		} else {
			a.console.Tell("pinned the model " + done.Model)
		}
		a.console.Tell("write what you have verified in " + scaffold.FactsFile + "; both files take effect once they are merged")
		return err
	}
}

func defineMCP(*app, *flags) action {
	return func(ctx context.Context, _ []string) error { return mcp.Serve(ctx) }
}

func defineDetached(a *app, _ *flags) action {
	return func(ctx context.Context, _ []string) error { return job.Serve(ctx, a.stdin, a.stdout) }
}

func defineHook(a *app, _ *flags) action {
	return func(context.Context, []string) error { return agy.DenyTool(a.stdout) }
}
