package plan

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/patch"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/receipt"
)

// cost is the bytes that some files add to a change set.
func cost(files ...Piece) (bytes int) {
	for _, f := range files {
		const punctuation, pieceNote = 8, 32
		listed := len(text.Path(f.Path)) + len(f.What()) + len(f.Omitted) + punctuation
		bytes += len(f.Patch) + listed
		if f.Omitted != "" {
			bytes += listed
		} else if f.Share.Count > 0 {
			bytes += pieceNote
		}
	}
	return bytes
}

// pack fills batches first-fit, with the largest group that can stay together: a
// directory, else a file with its tests, else a file, else a piece of one.
func pack(files []Piece, room int) [][]Piece {
	var batches [][]Piece
	var left []int
	place := func(group ...Piece) {
		need := cost(group...)
		i := slices.IndexFunc(left, func(n int) bool { return n >= need })
		if i < 0 {
			i = len(batches)
			batches = append(batches, nil)
			left = append(left, room)
		}
		batches[i] = append(batches[i], group...)
		left[i] -= need
	}
	for _, dir := range families(files) {
		if all := slices.Concat(dir...); cost(all...) <= room {
			place(all...)
			continue
		}
		for _, family := range dir {
			if cost(family...) <= room {
				place(family...)
				continue
			}
			for _, f := range family {
				for _, p := range cut(f, room) {
					place(p)
				}
			}
		}
	}
	for _, b := range batches {
		slices.SortStableFunc(b, func(a, b Piece) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.Share.Index-b.Share.Index) })
	}
	return batches
}

// cut divides a file that is too large for one batch.
func cut(f Piece, room int) []Piece {
	if cost(f) <= room {
		return []Piece{f}
	}
	bare := f
	bare.Patch = ""
	bare.Share.Count = 1
	patches := patch.Cut(f.Patch, room-cost(bare))
	if len(patches) < 2 {
		return []Piece{f}
	}
	sizes := make([]int, len(patches))
	for i, p := range patches {
		sizes[i] = len(p)
	}
	how := receipt.Digest(fmt.Sprint(sizes), receipt.Digest(patches...))[:16]
	pieces := make([]Piece, len(patches))
	for i, p := range patches {
		pieces[i] = Piece{File: f.File, Share: receipt.Piece{Index: i + 1, Count: len(patches), Cut: how}}
		pieces[i].Patch = p
	}
	return pieces
}

var testName = text.Pattern(`^test_(.+)$|^(.+?)(?:[._-](?:test|spec)s?|Tests?|Spec)$`)

// families groups files by directory, and in each a file with its tests. A test
// in another directory joins the one changed file that has its name.
func families(files []Piece) [][][]Piece {
	stem := func(name string) (stem string, isTest bool) {
		stem = strings.TrimSuffix(path.Base(name), path.Ext(name))
		if m := testName().FindStringSubmatch(stem); m != nil {
			return m[1] + m[2], true
		}
		return stem, false
	}
	homes := make(map[string][]string) // the directories that have a source of each stem
	for _, f := range files {
		if s, isTest := stem(f.Path); !isTest && len(homes[s]) < 2 && !slices.Contains(homes[s], path.Dir(f.Path)) {
			homes[s] = append(homes[s], path.Dir(f.Path))
		}
	}
	dirs := make(map[string]map[string][]Piece)
	for _, f := range files {
		dir := path.Dir(f.Path)
		s, isTest := stem(f.Path)
		if isTest && len(homes[s]) == 1 {
			dir = homes[s][0]
		}
		if dirs[dir] == nil {
			dirs[dir] = make(map[string][]Piece)
		}
		dirs[dir][s] = append(dirs[dir][s], f)
	}
	var all [][][]Piece
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		var group [][]Piece
		for _, s := range slices.Sorted(maps.Keys(dirs[dir])) {
			group = append(group, dirs[dir][s])
		}
		all = append(all, group)
	}
	return all
}
