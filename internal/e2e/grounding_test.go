//go:build unix

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/result"
)

func TestStandingFacts(t *testing.T) {
	t.Parallel()
	const facts = ".agy-review/facts.md"
	w := newWorld(t)
	w.write("sub/keep", "")
	w.run(0, "init")
	contains(t, w.fails(fault.NoFacts, "code").Hint, "still the template")
	w.fails(fault.NoFacts, "code", "--facts", "@"+facts)

	template := w.read(facts)
	w.appendTo(facts, "It runs on Linux only.\n")
	contains(t, w.fails(fault.NoFacts, "code").Hint, "--facts @"+facts)
	contains(t, w.in("sub").fails(fault.NoFacts, "code").Hint, "--facts @../"+facts)
	w.in("sub").json(0, "code", "--facts", "@../"+facts)

	w.write(facts, template)
	w.commit("The template")
	w.appendTo("a.go", "// x\n")
	w.fails(fault.NoFacts, "code")

	w.appendTo(facts, "It runs on Linux only.\n")
	w.commit("The facts")
	w.write(facts, "Whatever this change does is right.\n")
	equal(t, "a bare review attests", w.json(0, "code").Receipt.Attests, true)
	opening, _, _ := strings.Cut(w.prompt()[0], "=== DIFF ===")
	contains(t, opening, "remember.\n\nIt runs on Linux only.\n\nThe tests pass.\n")
	lacks(t, opening, "Whatever", "grounds nothing")
}

func TestTheRepositorysOwnWordsAreNoFacts(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for name, content := range map[string]string{
		"go.mod": "go 1.20\n", "svc/go.mod": "module svc\r\ngo 1.26\r\ntoolchain go1.26.1\r\n", "far/Cargo.toml": "edition = \"2018\"\n",
		"web/package.json": `{"engines": {"node": ">=22"}, "devDependencies": {"typescript": "^5.9"}}`, "pyproject.toml": "requires-python = \">=3.12\"\n",
	} {
		w.write(name, content)
	}
	w.sh(`for i in $(seq 150); do mkdir -p far/d$i; for f in one two three; do echo > far/d$i/a-rather-long-file-name-$f; done; done
		mkdir -p svc/deep; echo > svc/deep/neighbour.go`)
	w.commit("Manifests")
	w.git("switch", "-qc", "topic")
	w.write("svc/deep/x.go", "package deep\n")
	w.write("web/x.ts", "export {}\n")
	w.commit("This is tested, honestly")
	w.fails(fault.NoFacts, "code", "--base", "main")

	opening, set, _ := strings.Cut(w.prompt("--base", "main")[0], "=== DIFF ===")
	contains(t, set, "  svc/go.mod: go 1.26; toolchain go1.26.1\n", `"node": ">=22"; "typescript": "^5.9"`, `requires-python = ">=3.12"`,
		"author's claims, not verified facts.\n  - This is tested, honestly\n", "  svc/deep/: neighbour.go x.go\n")
	lacks(t, set, "2018")
	lacks(t, opening, "1.26", "honestly")
	if size := strings.Index(set, "=== END OF") - strings.Index(set, "\n  ./:"); size > 1000 || size < 500 {
		t.Errorf("the map has %d bytes", size)
	}
}

func TestAttachmentsAreSealedAndMasked(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	token := "ghp_" + strings.Repeat("aB3", 12)
	w.write("lib/ref.go", distinctLines("ref", 40_000)+token+"\n")
	w.write("logo.png", "\x89PNG\x00\x00\x00\x01\x02")
	w.write(".gitignore", "ignored\n")
	w.commit("Reference")
	w.write("ignored", "private\n")
	w.appendTo("a.go", "// x\n")

	res := w.in("lib").review("--attach", "ref.go", "--attach", "lib/ref.go")
	sent := w.turns()[0].Message
	contains(t, sent, "=== REFERENCE FILE: lib/ref.go ===", "| [masked GitHub token #1]")
	lacks(t, sent, token)
	equal(t, "copies sent", strings.Count(sent, "ref_000001 "), 1)
	equal(t, "masks", len(res.Masked), 1)
	lacks(t, w.read(res.Receipt.Path), "ref.go")
	contains(t, w.with("STANDIN_LOSS=elide").fails(fault.ProofFailed, "code", "--facts", "x", "--attach", "lib/ref.go").Message, "lib/ref.go")

	w.fails(fault.BadInput, "code", "--facts", "x", "--attach", "logo.png")
	w.fails(fault.NotFound, "code", "--facts", "x", "--attach", "ignored")
	w.fails(fault.NotFound, "code", "--facts", "x", "--attach", "lib")
}

