package proof_test

import (
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/agy-review/agy-review/assemble"
	"github.com/agy-review/agy-review/chunk"
	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/reviewer/standin"
	"github.com/agy-review/agy-review/internal/sample"
	"github.com/agy-review/agy-review/proof"
)

func init() { _ = flag.Set("rapid.seed", "1") } // -rapid.seed=0 tries new cases

type fataler interface{ Fatal(...any) }

func lay(t fataler, p assemble.Prompt, l chunk.Limits) (chunk.Plan, proof.Challenge, []string) {
	plan, err := chunk.Cut(p, l)
	if err != nil {
		t.Fatal(err)
	}
	c := proof.Choose(plan)
	turns, err := plan.Turns(c.Addresses())
	if err != nil {
		t.Fatal(err)
	}
	return plan, c, turns
}

func answer(turns []string) (last string) {
	var m standin.Memory
	for _, turn := range turns {
		last = m.Hear(turn)
	}
	return last
}

func TestWhatArrivesWholeIsProven(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := sample.Prompt(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(1, 100_000).Draw(t, "size"))
		plan, c, turns := lay(t, p, chunk.Limits{
			Cap: rapid.IntRange(8000, 40_000).Draw(t, "cap"), SealBytes: rapid.SampledFrom([]int{0, 2000, 16384}).Draw(t, "seal bytes"),
		})
		d, err := c.Check(answer(turns))
		if err != nil || d.Summary().Parts != len(plan.Parts) || len(c.Addresses()) != d.Summary().Seals+d.Summary().LineEchoes {
			t.Fatalf("%+v, %v", d.Summary(), err)
		}
		for _, a := range c.Addresses() {
			if len(a.String()) >= 24 {
				t.Fatalf("%q is too long", a)
			}
			if a.Seal > 0 {
				continue
			}
			lines := strings.Split(plan.Parts[a.Part-1].Body, "\n")
			line := lines[a.Line-1]
			words := strings.TrimSpace(line[1:])
			if a.Line < 2 || a.Line > 40 || a.Line >= len(lines)-1 || len(words) < 24 || len(strings.TrimSpace(line)) > 200 || !strings.ContainsAny(line[:1], "+- ") {
				t.Fatalf("%v is %q", a, line)
			}
			if n := strings.Count(strings.Join(turns, "\n"), words); n != 1 {
				t.Fatalf("%v, %q, was sent %d times", a, line, n)
			}
		}
	})
}

func TestALostStretchIsNeverProven(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := sample.Prompt(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(20_000, 150_000).Draw(t, "size"))
		plan, c, turns := lay(t, p, chunk.Limits{Cap: rapid.IntRange(8000, 180_000).Draw(t, "cap"), SealBytes: 16384})
		set := plan.Prompt.Artifact
		size := rapid.IntRange(16385, len(set)).Draw(t, "lost bytes")
		from := rapid.IntRange(0, len(set)-size).Draw(t, "from")

		parts := plan.Parts
		if parts == nil {
			parts = []chunk.Part{{Body: set}}
		}
		for i, part := range parts {
			clamp := func(n int) int { return min(max(n-part.Start, 0), len(part.Body)) }
			turns[i] = strings.Replace(turns[i], part.Body, part.Body[:clamp(from)]+part.Body[clamp(from+size):], 1)
		}
		if d, err := c.Check(answer(turns)); err == nil || d != (proof.Delivery{}) {
			t.Fatalf("%d lost bytes were proven", size)
		}
	})
}

// fed is a change in two parts, whose first line echo is +want.
func fed(t fataler, want string) (proof.Challenge, string) {
	patch := "@@ -1 +1 @@\n a line of context that is long enough\n+ünïcode on an added line, long enough\n+" + want + "\n+the line after it, which is long enough\n" +
		strings.Repeat("+the same again, the same again, the same\n", 200)
	p := assemble.Code(contract.Brief{Facts: "f"}, assemble.Change{Files: []assemble.File{{Path: "a.go", Patch: patch}}})
	_, c, turns := lay(t, p, chunk.Limits{Cap: 8000})
	return c, answer(turns)
}

