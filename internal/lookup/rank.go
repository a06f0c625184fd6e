package lookup

import (
	"cmp"
	"path"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// A class is how much a file can say about behaviour, from the most.
type class int

const (
	code class = iota
	test
	prose
)

var (
	testPath  = text.Pattern(`(?i)(?:^|/)(?:tests?|testing|test-?data|specs?|__tests__|fixtures?|examples?|samples?)/|(?:^|/)test_|[._-](?:test|spec)s?\.\w+$|(?-i:[a-z]Tests?\.\w+$)`)
	prosePath = text.Pattern(`(?i)(?:^|/)(?:docs?|documentation)/|\.(?:md|mdx|rst|adoc|txt|po|pot|[1-9])$|(?:^|/)(?:changelog|changes|news|readme|release-notes)[^/.]*$`)
)

func classify(file string) class {
	switch {
	case prosePath().MatchString(file):
		return prose
	case testPath().MatchString(file):
		return test
	}
	return code
}

// A ranking orders files by their class, and then from the nearest to the change.
type ranking struct {
	changed map[string]bool // the files in this conversation
	below   map[string]int  // for each directory above one, how far below it the nearest lies
	known   map[string]rank
}

type rank struct {
	class    class
	distance int
}

func (s Server) ranking() ranking {
	r := ranking{changed: make(map[string]bool), below: make(map[string]int), known: make(map[string]rank)}
	for _, f := range s.Sent {
		r.changed[f.Path] = true
		for dir, depth := f.Path, 0; dir != "."; depth++ {
			dir = path.Dir(dir)
			if nearest, seen := r.below[dir]; !seen || depth < nearest {
				r.below[dir] = depth
			}
		}
	}
	return r
}

func (r ranking) compare(a, b string) int {
	x, y := r.of(a), r.of(b)
	return cmp.Or(cmp.Compare(x.class, y.class), cmp.Compare(x.distance, y.distance), strings.Compare(a, b))
}

func (r ranking) of(file string) rank {
	known, ok := r.known[file]
	if !ok {
		known = rank{class: classify(file), distance: r.distance(file)}
		r.known[file] = known
	}
	return known
}

// distance counts the directories between a file and the nearest changed one.
func (r ranking) distance(file string) int {
	if r.changed[file] {
		return 0
	}
	up := 1
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if down, above := r.below[dir]; above {
			return up + down
		}
		up++
	}
	return up + r.below["."]
}
