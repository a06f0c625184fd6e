package contract_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/contract"
)

// The answers in this file are model-written.

// namedIn returns what a request to restate the answer first names.
func namedIn(first string) string {
	var shape contract.Shape
	request := strings.Split(shape.Restate(first, "it is unclear"), shape.Closing())[0]
	_, named, _ := strings.Cut(request, "the bare word: none\n")
	return named
}

func TestTheRequestNamesWhatARestatementMustKeep(t *testing.T) {
	for _, c := range []struct{ first, kept string }{
		{clean + "### Next steps\n1. Attach the output of the plan.", "Attach the output of the plan."},
		{clean + "### Analysis\n1. a.go:3 takes the lock, which is right.", "a.go:3 takes the lock, which is right."},
		{review("SHIP", "I looked for a leak and did not find it.", "none"), "I looked for a leak and did not find it."},
		{review("Ship it.", "none", "All of my points have been met."), "All of my points have been met."},
		{clean + "### Summary\nIt adds a guard at a.go:3.", "a.go:3"},
		{clean + "### Summary\nIt adds a guard on line 12.", "line 12"},
	} {
		if _, err := contract.ParseRestated(c.first, clean, contract.Shape{}); err == nil {
			t.Errorf("%q may be dropped", c.kept)
		}
		if named := namedIn(c.first); !strings.Contains(named, ` "`+c.kept+`"`) {
			t.Errorf("got %q for:\n%s", named, c.first)
		}
		r, err := contract.ParseRestated(c.first, review("SHIP", "none", "1. "+c.kept), contract.Shape{})
		if err != nil || r.Verdict != contract.Ship {
			t.Errorf("got %q, %v after:\n%s", r, err, c.first)
		}
	}
}

func TestTheModelMayCallALabelledItemNoFinding(t *testing.T) {
	const praise, fault = "The schema is shared by both sides.", "The file is left open on error."
	first := clean + "### Notes\n1. " + praise + "\n2. " + fault + "\n3. a.go:3 has a typo.\n4. Line 9 is slow."
	named := namedIn(first)
	if !strings.Contains(named, `R1: "`+praise) || !strings.Contains(named, `R2: "`+fault) || strings.Contains(named, "R3") {
		t.Fatalf("got %q", named)
	}
	second := review("SHIP", "none", "1. "+fault+"\n2. a.go:3 has a typo.\n3. a.go:9 is slow.")
	for _, answer := range []string{
		"Left out: R1\n\n" + second, "**Left out:** R1 (praise)\n" + second, second + "\nLeft out: R1",
		"- Left out: `R1` - it is praise.\n" + second, "Left out: R1 (R2 is kept)\n" + second,
		strings.ReplaceAll("Left out: R1\n"+second, "\n", "\r\n"),
	} {
		r, err := contract.ParseRestated(first, answer, contract.Shape{})
		if err != nil || len(r.NonBlocking) != 3 || !strings.Contains(r.Reason, praise) {
			t.Errorf("got %q, %v from:\n%s", r, err, answer)
		}
	}
	for _, answer := range []string{
		second, "Left out: none\n" + second, "Left out: R10\n" + second,
		"Left out: R1\n" + review("SHIP", "none", "1. a.go:3 has a typo.\n2. a.go:9 is slow."),
		"Left out: R1, R2, R3, R4\n" + review("SHIP - see a.go:3 and a.go:9.", "none", "none"),
	} {
		if r, err := contract.ParseRestated(first, answer, contract.Shape{}); err == nil || !strings.Contains(err.Error(), "loses") {
			t.Errorf("got %q, %v from:\n%s", r, err, answer)
		}
	}
}

func TestWaysToListWhatIsLeftOut(t *testing.T) {
	first := clean + "### Notes\n1. Good names\n2. Small diff\n3. Fast tests"
	for said, ok := range map[string]bool{
		"Left out: R1, R2 and R3.":                 true,
		"**Left out: R1–R3**  ":                    true,
		"Left out: R1\nLeft out: R2\nLeft out: R3": true,
		"Left out: R1, R3":                         false,
		"Left out: R1, R3 (R2 is kept)":            false,
		"Left out: R1-R3. But a.go:3 builds SQL.":  false,
	} {
		r, err := contract.ParseRestated(first, said+"\n"+clean, contract.Shape{})
		if (err == nil) != ok || ok && !strings.Contains(r.Reason, "Good names Small diff Fast tests") {
			t.Errorf("got %q, %v from %q", r, err, said)
		}
	}
	kept := review("SHIP", "none", "1. Good names\n2. Small diff\n3. Fast tests")
	for _, said := range []string{"Left out:", "**Left out: none**", "Left out: (none)", "Left out: N/A", "Left out: nothing."} {
		if r, err := contract.ParseRestated(first, said+"\n"+kept, contract.Shape{}); err != nil || r.Reason != "" {
			t.Errorf("got %q, %v from %q", r, err, said)
		}
	}
}

func TestOnlyWhatHasALabelMayBeLeftOut(t *testing.T) {
	for _, first := range []string{
		review("SHIP", "1. The query is built from input.", "none"),
		review("SHIP", "- The query is built from input.", "none"),
		review("SHIP", "1. Пароль пишется в журнал сервера.", "none"),
		clean + "### Notes\n" + strings.Repeat("1. The file is left open.\n", 13),
	} {
		if r, err := contract.ParseRestated(first, "Left out: R1-R20\n"+clean, contract.Shape{}); err == nil {
			t.Errorf("got %q after:\n%s", r, first)
		}
	}
	first := review("REWORK", "The query is built from input.", "none") + "### Summary\nIt is small."
	if r, err := contract.ParseRestated(first, "Left out: R1\n"+review("REWORK", "none", "none"), contract.Shape{}); err == nil {
		t.Errorf("got %q", r)
	}
}

func TestTheRequestNamesNothingThatMayBeDropped(t *testing.T) {
	for _, first := range []string{
		review("SHIP", "Keine", "none"),
		review("SHIP", "None. The guard at a.go:12 covers it.", "none"),
		clean + "### Strengths\n1. The diff is small.",
	} {
		if named := namedIn(first); named != "" {
			t.Errorf("got %q for:\n%s", named, first)
		}
	}
}

func TestTheRequestStaysShort(t *testing.T) {
	var first strings.Builder
	first.WriteString(clean + "### Notes\n")
	for line := range 500 {
		fmt.Fprintf(&first, "1. a.go:%d %s\n", line, strings.Repeat("is odd ", 100))
	}
	if named := namedIn(first.String()); named == "" || len(named) > 2000 {
		t.Errorf("got %d bytes", len(named))
	}
}
