package receipt

import (
	"cmp"
	"slices"
	"time"

	"github.com/agy-review/agy-review/contract"
)

// Trees is the change being checked: a pair of trees.
type Trees interface {
	// Versions returns a path's state in each tree, whether or not it changed.
	Versions(path string) (before, after Version)
	// Key returns the [Key] of the edit between two versions, or "".
	Key(before, after Version) string
}

// A Rule adjusts what [Check] asks for. Its zero value is the default.
type Rule struct {
	// Accept, if set, says whether a receipt may cover a file or lift a veto. It
	// is asked only about receipts that would. A REWORK vetoes without it.
	Accept func(Receipt) bool
	// Advisory makes REWORK count as reviewed, and veto nothing.
	Advisory bool
	// Single asks for one receipt that covers every file.
	Single bool
	// Now, if set, lets any review lift a veto that is dated after it.
	Now time.Time
}

// A Coverage is the state of one changed file, as lists of receipt ids. The
// file passes if some receipt covers it and none vetoes it.
type Coverage struct {
	Path      string
	CoveredBy []string
	VetoedBy  []string
}

// Check applies the rules in the package comment to each of the changed paths.
func Check(paths []string, trees Trees, receipts []Receipt, rule Rule) []Coverage {
	var passing, reworks []*Receipt
	for i := range receipts {
		switch r := &receipts[i]; {
		case r.Attests() != nil:
		case r.Verdict == contract.Rework && !rule.Advisory:
			reworks = append(reworks, r)
		default:
			passing = append(passing, r)
		}
	}
	slices.SortFunc(passing, func(a, b *Receipt) int { return Compare(*b, *a) }) // the newest is cited
	all := newGraph(trees, passing, rule.Accept)
	covering := all
	if rule.Single {
		covering = all.bestSingle(paths)
	}

	result := make([]Coverage, len(paths))
	byPath := make(map[string]*Coverage, len(paths))
	for i, path := range paths {
		result[i] = Coverage{Path: path, CoveredBy: covering.cover(path)}
		byPath[path] = &result[i]
	}
	for _, r := range reworks {
		for _, path := range all.vetoed(r, byPath, rule.Now) {
			byPath[path].VetoedBy = append(byPath[path].VetoedBy, r.ID)
		}
	}
	return result
}

// Compare orders receipts from the oldest: by time, and then by id.
func Compare(a, b Receipt) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) }

// bestSingle returns the graph of the one receipt that covers most of paths.
func (g *graph) bestSingle(paths []string) *graph {
	best, most := newGraph(g.trees, nil, nil), 0
	tried := make(map[*Receipt]bool)
	for _, path := range paths {
		for _, e := range g.entries[path] {
			if tried[e.receipt] || most == len(paths) {
				continue
			}
			tried[e.receipt] = true
			one, n := newGraph(g.trees, []*Receipt{e.receipt}, g.accept), 0
			for _, p := range paths {
				if one.cover(p) != nil {
					n++
				}
			}
			if n > most {
				best, most = one, n
			}
		}
	}
	return best
}

// vetoed returns the changed paths that a REWORK receipt still vetoes.
func (g *graph) vetoed(rework *Receipt, changed map[string]*Coverage, now time.Time) []string {
	files := slices.DeleteFunc(slices.Clone(rework.Files), func(f File) bool { return f.Omitted != "" })
	if len(files) == 0 { // it reviewed a list of left-out files
		files = slices.DeleteFunc(slices.Clone(rework.Files), func(f File) bool { return f.Omitted != Binary })
	}
	var paths []string
	for _, f := range files {
		for _, path := range f.paths() {
			if changed[path] != nil {
				paths = append(paths, path)
			}
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	if len(paths) == 0 || slices.ContainsFunc(files, func(f File) bool { return !f.Stands(g.trees) }) {
		return nil
	}
	postdated := !now.IsZero() && rework.Time.After(now)
	answers := func(e entry) bool {
		decided := e.receipt.Digests.Decided
		return (postdated || Compare(*e.receipt, *rework) > 0) && decided != "" && decided != rework.Digests.Decided &&
			(e.Omitted == "" || e.Omitted == Binary) && e.Stands(g.trees)
	}
	for _, path := range paths {
		later := slices.DeleteFunc(slices.Clone(g.entries[path]), func(e entry) bool { return !answers(e) })
		if !slices.ContainsFunc(later, func(e entry) bool { return g.accepted(e, later) != nil }) {
			return paths
		}
	}
	return nil
}

// Stands reports whether a file is still as it was reviewed, by version or by
// key. For a rename that includes that its source is gone.
func (f File) Stands(trees Trees) bool {
	if f.OldPath != "" {
		if _, source := trees.Versions(f.OldPath); source != (Version{}) {
			return false
		}
	}
	_, after := trees.Versions(f.Path)
	return after == f.New || f.SameEdit(trees)
}
