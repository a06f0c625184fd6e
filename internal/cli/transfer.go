package cli

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/gate"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/internal/transport"
)

// The commands here move receipts, or delete them.

func (s storage) remote(ctx context.Context, name string) (transport.Remote, error) {
	if s.repo == nil {
		return transport.Remote{}, fault.New(fault.NotARepository, "--remote needs a repository").Try("run it inside one")
	}
	settings, err := s.settings(ctx)
	return transport.NewRemote(s.repo, name, settings), err
}

// settings returns those in force with the config at HEAD.
func (s storage) settings(ctx context.Context) (config.Settings, error) {
	sources, err := config.Load(nil)
	if err != nil {
		return config.Settings{}, err
	}
	head, err := capture.Committed(ctx, s.repo, capture.Options{})
	if err != nil {
		return config.Settings{}, err
	}
	return sources.With(head.Config), nil
}

type transferOptions struct {
	move   func(transport.Remote, context.Context) (store.Found, error)
	done   string // what became of the receipts, in one word
	remote string
}

func pushCommand(a *app) *cobra.Command {
	return a.transferCommand("push", "Send receipts to the remote, where CI finds them", transferOptions{move: transport.Remote.Push, done: "pushed"})
}

func fetchCommand(a *app) *cobra.Command {
	return a.transferCommand("fetch", "Bring in the remote's receipts", transferOptions{move: transport.Remote.Fetch, done: "fetched"})
}

func (a *app) transferCommand(name, summary string, o transferOptions) *cobra.Command {
	cmd := &cobra.Command{
		Use:   name,
		Short: summary,
		Args:  takes(0, 0),
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.runTransfer(cmd.Context(), o) },
	}
	group(cmd, "Flags").word(&o.remote, "remote", remoteHelp)
	return cmd
}

func (a *app) runTransfer(ctx context.Context, o transferOptions) error {
	here, err := openStorage(ctx, true)
	if err != nil {
		return err
	}
	defer here.close()
	remote, err := here.remote(ctx, o.remote)
	if err != nil {
		return err
	}
	moved, err := o.move(remote, ctx)
	for _, n := range moved.Skipped {
		a.console.Note(n)
	}
	if err != nil {
		return err
	}
	return a.printf("%s %s", o.done, text.Count(len(moved.Receipts), "receipt"))
}

type exportOptions struct {
	base string
	dir  string
}

func exportCommand(a *app) *cobra.Command {
	var o exportOptions
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write the branch's receipts to files, for when you cannot push refs",
		Example: `
agy-review receipts export && git add -f .agy-review/receipts && git commit -m "Add receipts"`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.runExport(cmd.Context(), o) },
	}
	flags := group(cmd, "Flags")
	flags.revision(&o.base, "base", baseHelp)
	flags.word(&o.dir, "dir", "write them into `dir` (default "+store.ExportDir+")")
	return cmd
}

func (a *app) runExport(ctx context.Context, o exportOptions) error {
	here, err := openStorage(ctx, true)
	if err != nil {
		return err
	}
	defer here.close()
	settings, err := here.settings(ctx)
	if err != nil && fault.From(ctx, err).Code != fault.BadConfig {
		return err // with a broken config, which this change may mend, nothing is shared
	}
	all, err := a.stored(here.store)
	if err != nil {
		return err
	}
	relevant, err := gate.Relevant(ctx, here.repo, o.base, all)
	if err != nil {
		return err
	}
	dir := cmp.Or(o.dir, filepath.Join(here.repo.Root, store.ExportDir))
	for _, r := range relevant {
		if err := r.Outgoing(settings.ShareFindings).WriteInto(dir); err != nil {
			return err
		}
	}
	if o.dir == "" && len(relevant) > 0 {
		a.console.Tell("commit them with: git add -f :/" + store.ExportDir + ` && git commit -m "Add review receipts"`)
	}
	return a.printf("exported %s to %s", text.Count(len(relevant), "receipt"), cmp.Or(o.dir, store.ExportDir))
}

type pruneOptions struct {
	age    time.Duration
	remote string
	dryRun bool
}

func pruneCommand(a *app) *cobra.Command {
	o := pruneOptions{age: 90 * 24 * time.Hour}
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Delete old receipts, here or on a remote",
		Example: `
agy-review receipts prune --older-than 180d --remote origin`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.runPrune(cmd.Context(), o) },
	}
	flags := group(cmd, "Flags")
	flags.duration(&o.age, "older-than", "delete receipts older than `duration`, whatever their verdict (default 90d)")
	flags.word(&o.remote, "remote", "delete them on `remote` too")
	flags.boolean(&o.dryRun, "dry-run", "only count them")
	return cmd
}

func (a *app) runPrune(ctx context.Context, o pruneOptions) error {
	here, err := openStorage(ctx, false)
	if err != nil {
		return err
	}
	defer here.close()
	before := time.Now().Add(-o.age)
	verb := "pruned"
	if o.dryRun {
		verb = "would prune"
	}
	if o.remote != "" {
		remote, err := here.remote(ctx, o.remote)
		if err != nil {
			return err
		}
		n, err := remote.Prune(ctx, before, o.dryRun)
		printErr := a.printf("%s %s on %s", verb, text.Count(n, "receipt"), o.remote)
		if err != nil || printErr != nil {
			return cmp.Or(err, printErr)
		}
	}
	n, err := here.store.Prune(before, o.dryRun)
	return cmp.Or(err, a.printf("%s %s here", verb, text.Count(n, "receipt")))
}
