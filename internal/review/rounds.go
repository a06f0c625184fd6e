package review

import (
	"fmt"
	"maps"
	"slices"

	"github.com/agy-review/agy-review/assemble"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/receipt"
)

// relative matches a revision that names another commit once the branch grows.
var relative = text.Pattern(`[~^]|^(?:@|HEAD|)$`)

// nextRound returns what this review hands on to the next.
func nextRound(t task, b brief, attached []assemble.Reference, whole bool) *history.Round {
	next := t.inputs.Round
	next.Follows = whole
	next.Facts = b.facts
	next.Decided = b.decided
	next.Focus = b.focus
	for _, reference := range attached {
		next.Attach = append(next.Attach, reference.Path)
	}
	// The base must stay where it is, even if the work is committed in between.
	base := next.Selection.Base
	from := t.change.From.ID
	if relative().MatchString(base) || base == from || base == t.inputs.branch() {
		next.Selection.Base = from
		next.Selection.Commit = ""
		next.Selection.FromNothing = from == ""
		next.Pinned = from != ""
	}
	return &next
}

// earlierRound returns the findings of the round before, and the paths that
// have changed since.
func earlierRound(w workspace, t task, diff *capture.Diff) (findings, changed []string) {
	earlier := t.inputs.earlier
	if earlier == nil {
		return nil, nil
	}
	for _, f := range earlier.Result.Findings {
		masked, _ := diff.Mask(f.Text) // that round may have run with --no-redact
		findings = append(findings, fmt.Sprintf("[%s] %s", f.Severity, masked))
	}
	then := make(map[string]receipt.Version)
	stored, _ := w.store.Receipt(earlier.ID()) // without it, every file counts as changed
	for _, f := range stored.Files {
		then[f.Path] = f.New
	}
	for _, f := range diff.Files {
		if was, ok := then[f.Path]; !ok || was != f.New {
			changed = append(changed, f.Path)
		}
		delete(then, f.Path)
	}
	return findings, slices.Sorted(slices.Values(slices.AppendSeq(changed, maps.Keys(then))))
}
