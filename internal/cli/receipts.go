package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/report"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/review"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
)

// A storage is the receipts of the current directory.
type storage struct {
	repo  *git.Repo // nil outside a repository
	store store.Store
}

func openStorage(ctx context.Context, needRepo bool) (storage, error) {
	repo, s, err := review.Open(ctx, "", needRepo)
	return storage{repo: repo, store: s}, err
}

func (s storage) close() {
	if s.repo != nil {
		s.repo.Close()
	}
}

// stored returns the receipts in a store, and names the files that are not receipts.
func (a *app) stored(s store.Store) ([]store.Stored, error) {
	found, err := s.Receipts()
	for _, n := range found.Skipped {
		a.console.Note(n)
	}
	return found.Receipts, err
}

type listing struct {
	Schema   int      `json:"schema"`
	Receipts []listed `json:"receipts"`
}

type listed struct {
	result.Receipt
	Time    time.Time        `json:"time"`
	Mode    contract.Mode    `json:"mode"`
	Verdict contract.Verdict `json:"verdict"`
	Model   string           `json:"model"`
	Files   []string         `json:"files"`
}

type listOptions struct {
	json bool
}

func listCommand(a *app) *cobra.Command {
	var o listOptions
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the stored receipts",
		Args:  takes(0, 0),
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.runList(cmd.Context(), o) },
	}
	group(cmd, "Flags").json(&o.json)
	return cmd
}

func (a *app) runList(ctx context.Context, o listOptions) error {
	here, err := openStorage(ctx, false)
	if err != nil {
		return err
	}
	defer here.close()
	all, err := a.stored(here.store)
	if err != nil {
		return err
	}
	list := listing{Schema: result.Schema, Receipts: []listed{}}
	for _, r := range all {
		l := listed{Receipt: here.store.Describe(r), Time: r.Time, Mode: r.Mode, Verdict: r.Verdict, Model: r.Model, Files: []string{}}
		for _, f := range r.Files {
			l.Files = append(l.Files, f.Path)
		}
		list.Receipts = append(list.Receipts, l)
	}
	if o.json {
		return report.WriteJSON(a.stdout, list)
	}
	if len(all) == 0 {
		a.console.Tell("no receipts are stored here")
	}
	for _, l := range list.Receipts {
		if err := a.printListed(l); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) printListed(l listed) error {
	standing := "attests"
	if !l.Attests {
		standing = "advice"
	} else if l.Signed {
		standing = "signed"
	}
	issued := l.Time.Local().Format("2006-01-02 15:04")
	subject := cmp.Or(text.Paths(l.Files), "("+text.Path(string(l.Mode))+")")
	return a.printf("%s  %s  %-14s  %-7s  %s  %s", l.ID, issued, l.Verdict, standing, text.Path(l.Model), subject)
}

func showCommand(a *app) *cobra.Command {
	var o output
	cmd := &cobra.Command{
		Use:   "show [flags] [ID]",
		Short: "Show a stored review, by default the latest",
		Example: `
agy-review receipts show --format sarif --output review.sarif`,
		Args: takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.runShow(cmd.Context(), o, args) },
	}
	flags := group(cmd, "Flags")
	flags.json(&o.json)
	flags.formats(&o)
	return cmd
}

func (a *app) runShow(ctx context.Context, o output, args []string) error {
	here, err := openStorage(ctx, false)
	if err != nil {
		return err
	}
	defer here.close()
	if err := o.check(); err != nil {
		return err
	}
	id := history.Last
	if len(args) > 0 {
		id = args[0]
	}
	res, err := history.In(here.store).Show(id)
	if err != nil {
		res = result.Failure(fault.From(ctx, err))
	}
	return a.finishUnheard(res, &o)
}
