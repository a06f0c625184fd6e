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
	routes  map[string]*routes // by each of their paths, once they are worked out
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
	g := &graph{trees: trees, accept: accept, entries: make(map[string][]entry), routes: make(map[string]*routes)}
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
	if ids := g.chainWithRenames(node{path, after}); ids != nil {
		return ids
	}
	for _, e := range g.entries[path] {
		binary := e.Omitted == Binary && e.New == after && (after != Version{} || e.Old == before)
		if binary || g.standsAlone(*e.File) && e.SameEdit(g.trees) {
			if ids := g.accepted(e, g.entries[path]); ids != nil {
				return ids
			}
		}
	}
	return nil
}

// chain returns the receipts behind the shortest run of edits from one version of a
// path to another, or nil. It takes no rename.
func (g *graph) chain(path string, before, after Version) []string {
	arriving := make(map[Version][]entry)
	for _, e := range g.entries[path] {
		if e.OldPath == "" && e.Omitted == "" {
			arriving[e.New] = append(arriving[e.New], e)
		}
	}
	back := steps.Graph[Version, entry]{
		From:  func(v Version) []entry { return arriving[v] },
		To:    func(e entry) Version { return e.Old },
		Allow: func(e entry) bool { return g.accepted(e, arriving[e.New]) != nil },
	}
	for reached, chain := range back.Reachable(after) {
		if reached != before {
			continue
		}
		var ids []string
		for _, e := range chain {
			ids = append(ids, g.accepted(e, arriving[e.New])...)
		}
		return ids
	}
	return nil
}

// standsAlone reports whether a reviewed file may cover its paths with no other step.
func (g *graph) standsAlone(f File) bool {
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
