package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/hook"
	"github.com/agy-review/agy-review/internal/report"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/target"
)

func prePushCommand(a *app) *cobra.Command {
	var preCommit bool
	cmd := &cobra.Command{
		Use:   "pre-push REMOTE URL",
		Short: "Gate each pushed branch and publish its receipts; git runs it",
		Args: func(cmd *cobra.Command, args []string) error {
			if preCommit {
				return takes(0, 0)(cmd, args)
			}
			return takes(2, 2)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if preCommit {
				return hook.PrePush(cmd.Context(), hook.PreCommitPush(), hookConsole{a.console})
			}
			return a.runPrePush(cmd.Context(), args[0], args[1])
		},
	}
	group(cmd, "Flags").boolean(&preCommit, "pre-commit", "take the push from the pre-commit framework's variables")
	return cmd
}

func (a *app) runPrePush(ctx context.Context, remote, url string) error {
	lines, err := io.ReadAll(a.stdin)
	if err != nil {
		return err
	}
	push, err := hook.ReadPush(remote, url, string(lines))
	if err != nil {
		return err
	}
	return hook.PrePush(ctx, push, hookConsole{a.console})
}

// A hookConsole writes everything to stderr, as stdout is that of git push.
type hookConsole struct{ *console }

func (c hookConsole) Gate(res result.Gate) {
	if res.Range != "" {
		c.Tell("range: " + res.Range)
	}
	for _, note := range res.Notes {
		c.Note(note)
	}
	c.write(report.Gate(res, style(c.w)))
}

func (c hookConsole) Problem(e *fault.Error) {
	c.Tell("error: " + e.Message)
	c.Tell("hint: " + e.Hint)
}

func baseCommand(a *app) *cobra.Command {
	var unset bool
	cmd := &cobra.Command{
		Use:   "base [REF]",
		Short: "Store or show the base that this branch is gated against, outside CI",
		Example: `
agy-review hook base part-1
agy-review hook base --unset`,
		Args: takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.runBase(cmd.Context(), args, unset) },
	}
	group(cmd, "Flags").boolean(&unset, "unset", "go back to the remote's default branch")
	return cmd
}

func (a *app) runBase(ctx context.Context, args []string, unset bool) error {
	if unset && len(args) > 0 {
		return fault.New(fault.Usage, "--unset takes no base").Try("give only one of them")
	}
	repo, err := git.Open(ctx, "")
	if err != nil {
		return err
	}
	defer repo.Close()
	branch := repo.Branch(ctx)
	switch {
	case branch == "":
		err = fault.New(fault.Usage, "no branch is checked out").Try("switch to the branch first")
	case unset:
		err = target.StoreBase(ctx, repo, branch, "")
	case len(args) > 0:
		err = target.StoreBase(ctx, repo, branch, args[0])
	}
	if err != nil {
		return err
	}
	base, err := target.StoredBase(ctx, repo, branch)
	if err != nil {
		return err
	}
	if base == "" {
		base = "the remote's default branch"
	}
	return a.printf("%s is gated against %s", branch, base)
}
