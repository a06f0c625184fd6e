//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"
)

// golden compares turns with testdata/golden/NAME.txt.
func golden(t *testing.T, name string, turns ...string) {
	t.Helper()
	got := strings.Join(turns, "\n________________ next turn ________________\n\n")
	path := filepath.Join(projectRoot, "testdata", "golden", name+".txt")
	if updating() {
		must(t, os.WriteFile(path, []byte(got), 0o644))
	}
	want, err := os.ReadFile(path)
	must(t, err)
	if d := diff.Diff(path, want, "got", []byte(got)); d != nil {
		t.Errorf("%s\nIf that is meant, run the tests with AGY_REVIEW_TEST_UPDATE=1.", d)
	}
}

// goldenWorld has a branch on which every section of the prompt has something to say.
func goldenWorld(t *testing.T) *world {
	w := newWorld(t)
	w.write("go.mod", "module example.com/a\n\ngo 1.26\n")
	w.write(".agy-review.toml", "facts = [\"docs/facts.md\"]\n")
	w.write("docs/facts.md", "This runs on Linux only.\n")
	w.commit("Set up")
	w.git("switch", "-qc", "topic")
	w.write("a.go", "package a\n\nfunc A() int {\n\treturn B() + 1 // one more than B, as the caller expects\n}\n")
	w.write("go.sum", "not shown\n")
	w.commit("Derive A from B\n\nThe two must stay in step.")
	return w
}

var goldenFlags = []string{"--base", "main", "--decided", "B stays as it is.", "error", "paths", "--focus", "overflow", "naming", "--attach", "b.go"}

func TestGoldenPrompts(t *testing.T) {
	t.Parallel()
	w := goldenWorld(t)
	golden(t, "inline", w.prompt(goldenFlags...)...)

	for name, args := range map[string][]string{
		"plan": {"plan", w.scratch("# Plan\n\nDerive A from B.\n"), "--facts", "Go 1.26", "rollback"},
		"diff": {"diff", w.scratch(w.git("diff", "--full-index", "main", "--", "a.go") + "\n")},
	} {
		w.run(0, append(args, "--dry-run", "--dump", "../"+name)...)
		golden(t, name, w.dumped("../"+name)...)
	}

	w.needing("def B\nuses B(").review(append(goldenFlags, "--dump", "../lookup")...)
	golden(t, "lookup", w.dumped("../lookup")[1])

	w.saying(rework).review("--base", "main")
	w.appendTo("a.go", "\n// Fixed.\n")
	golden(t, "round", w.prompt("--after", "last")...)

	w.write("table.go", distinctLines("entry", 2500))
	golden(t, "fed", w.prompt(append(goldenFlags, "--max-prompt-bytes", "3600", "--seal-bytes", "1024")...)...)
	w.write("z/other.go", distinctLines("other", 2500))
	golden(t, "batch", w.prompt("--base", "main", "--split", "--max-total-bytes", "7000")[0])
}

func TestGoldenContext(t *testing.T) {
	t.Parallel()
	sources, err := txtar.ParseFile(filepath.Join(projectRoot, "testdata", "golden", "sources.txtar"))
	must(t, err)
	w := emptyWorld(t)
	marker := regexp.MustCompile(` (//|#)EDIT`)
	for _, f := range sources.Files {
		w.write(f.Name, marker.ReplaceAllString(string(f.Data), ""))
	}
	w.commit("start")
	for _, f := range sources.Files {
		w.write(f.Name, marker.ReplaceAllString(string(f.Data), " $1 edited"))
	}
	wide, narrow := w.prompt("--lookups=0")[0], w.prompt("--lookups=0", "--context", "3")[0]
	golden(t, "context-wide", wide)
	golden(t, "context-fallback", narrow)

	// One byte short of room for the wide prompt, it falls back to three lines.
	for _, limit := range []string{"--max-prompt-bytes", "--max-total-bytes"} {
		equal(t, limit+" that fits", w.prompt("--lookups=0", limit, strconv.Itoa(len(wide)))[0], wide)
		equal(t, limit+" that does not", fmt.Sprint(w.prompt("--lookups=0", limit, strconv.Itoa(len(wide)-1))), fmt.Sprint([]string{narrow}))
	}

	// The receipt's entries do not depend on the width.
	var entries []string
	for _, flags := range [][]string{nil, {"--context", "0"}, {"--context", "20"}} {
		_, files, _ := strings.Cut(w.read(w.review(flags...).Receipt.Path), `"files"`)
		contains(t, files, `"key"`)
		entries = append(entries, files)
	}
	equal(t, "entries with --context 0", entries[1], entries[0])
	equal(t, "entries with --context 20", entries[2], entries[0])
}
