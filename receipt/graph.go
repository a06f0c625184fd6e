package receipt

import (
	"cmp"
	"slices"

	"github.com/agy-review/agy-review/internal/steps"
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
			if ids := g.accepted(e, g.entries[path]); ids != nil {
				return ids
			}
		}
	}
	return nil
}

// chain returns the receipts behind the shortest run of steps from the old tree to
// the new one through path. It follows the content: back from a file that is there
// now, or forward from one that is gone, so renames lead to other paths.
func (g *graph) chain(path string, before, after Version) []string {
	if after == (Version{}) {
		return g.search(node{path, before}, forward, func(n node) bool {
			_, now := g.trees.Versions(n.path)
			return n.Version == now
		})
	}
	return g.search(node{path, after}, backward, func(n node) bool {
		then, _ := g.trees.Versions(n.path)
		return n.Version == then
	})
}

// A direction says at which end a step is entered, and at which it is left.
type direction struct{ near, far func(File) node }

var (
	forward  = direction{near: File.source, far: File.target}
	backward = direction{near: File.target, far: File.source}
)

// search returns the receipts behind the shortest chain to a goal, or nil.
func (g *graph) search(start node, way direction, isGoal func(node) bool) []string {
	leaving := make(map[node][]entry)
	indexed := make(map[string]bool)
	walk := steps.Graph[node, entry]{
		From: func(at node) []entry {
			if !indexed[at.path] {
				indexed[at.path] = true
				for _, e := range g.entries[at.path] {
					if n := way.near(*e.File); n.path == at.path {
						leaving[n] = append(leaving[n], e)
					}
				}
			}
			return leaving[at]
		},
		To: func(e entry) node { return way.far(*e.File) },
		Allow: func(e entry) bool {
			return g.isStep(*e.File) && g.accepted(e, leaving[way.near(*e.File)]) != nil
		},
	}
	for reached, chain := range walk.Reachable(start) {
		if !isGoal(reached) {
			continue
		}
		var ids []string
		for _, e := range chain {
			ids = append(ids, g.accepted(e, leaving[way.near(*e.File)])...)
		}
		return ids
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

// accepted returns the accepted receipts behind an entry: its own or, for a
// piece, one for each piece from among the given entries. It is nil if any lacks.
func (g *graph) accepted(e entry, among []entry) []string {
	accepts := func(e entry) bool { return g.accept == nil || g.accept(*e.receipt) }
	if e.Piece.Count == 0 {
		if accepts(e) {
			return []string{e.receipt.ID}
		}
		return nil
	}
	var ids []string
	for want := (Piece{1, e.Piece.Count, e.Piece.Cut}); want.Index <= want.Count; want.Index++ {
		i := slices.IndexFunc(among, func(o entry) bool {
			return o.Piece == want && o.Omitted == "" && o.source() == e.source() && o.target() == e.target() && accepts(o)
		})
		if i < 0 {
			return nil
		}
		ids = append(ids, among[i].receipt.ID)
	}
	return ids
}
