package contract_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/contract"
)

// The answers in this file are model-written.

func review(verdict, blocking, nonBlocking string) string {
	return "### Verdict\n" + verdict + "\n\n### Blocking\n" + blocking + "\n\n### Non-blocking\n" + nonBlocking + "\n\n### Questions\nnone\n"
}

var clean = review("SHIP - it is right.", "none", "none")

func TestFindingsAreToldApartByStructure(t *testing.T) {
	for _, c := range []struct {
		answer         string
		blockers, nits int
	}{
		{"Verdict: SHIP\n### Blocking\nnone\n### Non-blocking Improvements\n1. a.go:3 has an odd name", 0, 1},
		{review("REWORK", "Two problems:\n\n### A leak\na.go:3 opens it.\n\n### A race\nb.go:4 writes it.", "none"), 2, 0},
		{review("REWORK", "1. None: load() returns None and the caller indexes it", "none"), 1, 0},
		{review("SHIP", "1. None: load() returns None and the caller indexes it", "none"), 1, 0},
		{review("REWORK", "1. a.go:3 leaks.\n\n**Suggestions:**\n- close it\n\n2. b.go:4 races.", "none"), 2, 0},
		{"Verdict: REWORK\n### Blocking\n1. a.go:3 leaks.\n**Suggestions:** close it\n2. b.go:4 races.", 2, 0},
		{"Verdict: REWORK\n**Blocking**\n1. a.go:3 leaks.\n\n**Non-blocking**\n2. b.go:4 has an odd name.", 1, 1},
		{review("REWORK", "I found two problems in this change:\n\n1. a.go:3 leaks.\n2. b.go:4 races.", "none"), 2, 0},
		{review("REWORK", "**A leak**\n\na.go:3 opens it.\n\n**Fix:** close it.\n\n**A race**\n\nb.go:4 writes it.", "none"), 2, 0},
		{review("REWORK", "1. a.go:3 leaks\n  - on error\n  - on close\n2. b.go:4 races\n  - on start", "none"), 2, 0},
		{review("REWORK", "| # | Place | Fault |\n|---|---|---|\n| 1 | a.go:3 | leaks |\n| 2 | b.go:4 | races |", "none"), 2, 0},
		{review("REWORK", "The token is written to the log at a.go:3:\n  - on a retry\n  - on a timeout", "none"), 1, 0},
		{review("REWORK", "Place | Fault\n:--|--\na.go:3 | `a \\|\\| b` is wrong", "none"), 1, 0},
		{"### Delivery proof\n| Address | Text |\n|--|--|\n| part 1 line 2 | +see a.go:3 |\n" + clean + "### Earlier findings\nnone", 0, 0},
		{review("REWORK", "a.go:3 leaks.\n\n**Fix:** close it.\n\nb.go:4 races.", "none"), 2, 0},
		{review("REWORK", "**Leak:** a.go:3 opens it.\n**Fix:** close it.\n\n**Race:** b.go:4 writes it.", "none"), 2, 0},
		{"###Verdict\nREWORK\n###Blocking\n1.a.go:3 leaks\n2.b.go:4 races", 2, 0},
		{"【Verdict】SHIP\n【Blocking】none\n【Non-blocking】\n1.名字不清楚，容易误解。\n【Questions】none", 0, 1},
		{review("SHIP", "none", "1. Wrong verdict: a.go:3 logs the old one."), 0, 1},
		{review("SHIP", "none", "1. 🟡 - a.go:3 has an odd name."), 0, 1},
		{review("SHIP", "none", "#### Blocking I/O on the main thread\na.go:3 reads a file."), 0, 1},
		{review("REWORK", "#### Non-blocking I/O is misused\na.go:3 spins.", "none"), 1, 0},
		{review("SHIP：改动正确。", "none", "1. a.go:3：名字不清楚。"), 0, 1},
		{"# Review of the cache\nHere is my review.\n\n" + clean + "### Need\nnone", 0, 0},
	} {
		r := parse(t, c.answer)
		if len(r.Blocking) != c.blockers || len(r.NonBlocking) != c.nits || r.Verdict.Passes() != (c.blockers == 0) {
			t.Errorf("got %q from:\n%s", r, c.answer)
		}
	}
	r, err := contract.Parse(clean+"### Earlier findings\nE1: \"fixed\"\nE2：open，仍然泄漏。", contract.Shape{Earlier: 2})
	want := []contract.Outcome{{Status: contract.Fixed}, {Status: contract.Open, Why: "仍然泄漏。"}}
	if err != nil || !reflect.DeepEqual(r.Earlier, want) {
		t.Errorf("got %v, %v", r.Earlier, err)
	}
}

