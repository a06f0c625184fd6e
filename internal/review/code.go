package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/cite"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/plan"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/round"
	"github.com/agy-review/agy-review/internal/secret"
	"github.com/agy-review/agy-review/internal/text"
)

// narrowContext is the context of a hunk that is not widened.
const narrowContext = 3

// prepareCode renders a captured change, and plans its review.
func prepareCode(ctx context.Context, w workspace, t task, log *journal) (subject, error) {
	log.subject(t.change.Label, nil)
	log.tell("range: %s", t.change.Label)
	log.note(t.change.Notes...)
	// Looking at the branch's history takes a few processes, so it runs beside the rest.
	outside := make(chan string, 1)
	go func() {
		note, _ := t.change.Outside(ctx) // a hint that cannot be worked out is no failure
		outside <- note
	}()
	defer func() { log.note(<-outside) }()
	if !slices.ContainsFunc(t.change.Files, func(f capture.File) bool { return f.Omitted != capture.Input }) {
		return subject{}, nil
	}

	r, err := recall(ctx, w, t)
	if err != nil {
		return subject{}, err
	}
	if r.Done {
		log.tell("every changed file is covered, and no blocker vetoes")
		return subject{standing: &r.Standing}, nil
	}
	log.note(r.Notes...)
	if r.Stuck && t.Unattended && t.spends() {
		return subject{standing: &r.Standing}, nil
	}
	if t.inputs.keptFacts && hasMoved(t, r) {
		log.note("the facts are the last round's, and the change has moved since; if they no longer hold, pass --facts again")
	}
	b, err := writeBrief(ctx, w, t, readPaths(sent(r, t.change.Files)), r.Decisions, log)
	if err != nil {
		return subject{}, err
	}
	diff, err := render(ctx, t, r, log)
	if err != nil {
		return subject{}, err
	}
	return planCode(ctx, w, t, r, b, diff, log)
}

// hasMoved reports whether the change, or its base, is another than the last round's.
func hasMoved(t task, r round.Round) bool {
	base := t.inputs.line.Base
	return r.Seen == nil || base != "" && base != t.change.From.ID || len(r.ChangedSince(t.change.Files)) > 0
}

// planCode lays out the files of a round, with all that goes around them.
func planCode(ctx context.Context, w workspace, t task, r round.Round, b brief, diff *capture.Diff, log *journal) (subject, error) {
	around, err := surroundings(ctx, t, r, diff, log)
	if err != nil {
		return subject{}, err
	}
	past, err := recollect(ctx, t, r, diff, laterRoundBytes-len(around.Whole)-len(around.Declared)-len(b.facts)-len(b.decided))
	if err != nil {
		return subject{}, err
	}
	around.Questions = past.questions
	around.ChangedSince = past.changedSince
	around.Edits = past.edits
	planned, err := plan.Code(ctx, plan.Change{
		Brief:   b.forPaths,
		Ask:     plan.Ask{Language: t.settings.Language, Later: r.Seen != nil},
		Files:   sent(r, diff.Files),
		Around:  around,
		Earlier: past.earlier,
		Source:  diff,
		Private: t.settings.Private,
		Widen:   t.settings.Context == config.AutoContext && !isLean(t, r),
		Split:   t.splits() && !r.Single,
	}, limits(t.settings, t.identity))
	if err != nil {
		return subject{}, suggestSplit(t, diff, err)
	}
	if t.needsFacts() && slices.ContainsFunc(planned.Batches, func(b plan.Batch) bool { return b.Brief().Facts == "" }) {
		return subject{}, noFacts(ctx, w, t.change) // only a rule gives any, and it does not match every batch
	}
	if planned.Narrowed {
		log.tell("context: three lines, as whole functions would not fit")
	}
	s := subject{
		label:   t.change.Label,
		files:   listFiles(planned.Files),
		batches: t.Shard.take(planned.Batches, log),
		diff:    diff,
		shown:   past.shown,
		fresh:   r.Fresh,
		cites:   citesInChange(ctx, diff),
		next:    nextRound(t, b, around.References, len(planned.Batches) == 1),
	}
	s.nextCommand = nextCommand(t, *s.next)
	log.subject(s.label, s.files)
	reportSentMasks(s.batches, log)
	return s, nil
}

// isLean reports whether a review is a later round of --uncovered. That pays for
// little besides its diffs, and leaves the rest to look-ups.
func isLean(t task, r round.Round) bool {
	return t.Uncovered && !r.Single && (r.Only != nil || r.Seen != nil)
}

