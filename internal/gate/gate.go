// Package gate checks that every file of a change is covered by receipts. It calls
// no model. Package coverage decides; this one gathers what that needs, and says
// what to do about a failure.
package gate

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/coverage"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/target"
	"github.com/agy-review/agy-review/internal/transport"
)

// Options say what to check, and where else to look for receipts.
type Options struct {
	Dir        string
	Base, Head string
	Fetch      bool
	Remote     string
	Receipts   []string // directories
}

// Run checks a change. A failure is a result too.
func Run(ctx context.Context, o Options) result.Gate {
	res, err := run(ctx, o)
	res.Notes = withoutRepeats(res.Notes)
	if err != nil {
		res.Error = fault.From(ctx, err)
		return res
	}
	res.Status = result.GatePassed
	return res
}

// A scene is the change that is checked, and what it is held to.
type scene struct {
	repo    *git.Repo
	sources config.Sources
	target  target.Target
	change  *capture.Change
	policy  coverage.Policy
}

func run(ctx context.Context, o Options) (result.Gate, error) {
	res := result.NewGate()
	sources, err := config.Load(nil)
	if err != nil {
		return res, err
	}
	repo, err := git.Open(ctx, o.Dir)
	if err != nil {
		return res, err
	}
	defer repo.Close()
	// Unless a fetch will add to it, the store is listed while git captures the change.
	catalog := sync.OnceValues(store.In(repo.CommonDir).Catalog)
	var listing sync.WaitGroup
	defer listing.Wait()
	if !o.Fetch {
		listing.Go(func() { _, _ = catalog() }) // gather gets the same results
	}
	aim, err := target.Find(ctx, repo, o.Base, o.Head)
	if err != nil {
		return res, err
	}
	// The user's own exclusions play no part: only the repository's rules pass a file.
	change, err := capture.Capture(ctx, repo, capture.Options{Selection: aim.Selection})
	if err != nil {
		return res, err
	}
	res.Range = change.Label
	policy, err := coverage.ReadPolicy(ctx, repo, change)
	res.Notes = slices.Concat(change.Notes, policy.Notes)
	if err != nil {
		return res, err
	}
	s := scene{repo: repo, sources: sources, target: aim, change: change, policy: policy}
	found, err := gather(ctx, s, o, catalog)
	res.Notes = append(res.Notes, found.Skipped...)
	if err != nil {
		return res, err
	}
	report, err := coverage.Assess(ctx, coverage.Case{
		Files:    change.Files,
		Tree:     change.Trees.New,
		Trees:    change,
		Policy:   policy,
		Receipts: found.Receipts,
		Now:      time.Now(),
		Recall:   history.In(store.In(repo.CommonDir)).Words,
	})
	for _, f := range report.Findings {
		res.Findings = append(res.Findings, f.Finding)
	}
	res.Resolved = report.Resolved
	if n := len(report.Spoken); n > 0 {
		res.Questions = report.Spoken[n-1].Questions
	}
	res.Files = append(res.Files, report.Files...)
	res.Receipts = append(res.Receipts, report.Receipts...)
	res.Notes = append(res.Notes, report.Notes...)
	if err != nil {
		return res, err
	}
	if err := found.CheckReadable(); err != nil {
		return res, err
	}

	if len(report.Failing()) > 0 {
		res.Remedy = remedy(ctx, s, report)
		res.Notes = append(res.Notes, otherCauses(s, o, len(found.Receipts)+found.PassedOver)...)
		return res, failure(ctx, s, report, res.Remedy)
	}
	if change.Trees.New != change.To.Tree {
		res.Notes = append(res.Notes, "this includes uncommitted work, which a gate in CI will not see until it is committed")
	}
	return res, nil
}

// gather returns the receipts at hand, after fetching if that was asked for.
func gather(ctx context.Context, s scene, o Options, catalog func() (*store.Catalog, error)) (store.Found, error) {
	var all store.Found
	if o.Fetch {
		remote := transport.NewRemote(s.repo, o.Remote, s.sources.With(s.policy.Config))
		fetched, err := coverage.Fetch(ctx, remote, s.change, o.Receipts)
		all = store.Found{Skipped: fetched.Skipped, TooNew: fetched.TooNew}
		if err != nil {
			return all, err
		}
	}
	stored, err := catalog()
	if err != nil {
		return all, err
	}
	found, err := coverage.GatherFrom(ctx, s.repo, stored, s.change, o.Receipts)
	all.Add(found)
	return all, err
}

func withoutRepeats(notes []string) []string {
	seen := make(map[string]bool)
	return slices.DeleteFunc(notes, func(note string) bool {
		repeated := seen[note]
		seen[note] = true
		return repeated
	})
}