func TestADoubtThatHidesNoFindingIsRestatedAsAPass(t *testing.T) {
	firsts := []string{
		review("SHIP - after this change the leak is fixed.", "none", "none"), review("Ship it.", "none", "none"), review("LGTM", "none", "none"),
		review("SHIP", "none", "Keine"), review("SHIP", "none", "Keine Fragen."), review("SHIP", "none", "- No further comments."),
		review("SHIP - no REWORK is needed", "none", "none"),
		clean + "### Summary\nIt adds a guard.", clean + "### Need\ndef Parse",
	}
	for _, none := range []string{
		"Keine", "- Keine", "1. 无", "なし。", "Es gibt keine blockierenden Probleme.", "Keine. Der Guard in a.go:12 deckt es ab.",
		"None. The guard at a.go:12 covers it.", "- None. The guard at a.go:12 covers it.", "1. None: the guard at a.go:12 covers it.",
		"None.\n\nThe guard at a.go:12 covers it.", "1. Nothing to worry about here.", "- I could not find any that is serious.",
		"- Keine. Der Guard in a.go:12 deckt es ab.", "No blockers, as the guard at a.go:12 covers it.",
		"Keine, der Guard in a.go:12 reicht.", "1. Keine Probleme, der Guard in a.go:12 reicht.", "None.\n- the guard at a.go:12 covers it",
	} {
		firsts = append(firsts, review("SHIP", none, "none"))
	}
	for _, first := range firsts {
		if r, err := contract.Parse(first, contract.Shape{}); err == nil {
			t.Errorf("got %q from:\n%s", r, first)
		}
		if r, err := contract.ParseRestated(first, clean, contract.Shape{}); err != nil || r.Verdict != contract.Ship {
			t.Errorf("got %q, %v after:\n%s", r, err, first)
		}
	}
}

func TestProseThatARestatementLeavesOutIsQuotedInTheReason(t *testing.T) {
	for _, prose := range []string{"The query is built from input.", "Die Abfrage wird aus Eingaben gebaut.", "查询由输入拼接而成。"} {
		for _, first := range []string{
			prose + "\n\n" + clean, "> " + prose + "\n\n" + clean, "# " + prose + "\n" + clean, "### Delivery proof\nseal 1: 0123456789\n\n" + prose + "\n" + clean,
			clean + "### Summary\n" + prose, clean + "### " + prose, clean + "\n" + prose, clean + "### Earlier findings\n" + prose, review("LGTM. "+prose, "none", "none"),
			review("SHIP", prose, "none"), review("SHIP", "- "+prose, "none"), review("SHIP", "None. "+prose, "none"), review("SHIP", "None.\n\n"+prose, "none"),
			clean + "### Security\n" + prose + ":", prose + " My review:\n" + clean,
			review("SHIP", "Keine. "+prose, "none"), review("SHIP", "none", "None. "+prose), review("SHIP", "none", prose+":\n- on login"),
		} {
			if r, err := contract.Parse(first, contract.Shape{}); err == nil {
				t.Errorf("got %q from:\n%s", r, first)
			}
			if r, err := contract.ParseRestated(first, clean, contract.Shape{}); err == nil && !strings.Contains(r.Reason, prose) {
				t.Errorf("got %q after:\n%s", r, first)
			}
		}
	}
	for first, want := range map[string]string{
		review("SHIP", "Keine", "none"):    "it is right.",
		review("Ship it.", "none", "none"): "it is right.",
		"# A short code review\n" + review("Ship it.", "No blocking issues found.", "none"): "it is right.",
		clean + "### Summary\nIt is right.":                                                 "it is right.",
		clean + "### Earlier findings\nThe query is slow.":                                  `it is right. (The first answer also said: "The query is slow.")`,
		review("SHIP", "None. The guard at a.go:12 covers it.", "none"):                     `it is right. (The first answer also said: "None. The guard at a.go:12 covers it.")`,
	} {
		if r, err := contract.ParseRestated(first, clean, contract.Shape{}); err != nil || r.Reason != want {
			t.Errorf("got %q, %v after:\n%s", r.Reason, err, first)
		}
	}
}

