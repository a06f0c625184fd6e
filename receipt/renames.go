package receipt

import "slices"

// A rename ties two paths together: it needs its source as it was and its target
// absent, and it leaves the opposite. So the steps of all the paths that renames
// connect are weighed at once.

// needs returns the states in which a step finds its paths.
func (f File) needs() []node {
	if f.OldPath == "" {
		return []node{f.source()}
	}
	return []node{f.source(), {path: f.Path}}
}

// leaves returns the states in which a step leaves its paths.
func (f File) leaves() []node {
	if f.OldPath == "" {
		return []node{f.target()}
	}
	return []node{f.target(), {path: f.OldPath}}
}

// Routes are the ways from the old tree to the new one, for some connected paths.
type routes struct {
	into  map[node]entry // the step that first leads to a state from the old tree
	outOf map[node]entry // the step that first leads from a state to the new tree
}

// chainWithRenames returns the receipts behind the steps that lead to a state of the
// new tree, and behind those that account for the other end of each rename; or nil.
func (g *graph) chainWithRenames(goal node) []string {
	if !slices.ContainsFunc(g.entries[goal.path], func(e entry) bool { return e.OldPath != "" }) {
		return nil
	}
	r := g.routesThrough(goal.path)
	var ids []string
	seen := map[entry]bool{{}: true} // a state of either tree has the zero entry
	for queue := []entry{r.into[goal]}; len(queue) > 0; queue = queue[1:] {
		e := queue[0]
		if seen[e] {
			continue
		}
		seen[e] = true
		ids = append(ids, g.accepted(e, g.entries[e.Path])...)
		for _, n := range e.needs() {
			queue = append(queue, r.into[n])
		}
		for _, n := range e.leaves() {
			queue = append(queue, r.outOf[n])
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (g *graph) routesThrough(path string) *routes {
	if known := g.routes[path]; known != nil {
		return known
	}
	paths, usable := g.connected(path)
	var olds, news []node
	for _, p := range paths {
		before, after := g.trees.Versions(p)
		olds = append(olds, node{p, before})
		news = append(news, node{p, after})
	}
	// A step counts if it can be reached from the old tree and leads on to the new
	// one. Dropping one that does not may strand another, so this is repeated.
	r := new(routes)
	for count := -1; count != len(usable); {
		count = len(usable)
		usable, r.into = spread(olds, usable, File.needs, File.leaves)
		usable, r.outOf = spread(news, usable, File.leaves, File.needs)
		usable = slices.DeleteFunc(usable, func(e entry) bool { return g.accepted(e, g.entries[e.Path]) == nil })
	}
	for _, p := range paths {
		g.routes[p] = r
	}
	return r
}

// connected returns the paths that reviewed renames tie to one, and all their steps.
func (g *graph) connected(start string) (paths []string, all []entry) {
	paths = []string{start}
	seen := map[string]bool{start: true}
	for i := 0; i < len(paths); i++ {
		for _, e := range g.entries[paths[i]] {
			if e.Omitted != "" {
				continue
			}
			if e.Path == paths[i] && !g.madeTheBase(e) { // a rename is listed under its source too
				all = append(all, e)
			}
			for _, p := range e.paths() {
				if !seen[p] {
					seen[p] = true
					paths = append(paths, p)
				}
			}
		}
	}
	return paths, all
}

// madeTheBase reports whether a step led to a file of the old tree before any rename
// took that file away. It is no review of putting the file back beside its copy.
func (g *graph) madeTheBase(e entry) bool {
	before, _ := g.trees.Versions(e.Path)
	if e.New != before || before == (Version{}) {
		return false
	}
	renamed := false
	for _, other := range g.entries[e.Path] {
		if other.OldPath != e.Path {
			continue
		}
		if !e.receipt.Time.Before(other.receipt.Time) {
			return false
		}
		renamed = true
	}
	return renamed
}

// spread takes each step once all its near states have been reached from the starts.
// It returns the steps that it took, and the first to reach each state.
func spread(starts []node, all []entry, near, far func(File) []node) (taken []entry, reachedBy map[node]entry) {
	waiting := make(map[node][]entry)
	missing := make(map[entry]int)
	for _, e := range all {
		for _, n := range near(*e.File) {
			waiting[n] = append(waiting[n], e)
			missing[e]++
		}
	}
	reachedBy = make(map[node]entry)
	for _, n := range starts {
		reachedBy[n] = entry{}
	}
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		for _, e := range waiting[queue[0]] {
			missing[e]--
			if missing[e] > 0 {
				continue
			}
			taken = append(taken, e)
			for _, n := range far(*e.File) {
				if _, reached := reachedBy[n]; !reached {
					reachedBy[n] = e
					queue = append(queue, n)
				}
			}
		}
	}
	return taken, reachedBy
}
