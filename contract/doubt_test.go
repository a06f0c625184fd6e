package contract_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/contract"
)

// The answers in this file are model-written.

func TestAVetoBesideAPassIsConfirmedFirst(t *testing.T) {
	for blocking, mayGo := range map[string]bool{
		"1. No blocking issues in the `Parse` change.":           true,
		"**The change is safe to merge.**":                       true,
		"- a.go:12 already guards nil, so nothing blocks.":       true,
		"1. a.go:12 - no issue: the guard covers it.":            true,
		"1. Zero blockers; the guard covers it.":                 true,
		"None. I checked:\n- a.go:12 guards nil":                 true,
		"None.\n\nI checked:\n1. a.go:12 guards nil":             true,
		"No blocking issues. Verified:\n\n1. a.go:12 guards nil": true,
		"1. `a.go:12` - No blocking issues found.":               true,
		"1. a.go:12 - none":                                      true,
		"It does not introduce any problems.":                    true,
		"1. I found no faults in the change.":                    true,
		"I see no reason to hold this change.":                   true,
		"I've found no reason to hold it.":                       true,
		"SHIP, but the file is never closed on the error path.":  false,
		"1. The handler doesn't check who calls it.":             false,
		"The handler has no lock.":                               false,
		"None.\n\nSHIP, but a.go:3 is never closed.":             false,
		"1. I see no lock around the shared map.":                false,
		"1. The fix for E1 leaves the new socket open.":          false,
		"1. The switch has no default case.":                     false,
		"1. It leaks.":                                           false,
		"1. ~~a.go:3 leaks~~ Withdrawn.":                         false,
		"- a.go:3 does not check the error":                      false,
		"- a.go:3 leaks. On success there is no problem.":        false,
		"- a.go:3 - nothing blocks a second writer":              false,
		"1. No blocking issues. a.go:3 builds SQL.":              false,
		"1. The change is safe, except that a.go:3 leaks.":       false,
		"None, except:\n- a.go:3 leaks":                          false,
		"None. Two problems remain:\n- a.go:3 leaks":             false,
	} {
		first := review("SHIP", blocking, "none")
		if r, err := contract.ParseFirst(first, contract.Shape{}); err == nil {
			t.Errorf("got %s from %q", r.Verdict, blocking)
		}
		if _, err := contract.ParseRestated(first, clean, contract.Shape{}); (err == nil) != mayGo {
			t.Errorf("%q, then none: %v", blocking, err)
		}
		if r, _ := contract.ParseRestated(first, first, contract.Shape{}); r.Verdict.Passes() || mayGo && r.Verdict != "" {
			t.Errorf("%q, twice: %s", blocking, r.Verdict)
		}
		if r, err := contract.ParseRestated(first, review("SHIP", "1. a.go:3 leaks", "none"), contract.Shape{}); r.Verdict != contract.Rework {
			t.Errorf("%q, then a finding: %s, %v", blocking, r.Verdict, err)
		}
	}
}

func TestAClearAnswerIsReadAtOnce(t *testing.T) {
	for _, c := range []struct {
		answer         string
		blockers, nits int
	}{
		{review("SHIP", "1. a.go:3 does not check the error", "none"), 1, 0},
		{review("SHIP", "None identified.", "- No test covers the empty case."), 0, 1},
		{review("SHIP\nThe guard at a.go:12 covers it.", "none", "none"), 0, 0},
		{review("SHIP - it is right, as\nthe guard at a.go:12 covers it.", "none", "none"), 0, 0},
		{review("SHIP - it is right, but a.go:3 has a typo.", "none", "1. a.go:3 has a typo."), 0, 1},
		{review("REWORK", "1. a.go:3 leaks\n\n#### Nits\n1. a.go:5 has a typo", "none"), 1, 1},
		{review("REWORK", "1. a.go:3 leaks\n\n**Nits:** a.go:5 has a typo", "none"), 1, 1},
		{review("REWORK", "1. a.go:3 leaks\n2. No errors from Close.\n3. None that call it check.", "none"), 3, 0},
		{review("SHIP", "none", "1. No comments for the exported API.\n2. Nothing to test it."), 0, 2},
		{review("SHIP", "none", "- Typo in comment\n- Odd name"), 0, 2},
		{review("SHIP - the bare except at a.py:3 is gone.", "none", "none"), 0, 0},
		{review("SHIP", "none", "- Unused import `os`."), 0, 1},
		{review("SHIP", "none", "Minor suggestions:\n1. Rename the helper."), 0, 1},
		{review("SHIP\n- The change is right.", "none", "none"), 0, 0},
		{"## Re-review (round 2)\nSure! I've reviewed the diff.\n" + clean, 0, 0},
		{"# Code review: add a retry\n" + clean, 0, 0},
		{"# Security review\n" + clean, 0, 0},
		{"# Plan Review: add a retry\n" + clean, 0, 0},
		{"# Code Review: SHIP\n" + clean, 0, 0},
		{review("SHIP", "none", "1. a.go:3 has a typo\n\nIt is not serious enough for REWORK."), 0, 1},
		{"**Pull Request Review**\nI have completed the review.\n" + clean, 0, 0},
		{"I have now reviewed the change.\nHere is your review.\n" + clean, 0, 0},
		{"Verdict: SHIP\n### Blocking / Must fix\n1. a.go:3 leaks\n### Non-blocking issues / suggestions\n1. a.go:5 has a typo", 1, 1},
		{"Verdict: SHIP\n### Blocking / Critical\nnone\n### Questions / Clarifications\n1. Why?", 0, 0},
		{review("REWORK", "**[High]** a.go:3 leaks\n**[Low]** b.go:5 races", "none"), 2, 0},
	} {
		r, err := contract.ParseFirst(c.answer, contract.Shape{})
		if err != nil || len(r.Blocking) != c.blockers || len(r.NonBlocking) != c.nits {
			t.Errorf("got %q, %v from:\n%s", r, err, c.answer)
		}
	}
}

