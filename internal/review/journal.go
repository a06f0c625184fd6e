package review

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/secret"
	"github.com/agy-review/agy-review/internal/text"
)

// A journal tells the caller what a run finds as it goes, and keeps it for the
// result, even of a run that fails. No stage reads from it.
type journal struct {
	progress Progress

	mu     sync.Mutex
	label  string
	files  []result.File
	masked []result.Mask
	notes  []string
}

// tell reports progress that the result's own fields hold too.
func (j *journal) tell(format string, args ...any) { j.progress.Tell(fmt.Sprintf(format, args...)) }

// note reports something that the caller should weigh.
func (j *journal) note(notes ...string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, note := range notes {
		if note != "" {
			j.notes = append(j.notes, note)
			j.progress.Note(note)
		}
	}
}

// masks reports the secrets that were withheld from one text, each place once.
func (j *journal) masks(where string, hits []secret.Hit) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, hit := range hits {
		mask := result.Mask{Path: where, Line: hit.Line, Kind: hit.Kind}
		if !slices.Contains(j.masked, mask) {
			j.masked = append(j.masked, mask)
			j.tell("masked: %s:%d (%s)", text.Path(where), hit.Line, hit.Kind)
		}
	}
}

// subject says what is under review.
func (j *journal) subject(label string, files []result.File) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.label = label
	j.files = files
}

// result completes what a run has returned.
func (j *journal) result(ctx context.Context, res result.Result, err error) result.Result {
	if res.Status == "" {
		res = result.New(result.Failed)
	}
	if err != nil {
		res.Status = result.Failed
		res.Error = fault.From(ctx, err)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	res.Range = j.label
	res.Files = append([]result.File{}, j.files...)
	res.Masked = slices.Clone(j.masked)
	res.Notes = slices.Clone(j.notes)
	return res
}