func TestWhatIsForgiven(t *testing.T) {
	for _, want := range []string{"\tif err := run(ctx); err != nil {", "see `a`: `b` and *c*, then `d`"} {
		c, right := fed(t, want)
		echo := "part 1 line 5: +" + want
		if !strings.Contains(right, echo+"\n") || c.Summary().LineEchoes != 1 {
			t.Fatalf("the plain added line was not the one chosen:\n%s", right)
		}
		for _, form := range []string{
			"  part 1 line 5:    +%s  \r", "- part 1 line 5: +%s", "3. Part 1, line 5: +%s", "part 1 line 5: `+%s`", "part 1 line 5: `` +%s ``",
			"**part 1 line 5:** +%s", "* **part 1 line 5**: +%s", "`part 1 line 5: +%s`", "`part 1 line 5`: `+%s`", "part 1 line 5: +%[1]s\npart 1 line 5: +%[1]s",
		} {
			if _, err := c.Check(strings.Replace(right, echo, fmt.Sprintf(form, want), 1)); err != nil {
				t.Errorf("%q with %q: %v", form, want, err)
			}
		}
	}
}

func TestWhatIsNotAndWhy(t *testing.T) {
	c, right := fed(t, "if err := run(ctx); err != nil {")
	const echo = "part 1 line 5: +if err := run(ctx); err != nil {"
	for wrong, cause := range map[string]string{
		"":                       "absent from the answer",
		"part 1 line 5: MISSING": "cannot see it",
		"part 1 line 5: +the line after it, which is long enough": "a neighbouring line: the model gave line 6",
		"part 1 line 5: +if err := run(ctx); err == nil {":        "err [-!-]{+=+}= nil",
		"part 1 line 5: +if err  := run(ctx); err != nil {":       "a near miss",
		"part 1 line 5: if err := run(ctx); err != nil {":         "[-+-]if",
		"part 1 line 5: +something from another change":           "belongs to another change",
		"part 1 line 50: +if err := run(ctx); err != nil {":       "absent",
		echo + "\npart 1 line 5: +a second thought":               "twice",
	} {
		var unproven *proof.UnprovenError
		if _, err := c.Check(strings.Replace(right, echo, wrong, 1)); !errors.As(err, &unproven) {
			t.Fatalf("%q: %v", wrong, err)
		}
		if m := unproven.Misses; len(m) != 1 || !strings.Contains(m[0].Cause, cause) || m[0].Paths[0] != "a.go" {
			t.Errorf("%q: got %+v, want the cause %q", wrong, m, cause)
		}
		d, err := unproven.Retry.Check(echo)
		if s := d.Summary(); err != nil || s.Retries != 1 || s.Seals != c.Summary().Seals || len(unproven.Retry.Addresses()) != 1 {
			t.Errorf("the retry gave %+v, %v", s, err)
		}
	}
}

func TestAChallengeThatWasNotChosenProvesNothing(t *testing.T) {
	if _, err := new(proof.Challenge).Check(""); err == nil {
		t.Error("no error")
	}
}

func ExampleChallenge_Check() {
	patch := "@@ -0,0 +1,1000 @@\n" + strings.Repeat("+a line of the change\n", 1000)
	prompt := assemble.Code(contract.Brief{Facts: "Go 1.26"}, assemble.Change{Files: []assemble.File{{Path: "a.txt", Patch: patch}}})
	plan, _ := chunk.Cut(prompt, chunk.Limits{Cap: 120000, SealBytes: 16384})
	challenge := proof.Choose(plan)

	// This answer is of a model that lost the end of the change.
	seals := plan.Prompt.Seals
	_, err := challenge.Check("seal 1: " + seals[0].Value + "\nseal 2: " + seals[1].Value + "\nseal 3: MISSING\n")
	var unproven *proof.UnprovenError
	if errors.As(err, &unproven) {
		fmt.Println(unproven.Misses)
	}
	// Output: [{seal 3 [a.txt] absent: the model says that it cannot see it}]
}
