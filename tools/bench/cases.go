//go:build unix

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A change is made from the Go toolchain's own source files, so it is real code.
type change struct {
	name      string
	untouched int // committed files that stay as they are
	edited    int // committed files that get one line changed
	added     int // untracked files
	bytes     int // of diff: half from files with every 40th line changed, half from new files
	flags     []string
}

var (
	oneConversation = []string{"--max-total-bytes", "50000000"}
	split           = []string{"--split", "--max-turns", "100000"}
)

// The last two cases differ only in size.
var cases = []change{
	{name: "one line", untouched: 100, edited: 1},
	{name: "five lines in 10,000 files", untouched: 10_000, edited: 5},
	{name: "1,000 untracked files", untouched: 100, added: 1000, flags: oneConversation},
	{name: "1 MB", bytes: mb, flags: oneConversation},
	{name: "10 MB, `--split`", bytes: 10 * mb, flags: split},
	{name: "100 MB, `--split`", bytes: 100 * mb, flags: split},
}

// make returns a repository with the change in its working tree.
func (c change) make(b bench) (string, error) {
	dir := filepath.Join(b.root, strings.NewReplacer(" ", "-", ",", "", "`", "").Replace(c.name))
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	names, err := goSources()
	if err != nil {
		return "", err
	}
	t := tree{dir: dir, sources: names}
	for range c.untouched {
		t.add(2000)
	}
	edits := make(map[string]int) // the spacing of the edits in each file; 0 for one edit
	for range c.edited {
		name, _ := t.add(0)
		edits[name] = 0
	}
	for size := 0; size < c.bytes/2 && t.err == nil; {
		name, n := t.add(0)
		edits[name], size = 40, size+n*9/40 // a hunk shows about nine lines
	}
	git := func(args ...string) {
		_, err := b.once(dir, nil, "git", append([]string{"-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"}, args...)...)
		t.err = cmp.Or(t.err, err)
	}
	git("init", "-q", "-b", "main")
	git("add", "-A")
	git("commit", "-qm", "start")
	git("gc", "-q")

	for name, spacing := range edits {
		t.edit(name, spacing)
	}
	for range c.added {
		t.add(1000)
	}
	for size := 0; size < c.bytes/2 && t.err == nil; {
		_, n := t.add(0)
		size += n
	}
	return dir, t.err
}

// A tree writes source files in turn, as further copies once it runs out.
type tree struct {
	dir     string
	sources []string
	n       int
	err     error
}

// add writes the next file, cut to about limit bytes if that is not 0.
func (t *tree) add(limit int) (name string, size int) {
	source := t.sources[t.n%len(t.sources)]
	_, relative, _ := strings.Cut(source, "/src/")
	name = filepath.Join(t.dir, fmt.Sprint("copy", t.n/len(t.sources)), relative)
	data, err := os.ReadFile(source)
	if t.n++; 0 < limit && limit < len(data) {
		data = data[:bytes.LastIndexByte(data[:limit], '\n')+1]
	}
	data = fmt.Appendf(data, "// File %d.\n", t.n) // so that no two blobs are equal
	// A file as new as the index would have to be read again on every run.
	old := time.Now().Add(-time.Hour)
	t.err = errors.Join(t.err, err, os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, data, 0o600), os.Chtimes(name, old, old))
	return name, len(data)
}

func (t *tree) edit(name string, spacing int) {
	data, err := os.ReadFile(name)
	lines := bytes.Split(data, []byte("\n"))
	for i := range lines {
		if spacing == 0 && i == len(lines)/2 || spacing > 0 && i%spacing == spacing/2 {
			lines[i] = append(bytes.Clone(lines[i]), " // edited"...)
		}
	}
	t.err = errors.Join(t.err, err, os.WriteFile(name, bytes.Join(lines, []byte("\n")), 0o600))
}

// goSources returns the toolchain's Go files of up to 100 kB.
func goSources() (names []string, err error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	err = filepath.WalkDir(strings.TrimSpace(string(root))+"/src/", func(name string, d fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || d.IsDir() {
			return err
		}
		info, err := d.Info()
		if err == nil && info.Size() <= 100_000 {
			names = append(names, name)
		}
		return err
	})
	return names, err
}
