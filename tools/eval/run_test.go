//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"testing"
)

func TestTheBuiltInCasesLoad(t *testing.T) {
	cases, err := loadCases("")
	must(t, err)
	bugs := slices.DeleteFunc(slices.Clone(cases), regression.isControl)
	if len(cases) != 40 || len(bugs) != 30 {
		t.Errorf("got %d cases, %d with a fix", len(cases), len(bugs))
	}
}

func TestCasesComeFromMessages(t *testing.T) {
	w := newWorld(t)
	w.commit("a", "a", "Again\n\nFixes: "+w.culprit)
	w.commit("b", "b", "Fixes #1234567\n\nFixes: 0123456789ab")
	last := w.commit("c", "c", "Mend it\n\nA regression from\ncommit "+w.control[:9]+".")
	got, err := loadCases(w.write("found.json", w.eval("cases", "--clone", string(w.source))))
	must(t, err)
	want := []regression{
		{Repo: "acme+shop", Culprit: w.culprit, Fix: w.fix},
		{Repo: "acme+shop", Culprit: w.control, Fix: last},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func TestAnIsolatedCommitHasNoFuture(t *testing.T) {
	w := newWorld(t)
	scratch := clone(w.path("scratch"))
	must(t, w.source.isolate(t.Context(), w.culprit, string(scratch)))
	objects, err := scratch.git(t.Context(), "", "cat-file", "--batch-all-objects", "--batch")
	must(t, err)
	contains(t, objects, "start = 0\n", "start = 1\n")
	lacks(t, objects, "LATER", "small", w.fix, w.control)
}

// listing describes every file under dir, so that any write shows.
func listing(t *testing.T, dir string) (all []string) {
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			all = append(all, fmt.Sprint(path, info.Size(), info.ModTime()))
		}
		return err
	}))
	return all
}

func TestARunResumesAndLeavesTheCloneAlone(t *testing.T) {
	w := newWorld(t)
	before := listing(t, string(w.source))
	t.Setenv("STANDIN_FAULT", "signed-out")
	contains(t, w.fails("run"), "agy-signed-out", "2 trials did not finish")
	t.Setenv("STANDIN_FAULT", "")
	t.Setenv("STANDIN_LOG", w.path("log"))
	contains(t, w.eval("run"), "2 trials to run")
	contains(t, w.eval("run"), "0 trials to run")
	contains(t, w.eval("run", "--runs", "2"), "2 trials to run")
	contains(t, w.fails("run", "--arm", "default=--context 1"), "other flags")

	contains(t, read(t, w.path("log")), "start = 1", facts)
	lacks(t, read(t, w.path("log")), "LATER", "Count from zero")
	if !slices.Equal(before, listing(t, string(w.source))) {
		t.Error("the clone was written to")
	}
}

func TestCheckGivesSizesAndRefusals(t *testing.T) {
	w := newWorld(t)
	contains(t, w.eval("check"), "acme/shop@"+w.culprit[:12], "bytes, inline")
	contains(t, w.fails("check", "--", "--max-total-bytes", "10"), "over-budget", "2 cases cannot be reviewed")
}

func TestBadInputIsRefused(t *testing.T) {
	w := newWorld(t)
	contains(t, w.fails("run", "--clones", w.path("{name}")), "no clone of acme/shop")
	contains(t, w.fails("run", "--arm", "../up"), "plain name")
	contains(t, w.fails("run", "--arm", "a", "--arm", "a=--fresh"), "plain name")
	contains(t, w.fails("run", "--exchange", w.root), "inside --exchange")
	contains(t, w.fails("run", "--cases", w.write("short.json", `[{"repo": "a/b", "culprit": "abc"}]`)), "full commit ids")
	contains(t, w.fails("cases", "--clone", string(w.source), "--list", w.write("bad", "HEAD\nnowhere\n")), "bad:2: no commit nowhere")
	contains(t, w.fails("score"), "holds no trials")

	lock, err := lockResults(w.path("results"))
	must(t, err)
	defer lock.Close()
	contains(t, w.fails("run"), "another run")
}
