package contract_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/contract"
)

// The answers in this file are model-written.

func TestTheTextOfEachFinding(t *testing.T) {
	for section, want := range map[string][]string{
		"a.go:3 leaks\nb.go:4 races":                                         {"a.go:3 leaks", "b.go:4 races"},
		"It leaks in\na.go:3 and then stops.":                                {"It leaks in\na.go:3 and then stops."},
		"The file is left open.\n\nThe map is shared.":                       {"The file is left open.", "The map is shared."},
		"a.go:3 leaks.\n\nClose it.\n\nSo does b.go:4.":                      {"a.go:3 leaks.\n\nClose it.", "So does b.go:4."},
		"The lock has a bug:\nit is never released.":                         {"The lock has a bug:\nit is never released."},
		"The cleanup causes this:\n1. a.go:3 leaks":                          {"a.go:3 leaks"},
		"**B1.** It leaks.\n**B2.** It races.":                               {"**B1.** It leaks.", "**B2.** It races."},
		"#### 1. A leak\nIn a.go.":                                           {"A leak\nIn a.go."},
		"1. a.go:3 leaks\n   ### Why\n   It is open.":                        {"a.go:3 leaks\n### Why\nIt is open."},
		"1. a.go:3 leaks\nIt is open.\n---":                                  {"a.go:3 leaks\nIt is open."},
		"1. a.go:3 leaks\n   Questions: none":                                {"a.go:3 leaks\nQuestions: none"},
		"1. a.go:3 leaks\n   Suggestions:\n   - close it":                    {"a.go:3 leaks\nSuggestions:\n- close it"},
		"1. a.go:3 leaks\n\nShip: only with a test":                          {"a.go:3 leaks\n\nShip: only with a test"},
		"1. a.go:3 leaks\n   1. a.go:5 opens\n   2. a.go:7 returns":          {"a.go:3 leaks\n1. a.go:5 opens\n2. a.go:7 returns"},
		"1. a.go:3 leaks\n```\nb.go:4 x\n\n---\n|-|-|\n```":                  {"a.go:3 leaks\n```\nb.go:4 x\n\n---\n|-|-|\n```"},
		"| a.go:3 | leaks |\n|--|--|\n| b.go:4 | races |":                    {"a.go:3 - leaks", "b.go:4 - races"},
		"| The file is left open | on error |\n|--|--|":                      {"The file is left open - on error"},
		"| Line | Fault |\n|--|--|\n| 42 | The file is left open |":          {"42 - The file is left open"},
		"| File | Line | Fault |\n|--|--|--|\n| `a.go` | 3 | leaks |":        {"`a.go:3` - leaks"},
		"| Fault | File | Lines |\n|--|--|--|\n|leaks | a.go | 3-5|":         {"leaks - a.go:3-5"},
		"1. a.go:3 errs:\n\n   | In | Out |\n   |--|--|\n   | 0 | 1 |":       {"a.go:3 errs:\n\n| In | Out |\n|--|--|\n| 0 | 1 |"},
		"1. A leak\n   - a.go:3 opens\n   - a.go:9 returns":                  {"A leak\n- a.go:3 opens\n- a.go:9 returns"},
		"**Leak.** See a.go:3.\n\n**Race.** It is shared.":                   {"**Leak.** See a.go:3.", "**Race.** It is shared."},
		"#### A leak\n- on error\n  - twice\n- on close":                     {"A leak\n- on error\n  - twice\n- on close"},
		"1. a.go:3 leaks\n   - on error\n\nClose it.":                        {"a.go:3 leaks\n- on error\n\nClose it."},
		"- a.go:3 leaks\n  - a.go:5 opens\n  - a.go:7 returns":               {"a.go:3 leaks\n- a.go:5 opens\n- a.go:7 returns"},
		"a.go:3 leaks\nwhen b.go:4 fails.":                                   {"a.go:3 leaks\nwhen b.go:4 fails."},
		"The lock is never released:\na.go:3 returns early.":                 {"The lock is never released:\na.go:3 returns early."},
		"1. a.go:3 leaks\n2. Overflow":                                       {"a.go:3 leaks", "Overflow"},
		"1. a.go:3 leaks\n2. REWORK is misspelt in b.go:4":                   {"a.go:3 leaks", "REWORK is misspelt in b.go:4"},
		"E1 is back, as the lock is gone.":                                   {"E1 is back, as the lock is gone."},
		"It leaks in a.go:3.\n---":                                           {"It leaks in a.go:3."},
		"#### A leak\n```\nif x:\n    close()\n```":                          {"A leak\n```\nif x:\n    close()\n```"},
		"REWORK: the file is never closed.":                                  {"REWORK: the file is never closed."},
		"| Field | Value | Fault |\n|--|--|--|\n| cfg.wait | 0 | it hangs |": {"cfg.wait - 0 - it hangs"},
		"No test covers a.go:3.":                                             {"No test covers a.go:3."},
		"1. Overflow in a.go:3":                                              {"Overflow in a.go:3"},
		"- a.go:3 leak":                                                      {"a.go:3 leak"},
	} {
		for _, end := range []string{"", "\n### Non-blocking\nnone"} {
			if got := parse(t, "### Verdict\nREWORK\n### Blocking\n"+section+end).Blocking; !slices.Equal(got, want) {
				t.Errorf("got %q from:\n%s", got, section)
			}
		}
	}
}

