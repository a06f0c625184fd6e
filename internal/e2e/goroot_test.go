//go:build unix

package e2e

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Real changes come from Go's own source, which holds many files that were
// copied from one another and then grew apart.

// relatedDirs are pairs of directories whose files of the same name are related.
var relatedDirs = map[string]string{
	"cmd/compile/internal/types2": "go/types",
	"cmd/compile/internal/amd64":  "cmd/compile/internal/arm64",
	"cmd/internal/obj/arm":        "cmd/internal/obj/arm64",
	"cmd/internal/obj/mips":       "cmd/internal/obj/loong64",
	"cmd/link/internal/amd64":     "cmd/link/internal/arm64",
	"compress/zlib":               "compress/gzip",
	"encoding/base32":             "encoding/base64",
	"encoding/json":               "encoding/json/v2",
	"go/scanner":                  "text/scanner",
	"math/rand":                   "math/rand/v2",
	"strings":                     "bytes",
	"text/template":               "html/template",
}

// relatedPorts are pairs of words that tell the variants of one file apart.
var relatedPorts = map[string]string{
	"_linux": "_freebsd", "_netbsd": "_openbsd", "_unix": "_windows", "_darwin": "_plan9",
	"_amd64": "_arm64", "_386": "_arm", "_ppc64x": "_s390x", "_riscv64": "_loong64",
}

// A filePair is two versions of a file. An empty one stands for no file.
type filePair struct{ name, before, after string }

// differingBytes returns the size of the lines that only one of the two has.
func (p filePair) differingBytes() int {
	surplus := make(map[string]int)
	for line := range strings.Lines(p.before) {
		surplus[line]++
	}
	for line := range strings.Lines(p.after) {
		surplus[line]--
	}
	size := 0
	for line, n := range surplus {
		size += max(n, -n) * len(line)
	}
	return size
}

// realPairs returns the related files that differ, in the order of their names.
func realPairs(t testing.TB) []filePair {
	t.Helper()
	pairs, err := findRealPairs()
	must(t, err)
	if len(pairs) < 500 {
		t.Fatalf("Go's source has only %d pairs of related files", len(pairs))
	}
	return slices.Clone(pairs)
}

var findRealPairs = sync.OnceValues(func() ([]filePair, error) {
	out, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	src := os.DirFS(filepath.Join(strings.TrimSpace(string(out)), "src"))
	exists, err := sourceFiles(src)
	if err != nil {
		return nil, err
	}
	read := func(name string) (string, error) {
		if !exists[name] {
			return "", nil
		}
		data, err := fs.ReadFile(src, name)
		return string(data), err
	}

	var pairs []filePair
	older := olderNames(exists)
	for _, name := range slices.Sorted(maps.Keys(older)) {
		pair := filePair{name: name}
		if pair.before, err = read(older[name]); err != nil {
			return nil, err
		}
		if pair.after, err = read(name); err != nil {
			return nil, err
		}
		if pair.before != pair.after && !isGenerated(pair.before) && !isGenerated(pair.after) {
			pairs = append(pairs, pair)
		}
	}
	return pairs, nil
})

// sourceFiles returns the Go and assembly files that no review leaves out for their place.
func sourceFiles(src fs.FS) (map[string]bool, error) {
	exists := make(map[string]bool)
	err := fs.WalkDir(src, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == "testdata" || entry.Name() == "vendor" {
			return fs.SkipDir
		}
		if ext := path.Ext(name); !entry.IsDir() && (ext == ".go" || ext == ".s") {
			exists[name] = true
		}
		return nil
	})
	return exists, err
}

// olderNames maps each file to the one that plays its older version. Between two
// directories one of them may be absent, which makes an addition or a deletion.
func olderNames(exists map[string]bool) map[string]string {
	older := make(map[string]string)
	for _, name := range slices.Sorted(maps.Keys(exists)) {
		dir, base := path.Dir(name), path.Base(name)
		for _, from := range slices.Sorted(maps.Keys(relatedPorts)) {
			variant := path.Join(dir, strings.Replace(base, from, relatedPorts[from], 1))
			if variant != name && exists[variant] {
				older[variant] = name
			}
		}
		for from, to := range relatedDirs {
			if dir == from || dir == to {
				older[path.Join(to, base)] = path.Join(from, base)
			}
		}
	}
	return older
}

var generatedMark = regexp.MustCompile(`(?i)DO NOT EDIT|@generated`)

// isGenerated reports whether a review might leave a file out for its header.
func isGenerated(content string) bool {
	return generatedMark.MatchString(content[:min(len(content), 1000)])
}

// layOver commits the older side of some pairs, and leaves their newer side in the
// working tree. It takes pairs until the lines that differ come to about size bytes.
func (w *world) layOver(pairs []filePair, size int) {
	w.t.Helper()
	var taken []filePair
	for _, pair := range pairs {
		differing := pair.differingBytes()
		if differing == 0 || differing > size {
			continue
		}
		taken = append(taken, pair)
		size -= differing
		if size < 20 || len(taken) > 1 && size < differing/8 && size < 10_000 {
			break
		}
	}
	if len(taken) == 0 {
		w.t.Fatalf("no pair of files differs by %d bytes or less", size)
	}
	w.layPairs(taken)
}

// layPairs commits the older side of each pair, and leaves its newer side in the working tree.
func (w *world) layPairs(pairs []filePair) {
	w.t.Helper()
	put := func(name, content string) {
		if content == "" {
			must(w.t, os.RemoveAll(w.path(name)))
			return
		}
		w.write(name, content)
	}
	for _, pair := range pairs {
		put(pair.name, pair.before)
	}
	w.git("add", "-A")
	w.git("commit", "-qm", "The older version", "--allow-empty")
	for _, pair := range pairs {
		put(pair.name, pair.after)
	}
}
