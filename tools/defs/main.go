// Defs measures how often the look-up "def NAME" gives a whole definition in real code.
//
//	go run ./tools/defs [-seed N] [-names N] LANGUAGE=DIRECTORY...
//
// It lists each directory's definitions with an independent parser, draws distinct
// names at random, and takes one definition of each. An answer is right if, within one
// round, it gives every line of that definition, and adds at most three lines of code
// to it. Each directory must be in a git repository.
//
// C, C++, Java and Ruby need Universal Ctags. Python needs python3. JavaScript and
// TypeScript need node, with the typescript package on NODE_PATH. Ctags gives no last
// line for C#, Rust, PHP and shell, so they need the web-tree-sitter package there, and
// tree-sitter-c-sharp, tree-sitter-rust, tree-sitter-php or tree-sitter-bash.
package main

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/outline"
)

// slack is how many lines of code an answer may add to the reference.
const slack = 3

func main() {
	log.SetFlags(0)
	seed := flag.Uint64("seed", 1, "seed of the draw")
	names := flag.Int("names", 50, "how many names to draw from each directory")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("usage: defs [-seed N] [-names N] LANGUAGE=DIRECTORY...")
	}
	for _, arg := range flag.Args() {
		if err := measure(context.Background(), arg, *seed, *names); err != nil {
			log.Fatalf("%s: %v", arg, err)
		}
	}
}

// measure prints each miss, then the score.
func measure(ctx context.Context, arg string, seed uint64, names int) error {
	name, dir, _ := strings.Cut(arg, "=")
	lang, ok := languages[name]
	if !ok {
		return fmt.Errorf("the language must be one of %s", strings.Join(slices.Sorted(maps.Keys(languages)), ", "))
	}
	sources, err := read(dir, lang.suffixes)
	if err != nil {
		return err
	}
	references, err := lang.list(slices.Sorted(maps.Keys(sources)))
	if err != nil {
		return err
	}

	asker, err := newAsker(ctx, dir)
	if err != nil {
		return err
	}
	defer asker.repo.Close()

	drawn := draw(references, seed, names)
	right := 0
	for _, r := range drawn {
		found := outline.Parse(r.Path, sources[r.Path])
		i := slices.IndexFunc(found, func(d outline.Definition) bool { return matches(d, r, sources[r.Path]) })
		given := false
		if i >= 0 {
			given, err = asker.gives(ctx, r.Path, found[i])
		}
		switch {
		case err != nil:
			return err
		case given:
			right++
		default:
			fmt.Printf("missed %s at %s:%d-%d\n", r.Name, r.Path, r.First, r.Last)
		}
	}
	fmt.Printf("%s: %d of %d right\n", arg, right, len(drawn))
	return nil
}

// read returns the text of each file under dir that has one of the suffixes.
func read(dir string, suffixes []string) (map[string]string, error) {
	sources := make(map[string]string)
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !slices.Contains(suffixes, filepath.Ext(path)) {
			return err
		}
		data, err := os.ReadFile(path)
		sources[path] = string(data)
		return err
	})
	if err == nil && len(sources) == 0 {
		err = fmt.Errorf("no file ends in %s", strings.Join(suffixes, " or "))
	}
	return sources, err
}

// draw returns one definition of each of count names.
func draw(all []reference, seed uint64, count int) []reference {
	byName := make(map[string][]reference)
	for _, r := range all {
		byName[r.Name] = append(byName[r.Name], r)
	}
	names := slices.Sorted(maps.Keys(byName))
	random := rand.New(rand.NewPCG(seed, 0))
	var drawn []reference
	for _, i := range random.Perm(len(names))[:min(count, len(names))] {
		choices := byName[names[i]]
		drawn = append(drawn, choices[random.IntN(len(choices))])
	}
	return drawn
}

// matches reports whether d is the whole of r and little else. What lies above the
// name may be as long as it likes if it looks like comments or attributes.
func matches(d outline.Definition, r reference, text string) bool {
	sameName := strings.ReplaceAll(d.Name, " ", "") == strings.ReplaceAll(r.Name, " ", "") // ctags writes "operator =="
	if !sameName || d.First > r.First || d.Last < r.Last {
		return false
	}
	extra := d.Last - r.Last
	inComment := false
	for _, line := range strings.Split(text, "\n")[d.First-1 : r.First-1] {
		line = strings.TrimSpace(line)
		inComment = inComment || strings.HasPrefix(line, "/*")
		if !inComment && line != "" && !strings.ContainsAny(line[:1], "/#@[") {
			extra++
		}
		inComment = inComment && !strings.Contains(line, "*/")
	}
	return extra <= slack
}
