package contract_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/contract"
)

const rest = "\n\n### Blocking\nnone\n\n### Non-blocking\nnone\n\n### Questions\nnone\n"

func parse(t *testing.T, answer string) contract.Review {
	t.Helper()
	r, err := contract.Parse(answer, contract.Shape{})
	if err != nil {
		t.Errorf("%v in:\n%s", err, answer)
	}
	return r
}

var spellings = map[contract.Verdict][]string{
	contract.Ship: {
		"### Verdict\nSHIP", "### Verdict\n**SHIP**", "### Verdict\n**SHIP** — reason", "### Verdict\n**SHIP ✅**", "### Verdict\n✅ SHIP",
		"**VERDICT: SHIP**", "## VERDICT: **SHIP**", "**Verdict: SHIP.** More prose.", "**Verdict:** SHIP", "**Verdict**: SHIP",
		"Verdict: SHIP — reason", "SHIP", "SHIP. Nothing to add.", "## Verdict\nship", "Verdict\nSHIP", "Verdict\n-------\nSHIP",
		"**Verdict**\n\n_SHIP_", "### Verdict\n`SHIP` - fine", "### 2. Verdict ###\n- SHIP", "### ⚖️ Verdict\nSHIP", "# Final verdict – SHIP",
		"Here is my review.\n\n## Findings\n\n### Verdict\nSHIP", "### Verdict\nVerdict: SHIP", "### Verdict\n**SHIP** The change is right.",
		"### Verdict\nSHIP\n\nIt is small.\n\n---", "\uFEFF### Verdict\nSHIP",
		// Ordinary reasons that only look like conditions.
		"### Verdict\nSHIP — no issues found.", "### Verdict\nSHIP — the cache now refreshes only when it is stale.",
		"### Verdict\nSHIP. When the list is empty, it returns nil.", "### Verdict\nSHIP - it needs no rework.",
		"### Verdict\nSHIP — the default applies if no value is provided.", "### Verdict\nSHIP — `REWORK` is now parsed rightly.",
		"### Verdict\nSHIP — after the refactoring the behaviour is unchanged.", "### Verdict\nSHIP - probably the cleanest way to do it.",
		"### Verdict\nSHIP - The change wraps the error, providing clearer context to callers.", "### Verdict\nSHIP - Pending writes are now flushed on close.",
		"### Verdict\nSHIP - It retries when the host name is resolved, and fixes the first bug.",
		"```\n### Verdict\nREWORK\n```\n### Verdict\nSHIP", "> Verdict: REWORK\n\n### Verdict\nSHIP",
	},
	contract.ShipWithNits: {
		"### Verdict\nSHIP WITH NITS", "### Verdict\nship with nits", "Verdict: **Ship-with-nits**: small things", "### Verdict\nSHIP_WITH_NITS",
		"### Verdict\n**SHIP** WITH NITS", "### Verdict\nSHIP (with nits)", "### Verdict\nSHIP, with nits.",
	},
	contract.Rework: {
		"## VERDICT: REWORK", "### Verdict\n❌ REWORK", "### Verdict\nREWORK — if x is nil it panics.", "### Verdict\nREWORK - do not ship this.",
		"### Verdict\nREWORK - Cannot SHIP while it leaks.",
		"```\n### Verdict\nSHIP\n```\n### Verdict\nREWORK", "~~~md\nVerdict: SHIP\n~~~\nVerdict: REWORK", "<!--\nVerdict: SHIP\n-->\n### Verdict\nREWORK",
		"### Delivery proof\n```\npart 1 line 3: +### Verdict\npart 2 line 4: +SHIP\n```\n### Verdict\nREWORK",
	},
}

func TestVerdictSpellings(t *testing.T) {
	for want, heads := range spellings {
		for _, head := range heads {
			for _, answer := range []string{head + rest, strings.ReplaceAll(head+rest, "\n", "\r\n"), "````markdown\n" + strings.TrimPrefix(head, "\uFEFF") + rest + "````\n"} {
				if got := parse(t, answer).Verdict; got != want {
					t.Errorf("got %q, want %q, from:\n%s", got, want, answer)
				}
			}
		}
	}
}