func TestARestatementLosesAndSoftensNothing(t *testing.T) {
	const injection = "1. a.go:3 builds SQL from input"
	blocked := review("REWORK", injection, "none")
	for _, c := range []struct{ first, bad, why string }{
		{clean + "### Critical security issues\n" + injection, clean, `loses the finding "a.go:3`},
		{clean + "### Critical security issues\n" + injection, review("SHIP - a.go:3 is fine", "none", "none"), `loses the finding "a.go:3`},
		{clean + "### Security\nThe query is built from input.", clean, `loses the finding "The query`},
		{clean + "### Summary\nNote that src/a.go, line 3, builds SQL from input.", clean, "a.go:3"},
		{clean + "\nAlso, a.go:3 builds SQL from input.", clean, "a.go:3"},
		{"I see that a.go:3 builds SQL from input.\n\n" + clean, clean, "a.go:3"},
		{"### Delivery proof\nseal 1: 0123456789\n\n" + injection + "\n" + clean, clean, "a.go:3"},
		{review("SHIP\n\n"+injection, "none", "none"), clean, "a.go:3"},
		{review("SHIP", "None, except that a.go:3 builds SQL from input.", "none"), clean, "a.go:3"},
		{review("SHIP", "None. a.go:3 builds SQL from input.", "none"), clean, "a.go:3"},
		{review("SHIP", "The query is built from input.", "none"), clean, `loses the finding "The query`},
		{review("SHIP", "1. SQL injection in login handler", "none"), clean, `loses the finding "SQL`},
		{review("Ship it.", injection, "none"), review("SHIP", "none", injection), "out of Blocking"},
		{review("SHIP", injection+"\n2. Keine", "none"), review("SHIP", "none", injection), "out of Blocking"},
		{review("Ship it.", "1. The query is built from input.", "none"), review("SHIP", "none", injection), "out of Blocking"},
		{"Verdict: REWORK\n**Blocking**\n1. a.go:3 leaks.\n\n**Slow**\n2. a.go:3 is slow.", review("REWORK", "1. It leaks.", "none"), "a.go:3"},
		{blocked + "### Summary\nIt is unsafe.", review("SHIP", "none", injection), "turns REWORK into a pass"},
		{"### Urteil\nREWORK - unsicher.", clean, "turns REWORK into a pass"},
		{"**结论**：REWORK", clean, "turns REWORK into a pass"},
		{"```\nVerdict: REWORK\n```\nThat is all.", clean, "turns REWORK into a pass"},
		{"| Item | Result |\n|--|--|\n| Urteil | REWORK - unsicher |", clean, "turns REWORK into a pass"},
		{"〔结论〕REWORK", clean, "turns REWORK into a pass"},
		{review("Needs rework", "none", "none"), clean, "turns REWORK into a pass"},
		{review("REWORK as it leaks", "none", "none"), clean, "turns REWORK into a pass"},
		{review("I recommend **REWORK**: it leaks.", "none", "none"), clean, "turns REWORK into a pass"},
		{"My verdict is REWORK because it leaks.", clean, "turns REWORK into a pass"},
		{review("DO NOT SHIP", "none", "none"), clean, "turns REWORK into a pass"},
		{review("The change is not safe and needs REWORK.", "none", "none"), clean, "turns REWORK into a pass"},
		{review("No tests exist so REWORK", "none", "none"), clean, "turns REWORK into a pass"},
		{review("I stand by my earlier REWORK.", "none", "none"), clean, "turns REWORK into a pass"},
		{review("My verdict is Rework.", "none", "none"), clean, "turns REWORK into a pass"},
		{"## Overall: Needs Rework\nIt leaks.", clean, "turns REWORK into a pass"},
		{"# Review: REWORK\n" + clean, clean, "turns REWORK into a pass"},
		{clean + "### Summary\nMy previous REWORK still stands.", clean, "turns REWORK into a pass"},
		{review("SHIP", "none", "1. a.go:3 has a typo\n\nOn reflection this is not safe so REWORK."), clean, "turns REWORK into a pass"},
		{review("Ship it.", "none", "none"), review("Ship it!", "none", "none"), "unclear too"},
	} {
		if r, err := contract.Parse(c.first, contract.Shape{}); err == nil {
			t.Errorf("got %q from:\n%s", r, c.first)
		}
		if _, err := contract.ParseRestated(c.first, c.bad, contract.Shape{}); err == nil || !strings.Contains(err.Error(), c.why) {
			t.Errorf("got %v, want %q, after:\n%s", err, c.why, c.first)
		}
		if _, err := contract.ParseRestated(c.first, blocked, contract.Shape{}); err != nil {
			t.Errorf("%v after:\n%s", err, c.first)
		}
	}
}

