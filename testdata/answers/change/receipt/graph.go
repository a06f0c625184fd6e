package receipt

import (
	"cmp"
	"slices"
)

// A graph holds the steps that some receipts reviewed, by the paths they touch.
type graph struct {
	trees   Trees
	accept  func(Receipt) bool
	entries map[string][]entry
}

type entry struct {
	*File
	receipt *Receipt
}

// A node is a path in one state. A step leads from one node to another.
type node struct {
	path string
	Version
}

func (f File) source() node { return node{cmp.Or(f.OldPath, f.Path), f.Old} }
func (f File) target() node { return node{f.Path, f.New} }

func (f File) paths() []string {
	if f.OldPath == "" {
		return []string{f.Path}
	}
	return []string{f.Path, f.OldPath}
}

func newGraph(trees Trees, receipts []*Receipt, accept func(Receipt) bool) *graph {
	g := &graph{trees, accept, make(map[string][]entry)}
	for _, r := range receipts {
		for i := range r.Files {
			for _, path := range r.Files[i].paths() {
				g.entries[path] = append(g.entries[path], entry{&r.Files[i], r})
			}
		}
	}
	return g
}

// cover returns the receipts that together cover a changed path, or nil.
func (g *graph) cover(path string) []string {
	before, after := g.trees.Versions(path)
	if ids := g.chain(path, before, after); ids != nil {
		return ids
	}
	for _, e := range g.entries[path] {
		binary := e.Omitted == Binary && e.New == after && (after != Version{} || e.Old == before)
		if binary || g.isStep(*e.File) && e.SameEdit(g.trees) {
			if ids := g.vouchers(e, g.entries[path]); ids != nil {
				return ids
			}
		}
	}
	return nil
}

// chain looks for the shortest run of steps from the old tree to the new one
// through path. It follows the content: back from a file that is there now, or
// forward from one that is gone, so renames lead to other paths.
func (g *graph) chain(path string, before, after Version) []string {
	start, near, far := node{path, after}, File.target, File.source
	forward := after == Version{}
	if forward {
		start, near, far = node{path, before}, File.source, File.target
	}
	via := map[node][]string{start: nil}
	steps := make(map[node][]entry, len(g.entries[path]))
	indexed := make(map[string]bool)
	for queue := []node{start}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if !indexed[at.path] {
			indexed[at.path] = true
			for _, e := range g.entries[at.path] {
				if n := near(*e.File); n.path == at.path {
					steps[n] = append(steps[n], e)
				}
			}
		}
		for _, e := range steps[at] {
			next := far(*e.File)
			if _, seen := via[next]; seen || !g.isStep(*e.File) {
				continue
			}
			ids := g.vouchers(e, steps[at])
			if ids == nil {
				continue
			}
			via[next] = slices.Concat(via[at], ids)
			goal, newer := g.trees.Versions(next.path)
			if forward {
				goal = newer
			}
			if next.Version == goal {
				return via[next]
			}
			queue = append(queue, next)
		}
	}
	return nil
}

// isStep reports whether a reviewed file may count towards this change.
func (g *graph) isStep(f File) bool {
	if f.Omitted != "" || f.OldPath == "" {
		return f.Omitted == ""
	}
	_, sourceNow := g.trees.Versions(f.OldPath)
	targetBefore, _ := g.trees.Versions(f.Path)
	return sourceNow == Version{} && targetBefore == Version{}
}

// SameEdit reports whether a change gives f the modes and the [Key] that it had
// when it was reviewed.
func (f File) SameEdit(trees Trees) bool {
	if f.Key == "" {
		return false
	}
	before, _ := trees.Versions(f.source().path)
	_, after := trees.Versions(f.Path)
	return before.Mode == f.Old.Mode && after.Mode == f.New.Mode && trees.Key(before, after) == f.Key
}

// vouchers returns the accepted receipts behind an entry: its own or, for a
// piece, one for each piece from among the given entries. It is nil if any lacks.
func (g *graph) vouchers(e entry, among []entry) []string {
	accepted := func(e entry) bool { return g.accept == nil || g.accept(*e.receipt) }
	if e.Piece.Count == 0 {
		if accepted(e) {
			return []string{e.receipt.ID}
		}
		return nil
	}
	var ids []string
	for want := (Piece{1, e.Piece.Count, e.Piece.Cut}); want.Index <= want.Count; want.Index++ {
		i := slices.IndexFunc(among, func(o entry) bool {
			return o.Piece == want && o.Omitted == "" && o.source() == e.source() && o.target() == e.target() && accepted(o)
		})
		if i < 0 {
			return nil
		}
		ids = append(ids, among[i].receipt.ID)
	}
	return ids
}
