package outline_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/agy-review/agy-review/internal/outline"
)

var update = flag.Bool("update", false, "rewrite testdata/definitions.txt")

func sources(t testing.TB) []txtar.File {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/sources.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func describe(d outline.Definition) string {
	kind := [...]string{"function", "type", "value"}[d.Kind]
	if d.Stub {
		kind += " stub"
	}
	return fmt.Sprintf("%d:%d-%d %s %s", d.First, d.Line, d.Last, kind, strings.TrimPrefix(d.Owner+"."+d.Name, "."))
}

func TestDefinitions(t *testing.T) {
	var got strings.Builder
	for _, f := range sources(t) {
		fmt.Fprintln(&got, f.Name)
		for _, d := range outline.Parse(f.Name, string(f.Data)) {
			fmt.Fprintln(&got, " ", describe(d))
		}
	}
	const path = "testdata/definitions.txt"
	if *update {
		if err := os.WriteFile(path, []byte(got.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if got.String() != string(want) {
		t.Errorf("the definitions differ from %s; run with -update and read the diff", path)
	}
}

func TestEnclosingFunction(t *testing.T) {
	for _, f := range sources(t) {
		above, _, _ := strings.Cut(string(f.Data), "HERE")
		d, ok := outline.Enclosing(outline.Parse(f.Name, string(f.Data)), strings.Count(above, "\n")+1)
		if !ok || d.Name != "target" {
			t.Errorf("%s: got %s", f.Name, describe(d))
		}
	}
}

func TestEnclosingPrefersTheInnermostFunction(t *testing.T) {
	all := outline.Parse("a.py", "class A:\n x = 1\n def f():\n  class B:\n   y = 2\n  def g():\n   pass\n\nrun()\n")
	for i, want := range []string{"A", "x", "f", "f", "f", "g", "g", "", ""} {
		if d, ok := outline.Enclosing(all, i+1); d.Name != want || ok != (want != "") {
			t.Errorf("line %d: got %q, %v; want %q", i+1, d.Name, ok, want)
		}
	}
}

func TestHowAFileIsSavedMakesNoDifference(t *testing.T) {
	for _, f := range sources(t) {
		text := string(f.Data)
		want := outline.Parse(f.Name, text)
		for form, saved := range map[string]string{
			"CRLF":             strings.ReplaceAll(text, "\n", "\r\n"),
			"byte order mark":  "\uFEFF" + text,
			"no final newline": strings.TrimSuffix(text, "\n"),
		} {
			if got := outline.Parse(f.Name, saved); !slices.Equal(got, want) {
				t.Errorf("%s with %s:\n got %v\nwant %v", f.Name, form, got, want)
			}
		}
	}
}

func TestProseHasNoDefinitions(t *testing.T) {
	if got := outline.Parse("README.md", "The function parse reads it.\n"); got != nil {
		t.Errorf("got %v", got)
	}
}

// checkRanges parses any text, and fails unless the definitions are in order and inside it.
func checkRanges(t *testing.T, name, text string) {
	t.Helper()
	lines := strings.Count(text, "\n") + 1
	previous := 1
	for _, d := range outline.Parse(name, text) {
		if d.First < 1 || d.First > d.Line || d.Line > d.Last || d.Last > lines || d.Line < previous {
			t.Fatalf("%s: %s is out of place in %q", name, describe(d), text)
		}
		previous = d.Line
	}
}

func TestDamagedSourcesGiveSoundRanges(t *testing.T) {
	files := sources(t)
	random := rand.New(rand.NewPCG(1, 0))
	for range 5000 {
		f := files[random.IntN(len(files))]
		text := string(f.Data)
		for range 1 + random.IntN(4) {
			other := files[random.IntN(len(files))].Data
			from := random.IntN(len(other) - 10)
			cut := random.IntN(len(text) + 1)
			resume := min(len(text), cut+random.IntN(1<<random.IntN(11)))
			text = text[:cut] + string(other[from:from+random.IntN(10)]) + text[resume:]
		}
		checkRanges(t, f.Name, text)
	}
}

func FuzzParse(f *testing.F) {
	files := sources(f)
	for i, file := range files {
		f.Add(uint8(i), string(file.Data))
	}
	f.Fuzz(func(t *testing.T, i uint8, text string) {
		checkRanges(t, files[int(i)%len(files)].Name, text)
	})
}

func BenchmarkParse(b *testing.B) {
	for _, f := range sources(b) {
		text := strings.Repeat(string(f.Data), 30)
		b.Run(f.Name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				outline.Parse(f.Name, text)
			}
		})
	}
}