func TestASecondThoughtOfReworkIsNeverAPass(t *testing.T) {
	const thought = "On reflection, my verdict is REWORK."
	asking := strings.TrimSuffix(clean, "none\n") + "1. Why?"
	for _, gap := range []string{"\n", "\n\n"} {
		after := gap + thought
		for _, first := range []string{
			asking + after, strings.TrimSpace(clean) + after, review("SHIP - it is right."+after, "none", "none"),
			review("SHIP", "none", "1. a.go:3 has a typo"+after), review("SHIP", "none", "#### A typo\nIt is at a.go:3."+after),
			clean + "### Earlier findings\nE1: fixed" + after,
		} {
			if r, err := contract.Parse(first, contract.Shape{}); err == nil {
				t.Errorf("got %q from:\n%s", r, first)
			}
			if _, err := contract.ParseRestated(first, clean, contract.Shape{}); err == nil || !strings.Contains(err.Error(), "turns REWORK") {
				t.Errorf("got %v after:\n%s", err, first)
			}
		}
	}
	for _, nit := range []string{"1. a.go:3 misspells REWORK", "a.go:3 is odd, though not enough for a REWORK.", "#### A typo\n`REWORK` is misspelt at a.go:3.", "1. a.go:3 has a typo\nThis does not justify a REWORK."} {
		if r := parse(t, review("SHIP", "none", nit)); len(r.NonBlocking) != 1 {
			t.Errorf("got %q from %q", r, nit)
		}
	}
}

func TestAnAfterwordIsNoPartOfTheLastQuestion(t *testing.T) {
	asking := strings.TrimSuffix(clean, "none\n") + "1. Why?\n\n"
	for _, afterword := range []string{"**Security:** the query is built from input.", "Security:\n- the query is built from input.", "Also, the query is built from input."} {
		if r, err := contract.Parse(asking+afterword, contract.Shape{}); err == nil {
			t.Errorf("got %q from %q", r, afterword)
		}
		if r, err := contract.ParseRestated(asking+afterword, asking, contract.Shape{}); err == nil && !strings.Contains(r.Reason, "built from input") {
			t.Errorf("got %q after %q", r, afterword)
		}
	}
	for _, detail := range []string{"   It is not plain.", "```\nf()\n```"} {
		if r := parse(t, asking+detail); len(r.Questions) != 1 {
			t.Errorf("got %q from %q", r, detail)
		}
	}
	if r := parse(t, asking+"It matters for the lock.\n\n2. How?"); len(r.Questions) != 2 {
		t.Errorf("got %q", r)
	}
}

