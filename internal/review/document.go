package review

import (
	"cmp"
	"context"
	"strings"
	"unicode/utf8"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/cite"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/patch"
	"github.com/agy-review/agy-review/internal/plan"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
)

// prepareDocument plans the review of a plan or a diff that was given as text.
func prepareDocument(ctx context.Context, w workspace, t task, log *journal) (subject, error) {
	name := cmp.Or(t.DocumentName, strings.ToUpper(string(t.Mode)))
	label := "the " + string(t.Mode) + " in " + text.Path(name)
	if t.DocumentName == "" {
		label = "the " + string(t.Mode)
	}
	log.subject(label, nil)
	if text.Trim(t.Document) == "" {
		if t.Mode == contract.Diff {
			return subject{}, nil // as "git diff" prints for a clean tree
		}
		return subject{}, fault.New(fault.BadInput, "%s is empty", label).Try("check that it was saved, and is the right file")
	}
	log.tell("reviewing %s", label)

	s := subject{label: label}
	var paths []string // that rules may match
	var body string
	if t.Mode == contract.Plan {
		body = mask(t.change, name, text.Unix(t.Document), log)
		s.files = []result.File{{Path: name, Bytes: len(body)}}
		s.cites = citesInPlan(name, body)
	} else {
		body = mask(t.change, name, patch.Plain(t.Document), log)
		patches := patch.Parse(body)
		for _, f := range patches {
			s.files = append(s.files, result.File{Path: cmp.Or(f.Path, f.OldPath, name), Bytes: len(f.String())})
			paths = append(paths, cmp.Or(f.Path, f.OldPath))
		}
		s.cites = citesInPatches(patches)
		noteLegacy(patches, log)
	}
	if len(s.files) == 0 {
		log.note(text.Path(name) + " holds no unified diff, so no citation can be checked; for prose, use agy-review plan")
	}
	log.subject(label, s.files)
	b, err := writeBrief(ctx, w, t, paths, nil, log)
	if err != nil {
		return subject{}, err
	}
	bounds := limits(t.settings, t.identity)
	if !t.looksUp(w) {
		bounds.Lookups = 0
	}
	if t.Mode == contract.Plan && w.repo == nil && t.asksForLookups() {
		log.note("there is no repository here, so nothing can be looked up")
	}
	planned, err := plan.Document(b.forPaths(paths), body, plan.Ask{Language: t.settings.Language}, bounds)
	s.batches = planned.Batches
	return s, err
}

func citesInPlan(name, body string) cite.Subject {
	return cite.Subject{
		Files: []cite.File{{Path: name, OldPath: "PLAN", Whole: true}},
		Read:  func(path string) (string, bool) { return body, path == name },
		Open:  true,
	}
}

// citesInPatches joins the patches of each file, as a series may touch one several times.
func citesInPatches(patches []patch.File) cite.Subject {
	var s cite.Subject
	index := make(map[string]int)
	for _, f := range patches {
		name := cmp.Or(f.Path, f.OldPath)
		if name == "" {
			continue // there is nothing to check against
		}
		if _, seen := index[name]; !seen {
			index[name] = len(s.Files)
			s.Files = append(s.Files, cite.File{Path: name, OldPath: f.OldPath})
		}
		s.Files[index[name]].Patch += f.String()
	}
	s.Open = len(s.Files) == 0
	return s
}

// noteLegacy names the files of a patch that are not UTF-8.
func noteLegacy(patches []patch.File, log *journal) {
	var legacy []string
	for _, f := range patches {
		if !utf8.ValidString(f.String()) {
			legacy = append(legacy, cmp.Or(f.Path, f.OldPath))
		}
	}
	log.note(capture.LegacyNote(legacy))
}
