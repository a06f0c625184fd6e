// Package publish puts a change's findings on its pull or merge request, and reads
// back what the people there have claimed and decided.
//
// It keeps no state. Each run compares what the gate says of the request's head with
// the comments that are there, and does only what is missing. So a run that fails
// half-way is completed by the next, from any machine.
package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/forge"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/report"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
)

// Options say what to publish, and where.
type Options struct {
	Dir      string
	Number   int    // of the request; 0 for the CI job's, or else the branch's
	Remote   string // "" for origin
	Base     string // "" for the request's target
	Fetch    bool
	Receipts []string // directories
	Nits     bool     // put non-blocking findings on their lines too
	DryRun   bool
}

// Run brings a request's comments up to date. A failure is a result too.
func Run(ctx context.Context, o Options) result.Publication {
	res := result.Publication{Schema: result.Schema, DryRun: o.DryRun, Actions: []result.Action{}}
	if err := run(ctx, o, &res); err != nil {
		res.Error = fault.From(ctx, err)
	}
	return res
}

func run(ctx context.Context, o Options, res *result.Publication) error {
	repo, err := git.Open(ctx, o.Dir)
	if err != nil {
		return err
	}
	defer repo.Close()
	request, err := findRequest(ctx, repo, o.Remote, o.Number)
	if err != nil {
		return err
	}
	res.Request = request.Number
	res.URL = request.URL
	if !request.Open {
		return fault.New(fault.NoRequest, "request %d is not open", request.Number).Try("reopen it, or name another with --pr")
	}
	outcome, err := outcomeOf(ctx, repo, request, o)
	res.Notes = outcome.gate.Notes
	if err != nil {
		return err
	}
	res.Verdict = outcome.verdict()
	posted, err := readPosted(ctx, request, newWriters(request.client))
	if err != nil {
		return err
	}

	p := publisher{request: request, outcome: outcome, posted: posted, options: o, res: res}
	onLines, err := p.postFindings(ctx, repo)
	if err != nil {
		return err
	}
	if err := p.updateThreads(ctx); err != nil {
		return err
	}
	return p.writeSummary(ctx, summary(outcome, request.Head, onLines))
}

// A publisher changes one request, and records each change in res.
type publisher struct {
	request request
	outcome outcome
	posted  posted
	options Options
	res     *result.Publication
}

// do makes one change, unless this is a dry run.
func (p publisher) do(action result.Action, change func() error) error {
	if !p.options.DryRun {
		if err := change(); err != nil {
			return err
		}
	}
	p.res.Actions = append(p.res.Actions, action)
	return nil
}

func (p publisher) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(p.res.Notes, note) {
		p.res.Notes = append(p.res.Notes, note)
	}
}

// postFindings comments on the line of each finding that has no thread yet. It
// returns the ids of the findings that then have one.
func (p publisher) postFindings(ctx context.Context, repo *git.Repo) (map[string]bool, error) {
	onLines := make(map[string]bool)
	for _, t := range p.posted.findings {
		onLines[t.comment.id] = true
	}
	diff := newRequestDiff(ctx, repo, p.outcome)
	for _, f := range p.outcome.gate.Findings {
		wanted := f.Severity == result.Blocking || p.options.Nits
		if !wanted || onLines[f.ID] || !plainID().MatchString(f.ID) {
			continue
		}
		at, found, err := diff.position(ctx, f)
		if err != nil {
			return nil, err
		}
		if !found {
			continue
		}
		repeats, err := p.mayRepeat(ctx, diff, f, at)
		if err != nil {
			return nil, err
		}
		if repeats {
			continue
		}
		body := newFindingComment(f).String()
		action := result.Action{Kind: result.PostFinding, Finding: f.ID, Place: report.Place(f), Body: body}
		err = p.do(action, func() error { return p.request.client.PostOnLine(ctx, p.request.Request, at, body) })
		switch {
		case errors.Is(err, forge.ErrRejectedLine):
			p.note("the forge takes no comment on %s, so that finding is in the summary", text.Path(action.Place))
		case err != nil:
			return nil, err
		default:
			onLines[f.ID] = true
		}
	}
	return onLines, nil
}

// mayRepeat reports whether an earlier review's finding of the same weight is open on
// the same line, and has a thread. A model may well say that again in other words.
func (p publisher) mayRepeat(ctx context.Context, diff requestDiff, f result.Finding, at forge.Position) (bool, error) {
	for _, earlier := range p.outcome.gate.Findings {
		hasThread := slices.ContainsFunc(p.posted.findings, func(t findingThread) bool { return t.comment.id == earlier.ID })
		sameReview := p.outcome.raisedBy[earlier.ID] == p.outcome.raisedBy[f.ID]
		if !hasThread || sameReview || earlier.Path != f.Path || earlier.Severity != f.Severity {
			continue
		}
		place, found, err := diff.position(ctx, earlier)
		if err != nil || found && place == at {
			return found, err
		}
	}
	return false, nil
}

// updateThreads resolves the thread of each finding that has closed, and reopens
// that of one that is back. It does so once: what people do with it after that stands.
func (p publisher) updateThreads(ctx context.Context) error {
	for _, t := range p.posted.findings {
		var err error
		closing, closed := p.outcome.closing(t.comment.id, t.comment.severity)
		switch {
		case closed && t.comment.state != resolved:
			err = p.setState(ctx, t, t.comment.closed(closing))
		case p.outcome.isOpen(t.comment.id) && t.comment.state != open:
			err = p.setState(ctx, t, t.comment.reopened())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// setState edits the comment last, since that marks the work as done.
func (p publisher) setState(ctx context.Context, t findingThread, next findingComment) error {
	client := p.request.client
	first := t.Comments[0]
	toResolve := next.state == resolved
	if t.Resolved == toResolve && !first.Mine {
		return nil
	}
	action := result.Action{Kind: result.ReopenThread, Finding: next.id, Body: next.String()}
	if toResolve {
		action.Kind = result.ResolveThread
	}
	edit := func() error {
		if !first.Mine || next == t.comment {
			return nil
		}
		return client.Edit(ctx, p.request.Request, t.Thread, next.String())
	}
	if t.Resolved == toResolve {
		return p.do(action, edit)
	}
	err := p.do(action, func() error { return client.SetResolved(ctx, p.request.Request, t.Thread, toResolve) })
	switch {
	case forge.IsDenied(err): // on GitHub, it takes more than it does to comment
		p.note("%v; %s", err, fault.From(ctx, err).Hint)
		if toResolve {
			next.state = closed
		}
	case err != nil || p.options.DryRun:
		return err
	}
	return edit()
}

// writeSummary edits the summary, whoever posted it. If the forge lets this token
// edit none, it posts one of its own.
func (p publisher) writeSummary(ctx context.Context, body string) error {
	client := p.request.client
	written := false
	for _, thread := range p.posted.summaries {
		var err error
		if tidy(thread.Comments[0].Body) != body {
			action := result.Action{Kind: result.EditSummary, Body: body}
			err = p.do(action, func() error { return client.Edit(ctx, p.request.Request, thread, body) })
		}
		switch {
		case err == nil:
			written = true
		case forge.IsDenied(err) && !thread.Comments[0].Mine:
			p.note("this token may not edit the summary that another account posted, so that one is out of date")
		default:
			return err
		}
	}
	if written {
		return nil
	}
	action := result.Action{Kind: result.PostSummary, Body: body}
	return p.do(action, func() error { return client.Post(ctx, p.request.Request, body) })
}
