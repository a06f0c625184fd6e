//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/internal/patch"
	"github.com/agy-review/agy-review/internal/result"
)

// notebookOf returns a notebook as Jupyter saves it, with a plot under its second cell.
func notebookOf(t *testing.T, plot, divisor string, printed int) string {
	t.Helper()
	quoted := func(lines ...string) string {
		data, err := json.MarshalIndent(lines, "   ", " ")
		must(t, err)
		return string(data)
	}
	return `{
 "cells": [
  {
   "cell_type": "markdown",
   "metadata": {},
   "source": ` + quoted("# Sales") + `
  },
  {
   "cell_type": "code",
   "execution_count": ` + fmt.Sprint(printed) + `,
   "metadata": {"tags": ["parameters"]},
   "outputs": [
    {"name": "stdout", "output_type": "stream", "text": ` + quoted(strings.SplitAfter(strings.Repeat("PRINTED\n", printed), "\n")...) + `},
    {"data": {"image/png": "` + strings.Repeat(plot, 100_000/len(plot)) + `"}, "metadata": {}, "output_type": "display_data"}
   ],
   "source": ` + quoted("total = sum(rows)\n", "\n", `mean = total / `+divisor+"\n", `plot("mean")`) + `
  },
  {
   "cell_type": "code",
   "metadata": {},
   "outputs": [],
   "source": ` + quoted("save(mean)") + `
  }
 ],
 "metadata": {"kernelspec": {"name": "python3"}},
 "nbformat": 4,
 "nbformat_minor": 5
}
`
}

func lineOf(file, words string) int {
	return strings.Count(file[:strings.Index(file, words)], "\n") + 1
}

func citing(w *world, place string) result.Finding {
	w.t.Helper()
	return w.saying(strings.Replace(rework, "a.go:4", place, 1)).review("--fresh").Findings[0]
}

func TestNotebookIsReviewedAsItsCells(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	before := notebookOf(t, "OLDPLOT", "len(rows)", 1)
	after := notebookOf(t, "NEWPLOT", "len(cols)", 40)
	w.write("n.ipynb", before)
	w.commit("notebook")
	w.write("n.ipynb", after)

	_, sent := capturePlan(w)
	lacks(t, sent, "PLOT", "PRINTED", "save(mean)")
	edited := lineOf(after, "len(cols)")
	contains(t, sent, "its outputs are left out: stdout, image/png)", fmt.Sprintf(`@@ -%d,5 +%d,5 @@ cell 2
 #--- code cell; tags: parameters; outputs: stdout, image/png
 total = sum(rows)
 
-mean = total / len(rows)
+mean = total / len(cols)
 plot("mean")
`, lineOf(before, "len(rows)")-3, edited-3))

	f := citing(w, fmt.Sprint("n.ipynb:", edited))
	equal(t, "citation", f.Citation, result.InChange)
	equal(t, "line", f.Line, edited)
	equal(t, "excerpt", f.Excerpt[0].Text, "mean = total / len(cols)")
}

// randomNotebook returns some of a fixed series of lines, in cells with outputs of any length.
func randomNotebook(t *testing.T, random *rand.Rand) string {
	t.Helper()
	type output struct {
		Text []string `json:"text"`
	}
	type cell struct {
		Kind    string   `json:"cell_type"`
		Outputs []output `json:"outputs"`
		Source  []string `json:"source"`
	}
	var cells []cell
	for i := range 40 {
		if i == 0 || random.IntN(6) == 0 {
			cells = append(cells, cell{Kind: "code", Outputs: []output{{Text: make([]string, random.IntN(5))}}, Source: []string{}})
		}
		if last := &cells[len(cells)-1]; random.IntN(8) > 0 {
			last.Source = append(last.Source, fmt.Sprintf("step_%02d()\n", i))
		}
	}
	data, err := json.MarshalIndent(cells, " ", " ")
	must(t, err)
	return `{"nbformat": 4, "cells": ` + string(data) + "}\n"
}

