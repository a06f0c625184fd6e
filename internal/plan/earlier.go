package plan

import (
	"slices"

	"github.com/agy-review/agy-review/internal/patch"
)

// An Earlier is a finding of an earlier round, as the model is shown it.
type Earlier struct {
	Path string
	Line int
	Text string
}

// show gives a batch some of a change's earlier findings, by their indexes.
func (b Batch) show(all []Earlier, indexes []int) Batch {
	b.Shown = indexes
	b.around.Earlier = nil
	for _, i := range indexes {
		b.around.Earlier = append(b.around.Earlier, all[i].Text)
	}
	return b
}

// assign gives each earlier finding to one group of files: the one that holds its
// line, else its file, else the first.
func assign(all []Earlier, groups [][]Piece) [][]int {
	indexes := make([][]int, len(groups))
	for i, e := range all {
		group := slices.IndexFunc(groups, func(pieces []Piece) bool {
			return slices.ContainsFunc(pieces, func(p Piece) bool { return p.Path == e.Path && p.holds(e.Line) })
		})
		if group < 0 {
			group = slices.IndexFunc(groups, func(pieces []Piece) bool {
				return slices.ContainsFunc(pieces, func(p Piece) bool { return p.Path == e.Path })
			})
		}
		group = max(group, 0)
		indexes[group] = append(indexes[group], i)
	}
	return indexes
}

// holds reports whether a line of the new side is in one of the piece's hunks.
func (p Piece) holds(line int) bool {
	return slices.ContainsFunc(patch.Parse(p.Patch), func(f patch.File) bool { return f.Holds(line) })
}
