package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/agy-review/agy-review/internal/gate"
	"github.com/agy-review/agy-review/internal/report"
)

const (
	baseHelp   = "the `ref` that the change will merge into (default: from the CI event or hook base, else the remote's default branch)"
	remoteHelp = "the `remote` that holds receipts (default origin)"
)

type gateOptions struct {
	gate.Options
	json bool
}

func gateCommand(a *app) *cobra.Command {
	var o gateOptions
	cmd := &cobra.Command{
		Use:   "gate",
		Short: "Check that every changed file is covered by a passing review",
		Example: `
agy-review gate
agy-review gate --base origin/release --head HEAD --fetch`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.runGate(cmd.Context(), o) },
	}
	flags := group(cmd, "Flags")
	flags.revision(&o.Base, "base", baseHelp)
	flags.revision(&o.Head, "head", "check `rev` (default: the working tree; in CI, the checked-out commit)")
	flags.boolean(&o.Fetch, "fetch", "first fetch receipts from the remote")
	flags.word(&o.Remote, "remote", remoteHelp)
	flags.list(&o.Receipts, "receipts", "also read the receipts in and below `dir`")
	flags.json(&o.json)
	return cmd
}

func (a *app) runGate(ctx context.Context, o gateOptions) error {
	res := gate.Run(ctx, o.Options)
	if res.Range != "" {
		a.console.Tell("range: " + res.Range)
	}
	for _, n := range res.Notes {
		a.console.Note(n)
	}
	a.answered = true
	if o.json {
		return cmp.Or(failure(res.Error), report.WriteJSON(a.stdout, res))
	}
	return cmp.Or(failure(res.Error), a.print(report.Gate(res, style(a.stdout))))
}
