package contract_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/contract"
)

// A writer writes reviews in the forms that models use. Its words are model-written.
type writer struct {
	*rand.Rand
	markers int
	grouped bool // some findings stand under the name of their file
}

// A written review holds findings that each have a marker of their own.
type written struct {
	answer   string
	findings [3][]string // blocking, non-blocking and questions
	stray    []string    // findings outside those sections
	clear    bool        // it must be read at once
}

// findingForms are formats of a finding's number and its words.
var findingForms = []string{
	"%[1]d. %[2]s\n",
	"%[1]d) %[2]s\n\n",
	"- %[2]s\n",
	"* **Title %[1]d**: %[2]s\n  It goes on.\n",
	"%[1]d. %[2]s\n  - a detail\n  - another\n",
	"%[1]d. %[2]s\n   ```go\n   ### Questions\n\n   1. x := 1\n   ```\n",
	"%[1]d. %[2]s\n\n```\n- old\n+ new\n```\n\n",
	"%[1]d. %[2]s\n\n**Why:**\n- it is never closed\n\n",
	"#### The title\n%[2]s\n\nMore on it.\n\n",
	"#### %[1]d. Title\n- %[2]s\n- **Fix:** close it\n\n",
	"**The title**\n\n%[2]s\n\n",
	"**The title**\n%[2]s\n- a detail\n\n**Fix:** close it.\n\n",
	"**F%[1]d. Title.** %[2]s\n\n",
	"**The title.** %[2]s\n\n",
	"%[1]d. %[2]s\n\n   | In | Out |\n   |---|---|\n   | 0 | 1 |\n\n",
	"| %[1]d | %[2]s |\n",
	"(%[1]d) %[2]s\n",
	"[%[1]d] %[2]s\n- a detail\n",
	"a) %[2]s\n",
	"① %[2]s\n",
	"１．%[2]s\n",
	"・%[2]s\n",
	"[High] %[2]s\n",
	"%[1]d. %[2]s\na) on error\nb) on close\n",
	"**f.go**\n%[1]d. %[2]s\n\n",
	"#### `f.go`\n- %[2]s\n\n",
}

func (w *writer) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *writer) finding() string {
	w.markers++
	words := w.pick("The error is dropped in MARK%d;", "`a.go:%[1]d` - MARK%[1]d; leaks", "pkg/b.go:%[1]d：MARK%[1]d;没有检查错误。",
		"In c.py:%[1]d wird MARK%[1]d; nie geschlossen.", "d.rs:%[1]d の MARK%[1]d; は解放されません。")
	return fmt.Sprintf(words, w.markers)
}

func (w *writer) list(n int) (body string, findings []string) {
	form := w.pick(findingForms...)
	w.grouped = w.grouped || strings.Contains(form, "f.go")
	body = w.pick("", "", "Some problems:\n\n")
	if strings.HasPrefix(form, "|") {
		body += "| # | Finding |\n|---|---|\n"
	}
	for i := range n {
		findings = append(findings, w.finding())
		if strings.Contains(form, "f.go") {
			findings[i] = fmt.Sprintf("f.go:%d %s", w.markers, findings[i])
		}
		body += fmt.Sprintf(form, i+1, findings[i])
	}
	return body, findings
}