// sent returns the files that a round holds.
func sent(r round.Round, files capture.Files) capture.Files {
	if r.Only == nil {
		return files
	}
	return slices.DeleteFunc(slices.Clone(files), func(f capture.File) bool { return !r.Sends(f) })
}

// readPaths returns the paths of the files that are not left out.
func readPaths(files capture.Files) []string {
	var paths []string
	for _, f := range files {
		if f.Omitted == "" {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

func render(ctx context.Context, t task, r round.Round, log *journal) (*capture.Diff, error) {
	lines := t.settings.Context
	if lines == config.AutoContext {
		lines = narrowContext
	}
	diff, err := t.change.Render(ctx, lines)
	if err != nil {
		return nil, err
	}
	files := sent(r, diff.Files)
	for _, f := range files {
		if f.Omitted != "" {
			log.tell("left out: %s (%s)", text.Path(f.Path), f.Omitted)
		}
	}
	log.note(diff.Advice...)
	log.subject(diff.Label, listFiles(files))
	return diff, nil
}

func listFiles(files capture.Files) []result.File {
	listed := make([]result.File, len(files))
	for i, f := range files {
		listed[i] = result.File{Path: f.Path, OldPath: f.OldPath, Bytes: len(f.Patch), Omitted: string(f.Omitted)}
	}
	return listed
}

// suggestSplit gives the refusal of a change over the budget its next step.
func suggestSplit(t task, diff *capture.Diff, err error) error {
	var over *plan.OverBudgetError
	if !errors.As(err, &over) {
		return err
	}
	otherwise := "leave files out with --exclude, or raise --max-total-bytes"
	if hint := diff.BulkHint(); hint != "" {
		otherwise += "; some files seem bundled, vendored, generated or snapshots: " + hint
	}
	if t.Uncovered { // it may not split, by the policy
		return over.Refusal.Try("the gate's policy asks for one review of the whole change, so %s", otherwise)
	}
	if over.IfSplit == nil {
		return over.Refusal.Try("shorten the facts and attachments, %s", otherwise)
	}
	flags := "add --split"
	if t.After != "" {
		flags = "replace --after by --split"
	}
	turns, worst := 0, 0
	for _, batch := range over.IfSplit {
		turns += batch.Delivery.Turns
		worst += batch.Delivery.Turns + batch.Allowance.Turns()
	}
	if worst > t.settings.TurnLimit(true) {
		flags += fmt.Sprintf(" --max-turns %d", worst)
	}
	return over.Refusal.Try("%s to review it as %s in %s; or %s", flags, text.Count(len(over.IfSplit), "batch"), text.Count(turns, "turn"), otherwise)
}

// take returns the batches that are the shard's share.
func (s Shard) take(all []plan.Batch, log *journal) []plan.Batch {
	if s.Count == 0 {
		return all
	}
	var share []plan.Batch
	for i := s.Index - 1; i < len(all); i += s.Count {
		share = append(share, all[i])
	}
	log.note(fmt.Sprintf("shard %d/%d has %d of the change's %s", s.Index, s.Count, len(share), text.Count(len(all), "batch")))
	return share
}

// reportSentMasks reports the masks that stand in the patches. A secret on both
// sides of the change is reported once, on the new side.
func reportSentMasks(batches []plan.Batch, log *journal) {
	for _, batch := range batches {
		for _, f := range batch.Files {
			var sent []secret.Hit
			seen := make(map[string]bool)
			for _, hit := range f.Masks {
				if !seen[hit.Label] && strings.Contains(f.Patch, hit.Label) {
					sent = append(sent, hit)
				}
				seen[hit.Label] = true
			}
			log.masks(f.Path, sent)
		}
	}
}

// citesInChange lets a finding cite any file of the change's trees.
func citesInChange(ctx context.Context, diff *capture.Diff) cite.Subject {
	var s cite.Subject
	for _, f := range diff.Files {
		s.Files = append(s.Files, cite.File{Path: f.Path, OldPath: f.OldPath, Patch: f.Patch, LeftOut: f.Omitted != ""})
	}
	read := func(path string) capture.Text {
		side := capture.New
		if f := diff.Files.Find(path); f != nil && f.New.Mode == "" {
			side = capture.Old
		}
		file, err := diff.Text(ctx, side, path)
		file.Found = file.Found && err == nil
		return file
	}
	s.Read = func(path string) (string, bool) {
		file := read(path)
		return file.Body, file.Found
	}
	s.FileLine = func(path string, line int) int {
		if !capture.IsNotebook(path) {
			return line
		}
		return read(path).FileLine(line)
	}
	return s
}