var unclear = []string{
	"", "Looks good to me!" + rest, "### Verdict" + rest, "### Verdict\nLGTM" + rest, "### Verdict\nSHIPPED" + rest,
	"### Verdict\n**SHIP WITH FIXES.**" + rest, "### Verdict\n**Ship-with-fixes**" + rest, "### Verdict\nShip With Fixes" + rest,
	"### Verdict\n**SHIP** after revisions" + rest, "### Verdict\nSHIP if the tests pass" + rest, "### Verdict\nSHIP, once the race is gone" + rest,
	"### Verdict\nSHIP — but only after the leak is fixed." + rest, "### Verdict\nSHIP. It is fine, provided that you add a lock." + rest,
	"### Verdict\nSHIP — after you add a test." + rest, "### Verdict\nSHIP — if the tests pass." + rest, "### Verdict\nShip After Revisions" + rest,
	"### Verdict\nSHIP (conditional)" + rest, "### Verdict\nSHIP WITH NITS - assuming the caller locks" + rest, "### Verdict\nSHIP?" + rest,
	"### Verdict\nSHIP - Assuming that all of the other tests pass" + rest, "### Verdict\nSHIP - If the tests pass" + rest,
	"### Verdict\nDO NOT SHIP" + rest, "### Verdict\nNot SHIP" + rest, "### Verdict\nSHIP: no." + rest, "### Verdict\n~~SHIP~~" + rest,
	"### Verdict\n❌ SHIP" + rest, "Verdict: 🚫 SHIP" + rest, "### Verdict\nSHIP. Do not merge it yet." + rest,
	"### Verdict\nSHIP / SHIP WITH NITS / REWORK" + rest, "### Verdict\nSHIP, SHIP WITH NITS or REWORK" + rest, "### Verdict\nship, ship with nits or rework" + rest,
	"### Verdict\nSHIP\nREWORK" + rest, "### Verdict\nSHIP" + rest + "\n### Verdict\nREWORK\n", "REWORK\n\n### Verdict\nSHIP" + rest,
	"```\n### Verdict\nSHIP\n```" + rest, "### Verdict\n```\nSHIP\n```" + rest, "`Verdict: SHIP`" + rest, "> ### Verdict\n> SHIP" + rest,
	"### Verdict\nSHIP", "### Verdict\nSHIP\n\n### Blocking\n", "### Verdict\nSHIP\n\n### Non-blocking\nnone\n",
	"### Verdict\nSHIP - Good to go once the race is fixed." + rest, "### Verdict\nSHIP - Once the tests pass, this can be merged." + rest,
	"### Verdict\nSHIP - but fix the data race first." + rest, "### Verdict\nSHIP - This should not be merged." + rest, "### Verdict\nShip Blocked" + rest,
	"### Verdict\nSHIP\n**Rework** - it leaks" + rest, "### Verdict\nSHIP" + rest + "### Revised verdict\nREWORK - it leaks",
	"### Verdict\nSHIP" + rest + "\n**Updated verdict:** REWORK", "### Verdict\nSHIP" + rest + "- Verdict: REWORK", "### Verdict\nREWORK or SHIP" + rest,
	// These may be findings, or ways to say that there is none.
	shipBut("None, except that it crashes."), shipBut("None of the callers check the error."), shipBut("None is returned for an empty list."),
	shipBut("No lock is taken."), shipBut("No, the lock is not held."), shipBut("None.\n\nThe error is dropped."), shipBut("Nothing that I would call serious."),
	shipBut("a.go:3 drops the error."), shipBut("None.\n- the error is dropped"), shipBut("None. a.go:3 drops the error."),
	shipBut("None of the changes are correct."), shipBut("None.\n\nThere are major bugs in the code."),
	shipBut("The error is dropped."), shipBut("None.\n\nSee a.go:3, where it fails."),
	contract.Shape{}.Closing(),
}

func shipBut(blocking string) string {
	return "### Verdict\nSHIP\n### Blocking\n" + blocking + "\n### Non-blocking\nnone"
}

