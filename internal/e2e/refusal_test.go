//go:build unix

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/result"
)

func TestRefusalsSpendNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("big.go", distinctLines("big", 250_000))
	w.write("medium.go", distinctLines("medium", 50_000))
	large := w.scratch(distinctLines("plan", 130_000))
	code := []string{"code", "--facts", "x"}
	for _, c := range []struct {
		code fault.Code
		args []string
		says []string
	}{
		{fault.NoFacts, []string{"code"}, []string{"--facts", "--ungrounded"}},
		{fault.NoFacts, []string{"code", "--facts", " \n"}, nil},
		{fault.OverBudget, code, []string{"240,000", "the largest files are big.go (", "), medium.go (", "add --split to review it as 2 batches in ", "--max-total-bytes"}},
		{fault.OverCap, []string{"plan", large}, []string{"120000", "in sections"}},
		{fault.OverCap, []string{"diff", large}, []string{"agy-review code"}},
		{fault.OverCap, []string{"code", "--facts", "@" + large, "--exclude", "big.go"}, []string{"the first turn", "shorten the facts"}},
		{fault.OverCap, append(code, "--max-total-bytes", "999999", "--max-prompt-bytes", "3000"), []string{"the review turn", "--max-prompt-bytes"}},
		{fault.TooManyTurns, append(code, "--split", "--max-turns", "2"), []string{"pass --max-turns "}},
		{fault.Usage, append(code, "--max-prompt-bytes", "180001"), []string{"180000"}},
		{fault.Usage, append(code, "--split", "--after", "last"), []string{"without --after"}},
		{fault.Usage, append(code, "--shard", "5/4"), []string{"2/4"}},
		{fault.Usage, append(code, "--rehearse=everything"), []string{"drop-part"}},
		{fault.Usage, append(code, "--no-such-flag"), []string{"code --help"}},
		{fault.Usage, append(code, "--base", ""), []string{"empty"}},
		{fault.Usage, []string{"code", "--facts", "--dry-run"}, []string{"--facts has no value"}},
		{fault.Usage, append(code, "--rehearse", "elide"), []string{"--rehearse=elide"}},
		{fault.Usage, []string{"--model", "x", "code"}, []string{"put the command first"}},
		{fault.Usage, []string{"plan"}, []string{"FILE"}},
		{fault.Usage, []string{"reviwe"}, []string{"code, plan, diff"}},
		{fault.BadInput, []string{"plan", "missing.md"}, []string{"missing.md"}},
		{fault.NotFound, append(code, "--after", "last"), []string{"run a review first"}},
		{fault.NotFound, append(code, "--attach", "../../etc/passwd"), []string{"no such file"}},
	} {
		e := w.fails(c.code, slices.Clone(c.args)...)
		contains(t, e.Message+"\n"+e.Hint, c.says...)
	}
	contains(t, w.with("AGY_MAX_PROMPT_BYTES=lots").fails(fault.Usage, code...).Message, "AGY_MAX_PROMPT_BYTES=lots")
	equal(t, "processes of agy", len(w.calls()), 0)
	equal(t, "receipts", len(w.receipts()), 0)
}

func TestOnlyAGroundedCodeReviewAttests(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("notes.md", "The tests pass.\n")
	equal(t, "a tree with only the facts in it", w.json(0, "code", "--facts", "@notes.md").Status, result.Empty)
	equal(t, "an empty diff", w.json(0, "diff", w.scratch("")).Status, result.Empty)
	equal(t, "processes of agy", len(w.calls()), 0)

	w.appendTo("a.go", "// x\n")
	for name, res := range map[string]result.Result{
		"ungrounded":       w.json(0, "code", "--ungrounded"),
		"probe":            w.with("AGY_PROBE=1").json(0, "code"),
		"probe with facts": w.with("AGY_PROBE=1").review(),
		"plan":             w.fed("A plan.").json(0, "plan", "-", "--facts", "x"),
		"diff":             w.fed(w.git("diff")).json(0, "diff", "-", "--facts", "x"),
		"outside git":      w.in(w.root).json(0, "plan", "repo/notes.md", "--facts", "x"),
	} {
		equal(t, name+" attests", res.Receipt.Attests, false)
	}
	equal(t, "a grounded review attests", w.review().Receipt.Attests, true)

	contains(t, w.run(0, "plan", "notes.md").stderr, "WARNING", "UNGROUNDED")
	contains(t, w.turns()[len(w.turns())-1].Message, "this review is ungrounded")
}

func TestFlagsWinOverTheEnvironment(t *testing.T) {
	t.Parallel()
	w := newWorld(t).with("AGY_MODEL=standin-low", "AGY_MAX_PROMPT_BYTES=8000", "AGY_REVIEW_MAX_TOTAL_BYTES=9000")
	w.write("c.go", distinctLines("c", 10_000))
	w.fails(fault.OverBudget, "code", "--facts", "x")
	res := w.review("--max-total-bytes", "20000")
	equal(t, "from the environment", res.Model+" "+res.Delivery.Mode, "standin-low fed")
	res = w.review("--max-total-bytes", "20000", "--max-prompt-bytes", "20000", "--model", "standin-high")
	equal(t, "from the flags", res.Model+" "+res.Delivery.Mode, "standin-high inline")
	contains(t, strings.Join(w.turns()[len(w.turns())-1].Args, " "), "--model standin-high")
}

func TestWhatMaySurpriseIsSaid(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("sub/n.txt", "x\n")
	w.write(".env", "password=x\n")
	w.git("add", ".env")
	args := []string{"code", "--facts", "x", "--exclude", "./n.txt", "--dry-run", "--dump", "out", "origin/main"}
	first := w.in("sub").run(0, args...)
	contains(t, first.stderr, "--exclude ./n.txt matches no changed file", "part of the change: .env", "focus: origin/main")
	equal(t, "the plan beside its own dump", w.in("sub").run(0, args...).stdout, first.stdout)
	contains(t, w.run(1, "gate", "--base", "main").stderr, "run the gate with --fetch")

	w.review()
	w.write("c.go", "package a\n")
	id := w.blocking("c.go:1 is in the wrong package.").review().Receipt.ID
	contains(t, w.gate(1, "--base", "main").Remedy, "--uncovered", id)
	w.sh("rm c.go")
	contains(t, w.run(0, "gate", "--base", "main").stderr, id+" is a REWORK that no longer vetoes")
}
