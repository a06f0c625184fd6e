package plan_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/plan"
	"github.com/agy-review/agy-review/proof"
)

// A source widens every patch by the same number of lines.
type source struct {
	files capture.Files
	lines int
}

func (s source) Widen(_ context.Context, path string) (string, error) {
	return s.files.Find(path).Patch + strings.Repeat(" a line of context\n", s.lines), nil
}

func (source) Map(context.Context, []string, []string, int) (capture.Text, error) {
	return capture.Text{}, nil
}

func added(path string, lines int) capture.File {
	var b strings.Builder
	fmt.Fprintf(&b, "diff --git a/%[1]s b/%[1]s\n--- /dev/null\n+++ b/%[1]s\n@@ -0,0 +1,%d @@\n", path, lines)
	for n := range lines {
		fmt.Fprintf(&b, "+line %05d of the file %s\n", n, path)
	}
	return capture.File{Path: path, Patch: b.String()}
}

func change(widenBy int, files ...capture.File) plan.Change {
	return plan.Change{
		Brief:  func([]string) contract.Brief { return contract.Brief{Mode: contract.Code, Facts: "A fact."} },
		Files:  files,
		Source: source{files, widenBy},
		Widen:  widenBy > 0,
	}
}

var usual = plan.Limits{TurnBytes: 120000, ConversationBytes: 240000, SealBytes: 16384, Lookups: 2}

func TestWideningGivesWay(t *testing.T) {
	for name, c := range map[string]struct {
		lines, widenBy int
		narrowed       bool
		mode           string
	}{
		"with room":           {100, 100, false, proof.Inline},
		"to an inline review": {3000, 2000, true, proof.Inline},
		"fed either way":      {5000, 500, false, proof.Fed},
		"to look-ups":         {5000, 3000, true, proof.Fed},
		"to the budget":       {5000, 9000, true, proof.Fed},
	} {
		p, err := plan.Code(t.Context(), change(c.widenBy, added("a.go", c.lines)), usual)
		if err != nil {
			t.Fatal(err)
		}
		wide := strings.Contains(p.Files[0].Patch, "context")
		if p.Narrowed != c.narrowed || wide == c.narrowed || p.Batches[0].Delivery.Mode != c.mode {
			t.Errorf("%s: got narrowed %t, wide %t, %+v", name, p.Narrowed, wide, p.Batches[0].Delivery)
		}
	}
}

func TestOnlyLookupsThatFitAreOffered(t *testing.T) {
	for budget, want := range map[int]int{240000: 2, 16000: 2, 11000: 1, 6000: 0} {
		limits := usual
		limits.ConversationBytes = budget
		p, err := plan.Code(t.Context(), change(0, added("a.go", 10)), limits)
		if err != nil {
			t.Fatal(err)
		}
		b := p.Batches[0]
		script, _ := b.Script()
		if b.Allowance.Lookups != want || strings.Contains(script.Turns[0], "### Need") != (want > 0) || b.Delivery.Bytes+want*b.Allowance.LookupBytes > budget {
			t.Errorf("a budget of %d: got %+v beside %+v", budget, b.Allowance, b.Delivery)
		}
		for turns := range 4 {
			if less, err := b.WithAtMost(turns); err != nil || less.Allowance.Turns() != min(turns, want+1) {
				t.Errorf("at most %d turns: got %+v, %v", turns, less.Allowance, err)
			}
		}
	}
}

func TestASplitHoldsEveryLineOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 1))
	for range 8 {
		var files capture.Files
		lines := 0
		for i := range 3 + random.IntN(20) {
			n := 1 + random.IntN([]int{50, 500, 4000}[i%3])
			files = append(files, added(fmt.Sprintf("d%d/f%02d.go", i/8, i), n))
			lines += n
		}
		limits := plan.Limits{TurnBytes: 20000, ConversationBytes: 40000 + random.IntN(20000), SealBytes: 4096, Lookups: 2}
		c := change(0, files...)
		c.Split = true
		p, err := plan.Code(t.Context(), c, limits)
		if err != nil {
			t.Fatal(err)
		}
		var sent []string
		for _, b := range p.Batches {
			if b.Delivery.Bytes+b.Allowance.Lookups*b.Allowance.LookupBytes > limits.ConversationBytes || b.Of > 1 && b.Allowance.Lookups != 2 {
				t.Fatalf("batch %d has %+v and %+v", b.Index, b.Delivery, b.Allowance)
			}
			script, _ := b.Script()
			for line := range strings.Lines(strings.Join(script.Turns, "")) {
				if strings.HasPrefix(line, "+line ") {
					sent = append(sent, line)
				}
			}
		}
		slices.Sort(sent)
		if len(sent) != lines || len(slices.Compact(sent)) != lines {
			t.Fatalf("%d of %d lines were sent", len(sent), lines)
		}

		c.Split = false
		var over *plan.OverBudgetError
		if _, err := plan.Code(t.Context(), c, limits); len(p.Batches) > 1 && (!errors.As(err, &over) || len(over.IfSplit) != len(p.Batches)) {
			t.Fatalf("without --split: %v", err)
		}
	}
}