func TestWhatARestatementMayLeaveOut(t *testing.T) {
	nits := func(listed string) string { return review("SHIP", "none", listed) }
	unclear := func(listed string) string { return review("Ship it.", "none", listed) }
	const typo = "1. a.go:3 has a typo"
	const table = "| Datei | Zeile | Punkt |\n|--|--|--|\n| a.go | 41 | Ein Tippfehler. |\n| a.go | 63 | Toter Code. |"
	const grouped = "- a.go\n  - The name is odd.\n  - The loop is slow."
	const fields = "- **File:** `a.go:3`\n- **Issue:** The name has a typo in it.\n"
	for _, c := range []struct {
		first, second string
		ok            bool
	}{
		{clean + "### Strengths\n1. The diff is small.\n2. The tests are thorough.", clean, true},
		{"# The cache\n## Notes\nThe diff is small.\n" + clean, clean, true},
		{"## Code review\n### Notes\nThe diff is small.\n" + clean, clean, true},
		{review("SHIP\nIt needs no rework.", "Keine", "none"), clean, true},
		{nits("Of these I am less sure than of Parse:\n" + typo), nits(typo), true},
		{nits(typo) + "### To do\n" + typo, nits(typo), true},
		{unclear("The name is odd.\n\nIt is also long."), nits("1. The name is odd and long."), true},
		{unclear("1. a.go:3 has a typo, as b.go:4 shows"), nits(typo), true},
		{unclear("1. Rework: the name is odd"), nits("1. The name is odd."), true},
		{nits("See the notes below.") + "### Notes\n" + typo, nits(typo), true},
		{unclear("1. （同 E2）见下文。"), clean, true},
		{unclear("1. E2 is the same as before."), clean, true},
		{unclear("Earlier finding E1 is still open."), clean, true},
		{clean + "### Замечания\n- Исправление E1 вызывает взаимную блокировку.\n- Пароль пишется в журнал сервера.", clean, false},
		{clean + "### Summary\n| File | Lines changed | What |\n|--|--|--|\n| a.go | 12 | adds a guard |", clean, true},
		{unclear("1. a.go:3 has a typo, see below."), review("SHIP - a.go:3", "none", "none"), false},
		{unclear("1. The name is odd, and it is also far too long to read: see the table below."), clean, false},
		{clean + "### Security\nNo concerns. The input is checked.", clean, true},
		{review("SHIP - `REWORK` is now parsed.", "Keine", "none"), clean, true},
		{nits("None, apart from a typo at a.go:3."), clean, false},
		{review("SHIP - it mends what led to REWORK.", "none", "none"), clean, true},
		{clean + "### Earlier findings\nE1: fixed - it led to REWORK.", clean, true},
		{review("REWORK", "Let me look at it again.\n\n1. a.go:3 leaks", "none"), review("REWORK", "1. a.go:3 leaks", "none"), true},
		{nits("The loop at b.go:4 is slow.\n\n" + typo), review("SHIP - b.go:4", "none", typo), false},
		{review("SHIP", "1. ~~a.go:3 leaks~~ It is closed.", "none"), review("SHIP - a.go:3 is closed.", "none", "none"), true},
		{nits("1. No non-blocking issues; the code is clean."), clean, true},
		{clean + "## Ergebnis\n### Mängel\nEs gibt keine.", clean, true},
		{clean + "## Ergebnis\n### Mängel\n- Die Datei bleibt offen.", clean, false},
		{clean + "## Ergebnis\n### Mängel\nIn a.go:3 bleibt sie offen.", review("SHIP - a.go:3", "none", "none"), false},
		{clean + "## Notes\n### Summary\nThe diff is small.", clean, true},
		{clean + "## Notes\n### A leak\nThe file is left open.", clean, false},
		{clean + "## Security\n### Leck\nDie Datei bleibt offen.", clean, false},
		{"【判定】SHIP — 正規表現の修正は正しく、テストも追加されています。", clean, true},
		{"**Overall: it needs to be changed (REWORK)**", review("REWORK", "none", "none"), true},
		{clean + "### What changed\n1. The loop now skips an empty list.", clean, true},
		{nits("I have no smaller points to raise; the code follows the style of the files around it."), clean, true},
		{review("SHIP", "I looked for anything that would give the wrong output or break a caller, and did not find any.", "none"), clean, true},
		{review("Ship it.", "1. ~~a.go:3~~ a.go:4 builds SQL.", "none"), review("SHIP - a.go:3, a.go:4", "none", "none"), false},
		{review("SHIP", "1. ~~a.go:3-9~~ a.go:4 builds SQL.", "none"), review("SHIP - a.go:3, a.go:4", "none", "none"), false},
		{review("SHIP", "1. ~~a.go:3：文件未关闭~~ 已撤回。", "none"), review("SHIP - a.go:3", "none", "none"), true},
		{review("Ship it.", "- a.go:3 builds SQL.\n- Leak: b.go:4", "none"), nits("1. a.go:3 builds SQL.\n2. b.go:4 leaks."), false},
		{review("SHIP", "1. I/O errors are not checked, so the write is lost.", "none"), clean, false},
		{review("SHIP", "1. I found that the lock is not released on error.", "none"), clean, false},
		{review("SHIP", "1. The fix for E1 now deadlocks on the second call.", "none"), clean, false},
		{review("SHIP\nThe fault behind the earlier REWORK is gone.", "none", "none"), clean, true},
		{"# Review: Cache Rework\n" + review("SHIP", "Keine", "none"), clean, true},
		{clean + "### Unchanged callers\n- The importer still passes nil and will crash.", clean, false},
		{clean + "### Summary\n`a.go:3` now takes the lock.", review("SHIP - a.go:3 now takes the lock.", "none", "none"), true},
		{"Verdict: SHIP\n### Blocking / Non-blocking / Questions\nnone", clean, true},
		{clean + "### Notes\nIn `a.go` around line 3 the file is left open.", clean, false},
		{nits(grouped), nits("1. a.go:3 - the name is odd."), false},
		{nits(grouped), nits("1. a.go:3 - the name is odd.\n2. a.go:9 - the loop is slow."), true},
		{nits("**a.go**\n- **Line:** 3\n- **Issue:** It has a typo.\n- **Fix:** Mend it."), nits(typo), true},
		{nits("**a.go**\n\nThe name has a typo.\n\nIt should be count."), nits("1. The name has a typo. It should be count."), true},
		{clean + "### Summary\nNo need to REWORK.", clean, true},
		{nits(fields), nits(typo), true},
		{nits(fields + "- **File:** `b.go:4`\n- **Issue:** The loop is slow."), nits(typo), false},
		{clean + "### Summary\nIt needs no REWORK.", clean, true},
		{review("LGTM - the rework of the cache is right.", "none", "none"), clean, true},
		{unclear(typo + "\n2. The name is odd."), nits(typo + "\n2. a.go:3 - The name is odd."), true},
		{nits("1. The name is odd.") + "### Summary\nThe name is odd.", nits("1. The name is odd."), true},
		{unclear(typo + "\n2. a.go:3 is long"), nits(typo), false},
		{nits("- a.go\n  - Line 3 has a typo\n  - Line 9 is slow"), nits(typo), false},
		{nits("- a.go\n  - Line 3 has a typo\n  - Line 9 is slow"), nits(typo + "\n2. a.go:9 is slow"), true},
		{nits("- a.go\n  - Line 3: it has a typo\n  - Line 9: it is slow\n- b.go\n  - Line 4: it is odd"),
			nits("1. a.go:3 - Line 3: it has a typo\n2. a.go:9 - Line 9: it is slow\n3. b.go:4 - Line 4: it is odd"), true},
		{unclear("1. Typo. It is in a.go:3."), clean, false},
		{review("Ship it, but a.go:3 leaks.", "none", "none"), clean, false},
		{review("Ship it.", "1. a.go:3 leaks\n2. b.go:4 races", "none"), review("REWORK", "1. a.go:3 leaks", "1. b.go:4 races"), false},
		{clean + "### Notes\nAlso, line 12 builds SQL.", clean, false},
		{clean + "### Notes\nAlso, line 12 builds SQL.", nits("1. a.go:9-12 builds SQL."), true},
		{nits(typo) + "### Notes\nAlso, line 1 builds SQL.", nits(typo), false},
		{clean + "**Klein**\n\n" + table, nits("1. a.go:41 - Ein Tippfehler."), false},
		{clean + "**Klein**\n\n" + table, nits("1. a.go:41 - Ein Tippfehler.\n2. a.go:63 - Toter Code."), true},
		{clean + "### Summary\n| File | Added | Removed |\n|--|--|--|\n| a.go | 12 | 3 |", clean, true},
		{clean + "### Sicherheit\nAchtung, in a.go:3 wird SQL gebaut.", clean, false},
		{clean + "### Summary of problems\n- The query is built from input.", clean, false},
		{clean + "### Summary\nIt is small.\n\na.go:3 builds SQL.", review("SHIP - see a.go:3.", "none", "none"), false},
		{clean + "### Notes\nIt is small.\n\na.go:3 builds SQL.", review("SHIP - see a.go:3.", "none", "none"), false},
		{clean + "### What I checked\n- a.go:3 guards nil", review("SHIP - a.go:3 guards nil.", "none", "none"), true},
		{clean + "### What I checked\n- a.go:3 guards nil", clean, false},
		{review("SHIP", "Aucun point bloquant : la garde de a.go:3 suffit.", "none"), review("SHIP - a.go:3 suffit.", "none", "none"), true},
		{review("SHIP", "The query at a.go:3 is built from input.", "none"), review("SHIP - see a.go:3.", "none", "none"), false},
		{review("SHIP", "- 없음 (a.go:3에서 확인함)", "none"), clean, true},
		{clean + "\nLet me know if you would like another look!", clean, true},
		{nits("- a.css\n  - L8: it is unused") + "### Summary\nIt is small.", nits("1. b.go:4 is odd"), false},
		{clean + "### Security\n- The query is built from input.", nits("1. The query is built from input."), true},
		{nits("1. The name is odd.") + "### Notes\nThe query is built from input.", nits("1. The query is built from input."), false},
	} {
		if _, err := contract.ParseRestated(c.first, c.second, contract.Shape{}); (err == nil) != c.ok {
			t.Errorf("got %v from:\n%s\nafter:\n%s", err, c.second, c.first)
		}
	}
}

