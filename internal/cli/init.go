package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/scaffold"
)

func initCommand(a *app) *cobra.Command {
	var o scaffold.Options
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a config and a file of standing facts; overwrites nothing",
		Example: `
agy-review init --hook --workflow`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.runInit(cmd.Context(), o) },
	}
	flags := group(cmd, "Flags")
	flags.settings(&o.Flags, "reviewer", "endpoint", "allow_http", "model")
	flags.boolean(&o.Hook, "hook", "also write a pre-push hook that runs the gate and pushes receipts")
	flags.boolean(&o.Workflow, "workflow", "also write a GitHub workflow that runs the gate")
	return cmd
}

func (a *app) runInit(ctx context.Context, o scaffold.Options) error {
	done, err := scaffold.Run(ctx, o)
	for _, path := range done.Written {
		err = errors.Join(err, a.printf("wrote %s", path))
	}
	for _, path := range done.Kept {
		err = errors.Join(err, a.printf("kept %s, which was already there", path))
	}
	if done.Hook.Problem != "" {
		a.console.Note("the pre-push hook: " + done.Hook.Problem + "; " + done.Hook.Fix)
	}
	if !slices.Contains(done.Written, config.FileName) {
		return err
	}
	if done.Model == "" {
		a.console.Note("no model is pinned, as the reviewer offered no clear choice; set model in " + config.FileName)
	} else {
		a.console.Tell("pinned the model " + done.Model)
	}
	a.console.Tell("share_findings is on: findings, questions and decisions go with their receipts, for anyone who can read the repository")
	a.console.Tell("write what you have verified in " + scaffold.FactsFile + "; both files take effect once they are merged")
	return err
}
