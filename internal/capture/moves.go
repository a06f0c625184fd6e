package capture

import (
	"cmp"
	"context"
	"slices"
)

// hides reports whether a path is withheld, by its own name or by the one that it
// has on the other side of the change. It needs [Browser.followMoves] first.
func (b *Browser) hides(name string, isDir bool) bool {
	return !isDir && b.moved[name] || b.Withholds(name, isDir)
}

// followMoves finds, once, the files that the change moves to or from a withheld
// name. The diff of a move does not show the content, so look-ups must not either.
func (b *Browser) followMoves(ctx context.Context) error {
	b.following.Do(func() { b.moved, b.movesErr = b.findMoves(ctx) })
	return b.movesErr
}

func (b *Browser) findMoves(ctx context.Context) (map[string]bool, error) {
	moved := make(map[string]bool)
	if !slices.ContainsFunc(b.reader.Files, func(f File) bool { return f.New.Mode == "" }) {
		return moved, nil // nothing has left its place
	}
	ends := slices.DeleteFunc(slices.Clone(b.reader.Files), func(f File) bool {
		addedOrDeleted := f.Old.Mode == "" || f.New.Mode == ""
		return !addedOrDeleted || !b.Withholds(f.Path, false)
	})
	// A file that is left out is never paired with another, so its blob has to tell.
	blobs := make(map[string]bool)
	for _, f := range ends {
		blobs[cmp.Or(f.Old.Blob, f.New.Blob)] = true
	}
	delete(blobs, "")
	for _, f := range b.reader.Files {
		if f.Omitted != "" && (blobs[f.Old.Blob] || blobs[f.New.Blob]) {
			moved[f.Path] = true
		}
	}
	if !slices.ContainsFunc(ends, func(f File) bool { return f.Omitted == "" }) {
		return moved, nil
	}
	diff, err := b.reader.Render(ctx, 0)
	if err != nil {
		return nil, err
	}
	for _, f := range diff.Files {
		if f.OldPath != "" && (b.Withholds(f.OldPath, false) || b.Withholds(f.Path, false)) {
			moved[f.OldPath] = true
			moved[f.Path] = true
		}
	}
	return moved, nil
}
