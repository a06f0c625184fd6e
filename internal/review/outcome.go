package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/cite"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/patch"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/reviewer/standin"
	"github.com/agy-review/agy-review/internal/text"
)

// judge turns one batch's parsed answer into a result, with its citations checked.
func (r *run) judge(ctx context.Context, b *batch, parsed contract.Review) result.Result {
	res := result.New(result.Reviewed)
	res.Verdict, res.Reason = parsed.Verdict, parsed.Reason
	if parsed.Stated != parsed.Verdict {
		res.Overruled = overruled(parsed.Stated, "it listed a blocking finding")
	}
	subject := r.subject(ctx, b)
	for _, f := range parsed.Blocking {
		res.Findings = append(res.Findings, subject.Locate(result.Finding{Severity: result.Blocking, Text: f}))
	}
	for _, f := range parsed.NonBlocking {
		res.Findings = append(res.Findings, subject.Locate(result.Finding{Severity: result.NonBlocking, Text: f}))
	}
	r.carryOver(&res, parsed.Earlier, subject.Locate)
	res.Questions = append(res.Questions, parsed.Questions...)
	if res.Files = r.result.Files; r.batches > 1 {
		own := b.paths()
		res.Files = slices.DeleteFunc(slices.Clone(res.Files), func(f result.File) bool { return !slices.Contains(own, f.Path) })
	}
	return res
}

func overruled(stated contract.Verdict, because string) string {
	return fmt.Sprintf("recorded as REWORK: the model wrote %s, but %s", stated, because)
}

// subject returns what a batch's citations are checked against.
func (r *run) subject(ctx context.Context, b *batch) (s cite.Subject) {
	switch r.req.Mode {
	case contract.Plan:
		name := r.result.Files[0].Path
		s.Open, s.Files = true, []cite.File{{Path: name, OldPath: "PLAN", Whole: true}}
		s.Read = func(path string) (string, bool) { return b.document, path == name }
	case contract.Diff:
		// A series of patches may touch one file several times.
		at := make(map[string]int)
		for _, f := range patch.Parse(b.document) {
			name := cmp.Or(f.Path, f.OldPath)
			if _, seen := at[name]; !seen {
				at[name], s.Files = len(s.Files), append(s.Files, cite.File{Path: name, OldPath: f.OldPath})
			}
			s.Files[at[name]].Patch += f.String()
		}
		// Without a file's name, there is nothing to check against.
		s.Files = slices.DeleteFunc(s.Files, func(f cite.File) bool { return f.Path == "" })
		s.Open = len(s.Files) == 0
	case contract.Code:
		for _, f := range r.change.Files {
			s.Files = append(s.Files, cite.File{Path: f.Path, OldPath: f.OldPath, Patch: f.Patch, LeftOut: f.Omitted != ""})
		}
		s.Read = func(path string) (string, bool) {
			tree := r.change.New
			if f := r.change.File(path); f != nil && f.New.Mode == "" {
				tree = r.change.Old
			}
			t, err := r.change.Text(ctx, tree, path)
			return t.Body, t.Found && err == nil
		}
	}
	return s
}

var ranked = []contract.Verdict{contract.Ship, contract.ShipWithNits, contract.Rework}

// merge makes the run's result from its batches. If any failed, there is no verdict.
func (r *run) merge(batches []*batch) error {
	res := &r.result
	*res.Delivery = total(batches)
	var failed []*batch
	for _, b := range batches {
		if b.err != nil {
			failed = append(failed, b)
		}
		if r.batches > 1 {
			res.Batches = append(res.Batches, b.summary())
		}
	}
	switch {
	case failed != nil:
		return r.failure(failed, len(batches))
	case r.req.DryRun:
		return nil
	case r.req.Rehearse != "":
		r.rehearsed(batches)
		return nil
	}

	res.Status, res.Reused = result.Reviewed, len(unpaid(batches)) == 0
	for _, b := range batches {
		got := b.record.Result
		if slices.Index(ranked, got.Verdict) > slices.Index(ranked, res.Verdict) {
			res.Verdict, res.Reason, res.Overruled = got.Verdict, got.Reason, got.Overruled
		}
		res.Findings, res.Questions = append(res.Findings, got.Findings...), append(res.Questions, got.Questions...)
		if res.Model = got.Model; r.batches == 1 {
			res.Resolved, res.ConversationID, res.Receipt = got.Resolved, got.ConversationID, got.Receipt
		}
	}
	slices.SortStableFunc(res.Findings, func(a, b result.Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	return nil
}

func (b *batch) summary() result.Batch {
	s := result.Batch{Index: b.index, Status: result.Planned, Files: slices.Compact(b.paths()), Delivery: b.delivery, Reused: b.reused, Error: b.err}
	switch {
	case b.err != nil:
		s.Status = result.Failed
	case b.rehearsed:
		s.Status = result.Rehearsed
	case b.record != nil:
		got := b.record.Result
		s.Status, s.Verdict, s.ConversationID, s.Receipt = result.Reviewed, got.Verdict, got.ConversationID, got.Receipt
	}
	return s
}

func (r *run) failure(failed []*batch, of int) *fault.Error {
	e := *failed[0].err
	if r.batches == 1 {
		return &e
	}
	lines := []string{fmt.Sprintf("%d of %s failed", len(failed), text.Count(of, "batch"))}
	for _, b := range failed {
		lines = append(lines, fmt.Sprintf("batch %d (%s): %s", b.index, text.Paths(slices.Compact(b.paths())), b.err.Message))
	}
	if e.Message = strings.Join(lines, "\n"); r.req.spends() {
		e.Hint += "; the same command run again pays only for the batches that have no receipt"
	}
	return &e
}

func (r *run) rehearsed(batches []*batch) {
	if r.result.Status = result.Rehearsed; r.batches == 1 {
		r.result.Answer = strings.TrimSpace(batches[0].echoes)
	}
	switch {
	case r.req.Rehearse == standin.None:
	case r.result.Delivery.Seals == 0:
		r.note("the loss " + string(r.req.Rehearse) + " was not caught: a prompt with no seals has no proof; rehearse a larger change, or pass --seal-bytes 1024")
	default:
		r.note("the loss " + string(r.req.Rehearse) + " was not caught: it removed no seal and no echoed line; lower --seal-bytes to see it caught")
	}
}
