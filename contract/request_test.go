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
	request := strings.TrimSuffix(shape.Restate(first, "it is unclear"), shape.Closing())
	_, named, _ := strings.Cut(request, "the bare word: none\n")
	return named
}

func TestTheRequestNamesWhatARestatementMustKeep(t *testing.T) {
	for _, c := range []struct{ first, kept string }{
		{clean + "### Next steps\n1. Attach the output of the plan.", "Attach the output of the plan."},
		{clean + "### Analysis\n1. a.go:3 takes the lock, which is right.", "a.go:3 takes the lock, which is right."},
		{review("SHIP", "I looked for a leak and did not find it.", "none"), "I looked for a leak and did not find it."},
		{clean + "### Summary\nIt adds a guard at a.go:3.", "a.go:3"},
		{clean + "### Summary\nIt adds a guard on line 12.", "line 12"},
	} {
		if _, err := contract.ParseRestated(c.first, clean, contract.Shape{}); err == nil {
			t.Errorf("%q may be dropped", c.kept)
		}
		if named := namedIn(c.first); !strings.Contains(named, `- "`+c.kept+`"`) {
			t.Errorf("got %q for:\n%s", named, c.first)
		}
		r, err := contract.ParseRestated(c.first, review("SHIP", "none", "1. "+c.kept), contract.Shape{})
		if err != nil || r.Verdict != contract.Ship {
			t.Errorf("got %q, %v after:\n%s", r, err, c.first)
		}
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
