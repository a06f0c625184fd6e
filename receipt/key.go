package receipt

import (
	"fmt"
	"strings"

	"github.com/agy-review/agy-review/internal/hunk"
)

// Key returns the hunk key of an edit, which stays the same when the edit is
// rebased over distant lines. It is the [Digest] of each hunk in turn, as
//
//	match N of M
//	(the hunk's lines, with their signs and three lines of context)
//
// where the hunk's old lines stand M times in the old text, and this is the
// Nth: that tells an edit from the same edit to a twin function. The hunks come
// from go-diff and go-git's encoder, so that the user's git cannot move them.
//
// The key is "" if there are no hunks, if a side has over 20,000 lines, or if
// over 5,000 lines are on one side only.
func Key(before, after string) string {
	starts := []int{0} // of each line of before
	for line := range strings.Lines(before) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	var keyed []string
	for _, h := range hunk.Between(before, after) {
		if h.Old.First+h.Old.Count >= len(starts) {
			return ""
		}
		n, m := occurrence(before, starts, h.Old.First, h.Old.Count)
		keyed = append(keyed, fmt.Sprintf("match %d of %d\n", n, m), h.Body, "\n")
	}
	return Digest(keyed...)
}

// occurrence says that count lines from first on are the nth of m equal runs.
func occurrence(text string, starts []int, first, count int) (n, m int) {
	run := text[starts[first]:starts[first+count]]
	for i := 0; i+count < len(starts); i++ {
		if text[starts[i]:starts[i+count]] == run {
			if m++; i <= first {
				n++
			}
		}
	}
	return n, m
}
