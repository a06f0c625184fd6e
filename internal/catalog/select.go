package catalog

import (
	"cmp"
	"slices"

	"github.com/agy-review/agy-review/receipt"
)

// A Query is a change, as far as a catalog is asked about it.
type Query struct {
	// Files have their paths and versions. One may also have a reason for which an
	// earlier review could have left it out.
	Files []receipt.File
	// Keys returns the hunk keys of some of the files: those for which that could
	// select one more receipt.
	Keys func([]receipt.File) []string
	// Commits are the change's, by their authorship.
	Commits []string
	// Wanted are the ids of receipts that are needed, whatever they list.
	Wanted []string
	// Drafts asks for every chain that starts at the base, wherever it ends. No verdict
	// depends on those, but the earlier rounds of a branch are among them.
	Drafts bool
}

// Select returns the ids of the receipts that could bear on a change:
//
//   - those on a chain of steps that ends at a changed file as it is now;
//   - those that list a changed file with its hunk key, or as left out for the
//     query's reason;
//   - all that list a path which some reviewed renames tie to a changed one;
//   - those with a blocker in a file of a changed one's name, or in a blob that the change has;
//   - those with a ledger that were of one of its commits;
//   - for each changed file, the latest review of another version;
//   - those that close a blocker of any of these, or whose blockers these close;
//   - the steps which show that any of these reviewed the base's own history.
func Select(entries []Entry, q Query) map[string]bool {
	s := newSelection(entries, q.Files)
	s.takeChains(q.Drafts)
	s.takeRenamed()
	s.takeTopics(q.Commits)
	for _, id := range q.Wanted {
		s.takeLinked(hash(id))
	}
	for _, f := range s.files {
		s.take(s.latest[f.new.path])
	}
	s.takeSameEdits(q.Keys)
	ids := make(map[string]bool)
	for e := range s.taken {
		ids[e.ID] = true
	}
	return ids
}

// A state is one version of a path.
type state struct{ path, version Hash }

// A listing is a step, with the entry that has it.
type listing struct {
	*Step
	entry *Entry
}

func (l listing) origin() state      { return state{path: cmp.Or(l.OldPath, l.Path), version: l.Old} }
func (l listing) destination() state { return state{path: l.Path, version: l.New} }

// A changedFile is a file of the query, hashed.
type changedFile struct {
	receipt.File
	old, new state
}

// A selection is the entries, arranged for one query, and those taken so far.
type selection struct {
	entries []Entry
	files   []changedFile
	byPath  map[Hash][]listing // under both names of a renamed file
	byLink  map[Hash][]*Entry
	// merged has the versions that led to a changed file's version in the base, each with
	// the step that leads on from it, until that step is taken.
	merged map[state]listing
	latest map[Hash]*Entry // the last review of each changed path that is not of those

	taken map[*Entry]bool
}

func newSelection(entries []Entry, files []receipt.File) *selection {
	s := &selection{
		entries: entries,
		byPath:  make(map[Hash][]listing),
		byLink:  make(map[Hash][]*Entry, len(entries)),
		merged:  make(map[state]listing),
		latest:  make(map[Hash]*Entry),
		taken:   make(map[*Entry]bool),
	}
	for i := range entries {
		s.add(&entries[i])
	}
	for _, f := range files {
		path := hash(f.Path)
		changed := changedFile{
			File: f,
			old:  state{path: path, version: versionHash(f.Old)},
			new:  state{path: path, version: versionHash(f.New)},
		}
		s.files = append(s.files, changed)
		s.findMerged(changed)
		s.findLatest(path)
	}
	return s
}

func (s *selection) add(e *Entry) {
	for i, step := range e.Steps {
		l := listing{Step: &e.Steps[i], entry: e}
		s.byPath[step.Path] = append(s.byPath[step.Path], l)
		if step.OldPath != 0 {
			s.byPath[step.OldPath] = append(s.byPath[step.OldPath], l)
		}
	}
	for _, link := range e.Links {
		s.byLink[link] = append(s.byLink[link], e)
	}
}

// arriving returns the steps that lead to a state.
func (s *selection) arriving(at state) (steps []listing) {
	for _, l := range s.byPath[at.path] {
		if l.destination() == at {
			steps = append(steps, l)
		}
	}
	return steps
}

// leaving returns the steps that lead from a state.
func (s *selection) leaving(at state) (steps []listing) {
	for _, l := range s.byPath[at.path] {
		if l.origin() == at {
			steps = append(steps, l)
		}
	}
	return steps
}

