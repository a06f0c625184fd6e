package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/job"
	"github.com/agy-review/agy-review/internal/result"
)

type waitOptions struct {
	patience time.Duration
	out      output
}

func waitCommand(a *app) *cobra.Command {
	o := waitOptions{patience: job.Forever}
	cmd := &cobra.Command{
		Use:   "wait [flags] ID",
		Short: "Get the result of a review that was started with --detach",
		Example: `
id=$(agy-review code --detach --facts @notes.md)
agy-review wait "$id" --for 90s`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.runWait(cmd.Context(), o, args[0]) },
	}
	flags := group(cmd, "Flags")
	flags.duration(&o.patience, "for", "wait no longer than `duration`, then exit 7 (default: until it ends)")
	flags.json(&o.out.json)
	flags.formats(&o.out)
	return cmd
}

func (a *app) runWait(ctx context.Context, o waitOptions, id string) error {
	if err := o.out.check(); err != nil {
		return err
	}
	res := job.Wait(ctx, "", id, o.patience)
	if err := a.finishUnheard(res, &o.out); err != nil {
		return err
	}
	if res.Status == result.Running {
		a.exit = fault.ExitRunning
	}
	return nil
}
