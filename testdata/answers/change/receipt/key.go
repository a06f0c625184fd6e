package receipt

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/diff"
	linediff "github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"
)

// The diff takes time in proportion to lines times changed lines. These bounds
// are counts and not a clock, so that every machine agrees on them.
const (
	maxKeyLines   = 20000
	maxKeyChanged = 5000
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
	if before == after || tooLarge(before, after) {
		return ""
	}
	var encoded strings.Builder
	if diff.NewUnifiedEncoder(&encoded, 3).Encode(edit(linediff.DoWithTimeout(before, after, 0))) != nil {
		return ""
	}
	starts := []int{0} // of each line of before
	for line := range strings.Lines(before) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	var keyed []string
	for _, hunk := range strings.Split("\n"+encoded.String(), "\n@@ -")[1:] {
		header, body, _ := strings.Cut(hunk, "\n")
		first, count := oldRange(header)
		if first+count >= len(starts) {
			return ""
		}
		n, m := occurrence(before, starts, first, count)
		keyed = append(keyed, fmt.Sprintf("match %d of %d\n", n, m), strings.TrimSuffix(body, "\n"), "\n")
	}
	return Digest(keyed...)
}

func tooLarge(before, after string) bool {
	switch a, b := strings.Count(before, "\n"), strings.Count(after, "\n"); {
	case max(a, b) > maxKeyLines:
		return true
	case a+1+b+1 <= maxKeyChanged: // each may end in a line with no newline
		return false
	}
	surplus := make(map[string]int)
	for line := range strings.Lines(before) {
		surplus[line]++
	}
	for line := range strings.Lines(after) {
		surplus[line]--
	}
	changed := 0
	for _, n := range surplus {
		changed += max(n, -n)
	}
	return changed > maxKeyChanged
}

// oldRange reads "12,7 +12,8 @@", and returns the first line from 0.
func oldRange(header string) (first, count int) {
	span, _, _ := strings.Cut(header, " ")
	start, length, counted := strings.Cut(span, ",")
	first, _ = strconv.Atoi(start) // the encoder wrote both numbers
	if count = 1; counted {
		count, _ = strconv.Atoi(length)
	}
	return max(first-1, 0), count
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

// An edit presents a line diff to go-git's encoder, as a patch of one nameless
// file, for which the encoder writes hunks and no header.
type edit []diffmatchpatch.Diff

func (e edit) FilePatches() []diff.FilePatch { return []diff.FilePatch{e} }
func (edit) Message() string                 { return "" }
func (edit) IsBinary() bool                  { return false }
func (edit) Files() (from, to diff.File)     { return nil, nil }

func (e edit) Chunks() []diff.Chunk {
	var chunks []diff.Chunk
	for _, d := range e {
		if d.Text != "" {
			chunks = append(chunks, lines{d})
		}
	}
	return chunks
}

type lines struct{ diff diffmatchpatch.Diff }

func (l lines) Content() string { return l.diff.Text }

func (l lines) Type() diff.Operation {
	switch l.diff.Type {
	case diffmatchpatch.DiffInsert:
		return diff.Add
	case diffmatchpatch.DiffDelete:
		return diff.Delete
	default:
		return diff.Equal
	}
}
