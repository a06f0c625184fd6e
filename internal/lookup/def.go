package lookup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/outline"
	"github.com/agy-review/agy-review/internal/text"
)

const (
	maxDefinitionsKept = 200
	maxPlacesListed    = 30
	hitsInsteadOfDef   = 15
)

// A definition is one that a request has matched.
type definition struct {
	outline.Definition
	path  string
	owned bool // it has the owner that was asked for
	class class
}

// def serves the definitions of a name. Where there are none, it tries the old
// side of the changed files, and then gives the first lines that hold the name.
func (s Server) def(ctx context.Context, out *section, rest string) error {
	what, scope := s.splitScope(ctx, s.withoutRemarkOnScope(ctx, rest))
	if before, after, scoped := strings.Cut(what, " in "); scoped { // a name has no "in"
		what, scope = before, cleanPath(after)
	}
	wanted := parseName(what)
	if wanted.bare == "" {
		return errors.New("there is no name to look for")
	}
	var found []definition
	files := 0
	search := git.Search{Text: wanted.bare, Word: inName(wanted.bare[0]) && inName(wanted.bare[len(wanted.bare)-1]), In: scope}
	_, err := s.Trees.Search(ctx, search, s.ranking().compare, func(path, body string) bool {
		if !holdsWord(body, wanted.bare) { // git's whole word was inside a secret
			return true
		}
		found = keepBest(append(found, definitionsIn(path, body, wanted)...))
		files++
		return files < maxFilesSearched
	})
	if err != nil {
		return about(scope, err)
	}
	if len(found) > 0 {
		return s.listDefinitions(ctx, out, capture.New, found, wanted)
	}
	if found = s.removedDefinitions(ctx, wanted, scope); len(found) > 0 {
		out.say("The change removes it. This is from before the change.")
		return s.listDefinitions(ctx, out, capture.Old, found, wanted)
	}
	out.say("No definition of %q was found. It may come from a dependency or a macro.", wanted.bare)
	_, err = s.search(ctx, out, wanted.bare, scope, hitsInsteadOfDef)
	return err
}

func definitionsIn(path, body string, wanted name) []definition {
	var found []definition
	for _, d := range outline.Parse(path, body) {
		if strings.Trim(d.Name, "#!") != strings.Trim(wanted.bare, "#!") {
			continue
		}
		// The names are parts of the file's text, which must not be kept alive.
		d.Name = strings.Clone(d.Name)
		d.Owner = strings.Clone(d.Owner)
		found = append(found, definition{Definition: d, path: path, owned: wanted.ownedBy(d, path), class: classify(path)})
	}
	return found
}

// ownedBy reports whether a definition is in the type, or failing one in the
// package or module, that the name gives.
func (n name) ownedBy(d outline.Definition, path string) bool {
	if d.Owner != "" {
		return parseName(d.Owner).bare == n.owner
	}
	return n.owner != "" && holdsWord(path, n.owner)
}

// keepBest sorts definitions that were found from the nearest, and drops the last.
func keepBest(found []definition) []definition {
	later := func(isLater bool) int {
		if isLater {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(found, func(a, b definition) int {
		return cmp.Or(
			later(!a.owned)-later(!b.owned),
			later(a.class == prose)-later(b.class == prose),
			later(a.Stub)-later(b.Stub),
			cmp.Compare(a.class, b.class),
		)
	})
	return found[:min(len(found), maxDefinitionsKept)]
}

func (s Server) removedDefinitions(ctx context.Context, wanted name, scope string) []definition {
	var found []definition
	for _, f := range s.Changed {
		path := cmp.Or(f.OldPath, f.Path)
		if !strings.Contains(f.Patch, wanted.bare) || !inScope(path, scope) {
			continue
		}
		if body, err := s.Trees.Read(ctx, capture.Old, path); err == nil {
			found = keepBest(append(found, definitionsIn(path, body, wanted)...))
		}
	}
	return found
}

func (s Server) listDefinitions(ctx context.Context, out *section, side capture.Side, found []definition, wanted name) error {
	if found[0].owned {
		found = slices.DeleteFunc(found, func(d definition) bool { return !d.owned })
	} else if wanted.owner != "" {
		out.say("None is in %q, so these are all of that name.", wanted.owner)
	}
	count := text.Count(len(found), "definition")
	if len(found) == maxDefinitionsKept {
		count = "At least " + count
	}
	out.say("%s, nearest to the change first.", count)
	verb := "file"
	if side == capture.Old {
		verb = "old"
	}
	// With several, their places come first, so that a cut hides none.
	if len(found) > 1 {
		for _, d := range found[:min(len(found), maxPlacesListed)] {
			out.add(d.heading(verb))
		}
	}
	for _, d := range found {
		if out.full() {
			break
		}
		body, err := s.Trees.Read(ctx, side, d.path)
		if err != nil {
			return about(d.path, err)
		}
		lines := slices.Collect(strings.Lines(body))
		out.add(d.heading(verb))
		out.addLines(verb, d.path, lines, span{from: d.First, to: min(d.Last, len(lines))})
	}
	return nil
}

func (d definition) heading(verb string) line {
	words := fmt.Sprintf("  %s:%d-%d %s", text.Path(d.path), d.First, d.Last, text.Clip(qualified(d.Definition), maxHitBytes))
	if d.Stub {
		words += " (declaration only)"
	}
	return line{text: words, path: d.path, next: fileRequest(verb, d.path, span{from: d.First, to: d.Last})}
}

func qualified(d outline.Definition) string {
	return strings.Join(strings.Fields(strings.TrimPrefix(d.Owner+"."+d.Name, ".")), " ")
}
