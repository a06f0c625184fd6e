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

	b, err := writeBrief(ctx, w, t, readPaths(t.change.Files), log)
	if err != nil {
		return subject{}, err
	}
	diff, err := render(ctx, t, log)
	if err != nil {
		return subject{}, err
	}
	around, err := surroundings(ctx, w, t, diff, log)
	if err != nil {
		return subject{}, err
	}
	planned, err := plan.Code(ctx, plan.Change{
		Brief:  b.forPaths,
		Ask:    plan.Ask{Language: t.settings.Language, Later: t.inputs.earlier != nil},
		Files:  diff.Files,
		Around: around,
		Source: diff,
		Widen:  t.settings.Context == config.AutoContext,
		Split:  t.splits(),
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
		changed: diff.Files,
		cites:   citesInChange(ctx, diff),
		next:    nextRound(t, b, around.References, len(planned.Batches) == 1),
	}
	log.subject(s.label, s.files)
	reportSentMasks(s.batches, log)
	return s, nil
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

func render(ctx context.Context, t task, log *journal) (*capture.Diff, error) {
	lines := t.settings.Context
	if lines == config.AutoContext {
		lines = narrowContext
	}
	diff, err := t.change.Render(ctx, lines)
	if err != nil {
		return nil, err
	}
	for _, f := range diff.Files {
		if f.Omitted != "" {
			log.tell("left out: %s (%s)", text.Path(f.Path), f.Omitted)
		}
	}
	log.note(diff.Advice...)
	log.subject(diff.Label, listFiles(diff.Files))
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
