package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/gate"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/report"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/review"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/internal/transport"
)

// withStore makes an action of one that works on the repository's store.
func withStore(needRepo bool, do func(context.Context, *git.Repo, store.Store, []string) error) action {
	return func(ctx context.Context, args []string) error {
		repo, s, err := review.Open(ctx, "", needRepo)
		if err != nil {
			return err
		}
		if repo != nil {
			defer repo.Close()
		}
		return do(ctx, repo, s, args)
	}
}

func (a *app) stored(s store.Store) ([]store.Stored, error) {
	pile, err := s.Receipts()
	for _, n := range pile.Skipped {
		a.console.Note(n)
	}
	return pile.Receipts, err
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

func defineList(a *app, f *flags) action {
	out := defineJSON(f)
	return withStore(false, func(_ context.Context, _ *git.Repo, s store.Store, _ []string) error {
		all, err := a.stored(s)
		if err != nil {
			return err
		}
		list := listing{result.Schema, []listed{}}
		for _, r := range all {
			l := listed{s.Describe(r), r.Time, r.Mode, r.Verdict, r.Model, []string{}}
			for _, f := range r.Files {
				l.Files = append(l.Files, f.Path)
			}
			list.Receipts = append(list.Receipts, l)
		}
		if out.json {
			return report.WriteJSON(a.stdout, list)
		}
		for _, l := range list.Receipts {
			standing := "attests"
			if !l.Attests {
				standing = "advice"
			} else if l.Signed {
				standing = "signed"
			}
			err = errors.Join(err, a.printf("%s  %s  %-14s  %-7s  %s  %s", l.ID, l.Time.Local().Format("2006-01-02 15:04"), l.Verdict, standing,
				text.Path(l.Model), cmp.Or(text.Paths(l.Files), "("+text.Path(string(l.Mode))+")")))
		}
		if len(all) == 0 {
			a.console.Tell("no receipts are stored here")
		}
		return err
	})
}

func defineShow(a *app, f *flags) action {
	out := defineOutput(f)
	return withStore(false, func(ctx context.Context, _ *git.Repo, s store.Store, args []string) error {
		if err := out.check(); err != nil {
			return err
		}
		res, err := history.In(s).Show(append(args, history.Last)[0])
		if err != nil {
			res = result.Failure(fault.From(ctx, err))
		}
		return a.finishUnheard(res, out)
	})
}

func remote(ctx context.Context, repo *git.Repo, s store.Store, name string) (transport.Remote, error) {
	sources, err := config.Load(nil)
	if err != nil {
		return transport.Remote{}, err
	}
	head, err := capture.Committed(ctx, repo, capture.Options{})
	if err != nil {
		return transport.Remote{}, err
	}
	return transport.Remote{Repo: repo, Store: s, Name: cmp.Or(name, "origin"), Prefix: sources.With(head.Config).RefPrefix}, nil
}

func defineTransfer(done string, move func(transport.Remote, context.Context) (store.Pile, error)) func(*app, *flags) action {
	return func(a *app, f *flags) action {
		var name string
		f.word(&name, "remote", remoteHelp)
		return withStore(true, func(ctx context.Context, repo *git.Repo, s store.Store, _ []string) error {
			r, err := remote(ctx, repo, s, name)
			if err != nil {
				return err
			}
			moved, err := move(r, ctx)
			for _, n := range moved.Skipped {
				a.console.Note(n)
			}
			if err != nil {
				return err
			}
			return a.printf("%s %s", done, text.Count(len(moved.Receipts), "receipt"))
		})
	}
}

func defineExport(a *app, f *flags) action {
	var base, dir string
	f.word(&base, "base", baseHelp)
	f.word(&dir, "dir", "write them into `dir` (default "+store.ExportDir+")")
	return withStore(true, func(ctx context.Context, repo *git.Repo, s store.Store, _ []string) error {
		all, err := a.stored(s)
		if err == nil {
			all, err = gate.Relevant(ctx, repo, base, all)
		}
		for i := 0; err == nil && i < len(all); i++ {
			err = all[i].WriteInto(cmp.Or(dir, filepath.Join(repo.Root, store.ExportDir)))
		}
		if err != nil {
			return err
		}
		if dir == "" && len(all) > 0 {
			a.console.Tell("commit them with: git add :/" + store.ExportDir + ` && git commit -m "Add review receipts"`)
		}
		return a.printf("exported %s to %s", text.Count(len(all), "receipt"), cmp.Or(dir, store.ExportDir))
	})
}

func definePrune(a *app, f *flags) action {
	age, name := 90*24*time.Hour, ""
	f.Func("older-than", "delete receipts older than `duration`, whatever their verdict (default 90d)", func(value string) (err error) {
		age, err = config.ParseDuration(value)
		return err
	})
	f.word(&name, "remote", "delete them on `remote` too")
	dryRun := f.Bool("dry-run", false, "only count them")
	return withStore(false, func(ctx context.Context, repo *git.Repo, s store.Store, _ []string) error {
		before, verb := time.Now().Add(-age), "pruned"
		if *dryRun {
			verb = "would prune"
		}
		if name != "" {
			if repo == nil {
				return fault.New(fault.NotARepository, "--remote needs a repository").Try("run it inside one")
			}
			r, err := remote(ctx, repo, s, name)
			if err != nil {
				return err
			}
			n, err := r.Prune(ctx, before, *dryRun)
			if err = cmp.Or(err, a.printf("%s %s on %s", verb, text.Count(n, "receipt"), name)); err != nil {
				return err
			}
		}
		n, err := s.Prune(before, *dryRun)
		return cmp.Or(err, a.printf("%s %s here", verb, text.Count(n, "receipt")))
	})
}