func TestWhatGoesWithALostPlaceIsQuoted(t *testing.T) {
	second := review("SHIP", "none", "1. a.go:3 has a typo.")
	for _, first := range []string{
		review("Ship it.", "none", "The name at a.go:3 has a typo, and the loop at b.go:4 is slow."),
		second + "### Speed\n1. a.go:3 is slow.",
		review("SHIP - the loop at b.go:4 is slow.", "Keine", "1. a.go:3 has a typo."),
		review("SHIP - it is right.\n\nI wonder why the loop is slow.", "Keine", "1. a.go:3 has a typo."),
	} {
		if r, err := contract.ParseRestated(first, second, contract.Shape{}); err != nil || !strings.Contains(r.Reason, "is slow") {
			t.Errorf("got %q, %v after:\n%s", r.Reason, err, first)
		}
	}
}

func TestAFindingThatIsMergedIntoAnotherIsQuoted(t *testing.T) {
	const typo = "1. a.go:3 has a typo in the name of the first counter"
	second := review("SHIP", "none", typo+", unlike b.go:4.")
	for _, nits := range []string{typo + ".\n2. b.go:4 is slow.", typo + ".\nb.go:4 is slow."} {
		r, err := contract.ParseRestated(review("Ship it.", "none", nits), second, contract.Shape{})
		if err != nil || !strings.Contains(r.Reason, "is slow") {
			t.Errorf("got %q, %v after %q", r.Reason, err, nits)
		}
	}
}