// findMerged follows a file's steps back from the base.
func (s *selection) findMerged(f changedFile) {
	s.merged[f.old] = listing{}
	for queue := []state{f.old}; len(queue) > 0; queue = queue[1:] {
		for _, l := range s.arriving(queue[0]) {
			earlier := l.origin()
			_, seen := s.merged[earlier]
			if !seen && l.OldPath == 0 && earlier != f.new && earlier.version != 0 {
				s.merged[earlier] = l
				queue = append(queue, earlier)
			}
		}
	}
}

// findLatest finds the review that a gate names when it says that a file has changed since.
func (s *selection) findLatest(path Hash) {
	var latest *Entry
	for _, l := range slices.Backward(s.byPath[path]) { // the last is most likely the latest
		if !l.Attested || l.Path != path || !l.entry.newerThan(latest) {
			continue
		}
		if _, merged := s.merged[l.destination()]; !merged {
			latest = l.entry
		}
	}
	s.latest[path] = latest
}

// take selects an entry, and all that is needed with it.
func (s *selection) take(e *Entry) {
	if e == nil || s.taken[e] {
		return
	}
	s.taken[e] = true
	for _, link := range e.Links {
		s.takeLinked(link)
	}
	for _, step := range e.Steps {
		if e.newerThan(s.latest[step.Path]) { // or the gate could name it as the nearest miss
			s.takeWayToBase(state{path: step.Path, version: step.New})
		}
	}
}

func (s *selection) takeLinked(link Hash) {
	for _, e := range s.byLink[link] {
		s.take(e)
	}
}

// takeWayToBase takes the steps which show that a version is merged, if it is.
func (s *selection) takeWayToBase(at state) {
	for s.merged[at].entry != nil {
		l := s.merged[at]
		s.merged[at] = listing{}
		s.take(l.entry)
		at = l.destination()
	}
}

func (s *selection) takeChains(drafts bool) {
	var olds, news []state
	for _, f := range s.files {
		olds = append(olds, f.old)
		news = append(news, f.new)
	}
	s.takeWalk(s.arriving, listing.origin, news, olds)
	if drafts {
		s.takeWalk(s.leaving, listing.destination, olds, news)
	}
}

// takeRenamed takes every step of the paths that renames connect with a changed one,
// as the gate weighs those all at once.
func (s *selection) takeRenamed() {
	isRename := func(l listing) bool { return l.OldPath != 0 }
	var queue []Hash
	for _, f := range s.files {
		if slices.ContainsFunc(s.byPath[f.new.path], isRename) {
			queue = append(queue, f.new.path)
		}
	}
	for seen := make(map[Hash]bool); len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		for _, l := range s.byPath[queue[0]] {
			s.take(l.entry)
			if isRename(l) {
				queue = append(queue, l.Path, l.OldPath)
			}
		}
	}
}

// takeWalk takes every step on the way from some starts, and goes no further than
// the stops. It is given the steps that go on from each state, and where each leads.
func (s *selection) takeWalk(from func(state) []listing, to func(listing) state, starts, stops []state) {
	seen := setOf(slices.Concat(starts, stops))
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		for _, l := range from(queue[0]) {
			s.take(l.entry)
			if next := to(l); !seen[next] {
				seen[next] = true
				queue = append(queue, next)
			}
		}
	}
}

func setOf[T comparable](all []T) map[T]bool {
	set := make(map[T]bool, len(all))
	for _, one := range all {
		set[one] = true
	}
	return set
}

func (s *selection) takeTopics(commits []string) {
	var topics []Hash
	for _, commit := range commits {
		topics = append(topics, commitTopic(commit))
	}
	for _, f := range s.files {
		topics = append(topics, nameTopic(f.Path), omissionTopic(f.File))
		for _, blob := range []string{f.Old.Blob, f.New.Blob} {
			if blob != "" {
				topics = append(topics, blobTopic(blob))
			}
		}
	}
	has := setOf(topics)
	for i, e := range s.entries {
		if slices.ContainsFunc(e.Topics, func(topic Hash) bool { return has[topic] }) {
			s.take(&s.entries[i])
		}
	}
}

func (s *selection) takeSameEdits(keys func([]receipt.File) []string) {
	couldAdd := func(l listing) bool {
		return l.Key != 0 && (!s.taken[l.entry] || s.merged[l.destination()].entry != nil)
	}
	var asked []receipt.File
	for _, f := range s.files {
		if slices.ContainsFunc(s.byPath[f.new.path], couldAdd) {
			asked = append(asked, f.File)
		}
	}
	for i, key := range keys(asked) {
		want := hash(key)
		for _, l := range s.byPath[hash(asked[i].Path)] {
			if want != 0 && l.Key == want {
				s.take(l.entry)
				s.takeWayToBase(l.destination())
			}
		}
	}
}
