package coverage

import (
	"cmp"
	"path"
	"slices"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/receipt"
)

// holds returns the changed files in which a blocker's place still stands: the hunk
// that it cites, or its spot in that; failing a hunk, its file as it was reviewed;
// with no place, any file of its review. While the blocker is open, it vetoes those.
func (a assessor) holds(l Listing) []string {
	if l.File.Path == "" {
		return a.standing(l.Receipt)
	}
	paths := a.changedPaths(l.File)
	if paths != nil && (l.File.Stands(a.trees) || a.holdsHunk(l)) {
		return paths
	}
	return a.moved(l)
}

func (a assessor) holdsHunk(l Listing) bool {
	base, now := a.versions(l.File)
	if l.Hunk == "" || now.Blob == "" || now.Blob == base.Blob {
		return false
	}
	if a.hasPlace(base, now, l) || a.trees.Hunks(base, now) == nil { // a file too large to tell may hold it
		return true
	}
	// A review of one commit saw a hunk that the branch's diff may join to others.
	return l.File.Old != base && a.hasPlace(l.File.Old, now, l) && !a.hasPlace(l.File.Old, base, l)
}

// moved returns the other files that hold a blocker's place.
func (a assessor) moved(l Listing) []string {
	base, now := a.versions(l.File)
	isGone := now.Blob == ""
	var paths []string
	for _, f := range a.files {
		isAdded := f.Old.Mode == ""
		var found bool
		switch {
		case f.Path == l.File.Path:
		case isAdded && f.New.Blob == l.File.New.Blob:
			found = !isEmpty(f.New)
		case l.Hunk == "" || a.exemption(f) != "":
		case isGone && base.Blob != "": // the change has moved and edited it
			found = (isAdded || f.OldPath != "" || f.Path == l.File.OldPath) && a.hasPlace(base, f.New, l)
		case isGone && mayBeSameFile(f, l.File), isAdded && a.isOfOurCommit(l.Receipt.ID): // the base has moved it, or it was new
			found = a.hasPlace(f.Old, f.New, l) && a.isNear(f.Old, f.New, l)
		}
		if found {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// mayBeSameFile reports whether a changed file has a reviewed one's name, or began
// with its content. A catalog can tell as much.
func mayBeSameFile(f capture.File, reviewed receipt.File) bool {
	return path.Base(f.Path) == path.Base(reviewed.Path) || f.Old.Blob != "" && f.Old.Blob == reviewed.Old.Blob
}

// isEmpty reports whether a file has no content, in either of git's hash formats.
// Such files are all alike, so one is no sign that another has moved.
func isEmpty(v receipt.Version) bool {
	return slices.Contains([]string{
		"",
		"e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
		"473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
	}, v.Blob)
}

// onlyResembles reports whether what holds a blocker's hunk is the same edit in other
// surroundings, on another base: later work, and not a fix that was taken back.
func (a assessor) onlyResembles(l Listing) bool {
	base, now := a.versions(l.File)
	sameHunk := func(h capture.Hunk) bool { return h.Digest == l.Hunk }
	return base != l.File.Old && slices.ContainsFunc(a.trees.Hunks(base, now), sameHunk) && !a.isNear(base, now, l)
}

// versions returns a reviewed file as it is on each side of the change.
func (a assessor) versions(f receipt.File) (base, now receipt.Version) {
	base, _ = a.trees.Versions(cmp.Or(f.OldPath, f.Path))
	_, now = a.trees.Versions(f.Path)
	return base, now
}

// hasPlace reports whether an edit has a blocker's spot, or its hunk in like
// surroundings. A new base may have rewritten those, and then the lines that the
// hunk removes have to tell.
func (a assessor) hasPlace(before, after receipt.Version, l Listing) bool {
	return slices.ContainsFunc(a.trees.Hunks(before, after), func(h capture.Hunk) bool {
		if h.Digest != l.Hunk {
			return h.Marks.Holds(l.Spot)
		}
		return h.Marks.IsNear(l.Spot) || before != l.File.Old && h.Removes
	})
}

func (a assessor) isNear(before, after receipt.Version, l Listing) bool {
	return slices.ContainsFunc(a.trees.Hunks(before, after), func(h capture.Hunk) bool { return h.Marks.IsNear(l.Spot) })
}