func TestAPlacelessFindingThatIsReplacedIsQuoted(t *testing.T) {
	first := review("Ship it.", "none", "1. The loop is slow.")
	for nit, quoted := range map[string]bool{"1. The name is odd.": true, "1. a.go:3 - The loop is slow.": false} {
		r, err := contract.ParseRestated(first, review("SHIP", "none", nit), contract.Shape{})
		if err != nil || strings.Contains(r.Reason, "is slow") != quoted {
			t.Errorf("got %q, %v after %q", r.Reason, err, nit)
		}
	}
}

func TestAFindingWhosePlaceAnotherTakesIsQuoted(t *testing.T) {
	first := review("Ship it.", "none", "1. a.go:3 reads a key that old files lack.") + "### Testing\nNo fixture has the old format."
	for nit, quoted := range map[string]bool{"1. a.go:3 - No fixture has the old format.": true, "1. a.go:3 - old files lack the key that it reads.": false} {
		r, err := contract.ParseRestated(first, review("SHIP", "none", nit), contract.Shape{})
		if err != nil || strings.Contains(r.Reason, "reads a key") != quoted {
			t.Errorf("got %q, %v after %q", r.Reason, err, nit)
		}
	}
}

func TestARestatedStatus(t *testing.T) {
	round := func(statuses string) string { return clean + "### Earlier findings\n" + statuses }
	shape := contract.Shape{Earlier: 1}
	for _, c := range []struct {
		first, second string
		ok            bool
	}{
		{"E1: fixed, but the test is thin", "E1: fixed - the test is thin", true},
		{"E1: fixed, but b.go:4 leaks", "E1: fixed", false},
		{"E1: fixed, but b.go:4 leaks", "E1: open - b.go:4 leaks", true},
		{"E1: not fixed", "E1: fixed", false},
		{"E1: open\n\nb.go:4 leaks too", "E1: fixed - b.go:4", false},
		{"E1: remains open - it leaks", "E1: fixed", false},
		{"E1: unresolved", "E1: fixed", false},
		{"E1 [blocking] - not fixed", "E1: fixed", false},
		{"E1 [not fixed] - it leaks", "E1: fixed", false},
		{"E1 - remains open", "E1: fixed", false},
		{"**E1** — unresolved", "E1: fixed", false},
		{"E1: resolved - it does not leak", "E1: fixed", true},
		{"E1: resolved", "E1: fixed", true},
		{"E1 (the queue is not bounded): settled", "E1: answered", true},
		{"E1 (the queue is not bounded): unchanged", "E1: answered", false},
		{"E1 (not fixed) - the file leaks", "E1: fixed", false},
		{"E1 (open): the file leaks", "E1: fixed", false},
		{"E1 (remains open): the file leaks", "E1: fixed", false},
		{"E1 (**not fixed**): the file leaks", "E1: fixed", false},
		{"Замечание E1: open - файл не закрыт", "E1: fixed", false},
		{"E1 — the file is not closed — fixed", "E1: fixed", true},
		{"E1 - Unchecked error - resolved", "E1: fixed", true},
		{"E1 (unbounded queue): settled", "E1: answered", true},
		{"E1 (not done)", "E1: fixed", false},
		{"E1 (not addressed): the file leaks", "E1: fixed", false},
		{"E1 (still present): the file leaks", "E1: fixed", false},
		{"E1 (unaddressed): the file leaks", "E1: fixed", false},
		{"E1: remains open - fixed-size buffers still overflow", "E1: fixed", false},
		{"E1: unresolved - fixed in Read, not in Write", "E1: fixed", false},
		{"E1 (file left open): resolved, it is closed now", "E1: fixed", true},
		{"E1: Unresolved - fixed, in Read only.", "E1: fixed", false},
		{"E1 (answered): the endpoint is to stay unversioned", "E1: answered", true},
		{"E1 (fixed): it does not leak now", "E1: fixed", true},
		{"E1 (fixed): still open for empty input", "E1: fixed", false},
		{"E1 (the leak, still open): it leaks", "E1: fixed", false},
		{"E1 (status: open): it leaks", "E1: fixed", false},
		{"E1 - the file is not closed - fixed (see the defer)", "E1: fixed", true},
		{"E1 (not thread-safe): done", "E1: fixed", true},
		{"E1 (race in Open): done", "E1: fixed", true},
		{"E1: not fixed", "E1: open", true},
	} {
		if _, err := contract.Parse(round(c.first), shape); err == nil {
			t.Errorf("%q was clear", c.first)
		}
		if _, err := contract.ParseRestated(round(c.first), round(c.second), shape); (err == nil) != c.ok {
			t.Errorf("%q, then %q: %v", c.first, c.second, err)
		}
	}
}

