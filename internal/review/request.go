package review

import (
	"slices"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/reviewer/standin"
)

// A Request is everything that a caller asks of one review. Its texts are text,
// never the names of files. It is checked once, and then only read.
type Request struct {
	Dir   string // where the caller stands
	Mode  contract.Mode
	Flags config.Layer

	Selection                capture.Selection
	Exclude, Include, Attach []string
	Document, DocumentName   string // a plan or a diff

	Facts, Decided string
	Inputs         []string // the files that gave them, from Dir
	Focus          []string
	After          string // a review's id, or "last"
	Uncovered      bool   // send only what the gate lacks

	OfRequest bool     // it is of a pull request, whose threads must not be raised again
	Claims    string   // a pull request's title and description
	Decisions []string // from its replies; they join Decided, be that given or kept
	// Unattended says that a job asks, and may ask again: it pays for no round that cannot help.
	Unattended bool

	Ungrounded, Probe bool
	NoRedact, Fresh   bool
	Split             bool
	Shard             Shard

	DryRun   bool
	Rehearse standin.Loss // empty for a real review
	Dump     string
	// Throwaway says that the repository is about to be deleted, so no message may point into it.
	Throwaway bool
}

// A Shard is share Index of Count, from 1. The zero value is the whole.
type Shard struct{ Index, Count int }

func (req Request) check() error {
	for _, pattern := range slices.Concat(req.Exclude, req.Include) {
		if err := config.CheckPattern(pattern); err != nil {
			return fault.New(fault.Usage, "%q: %v", pattern, err).Try("correct the --exclude or --include")
		}
	}
	if req.DryRun && req.Rehearse != "" {
		return fault.New(fault.Usage, "--dry-run sends nothing, so there is nothing to rehearse").Try("give only one of --dry-run and --rehearse")
	}
	if req.Uncovered {
		return req.checkUncovered()
	}
	switch {
	case req.After != "" && req.splits():
		return fault.New(fault.Usage, "--after needs one conversation that sees the whole change, so it cannot go with --split").
			Try("run it without --after; --uncovered splits by itself, and sends only what is left")
	case req.After != "" && req.Selection == (capture.Selection{Head: req.Selection.Head}):
		return nil // the base is the earlier round's
	}
	return req.Selection.Check()
}

func (req Request) checkUncovered() error {
	switch {
	case req.After != "" || req.Selection.Staged || req.Selection.Commit != "" || req.Shard.Count > 0:
		return fault.New(fault.Usage, "--uncovered takes the gate's range and the branch's history, so it cannot go with --after, --staged, --commit or --shard").
			Try("give only --base and --head, if the gate needs them")
	case req.Ungrounded || req.Probe:
		return fault.New(fault.Usage, "an ungrounded review or a probe attests nothing, so it cannot cover anything").
			Try("drop --ungrounded, unset AGY_PROBE, and pass --facts")
	}
	return nil
}

func (req Request) splits() bool { return req.Split || req.Shard.Count > 0 || req.Uncovered }

// spends reports whether the review goes to a real model.
func (req Request) spends() bool { return !req.DryRun && req.Rehearse == "" }

// looksUp reports whether the model may be shown the repository. For a plan that
// must be asked for, as its author may not expect any code to be sent.
func (req Request) looksUp(w workspace) bool {
	return req.Mode == contract.Code || req.Mode == contract.Plan && w.repo != nil && req.asksForLookups()
}

func (req Request) asksForLookups() bool {
	flags := config.Resolve(req.Flags)
	return flags.Given("lookups") && flags.Lookups > 0
}

func (req Request) refusesLookups() bool { return config.Resolve(req.Flags).Lookups == 0 }
