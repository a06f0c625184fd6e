package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/doctor"
	"github.com/agy-review/agy-review/internal/report"
)

type doctorOptions struct {
	live     bool
	settings config.Layer
	json     bool
}

func doctorCommand(a *app) *cobra.Command {
	var o doctorOptions
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check git, the reviewer, the sign-in, the model, the config and the signing key",
		Args:  takes(0, 0),
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.runDoctor(cmd.Context(), o) },
	}
	flags := group(cmd, "Flags")
	flags.boolean(&o.live, "live", "also spend a few small turns, to show that the proof and the tool ban hold")
	flags.settings(&o.settings, "reviewer", "endpoint", "allow_http", "model", "effort", "timeout", "isolated", "no_agent", "no_sandbox")
	flags.json(&o.json)
	return cmd
}

func (a *app) runDoctor(ctx context.Context, o doctorOptions) error {
	r := doctor.Run(ctx, o.settings)
	if o.live {
		doctor.Live(ctx, &r, o.settings, a.console)
	}
	a.answered = true
	if o.json {
		return cmp.Or(failure(r.Error), report.WriteJSON(a.stdout, r))
	}
	var err error
	for _, c := range r.Checks {
		err = errors.Join(err, a.printf("%-6s  %-13s  %s", c.State, c.Name, c.Detail))
		if c.Fix != "" {
			err = errors.Join(err, a.printf("%21s  fix: %s", "", c.Fix))
		}
	}
	return cmp.Or(failure(r.Error), err)
}
