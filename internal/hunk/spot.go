package hunk

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
)

const (
	contextLines = 3
	// spotReach is how many lines of its hunk a spot takes on each side of a cited line.
	spotReach = 20
	// edge stands for the start or the end of the file, so that a line added there is an edit.
	edge = "edge"
)

// A Spot is a stretch of a hunk, as a short digest of each line, context too. It
// finds a place again when its hunk has been edited further away, as a new file's
// one hunk is by any edit.
type Spot []string

// A mark is one line of a hunk.
type mark struct {
	digest string
	line   int // on the new side; a removed line has that of the next
}

// Marks are all the lines of a hunk, as digests, among which a [Spot] is looked for.
type Marks []mark

// Marks returns the marks of the hunk.
func (h Hunk) Marks() Marks {
	lines := slices.DeleteFunc(strings.Split(h.Body, "\n"), func(line string) bool { return strings.HasPrefix(line, `\`) })
	number := h.New.First + 1
	var marks Marks
	if slices.ContainsFunc(lines[:min(contextLines, len(lines))], isChanged) {
		marks = append(marks, mark{digest: edge, line: number})
	}
	for _, line := range lines {
		sum := sha256.Sum256([]byte(line))
		marks = append(marks, mark{digest: hex.EncodeToString(sum[:4]), line: number})
		if !strings.HasPrefix(line, "-") {
			number++
		}
	}
	if slices.ContainsFunc(lines[max(len(lines)-contextLines, 0):], isChanged) {
		marks = append(marks, mark{digest: edge, line: number - 1})
	}
	return marks
}

func isChanged(line string) bool { return strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-") }

// SpotAt returns the stretch around a line of the new side, or around the hunk's
// nearest line.
func (marks Marks) SpotAt(line int) Spot {
	at := slices.IndexFunc(marks, func(m mark) bool { return m.line >= line })
	if at < 0 {
		at = len(marks) - 1
	}
	return digests(marks[max(at-spotReach, 0):min(at+spotReach+1, len(marks))])
}

// Holds reports whether the hunk has all of a spot, unbroken.
func (marks Marks) Holds(spot Spot) bool {
	return len(spot) > 0 && strings.Contains(strings.Join(digests(marks), " "), strings.Join(spot, " "))
}

// IsNear reports whether the hunk has two thirds of a spot's lines. That tells a
// place whose context was edited from the same edit somewhere else.
func (marks Marks) IsNear(spot Spot) bool {
	_, shared := marks.Trace(spot)
	return 3*shared >= 2*len(spot)
}

// Trace finds the stretch of the hunk that has most of a spot's lines. It returns
// the middle one of those, on the new side, and how many of the spot's they are.
func (marks Marks) Trace(spot Spot) (line, shared int) {
	for start, first := range marks {
		if !slices.Contains(spot, first.digest) {
			continue
		}
		left := slices.Clone(spot)
		var found []int
		for _, m := range marks[start:min(start+2*len(spot), len(marks))] {
			if i := slices.Index(left, m.digest); i >= 0 {
				left = slices.Delete(left, i, i+1)
				found = append(found, m.line)
			}
		}
		if len(found) > shared {
			line, shared = found[len(found)/2], len(found)
		}
	}
	return line, shared
}

// Removes reports whether the hunk takes a line away.
func (h Hunk) Removes() bool { return strings.Contains("\n"+h.Body, "\n-") }

func digests(marks Marks) []string {
	all := make([]string, len(marks))
	for i, m := range marks {
		all[i] = m.digest
	}
	return all
}