func TestOtherNamesForTheSections(t *testing.T) {
	for _, style := range []string{"### NAME", "**NAME**", "**NAME:**", "NAME:"} {
		label := func(name string) string { return "\n" + strings.Replace(style, "NAME", name, 1) + "\n" }
		for _, grave := range []string{"Blocker", "Critical issues", "Must fix", "Required changes", "Blocking concerns", "Additional blockers"} {
			for _, slight := range []string{"Non-blockers", "Advisory", "Nits", "Suggestions", "Non-blocking comments", "Non-blocking / nits", "Nits / nice-to-have"} {
				answer := label("Verdict") + "REWORK because it leaks" + label(grave) + "1. a.go:3 leaks" + label(slight) + "1. b.go:4 is odd" +
					label("Previous findings") + "E1: fixed with a lock"
				r, err := contract.ParseFirst(answer, laterRound)
				if err != nil || len(r.Blocking) != 1 || len(r.NonBlocking) != 1 || r.Earlier[0].Status != contract.Fixed {
					t.Errorf("got %q, %v from:\n%s", r, err, answer)
				}
			}
		}
	}
}

func TestWhatHidesNoFindingCostsNoTurn(t *testing.T) {
	const fixed = "### Earlier findings\nE1: fixed\n"
	for _, answer := range []string{
		"This is what I think:\n\n" + clean + fixed,
		"```\nseal 1: 0123456789\n```\n" + review("SHIP", "none", "none") + fixed,
		"### Verdict\nREWORK\n" + fixed + "### Blocking\n1. a.go:3 leaks. Write:\n```\ndefer f.Close()\n```",
		"```\nseal 1: 0123456789\n```\n### Verdict\nREWORK\n" + fixed + "### Blocking\n1. a.go:3 leaks. Write:\n```\ndefer f.Close()\n```",
		"### Verdict\nREWORK\n### Blocking\n### Blocking\n1. a.go:3 leaks\n" + fixed,
		"### Verdict\nSHIP\n### Blocking\n### Blockers\n1. a.go:3 leaks\n" + fixed,
		"### Blocking\nnone\n### Questions\nnone\nVerdict: SHIP\n" + fixed,
		clean + "### Stand der Befunde\nE1: fixed - es ist behoben.",
		clean + fixed + "E1: fixed\nE2: fixed",
		clean + "### Earlier findings\nE1: fixed - it is closed.\n  The test shows it.",
		review("SHIP - it is right.\nThe tests show it.", "none", "none") + fixed,
		review("REWORK - it is close, but a.go:3 still fails.", "1. The loop is wrong.", "none") + fixed,
		review("SHIP", "none", "### 1. A name\nIt is odd.\n### 2. A typo\nIt is small.") + fixed,
		"Verdict: REWORK\n**Blocking**\n1. a.go:3 leaks.\n**Suggestions:**\n- close it\n2. b.go:4 races.\n" + fixed,
	} {
		if _, err := contract.ParseFirst(answer, laterRound); err != nil {
			t.Errorf("%v in:\n%s", err, answer)
		}
	}
	if r := parse(t, review("SHIP\nThe change is correct.", "none", "none")); r.Reason != "The change is correct." {
		t.Errorf("got %q", r.Reason)
	}
}

