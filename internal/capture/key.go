package capture

import (
	"context"
	"slices"

	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/hunk"
	"github.com/agy-review/agy-review/receipt"
)

// maxKeyBytes is the size of the largest file that has a hunk key.
const maxKeyBytes = 8 << 20

// Key returns the hunk key of the edit between two versions of a file, or "" if
// only their blobs can identify it.
func (c *Change) Key(ctx context.Context, before, after receipt.Version) (string, error) {
	if !isFile(before) || !isFile(after) || before.Blob == after.Blob {
		return "", nil
	}
	edit := [2]string{before.Blob, after.Blob}
	if key, known := c.keys.Load(edit); known {
		return key.(string), nil
	}
	sides, err := c.readSides(ctx, before.Blob, after.Blob)
	if err != nil || len(sides) < 2 {
		return "", err
	}
	key := receipt.Key(sides[0], sides[1])
	c.keys.Store(edit, key)
	return key, nil
}

// Hunks returns the places and the digests of the hunks between two versions of a
// file. An added file is one hunk. One that is removed or too large has none.
func (c *Change) Hunks(ctx context.Context, before, after receipt.Version) ([]Hunk, error) {
	if !isFile(after) || before.Blob == after.Blob {
		return nil, nil
	}
	blobs := []string{after.Blob}
	if isFile(before) {
		blobs = append(blobs, before.Blob)
	}
	sides, err := c.readSides(ctx, blobs...)
	if err != nil || len(sides) < len(blobs) {
		return nil, err
	}
	sides = append(sides, "") // the old side of an added file
	var hunks []Hunk
	for _, h := range hunk.Between(sides[1], sides[0]) {
		hunks = append(hunks, Hunk{
			First:   h.New.First + 1,
			Last:    h.New.First + h.New.Count,
			Digest:  h.Digest(),
			Lines:   h.LineDigests(),
			Marks:   h.Marks(),
			Removes: h.Removes(),
		})
	}
	return hunks, nil
}

// A Hunk is where a hunk stands on the new side, with its context, and what it changes.
type Hunk struct {
	First, Last int
	Digest      string
	Lines       []string // a digest of each changed line
	Marks       hunk.Marks
	Removes     bool // it takes a line away
}

// ChangedLines returns the digests of the changed lines of some hunks, sorted.
func ChangedLines(hunks []Hunk) []string {
	var lines []string
	for _, h := range hunks {
		lines = append(lines, h.Lines...)
	}
	slices.Sort(lines)
	return lines
}

func isFile(v receipt.Version) bool { return git.Entry{Mode: v.Mode}.IsFile() }

// readSides returns those of some blobs that are there, and small enough to diff.
func (c *Change) readSides(ctx context.Context, blobs ...string) ([]string, error) {
	var sides []string
	err := c.repo.Objects(ctx, blobs, func(_ int, o git.Object) error {
		if o.ID == "" || o.Size > maxKeyBytes {
			return nil
		}
		data, err := o.Head(o.Size)
		sides = append(sides, string(data))
		return err
	})
	return sides, err
}
