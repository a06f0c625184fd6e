package chunk_test

import (
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/agy-review/agy-review/assemble"
	"github.com/agy-review/agy-review/chunk"
	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/sample"
)

func init() { _ = flag.Set("rapid.seed", "1") } // -rapid.seed=0 tries new cases

func TestEveryPlanKeepsItsPromises(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := sample.Prompt(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(1, 100_000).Draw(t, "size"))
		l := chunk.Limits{
			Cap:       rapid.IntRange(8000, 60_000).Draw(t, "cap"),
			SealBytes: rapid.SampledFrom([]int{0, 600, 4096, 16384, 1 << 20}).Draw(t, "seal bytes"),
		}
		plan, err := chunk.Cut(p, l)
		if err != nil {
			t.Fatal(err)
		}
		turns, err := plan.Turns(plan.Prompt.Shape.Addresses)
		if err != nil || len(turns) != len(plan.Parts)+1 {
			t.Fatalf("%d turns for %d parts: %v", len(turns), len(plan.Parts), err)
		}
		for i, turn := range turns {
			if len(turn) > l.Cap || !utf8.ValidString(turn) {
				t.Fatalf("turn %d has %d bytes, valid: %t", i+1, len(turn), utf8.ValidString(turn))
			}
		}
		sealed := plan.Prompt.Artifact
		if sample.Unseal(sealed) != p.Artifact || sample.Unseal(plan.Prompt.Opening) != p.Opening || !strings.HasPrefix(turns[0], plan.Prompt.Opening) {
			t.Fatal("removing the seals does not give back the prompt")
		}

		var joined strings.Builder
		for i, part := range plan.Parts {
			seals := sample.Seals(part.Body)
			if seals == nil || seals[len(seals)-1][1] != len(part.Body) {
				t.Fatalf("part %d does not end with a seal", i+1)
			}
			if part.Start != joined.Len() || !strings.HasSuffix(turns[i], contract.Part(i+1, len(plan.Parts), part.Body)) {
				t.Fatalf("part %d is out of place", i+1)
			}
			joined.WriteString(part.Body)
		}
		if len(plan.Parts) > 0 && joined.String() != sealed {
			t.Fatal("the bodies do not join to the change set")
		}

		// Any run longer than the spacing holds a whole seal.
		if l.SealBytes > 0 && p.Len() > l.SealBytes {
			from := 0
			for _, seal := range sample.Seals(sealed) {
				if seal[1]-from > l.SealBytes {
					t.Fatalf("%d bytes from the start of one seal to the end of the next", seal[1]-from)
				}
				from = seal[0]
			}
			if len(sealed)-from > 64 {
				t.Fatal("no seal ends the change set")
			}
		} else if len(plan.Parts) == 0 && turns[0] != p.String() {
			t.Fatal("a short inline prompt was altered")
		}
	})
}

func TestPartsAreFullAndCheap(t *testing.T) {
	for seed := range uint64(6) {
		p := sample.Prompt(seed, 1_000_000)
		plan, err := chunk.Cut(p, chunk.Limits{Cap: 120000, SealBytes: 16384})
		if err != nil {
			t.Fatal(err)
		}
		turns, _ := plan.Turns(plan.Prompt.Shape.Addresses)
		for i, turn := range turns[:len(turns)-2] {
			if len(turn) < 120000*85/100 {
				t.Errorf("seed %d: part %d has only %d bytes", seed, i+1, len(turn))
			}
		}
		if extra := len(strings.Join(turns, "")) - p.Len(); extra*100 >= p.Len() {
			t.Errorf("seed %d: %d bytes were added to %d", seed, extra, p.Len())
		}
	}
}

// Around the size at which the facts just leave room, a prompt is either refused
// or cut within the cap.
func TestTheEdgeOfTheCap(t *testing.T) {
	refused, fed := 0, 0
	for facts := 4500; facts < 7500; facts += 7 {
		change := assemble.Change{Files: []assemble.File{{Path: "a", Patch: "@@ -0,0 +1 @@\n+" + strings.Repeat("世", 200) + "\n"}}}
		plan, err := chunk.Cut(assemble.Code(contract.Brief{Facts: strings.Repeat("f", facts)}, change), chunk.Limits{Cap: 8000})
		if over := new(chunk.CapError); errors.As(err, &over) && over.Need > over.Cap {
			refused++
			continue
		}
		turns, err := plan.Turns(plan.Prompt.Shape.Addresses)
		if err != nil || len(turns[0]) > 8000 {
			t.Fatalf("%d bytes of facts: %v", facts, err)
		}
		fed += min(len(plan.Parts), 1)
	}
	if refused == 0 || fed == 0 {
		t.Errorf("%d were refused and %d fed", refused, fed)
	}
}

func ExampleCut() {
	patch := "@@ -0,0 +1,10000 @@\n" + strings.Repeat("+a line of the change\n", 10000)
	prompt := assemble.Code(contract.Brief{Facts: "Go 1.26"}, assemble.Change{Files: []assemble.File{{Path: "a.txt", Patch: patch}}})

	plan, err := chunk.Cut(prompt, chunk.Limits{Cap: 120000, SealBytes: 16384})
	fmt.Println(len(plan.Parts), "parts,", len(plan.Prompt.Seals), "seals,", err)
	// Output: 2 parts, 16 seals, <nil>
}

func TestOneTurnIsSealedAtBothEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := sample.Prompt(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(1, 100_000).Draw(t, "size"))
		sealBytes := rapid.SampledFrom([]int{0, 600, 16384}).Draw(t, "seal bytes")
		plan, err := chunk.Cut(p, chunk.Limits{SealBytes: sealBytes, OneTurn: true})
		if err != nil {
			t.Fatal(err)
		}
		turns, err := plan.Turns(plan.Prompt.Shape.Addresses)
		if err != nil || len(turns) != 1 {
			t.Fatalf("%d turns: %v", len(turns), err)
		}
		seals := plan.Prompt.Seals
		first := fmt.Sprintf("=== seal 1: %s ===\n", seals[0].Value)
		last := fmt.Sprintf("\n=== seal %d: %s ===\n", len(seals), seals[len(seals)-1].Value)
		if !strings.HasPrefix(turns[0], first) || !strings.HasSuffix(turns[0], last) || len(plan.Prompt.Shape.Addresses) != len(seals) {
			t.Fatalf("an end is not sealed, or a seal is not asked for")
		}
		if sample.Unseal(plan.Prompt.Artifact) != p.Artifact {
			t.Fatalf("the seals altered the change set")
		}
	})
}