func (w *writer) review() written {
	r := written{clear: true}
	label := w.pick("### %s\n", "## %s\n\n", "**%s**\n\n", "%s:\n\n", "### **%s**\n")
	var parts []string
	for i, name := range []string{"Blocking", "Non-blocking", "Questions"} {
		body := w.pick("none\n", "None.\n", "- None\n", "_No issues found._\n", "None identified.\n")
		switch n := w.IntN(8); {
		case n == 0:
			body = w.pick("Keine\n", "- 无\n", "なし。\n", "None. The guard at z.go:12 covers it.\n", "None. I checked:\n- z.go:12 guards nil\n")
			r.clear = false
		case n == 1 && i == 0:
			body = w.pick("1. No blocking issues in the `Parse` change.\n", "**The change is safe to merge.**\n", "- z.go:12 already guards nil, so nothing blocks.\n")
			r.clear = false
		case n == 1 && i == 1:
			r.findings[i] = []string{"No test covers y.go:3."}
			body = "- No test covers y.go:3.\n"
		case n > 3:
			body, r.findings[i] = w.list(1 + w.IntN(3))
		}
		parts = append(parts, fmt.Sprintf(label, name)+body)
	}
	verdict := w.pick("SHIP - it is right.", "**SHIP WITH NITS**：很好。")
	if r.findings[0] != nil {
		verdict = w.pick("REWORK - it leaks.", "REWORK — es leckt.")
	}
	opening := w.pick("", "Here is my review.\n\n")
	status := "E1: fixed - it is closed."
	const located = "s.go:7 builds SQL."
	r.stray = []string{located}
	switch w.IntN(20) {
	case 0, 1, 2, 3:
		var body string
		body, r.stray = w.list(1 + w.IntN(2))
		parts = append(parts, "## "+w.pick("Critical security issues", "Sicherheit", "其他问题")+"\n"+body)
	case 4:
		parts[1] += "\n#### Must fix before merge\n1. " + located + "\n"
	case 5:
		r.findings[2] = nil
		parts[2] = "### Questions\n### Critical security issue\nAlso " + located + "\n"
	case 6:
		verdict += w.pick("\nHowever, ", "\n- ", "\n\n") + located
	case 7:
		status += w.pick("\nNew: ", "\n  New problem: ", "\n- ") + located
	case 8:
		opening = "### Delivery proof\n```\nseal 1: 0123456789\n```\n```\n" + located + "\n```\n"
	default:
		r.stray = nil
	}
	r.clear = r.clear && r.stray == nil && !w.grouped
	parts = append(parts, fmt.Sprintf(label, "Earlier findings")+status)
	r.answer = opening + fmt.Sprintf(label, "Verdict") + verdict + "\n\n" + strings.Join(parts, "\n")
	if w.IntN(8) == 0 {
		r.answer = "I have read the callers.\n\n" + r.answer
		r.clear = false
	}
	return r
}

// exact writes findings in the form that is asked for.
func exact(findings [3][]string) string {
	answer := "### Verdict\n" + string(contract.Ship.Beside(len(findings[0]))) + "\n"
	for i, name := range []string{"Blocking", "Non-blocking", "Questions"} {
		answer += "### " + name + "\n"
		for _, finding := range findings[i] {
			answer += "1. " + finding + "\n"
		}
		if len(findings[i]) == 0 {
			answer += "none\n"
		}
	}
	return answer + "### Earlier findings\nE1: fixed\n"
}

var laterRound = contract.Shape{Earlier: 1}

func TestNoFindingVanishes(t *testing.T) {
	for seed := range uint64(1000) {
		w := writer{Rand: rand.New(rand.NewPCG(seed, 0))}
		r := w.review()
		want := r.findings
		want[1] = append(want[1], r.stray...)
		got, err := contract.ParseFirst(r.answer, laterRound)
		if err != nil && !r.clear {
			checkLossesAreRefused(t, r.answer, want)
			got, err = contract.ParseRestated(r.answer, exact(want), laterRound)
		}
		if err != nil {
			t.Fatalf("seed %d: %v in:\n%s", seed, err, r.answer)
		}
		if got.Verdict.Passes() != (want[0] == nil) {
			t.Fatalf("seed %d: got %s from:\n%s", seed, got.Verdict, r.answer)
		}
		for i, section := range [][]string{got.Blocking, got.NonBlocking, got.Questions} {
			if !slices.EqualFunc(section, want[i], strings.Contains) {
				t.Fatalf("seed %d: got %q, want %q, from:\n%s", seed, section, want[i], r.answer)
			}
		}
	}
}

func checkLossesAreRefused(t *testing.T, first string, findings [3][]string) {
	t.Helper()
	for i, section := range findings {
		for n, lost := range section {
			fewer := findings
			fewer[i] = slices.Delete(slices.Clone(section), n, n+1)
			if _, err := contract.ParseRestated(first, exact(fewer), laterRound); err == nil {
				t.Fatalf("%q was lost from:\n%s", lost, first)
			}
		}
	}
}
