package review

import (
	"context"
	"slices"

	"github.com/agy-review/agy-review/assemble"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/plan"
	"github.com/agy-review/agy-review/internal/round"
	"github.com/agy-review/agy-review/internal/text"
)

const maxClaimsBytes = 4000

// surroundings returns what the change set tells besides the files and the past.
func surroundings(ctx context.Context, t task, r round.Round, diff *capture.Diff, log *journal) (assemble.Change, error) {
	var paths []string
	for _, f := range sent(r, diff.Files) {
		paths = append(paths, f.Path)
	}
	references, err := readAttachments(ctx, t.change, t.inputs.attachments, log)
	if err != nil {
		return assemble.Change{}, err
	}
	declared, err := diff.Declared(ctx, paths, t.settings.Private)
	if err != nil {
		return assemble.Change{}, err
	}
	log.masks("(manifests)", declared.Masks)
	around := assemble.Change{References: references, Declared: declared.Body}
	around.Claims = text.Clip(mask(t.change, "(the request)", text.Unix(t.Claims), log), maxClaimsBytes)
	if r.Only != nil {
		around.Whole = plan.ShortList(diff.Files, t.settings.MaxTotalBytes)
	}
	if isLean(t, r) {
		return around, nil
	}

	messages, err := diff.Messages(ctx)
	if err != nil {
		return assemble.Change{}, err
	}
	nearby, err := diff.Map(ctx, paths, t.settings.Private, capture.MaxMapBytes)
	if err != nil {
		return assemble.Change{}, err
	}
	log.masks("(repository map)", nearby.Masks)
	log.masks("(commit messages)", messages.Masks)
	around.Messages = messages.Body
	around.Map = nearby.Body
	return around, nil
}

func readAttachments(ctx context.Context, change *capture.Change, attachments []attachment, log *journal) ([]assemble.Reference, error) {
	var references []assemble.Reference
	for _, a := range attachments {
		name, file, err := a.read(ctx, change)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(references, func(r assemble.Reference) bool { return r.Path == name }) {
			log.masks(name, file.Masks)
			references = append(references, assemble.Reference{Path: name, Text: file.Body})
		}
	}
	return references, nil
}

func (a attachment) read(ctx context.Context, change *capture.Change) (string, capture.Text, error) {
	for _, name := range a.candidates {
		file, err := change.Text(ctx, capture.New, name)
		switch {
		case err != nil:
			return "", file, err
		case file.Binary:
			return "", file, fault.New(fault.BadInput, "--attach %s: the file is binary", text.Path(a.given)).Try("describe it in --facts instead")
		case file.Found:
			return name, file, nil
		}
	}
	return "", capture.Text{}, fault.New(fault.NotFound, "--attach %s: the reviewed tree has no such file", text.Path(a.given)).
		Try("name one file inside the repository that git does not ignore")
}
