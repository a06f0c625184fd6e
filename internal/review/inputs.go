package review

import (
	"context"
	"path"
	"strings"
	"sync"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/reviewer/choose"
)

// inputs are what a request gives, filled in from the round before.
type inputs struct {
	history.Round
	attachments []attachment
	keptFacts   bool // they are an earlier round's

	// Git is asked for these at most once, and only if they are needed.
	checkout func() string           // the branch that is checked out
	name     func() history.LineName // the line of work

	line     history.Line    // with --after or --uncovered
	earlier  *history.Review // with --after
	teammate *teammate       // with --after, if it names no review of this machine's
}

// A teammate is the wish to follow a review by its shared findings.
type teammate struct {
	after   string
	notHere error // if there are none
}

// An attachment is a file that the caller named, from its directory or from the root.
type attachment struct {
	given      string
	candidates []string
}

func gatherInputs(ctx context.Context, w workspace, req Request, log *journal) (inputs, error) {
	in := inputs{Round: history.Round{
		Selection:  req.Selection,
		Facts:      req.Facts,
		Ungrounded: req.Ungrounded,
		Decided:    req.Decided,
		Focus:      req.Focus,
		Exclude:    req.Exclude,
		Include:    req.Include,
		NoLookups:  req.refusesLookups(),
	}}
	if req.Mode != contract.Code {
		return in, nil
	}
	in.checkout = sync.OnceValue(func() string { return w.repo.Branch(ctx) })
	for _, name := range req.Inputs {
		in.Inputs = append(in.Inputs, w.fromRoot(name))
	}
	for _, name := range req.Attach {
		in.attachments = append(in.attachments, attachment{given: name, candidates: []string{w.fromRoot(name), path.Clean(name)}})
	}
	in.name = sync.OnceValue(func() history.LineName {
		selection := req.Selection
		if req.After == history.Last && selection == (capture.Selection{}) {
			selection.Head = w.history.LastHead(in.checkout())
		}
		return history.NameLine(ctx, w.repo, selection, in.checkout())
	})
	var err error
	switch {
	case req.Uncovered:
		in, err = in.forUncovered(ctx, w, req, log)
	case req.After != "":
		in, err = in.forAfter(ctx, w, req, log)
	}
	if len(req.Decisions) > 0 {
		in.Decided = strings.Join(history.JoinDecisions(history.Decisions(in.Decided), req.Decisions), "\n\n")
	}
	return in, err
}

// captureChange fixes the trees. Without look-ups, a plan or a diff needs only
// HEAD, for its config.
func captureChange(ctx context.Context, w workspace, req Request, in inputs) (*capture.Change, error) {
	o := capture.Options{
		Selection:   in.Selection,
		Exclude:     in.Exclude,
		Include:     in.Include,
		UserExclude: config.Resolve(w.sources.User).Exclude,
		Inputs:      in.Inputs,
		Keys:        choose.Keys(),
		NoRedact:    req.NoRedact,
	}
	for _, a := range in.attachments {
		o.Attach = append(o.Attach, a.candidates...)
	}
	if !req.looksUp(w) {
		return capture.Committed(ctx, w.repo, o)
	}
	return capture.Capture(ctx, w.repo, o)
}
