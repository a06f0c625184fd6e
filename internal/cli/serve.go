package cli

import (
	"github.com/spf13/cobra"

	"github.com/agy-review/agy-review/internal/job"
	"github.com/agy-review/agy-review/internal/mcp"
	"github.com/agy-review/agy-review/internal/reviewer/agy"
)

// The commands here are run by programs, and talk to them over stdio.

func mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve reviews and the gate to other agents, over stdio",
		Args:  takes(0, 0),
		RunE:  func(cmd *cobra.Command, _ []string) error { return mcp.Serve(cmd.Context()) },
	}
}

func detachedCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:    job.Command,
		Short:  "Run the review that --detach started",
		Hidden: true,
		Args:   takes(0, 0),
		RunE:   func(cmd *cobra.Command, _ []string) error { return job.Serve(cmd.Context(), a.stdin, a.stdout) },
	}
}

func denyToolCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:    agy.HookCommand,
		Short:  "Refuse a tool call, as agy's hook",
		Hidden: true,
		Args:   takes(0, 0),
		RunE:   func(*cobra.Command, []string) error { return agy.DenyTool(a.stdout) },
	}
}