func TestNoPartOfAReasonVanishes(t *testing.T) {
	for answer, want := range map[string]string{
		review("SHIP\nNo blocking issues were found.", "none", "none"):        "No blocking issues were found.",
		clean + "### Final verdict\nSHIP - the tests are thin.":               "it is right. the tests are thin.",
		review("REWORK", "1. a.go:3 leaks\n\nREWORK: it also races.", "none"): "it also races.",
		clean + "### Final verdict\nSHIP - it is right.":                      "it is right.",
	} {
		if r := parse(t, answer); r.Reason != want {
			t.Errorf("got %q from:\n%s", r.Reason, answer)
		}
	}
}

func TestUnclearStructureIsADoubt(t *testing.T) {
	for _, answer := range []string{
		"Verdict: SHIP\n**Blocking:**",
		review("SHIP", "- a.go:3 guards nil", "1. a.go:5 has a typo"),
		review("SHIP", "None that block but the query is unsafe", "none"),
		review("SHIP", "none", "None.\n- a.go:3 builds SQL"),
		review("SHIP", "none", "1. No non-blocking issues; the code is clean."),
		review("SHIP", "none", "I have no smaller points to raise; the code follows the style of the files around it."),
		review("REWORK", "- **Location:** `a.go:3-5`\n- **Fault:** The file is left open.", "none"),
		review("SHIP", "none", "- None, the intent is plain from the tests."),
		review("SHIP", "none", "Es gibt keine weiteren Anmerkungen."),
		review("SHIP", "none", "> a.go:3 has a typo"),
		review("SHIP", "none", "The query is built from input.\n1. a.go:3 has a typo"),
		review("SHIP", "none", "The problem at a.go:3 has these parts:\n1. b.go:4 has a typo"),
		review("SHIP", "none", "1. a.go:3 has a typo\n\nGraver by far:\n1. b.go:4 builds SQL"),
		review("REWORK", "None.\n1. The error is dropped.", "none"),
		review("REWORK", "- a.go:3 leaks\n1. open it\n2. fail\n- b.go:4 races", "none"),
		review("REWORK", "1. a.go:3 leaks\n\nb.go:4 races", "none"),
		review("REWORK", "**B1.** It leaks.\n\n**Impact**\n\nThe disk fills.", "none"),
		review("REWORK", "- Two of them\n   - a.go:3 leaks\n   - b.go:4 races", "none"),
		review("REWORK", "1. a.go:3 leaks\n### Smaller things\n1. a.go:5 has a typo", "none"),
		"Verdict: REWORK\n**Blocking:**\n1. a.go:3 leaks.\n**Suggestions:**\n- close it\n2. b.go:4 races.",
		review("REWORK", "The loop is wrong.\n- on an empty list\n- on a nil list", "none"),
		review("REWORK", "**Two faults**\n1. a.go:3 leaks", "none"),
		review("REWORK", "1. a.go:3 leaks\n2. b.go:4 races\n### A third\nIt overflows.", "none"),
		review("REWORK", "1. a.go:3 leaks\n### A second\nIt overflows.", "none"),
		"The query is built from input:\n> ship\n" + clean,
		"```\n" + clean,
		"a.go:3 builds SQL:\n" + clean,
		clean + "### a.go:3 builds SQL\nnone",
		clean + "### Verdict\nSHIP - a.go:3 builds SQL.",
		"SQL injection needs review.\n" + clean,
		"The login handler needs a review.\n" + clean,
		"Review: запрос собирается из ввода.\n" + clean,
		review("SHIP", "1. ~~a.go:3~~ Withdrawn: the defer closes it.", "none"),
		review("SHIP", "none", "1. a.go:3 has a typo.\n\n`REWORK` - the query is built from input."),
		review("SHIP", "**NonBlockingSend:** a.go:3 drops the message.", "none"),
		"Verdict: SHIP\n### Blocking / Non-blocking\n1. a.go:3 has a typo",
		"Verdict: REWORK\n### Critical-path notes\n1. a.go:3 is slow",
		"# 查询由输入拼接而成 review\n" + clean,
		review("SHIP", "No errors. 但是查询由输入拼接而成。", "none"),
		clean + "### Earlier findings\n查询由输入拼接而成。E1: fixed",
		review("SHIP\nNo blocking issues found, but the query at a.go:3 is built from input.", "none", "none"),
		"Verdict: SHIP\n**Blocking:** none\n### No blocking issues\n1. a.go:3 guards nil",
		clean + "### Earlier findings\nE1: open - the query is built from input.",
		review("SHIP - it is right.\n\na.go:3 builds SQL.", "none", "none"),
	} {
		if r, err := contract.ParseFirst(answer, contract.Shape{}); err == nil {
			t.Errorf("got %q from:\n%s", r, answer)
		}
	}
}