func TestNotebookHunksHaveTheFilesLines(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	random := rand.New(rand.NewPCG(1, 7))
	versions := [2]map[string]string{{}, {}}
	for side := range versions {
		for i := range 20 {
			name := fmt.Sprint(i, ".ipynb")
			versions[side][name] = randomNotebook(t, random)
			w.write(name, versions[side][name])
		}
		w.commit("notebooks")
	}
	_, sent := capturePlan(w, "--commit", "HEAD")
	files := patch.Parse(captureDiff(sent))
	equal(t, "files", len(files), 20)
	for _, f := range files {
		before, after := versions[0][f.Path], versions[1][f.Path]
		for _, h := range f.Hunks {
			oldLine, newLine := h.Old, h.New
			for _, line := range h.Lines {
				step := strings.TrimSpace(line[1:])
				isSource := strings.HasPrefix(step, "step_")
				if isSource && (line[0] != '+' && lineOf(before, step) != oldLine || line[0] != '-' && lineOf(after, step) != newLine) {
					t.Fatalf("%s is misplaced in:\n%s", step, f)
				}
				if line[0] != '+' {
					oldLine++
				}
				if line[0] != '-' {
					newLine++
				}
			}
		}
		for i := range 40 {
			if step := fmt.Sprintf("step_%02d()", i); strings.Contains(after, step) && !strings.Contains(before, step) {
				contains(t, f.String(), "\n+"+step+"\n")
			}
		}
	}
}

func TestNotebookOnOneLineIsCitedThere(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("n.ipynb", `{"cells":[{"cell_type":"code","source":"a = 1\nb = 0\nc = a / b"}],"nbformat":4}`)
	_, sent := capturePlan(w)
	contains(t, sent, "@@ -0,0 +1,4 @@ cell 1\n+#--- code cell\n+a = 1\n+b = 0\n+c = a / b\n")
	f := citing(w, "n.ipynb:4")
	equal(t, "place", fmt.Sprintf("%s %d %s", f.Citation, f.Line, f.Excerpt[0].Text), fmt.Sprint(result.InChange, " 1 c = a / b"))
}

func TestNotebookThatWasOnlyRunAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("n.ipynb", notebookOf(t, "OLDPLOT", "2", 1))
	w.commit("notebook")
	w.git("switch", "-qc", "work")
	w.write("n.ipynb", captureCRLF(notebookOf(t, "NEWPLOT", "2", 9)))
	w.commit("run")
	w.review("--base", "main")
	contains(t, w.turns()[0].Message, "n.ipynb (modified; a notebook")
	lacks(t, w.turns()[0].Message, "@@ -")
	w.gate(0, "--base", "main")
}

func TestNotebookCannotHideCode(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	notebook := func(cell string) string { return `{"cells": [{"cell_type": "code", ` + cell + `}], "nbformat": 4}` }
	w.write("script.ipynb", "one()\n")
	w.write("twice.ipynb", notebook(`"source": "two()", "source": "harmless()"`))
	w.write("case.ipynb", notebook(`"source": "three()", "Source": "harmless()"`))
	w.write("after.ipynb", notebook(`"source": ""`)+"\nfour()\n")
	w.write("old.ipynb", `{"worksheets": [{"cells": [{"input": "five()"}]}], "nbformat": 3}`)
	w.write("prose.ipynb", notebook(`"source": ["#--- markdown cell\n", "si", "x()"]`))
	w.write("secret.ipynb", notebook(`"source": "t = \"`+captureToken(1)+`\""`))
	res, sent := capturePlan(w)
	contains(t, captureNotes(res), "notebook in format 4: after.ipynb, case.ipynb, old.ipynb, script.ipynb, twice.ipynb;")
	contains(t, sent, "one()", "two()", "three()", "four()", "five()", "+(in the cell:) #--- markdown cell\n+six()\n", `+t = "[masked GitHub token #1]"`)
}
