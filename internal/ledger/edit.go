package ledger

import (
	"slices"

	"github.com/agy-review/agy-review/receipt"
)

// maxEditLines bounds each list in an [Edit]. Of a longer one, a sample is kept.
const maxEditLines = 200

// An Edit is how the diff of one file moved between two reviews, as digests of its
// changed lines. It can be told in a later change, whatever was added around it.
type Edit struct {
	File    receipt.File `json:"file"`              // as the later review found it
	Added   []string     `json:"added,omitempty"`   // the lines that came into the diff
	Dropped []string     `json:"dropped,omitempty"` // those that left it
}

// NewEdit returns the edit between a file's changed lines then and now, both sorted.
func NewEdit(file receipt.File, then, now []string) Edit {
	added := without(now, then)
	dropped := without(then, now)
	return Edit{
		File:    file,
		Added:   added[:min(len(added), maxEditLines)],
		Dropped: dropped[:min(len(dropped), maxEditLines)],
	}
}

// HasLines reports whether the edit can be told by its lines. That of a binary
// file, or of a mode, cannot.
func (e Edit) HasLines() bool { return len(e.Added)+len(e.Dropped) > 0 }

// IsIn reports whether a diff, given as its sorted changed lines, holds the edit.
func (e Edit) IsIn(lines []string) bool {
	takenBack := len(e.Dropped) > 0 && len(without(e.Dropped, lines)) == 0
	return e.HasLines() && !takenBack && len(without(e.Added, lines)) == 0
}

// without returns the distinct lines of one sorted list that another lacks.
func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Clone(lines)), func(line string) bool {
		_, found := slices.BinarySearch(others, line)
		return found
	})
}