func TestUnclearAnswersAreRefused(t *testing.T) {
	for _, answer := range unclear {
		if r, err := contract.Parse(answer, contract.Shape{}); err == nil {
			t.Errorf("got %s from:\n%s", r.Verdict, answer)
		}
	}
}

func TestAConditionIsRefusedAfterAnyOpening(t *testing.T) {
	for _, opening := range []string{"", "It is fine, ", "Looks good but ", "Good to merge ", "It is right. "} {
		for _, condition := range []string{
			"if CI passes", "unless CI fails", "only after a rebase", "as long as it locks", "subject to CI", "pending a fix", "when you add a test",
			"after fixing the leak", "when the leak is resolved", "after CI passes, we can land it", "fix the leak before merging", "not yet safe to merge",
		} {
			answer := "### Verdict\nSHIP - " + opening + condition + rest
			if _, err := contract.Parse(answer, contract.Shape{}); err == nil {
				t.Errorf("no error from:\n%s", answer)
			}
		}
	}
}

func TestWaysToSayNone(t *testing.T) {
	for _, none := range []string{
		"none", "None.", "**None**", "_None._", "(none)", "- None", "1. none", "N/A", "[P1] None:", "[P1] N/A", "None that affect correctness.",
		"None found.", "No blocking issues.", "There are no blocking findings.", "Nothing blocking.", "—", "", "None. The change is small.", "✅ None", "`none`",
		"No blocking issues were found in the diff.", "None found in the changes.", "No blocking bugs found.", "None.\n\nThe change looks correct.", "None (it is small).",
		"- The change is correct.", "Nil", "Not applicable.", "I found no new issues.", "There were no findings.", "No non-blocking issues.", "No comments.",
		"Nothing to add.", "None so far.", "None at this time.", "No questions for the author.", "None that I can see.", "None; looks good.",
		"No issues that would block merging.",
	} {
		if r := parse(t, "### Verdict\nSHIP\n### Blocking\n"+none+"\n### Non-blocking\n"+none); r.Verdict != contract.Ship || r.Blocking != nil || r.NonBlocking != nil {
			t.Errorf("%q was read as %+v", none, r)
		}
	}
}

func TestAFindingOutweighsAnAllClear(t *testing.T) {
	for _, blocking := range []string{
		"1. a.go:3 drops the error\nOtherwise none.", "None.\n\n- a.go:3 drops the error",
		"#### 1. The error is dropped\nIn a.go.", "### The error is dropped\nIn a.go.",
		"1. Nothing that calls Save checks its error.", "1. Nil: cfg is read before it is set.", "1. None (the default) is passed to len() in parse.",
		"None.\n\n### Critical\n1. The error is dropped.", "none\n### Blocking issues found on a second look\n1. It leaks.", "#### Suggestions\n1. It leaks.",
	} {
		r := parse(t, shipBut(blocking))
		if r.Verdict != contract.Rework || r.Stated != contract.Ship || len(r.Blocking) != 1 {
			t.Errorf("%q was read as %+v", blocking, r)
		}
	}
}

