//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestMain puts agy-review and the stand-in agy on PATH, with a home of their own.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "agy-review-eval-test-")
	if err == nil {
		err = install(dir)
	}
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	os.RemoveAll(dir)
	os.Exit(code)
}

func install(dir string) error {
	programs := map[string]string{
		"agy-review": "../../cmd/agy-review",
		"agy":        "../../internal/reviewer/standin/standin-agy",
	}
	for name, source := range programs {
		out, err := exec.Command("go", "build", "-o", filepath.Join(dir, name), source).CombinedOutput()
		if err != nil {
			return fmt.Errorf("go build: %w\n%s", err, out)
		}
	}
	path := dir + ":" + os.Getenv("PATH")
	os.Clearenv()
	if err := os.Setenv("HOME", dir); err != nil {
		return err
	}
	return os.Setenv("PATH", path)
}

// A world is a repository with a culprit, a control and the culprit's fix, in
// that order, and the case list for them.
type world struct {
	t       *testing.T
	root    string
	source  clone
	culprit string
	control string
	fix     string
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, root: t.TempDir()}
	w.source = clone(w.path("acme+shop"))
	w.write("acme+shop/README", "A shop.\n")
	w.git("init")
	w.commit("sum.go", "package shop\n\nconst start = 0\n", "Start")
	w.culprit = w.commit("sum.go", "package shop\n\nconst start = 1\n", "Count from one")
	w.control = w.commit("README", "A small shop.\n", "Say how large")
	w.fix = w.commit("sum.go", "package shop\n\nconst start = 0 // LATER\n", "Count from zero\n\nFixes: "+w.culprit[:10])
	list := w.write("list", fmt.Sprintf("\uFEFF# ours\r\n%s %s\r\n\r\n%s # a control\r\n", w.culprit[:8], w.fix, w.control))
	w.write("cases.json", w.eval("cases", "--clone", string(w.source), "--repo", "acme/shop", "--list", list))
	return w
}

func (w *world) path(name string) string { return filepath.Join(w.root, name) }

func (w *world) write(name, content string) string {
	w.t.Helper()
	must(w.t, save(w.path(name), []byte(content)))
	return w.path(name)
}

func (w *world) git(args ...string) string {
	w.t.Helper()
	out, err := w.source.git(w.t.Context(), "", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	must(w.t, err)
	return out
}

func (w *world) commit(file, content, message string) string {
	w.write("acme+shop/"+file, content)
	w.git("add", ".")
	w.git("commit", "-m", message)
	return w.git("rev-parse", "HEAD")
}

// command returns a command's arguments, with the flags that point it at this world.
func (w *world) command(name string, args ...string) []string {
	cases := "--cases=" + w.path("cases.json")
	clones := "--clones=" + w.path("{owner}+{name}")
	results := "--results=" + w.path("results")
	packets := "--packets=" + w.path("packets")
	flags := map[string][]string{
		"check": {cases, clones},
		"run":   {cases, clones, results},
		"judge": {clones, results, packets},
		"score": {results, packets},
	}
	return append(append([]string{name}, flags[name]...), args...)
}

func (w *world) eval(name string, args ...string) string {
	w.t.Helper()
	var out bytes.Buffer
	if err := dispatch(w.t.Context(), w.command(name, args...), &out); err != nil {
		w.t.Fatalf("eval %s: %v\n%s", name, err, &out)
	}
	return out.String()
}

// fails returns what a command that must fail printed, and its error.
func (w *world) fails(name string, args ...string) string {
	w.t.Helper()
	var out bytes.Buffer
	err := dispatch(w.t.Context(), w.command(name, args...), &out)
	if err == nil {
		w.t.Fatalf("eval %s %q did not fail:\n%s", name, args, &out)
	}
	return out.String() + err.Error()
}

// blockWith makes the stand-in give these blocking findings.
func (w *world) blockWith(findings ...string) {
	review := "### Verdict\nREWORK - scripted.\n\n### Blocking\n- " + strings.Join(findings, "\n- ") +
		"\n\n### Non-blocking\n- sum.go:1 - a nit\n\n### Questions\nnone\n"
	w.t.Setenv("STANDIN_REVIEW", w.write("review.md", review))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func contains(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

func lacks(t *testing.T, got string, unwanted ...string) {
	t.Helper()
	for _, s := range unwanted {
		if strings.Contains(got, s) {
			t.Errorf("want no %q in:\n%s", s, got)
		}
	}
}