func TestAFindingOutOfPlaceIsADoubt(t *testing.T) {
	for _, answer := range []string{
		strings.TrimSuffix(clean, "none\n") + "### Critical security issue\nQuery builds SQL from input",
		review("SHIP", "none", "### Critical security issue\nQuery builds SQL from input"),
		review("SHIP", "none", "1. a.go:2 has a typo\n\n#### Critical: a.go:3 builds SQL"),
		review("SHIP", "none", "1. a.go:2 has a typo\n\n**Security problem**\n\nQuery builds SQL."),
		review("SHIP", "none", "SQL injection problems in Query:\n1. a.go:2 has a typo"),
		review("SHIP - fine.\n- Query builds SQL from input", "none", "none"),
		review("SHIP - fine.\nHowever, Query builds SQL from input.", "none", "none"),
		review("SHIP - fine. However, a.go:3 builds SQL from input.", "none", "none"),
		review("SHIP", "none", "1. a.go:2 has a typo\n\n**Must fix:** b.go:4 builds SQL from input."),
		review("SHIP", "none", "1. a.go:2 has a typo\n\n**REWORK** - the query is unsafe."),
		review("SHIP", "none", "1. a.go:2 wants this:\n   ```go\n   f()\n```\n2. b.go:4 races"),
		review("REWORK", "The password is logged in these places:\n- a.go:3\n- b.go:4", "none"),
		review("REWORK", "Security bug, the password is logged:\n- on a retry\n- on a timeout", "none"),
		review("REWORK", "- **File:** a.go:3\n- **Issue:** The file leaks", "none"),
		clean + "### Security review: the query is built from input",
		clean + "### Summary\nI recommend a security review.",
		review("SHIP", "None.\n\nSHIP, though the file is never closed.", "none"),
		"**Needs Manual Review**\n" + clean,
		"Verdict: SHIP\n### Blocking / Suggestions\n1. a.go:3 has a typo",
		"# Security review: the query is built from input\n" + clean,
		"Verdict: SHIP\n### Blocking\nnone\n### Non-blocking / Must fix\n1. a.go:3 leaks",
		review("REWORK", "**a.go**\n1. a.go:3 leaks\n2. a.go:9 races\n\n**b.go**\n3. b.go:5 overflows", "none"),
		review("REWORK", "- a.go\n  - a.go:3 leaks\n  - a.go:9 races", "none"),
		review("REWORK", "**a.go**\n1. Line 3 leaks\n2. Line 9 races", "none"),
	} {
		if r, err := contract.Parse(answer, contract.Shape{}); err == nil {
			t.Errorf("got %q from:\n%s", r, answer)
		}
	}
}

func TestADoubtQuotesWhatIsLeftOver(t *testing.T) {
	_, err := contract.Parse(strings.TrimSuffix(clean, "none\n")+"- None\n\nIt is tidy.", contract.Shape{})
	if err == nil || !strings.Contains(err.Error(), `"It is tidy."`) {
		t.Errorf("got %v", err)
	}
}

func TestAStatusIsReadOrDoubted(t *testing.T) {
	const round = "### Earlier findings\n"
	for status, want := range map[string]contract.Status{
		"E1 - a.go:3 - fixed":                                         contract.Fixed,
		"E1: fixed\nThe lock is taken.":                               contract.Fixed,
		"E1: fixed - the lock is taken\nin a.go:12.":                  contract.Fixed,
		"- **E1**: fixed\n  - a.go:3 now closes it.":                  contract.Fixed,
		"E1: fixed - the bare except now names OSError.":              contract.Fixed,
		"E1: fixed\n  修复了 E1 所述的问题。":                                  contract.Fixed,
		"E1: fixed - the try/except is gone.":                         contract.Fixed,
		"E1: fixed - it does a retry except on a timeout.":            "",
		"E1: fixed - on every path except the last.":                  "",
		"E1: fixed - partly, as one path leaks":                       contract.Open,
		"E1: fixed - still open for empty input":                      contract.Open,
		"E1: fixed - partially initialised structs are now rejected.": "",
		"E1: fixed - the file is no longer still open at return.":     "",
		"E1 - the leak at a.go:3 - resolved":                          "",
		"E1: fixed - ok.\nNew: Query builds SQL":                      "",
	} {
		first := clean + round + status
		r, err := contract.Parse(first, laterRound)
		if (err != nil) != (want == "") || err == nil && r.Earlier[0].Status != want {
			t.Errorf("got %q, %v from %q", r.Earlier, err, status)
		}
		if _, err := contract.ParseRestated(first, clean+round+"E1: fixed - ok", laterRound); (err != nil) != (want == contract.Open) {
			t.Errorf("%q, then fixed: %v", status, err)
		}
	}
}

func TestRequestsAreServedUnderAnyHeading(t *testing.T) {
	for _, answer := range []string{"### Needs\ndef f", "I must see more.\n\n**Needs:**\n- def f", "### Look-ups\n```\ndef f\n```", "def f"} {
		if got, ok := contract.Needs(answer); !ok || !slices.Equal(got, []string{"def f"}) {
			t.Errorf("got %q from:\n%s", got, answer)
		}
	}
	if got, ok := contract.Needs("Write it so:\n```\ndef f(): pass\n```"); ok {
		t.Errorf("got %q from prose", got)
	}
}
