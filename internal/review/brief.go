package review

import (
	"context"
	"strings"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
)

// A brief is what the model is told before the artifact, masked.
type brief struct {
	contract.Brief
	ownFacts string // the caller's, without the standing ones
	grounded bool   // a receipt may say so
}

func writeBrief(ctx context.Context, w workspace, t task, log *journal) (brief, error) {
	facts, err := standingFacts(ctx, t.change, t.settings.Facts, log)
	if err != nil {
		return brief{}, err
	}
	b := brief{ownFacts: mask(t.change, "--facts", capture.OwnFacts(text.Unix(t.inputs.Facts)), log)}
	if b.ownFacts != "" {
		facts = append(facts, b.ownFacts)
	}
	b.Mode = t.Mode
	b.Facts = strings.Join(facts, "\n\n")
	b.Decided = mask(t.change, "--decided", text.Trim(text.Unix(t.inputs.Decided)), log)
	b.grounded = b.Facts != "" && !t.inputs.Ungrounded
	for _, topic := range t.inputs.Focus {
		topic = text.Trim(text.Unix(topic))
		if topic != "" {
			b.Focus = append(b.Focus, mask(t.change, "--focus", topic, log))
		}
	}
	if b.Focus != nil {
		log.tell("focus: %s", text.Clip(strings.Join(b.Focus, "; "), 200))
	}

	if b.Facts != "" {
		return b, nil
	}
	if t.Mode == contract.Code && !t.inputs.Ungrounded && !t.Probe {
		return brief{}, noFacts(ctx, w, t.change)
	}
	log.note("WARNING: no facts were given, so this review is UNGROUNDED and the model has to guess; pass --facts")
	return b, nil
}

// standingFacts reads files from the old side, so that a change cannot vouch for itself.
func standingFacts(ctx context.Context, change *capture.Change, paths []string, log *journal) ([]string, error) {
	var facts []string
	for _, path := range paths {
		file, err := change.StandingFacts(ctx, capture.Old, path)
		switch {
		case err != nil && change.Files.Find(path) == nil:
			return nil, err
		case err != nil: // this change may be the one that mends the file
			log.note(err.Error())
		case !file.Found:
			log.note("the standing facts in " + text.Path(path) + " are not committed on the old side, so they are not sent")
		case file.Body != "":
			log.masks(path, file.Masks)
			facts = append(facts, file.Body)
		}
	}
	return facts, nil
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