func TestHeadingsAndItems(t *testing.T) {
	want := contract.Review{
		Verdict: contract.Rework, Stated: contract.Rework, Reason: "it leaks.",
		Blocking: []string{"`a.go:1` leaks", "b.go:2 races"}, NonBlocking: []string{"a name"}, Questions: []string{"Why?"},
	}
	for _, answer := range []string{
		"### Verdict\nREWORK - it leaks.\n### BLOCKING\n1. `a.go:1` leaks\n2. b.go:2 races\n### NON-BLOCKING\n1. a name\n### Questions\n1. Why?",
		"**Verdict:** REWORK, it leaks.\n\n**Blocking**\n- `a.go:1` leaks\n- b.go:2 races\n**Non-Blocking**\n- a name\n**Questions:** Why?",
		"Verdict\nREWORK: it leaks.\n## Findings\n### ADVISORY\n* a name\n### Blocking issues (2)\nThere are two:\n\n1) `a.go:1` leaks\n\n2) b.go:2 races\n\n## Open questions\nWhy?",
		"- Verdict: REWORK — it leaks.\n- Blocking:\n  1. `a.go:1` leaks\n  2. b.go:2 races\n- Non‑blocking: a name\n- Questions: Why?",
	} {
		if got := parse(t, answer); !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v from:\n%s", got, answer)
		}
	}

	got := parse(t, "Verdict: REWORK\n### Blocking\n1. First:\n   ```go\n   ### Questions\n   ```\n   - a detail\n\n   More.\n- Nits: not a heading\n"+
		"### Non-blocking\n**N1. One.** Text.\n- its detail\n\n**N2. Two.**")
	if want := []string{"First:\n```go\n### Questions\n```\n- a detail\n\nMore.", "Nits: not a heading"}; !reflect.DeepEqual(got.Blocking, want) {
		t.Errorf("got %q", got.Blocking)
	}
	if titled := parse(t, "### Verdict\nREWORK\n### Blocking\n### A leak\nOne.\n### A race\nTwo.").Blocking; len(titled) != 2 {
		t.Errorf("got %q", titled)
	}
	if want := []string{"**N1. One.** Text.\n- its detail", "**N2. Two.**"}; !reflect.DeepEqual(got.NonBlocking, want) {
		t.Errorf("got %q", got.NonBlocking)
	}
}

func TestEarlierFindings(t *testing.T) {
	ask := func(lines string) ([]contract.Outcome, error) {
		r, err := contract.Parse("Verdict: SHIP"+rest+"### Earlier findings\n"+lines, contract.Shape{Earlier: 3})
		return r.Earlier, err
	}
	got, err := ask("- **E1**: Fixed — the lock is taken.\nE3 (blocking): still open\n2. E2: `answered` by the decision on retries.")
	want := []contract.Outcome{{Status: contract.Fixed, Why: "the lock is taken."}, {Status: contract.Answered, Why: "by the decision on retries."}, {Status: contract.Open}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	got, err = ask("E1 [blocking]: Fixed in a.go:12\nE2: fixed (partly), still open for empty input\nE3: partially fixed")
	if err != nil || got[0].Status != contract.Fixed || got[1].Status != contract.Open || got[2].Status != contract.Open {
		t.Errorf("got %v, %v", got, err)
	}
	for _, lines := range []string{
		"E1: fixed | open | answered\nE2: fixed\nE3: fixed", "E1: fixed\nE2: fixed", "E1: fixed\nE2: fixed\nE3: not fixed", "E1: fixed\nE2: fixed\nE3: fixed only in part", "E1: fixed\nE2: open\nE3: open\nE1: open",
	} {
		if got, err := ask(lines); err == nil {
			t.Errorf("got %v from %q", got, lines)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, heads := range spellings {
		for _, head := range heads {
			f.Add(head + rest)
		}
	}
	for _, answer := range unclear {
		f.Add(answer)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		_, _ = contract.Parse(answer, contract.Shape{Earlier: 2})
		r, err := contract.Parse(answer, contract.Shape{})
		if err != nil {
			return
		}
		if r.Verdict.Passes() && (len(r.Blocking) > 0 || !strings.Contains(strings.ToUpper(answer), "SHIP")) {
			t.Errorf("got %+v", r)
		}
		if !r.Verdict.Passes() && r.Verdict != contract.Rework {
			t.Errorf("got the verdict %q", r.Verdict)
		}
	})
}

func ExampleParse() {
	review, err := contract.Parse("## Verdict: **SHIP**\n## Blocking\n1. a.go:3 drops the error\n", contract.Shape{})
	fmt.Println(review.Verdict, review.Blocking, err)

	_, err = contract.Parse("## Verdict\nSHIP after revisions\n## Blocking\nnone\n", contract.Shape{})
	fmt.Println(err)
	// Output:
	// REWORK [a.go:3 drops the error] <nil>
	// the verdict "SHIP after revisions" is not plainly SHIP, SHIP WITH NITS or REWORK
}