func TestNeeds(t *testing.T) {
	want := []string{"def __init__ in pkg_a", `uses "**p * 2" in src`, "file lib/url.c:120-180"}
	lines := func(before, after string) string {
		return before + strings.Join(want, after+"\n"+before) + after + "\n"
	}
	bare := lines("", "")
	for _, answer := range []string{
		"### Need\n" + bare, "# need:\n" + lines("- ", ""), "**Need**\n" + lines("1. `", "`"), "**Need:** " + bare, "Need:\n\n" + lines("    ", ""),
		"### Need\n```text\n" + bare + "```", "```\n### Need\n" + bare + "```", "a.go:3 calls it, so:\n\n```\n### Need\n" + bare + "```",
		"### Delivery proof\n```\nseal 1: 0123456789\n```\n### Need\n" + bare, "### Need\n" + bare + "\n### Delivery proof\nseal 1: 0123456789",
		strings.ReplaceAll("### Need\n"+bare, "\n", "\r\n"),
	} {
		if got, ok := contract.Needs(answer); !ok || !reflect.DeepEqual(got, want) {
			t.Errorf("got %q, %v from:\n%s", got, ok, answer)
		}
	}
	for _, answer := range []string{"", clean, clean + "### Need\n" + bare, "### Need\nnone", "### Need\n", "REWORK\n### Need\n" + bare, "I need more."} {
		if got, ok := contract.Needs(answer); ok || got != nil {
			t.Errorf("got %q from:\n%s", got, answer)
		}
	}
}
