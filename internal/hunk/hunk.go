// Package hunk cuts the edit between two texts into hunks with three lines of
// context. They come from go-diff and go-git's encoder, so that go.mod fixes them
// and the user's git cannot move them. Receipts and ledgers hold their digests.
package hunk

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/diff"
	linediff "github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"
)

// The diff takes time in proportion to lines times changed lines. These bounds
// are counts and not a clock, so that every machine agrees on them.
const (
	maxLines   = 20000
	maxChanged = 5000
)

// A Hunk is one run of edits, with its context.
type Hunk struct {
	Old, New Range
	Body     string // its lines with their signs, but for the last newline
}

// A Range is some lines of one side.
type Range struct {
	First int // from 0
	Count int
}

// Digest identifies the hunk by its changed lines alone, wherever they stand and
// whatever is around them.
func (h Hunk) Digest() string {
	sum := sha256.New()
	for line := range strings.SplitSeq(h.Body, "\n") {
		if isChanged(line) {
			sum.Write([]byte(line + "\n"))
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// LineDigests returns a short digest of each changed line, with its sign, whatever
// its indentation.
func (h Hunk) LineDigests() []string {
	var digests []string
	for line := range strings.SplitSeq(h.Body, "\n") {
		if isChanged(line) {
			sum := sha256.Sum256([]byte(line[:1] + strings.TrimSpace(line[1:])))
			digests = append(digests, hex.EncodeToString(sum[:4]))
		}
	}
	return digests
}

// Between returns the hunks of an edit. There are none if the texts are equal, if
// one has over 20,000 lines, or if over 5,000 lines are on one side only.
func Between(before, after string) []Hunk {
	if before == after || tooLarge(before, after) {
		return nil
	}
	var encoded strings.Builder
	if diff.NewUnifiedEncoder(&encoded, contextLines).Encode(edit(linediff.DoWithTimeout(before, after, 0))) != nil {
		return nil
	}
	var hunks []Hunk
	for _, text := range strings.Split("\n"+encoded.String(), "\n@@ -")[1:] {
		header, body, _ := strings.Cut(text, "\n")
		sides := strings.Fields(header) // "12,7 +12,8 @@"
		hunks = append(hunks, Hunk{Old: readRange(sides[0]), New: readRange(sides[1][1:]), Body: strings.TrimSuffix(body, "\n")})
	}
	return hunks
}

func readRange(span string) Range {
	start, length, counted := strings.Cut(span, ",")
	first, _ := strconv.Atoi(start) // the encoder wrote both numbers
	r := Range{First: max(first-1, 0), Count: 1}
	if counted {
		r.Count, _ = strconv.Atoi(length)
	}
	return r
}

func tooLarge(before, after string) bool {
	switch a, b := strings.Count(before, "\n"), strings.Count(after, "\n"); {
	case max(a, b) > maxLines:
		return true
	case a+1+b+1 <= maxChanged: // each may end in a line with no newline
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
	return changed > maxChanged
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
