package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/assemble"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/plan"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/round"
	"github.com/agy-review/agy-review/internal/text"
)

const (
	// laterRoundBytes is what a round of --uncovered spends on all that it tells of
	// earlier ones. With the instructions, that keeps it within 10 kB of its diffs.
	// Facts, decisions, blockers and the list of files are sent even if they pass it.
	laterRoundBytes = 4400
	// afterBytes is what a round of --after spends on the edits since.
	afterBytes = 8000
)

// A recollection is what a prompt tells of earlier rounds.
type recollection struct {
	shown        []round.Earlier
	earlier      []plan.Earlier // the same, in words
	questions    []string
	changedSince []string
	edits        []assemble.Reference
}

// recollect chooses what to tell, within some room. The blockers come first, then
// the edits since, then the smaller points and the questions. Those that find no
// room stay in the history.
func recollect(ctx context.Context, t task, r round.Round, diff *capture.Diff, room int) (recollection, error) {
	var c recollection
	show := func(e round.Earlier) {
		told := describe(diff, e)
		c.shown = append(c.shown, e)
		c.earlier = append(c.earlier, told)
		room -= len(told.Text) + len("  E10: \n")
	}
	var optional []round.Earlier
	for _, e := range r.Earlier {
		if !t.Uncovered || e.Severity == result.Blocking || r.Only == nil {
			show(e)
		} else {
			optional = append(optional, e)
		}
	}
	if !t.Uncovered {
		room = afterBytes
	}

	c.changedSince = slices.DeleteFunc(r.ChangedSince(diff.Files), func(path string) bool {
		f := diff.Files.Find(path)
		return f != nil && !r.Sends(*f)
	})
	for _, path := range c.changedSince {
		room -= len(path) + len("  \n")
		if room <= 0 {
			break
		}
		edit, err := diff.Since(ctx, path, r.Seen[path])
		if err != nil {
			return recollection{}, err
		}
		if size := len(path) + len(edit) + len("    ")*strings.Count(edit, "\n"); edit != "" && size <= room {
			c.edits = append(c.edits, assemble.Reference{Path: path, Text: edit})
			room -= size
		}
	}

	// A covered file is not sent, but the model must know to look there for a fix.
	for _, path := range r.MayHoldAFix() {
		if len(path) < room && !slices.Contains(c.changedSince, path) {
			c.changedSince = append(c.changedSince, path)
			room -= len(path) + len("  \n")
		}
	}

	// The points on the files that are sent matter most, or they would be raised again.
	for _, onSentFile := range []bool{true, false} {
		for _, e := range optional {
			if r.Sends(capture.File{Path: e.Path}) == onSentFile && len(e.Text) < room {
				show(e)
			}
		}
	}
	for _, question := range r.Questions {
		if masked, _ := diff.Mask(question); len(masked) < room {
			c.questions = append(c.questions, masked)
			room -= len(masked)
		}
	}
	return c, nil
}

func describe(diff *capture.Diff, e round.Earlier) plan.Earlier {
	words, _ := diff.Mask(e.Text) // that round may have run with --no-redact
	if e.Unread {
		words = "Another reviewer found a fault in this change. Its words are not at hand, so look for it yourself."
		if e.Path != "" {
			words = fmt.Sprintf("%s:%d: %s", text.Path(e.Path), max(e.Line, 1), words)
		}
	}
	return plan.Earlier{Path: e.Path, Line: e.Line, Text: fmt.Sprintf("[%s] %s", e.Severity, words)}
}
