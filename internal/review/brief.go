package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/text"
)

// A brief is all that the model may be told before the artifact, masked.
type brief struct {
	mode     contract.Mode
	standing []string // the facts that every review is given
	facts    string   // the caller's own
	decided  string
	focus    []string
	rules    []rule
}

// writeBrief gathers the brief for a review of some paths. The decisions of earlier
// rounds, if it is to have any, come before the caller's.
func writeBrief(ctx context.Context, w workspace, t task, paths, decisions []string, log *journal) (brief, error) {
	standing, err := committedTexts(ctx, t.change, t.settings.Facts, "the standing facts in %s are", log)
	if err != nil {
		return brief{}, err
	}
	b := brief{mode: t.Mode}
	for _, file := range standing {
		b.standing = append(b.standing, file.Text)
	}
	if b.rules, err = readRules(ctx, t.change, t.settings.Rules, paths, log); err != nil {
		return brief{}, err
	}
	b.facts = mask(t.change, "--facts", capture.OwnFacts(text.Unix(t.inputs.Facts)), log)
	b.decided = mask(t.change, "--decided", text.Trim(text.Unix(t.inputs.Decided)), log)
	if decisions != nil {
		kept, _ := t.change.Mask(strings.Join(decisions, "\n\n")) // those rounds may have run with --no-redact
		b.decided = strings.Join(history.JoinDecisions(history.Decisions(kept), history.Decisions(b.decided)), "\n\n")
	}
	for _, topic := range t.inputs.Focus {
		topic = text.Trim(text.Unix(topic))
		if topic != "" {
			b.focus = append(b.focus, mask(t.change, "--focus", topic, log))
		}
	}
	if t.Mode == contract.Code {
		log.note(pathsAsFocus(w, t)...)
	}
	if b.focus != nil {
		log.tell("focus: %s", text.Clip(strings.Join(b.focus, "; "), 200))
	}

	if b.forPaths(paths).Facts != "" {
		return b, nil
	}
	if t.needsFacts() {
		return brief{}, noFacts(ctx, w, t.change)
	}
	log.note("WARNING: no facts were given, so this review is UNGROUNDED and the model has to guess; pass --facts")
	return b, nil
}

// pathsAsFocus says so where words that were taken as a focus name a changed path,
// as they would limit "git diff".
func pathsAsFocus(w workspace, t task) (notes []string) {
	for _, word := range strings.Fields(strings.Join(t.Focus, " ")) {
		path := w.fromRoot(word)
		below := func(f capture.File) bool { return strings.HasPrefix(f.Path+"/", path+"/") }
		if strings.ContainsAny(word, "/.") && slices.ContainsFunc(t.change.Files, below) {
			notes = append(notes, fmt.Sprintf("%s names a path, but is taken as a focus, and every file is reviewed; to review only that, pass --exclude '*' --include %s",
				text.Path(word), text.Shell(capture.Literal(path))))
		}
	}
	return notes
}

func (t task) needsFacts() bool { return t.Mode == contract.Code && !t.inputs.Ungrounded && !t.Probe }

// forPaths returns what one conversation is told: only the rules that its files
// match. The repository's words come before the caller's.
func (b brief) forPaths(paths []string) contract.Brief {
	told := contract.Brief{Mode: b.mode, Decided: b.decided}
	facts := slices.Clone(b.standing)
	for _, r := range b.rules {
		if slices.ContainsFunc(paths, r.matches) {
			facts = addNew(facts, r.facts...)
			told.Focus = addNew(told.Focus, r.focus...)
			told.Guides = addNew(told.Guides, r.guides...)
		}
	}
	if b.facts != "" {
		facts = append(facts, b.facts)
	}
	told.Facts = strings.Join(facts, "\n\n")
	told.Focus = append(told.Focus, b.focus...)
	return told
}

// committedTexts reads files from the old side, so that a change cannot vouch for
// itself. What says what they are, in the note for one that is not there.
func committedTexts(ctx context.Context, change *capture.Change, paths []string, what string, log *journal) ([]contract.Guide, error) {
	var texts []contract.Guide
	for _, path := range paths {
		file, err := change.StandingFacts(ctx, capture.Old, path)
		switch {
		case err != nil && change.Files.Find(path) == nil:
			return nil, err
		case err != nil: // this change may be the one that mends the file
			log.note(err.Error())
		case !file.Found:
			log.note(fmt.Sprintf(what, text.Path(path)) + " not committed on the old side, so they are not sent")
		case file.Body != "":
			log.masks(path, file.Masks)
			texts = append(texts, contract.Guide{Path: path, Text: file.Body})
		}
	}
	return texts, nil
}

func noFacts(ctx context.Context, w workspace, change *capture.Change) error {
	err := fault.New(fault.NoFacts, "a code review needs facts that you have verified, because the reviewer knows nothing of this repository")
	for _, path := range config.Resolve(change.Config, change.Pending).Facts {
		file, _ := change.StandingFacts(ctx, capture.New, path) // a broken file is no hint
		if !file.Found {
			continue
		}
		if file.Body == "" {
			return err.Try("%s is still the template: write your facts in it, then pass --facts %s until it is merged", text.Path(path), w.atFile(path))
		}
		return err.Try("standing facts count once they are merged; until then, pass --facts %s", w.atFile(path))
	}
	return err.Try(`pass --facts "Go 1.26; the tests pass; only the CLI calls this" or --facts @FILE; --ungrounded goes on without, and attests nothing`)
}

// mask withholds the secrets in a text of the caller's, and reports them.
func mask(change *capture.Change, where, s string, log *journal) string {
	masked, hits := change.Mask(s)
	log.masks(where, hits)
	return masked
}