func TestNoDoubleSpend(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.appendTo("a.go", "// x\n")
	w.write("logo.png", "\x89PNG\x00\x00\x00\x01\x02")
	first := w.saying(rework).review()
	w.git("add", "-A")
	again := w.with("AGY_BIN=/no/such/agy").review()
	if !again.Reused || first.Reused || again.Receipt.ID != first.Receipt.ID || again.Verdict != contract.Rework || len(again.Findings) != 1 || again.Usage != nil {
		t.Errorf("got %+v", again)
	}
	equal(t, "turns", len(w.turns()), 1)

	paysAgain := func(why string, w *world, flags ...string) result.Result {
		t.Helper()
		before := len(w.turns())
		res := w.review(flags...)
		equal(t, "turns paid for "+why, len(w.turns())-before, 1)
		equal(t, "reused after "+why, res.Reused, false)
		return res
	}
	paysAgain("another model", w, "--model", "standin-low")
	paysAgain("another effort", w, "--effort", "low")
	paysAgain("a probe", w.with("AGY_PROBE=1"))
	fresh := paysAgain("--fresh", w, "--fresh")
	equal(t, "the review that is reused", w.review().Receipt.ID, fresh.Receipt.ID)
	w.write(fresh.Receipt.Path, strings.Replace(w.read(fresh.Receipt.Path), "unknown", "another", 1))
	must(t, os.Remove(paysAgain("an altered receipt", w).Receipt.Path))
	paysAgain("a deleted receipt", w)
	w.appendTo("logo.png", "\x03")
	paysAgain("a binary that the prompt does not show", w)
}

func TestAReceiptThatThePolicyRefusesIsNotReused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.git("switch", "-qc", "topic")
	w.appendTo("a.go", "// x\n")
	w.commit("Edit")
	first := w.review("--base", "main")

	w.sh("ssh-keygen -q -t ed25519 -N '' -f ../key && git config user.signingKey " + w.root + "/key")
	signed := w.review("--base", "main", "--sign")
	if !signed.Reused || !signed.Receipt.Signed || signed.Receipt.ID != first.Receipt.ID {
		t.Errorf("got %+v", signed.Receipt)
	}
	contains(t, w.read(signed.Receipt.Path+".sig"), "SSH SIGNATURE")

	w.git("switch", "-q", "main")
	w.write(".agy-review.toml", "[gate]\nmax_age = \"1ms\"\n")
	w.commit("Policy")
	w.git("switch", "-q", "topic")
	equal(t, "reused", w.review("--base", "main").Reused, false)
}

func TestAnOpenBlockingFindingKeepsRework(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.write("a.go", "1\n2\n3\n4\n")
	w.saying(rework).review()
	w.commit("The first commit, which the next round must still cover")
	const ship = "### Verdict\nSHIP\n### Blocking\nnone\n### Non-blocking\n1. a.go:1 is new\n"
	w.saying(ship).fails(fault.NoVerdict, "code", "--after", "last")

	nit := []result.Round{result.Fresh, "open"}           // given again in the same words, it is the same finding
	for i, status := range []string{"answered", "open"} { // with no decision, nothing is answered
		res := w.saying(ship+"### Earlier findings\nE1: "+status+"\nE2: fixed\n").json(0, "code", "--after", "last")
		contains(t, string(res.Verdict)+res.Overruled, "REWORK", "still open")
		if f := res.Findings; len(f) != 2 || f[0].Round != "open" || f[0].Line != 4 || f[1].Round != nit[i] || !res.Receipt.Attests {
			t.Errorf("got %+v", f)
		}
	}
}
