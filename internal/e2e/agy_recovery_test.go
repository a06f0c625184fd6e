//go:build unix

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/reviewer/standin"
)

func TestAgyGoesOnAfterAnErrorThatItGotPast(t *testing.T) {
	t.Parallel()
	fed := agyFedWorld(t).with("STANDIN_FAULT=hiccup")
	_ = agyFails(fed.with("STANDIN_LOSS=drop-part"), fault.ProofFailed)
	equal(t, "verdict", fed.review().Verdict, "SHIP")
	fed.json(0, "ask", "Why?")

	// A short change has no seals to show that it arrived.
	short := agyWorld(t).with("STANDIN_FAULT=hiccup")
	contains(t, agyFails(short, fault.Unavailable).Hint, "--seal-bytes 1024")
	equal(t, "verdict", short.review("--seal-bytes", "1024").Verdict, "SHIP")
}

func TestAgyErrorsThatItDidNotGetPast(t *testing.T) {
	t.Parallel()
	said := agyError("API error (attempt 1): RESOURCE_EXHAUSTED (code 429)")
	result := agyOpening + agyResult("ERROR", standin.Review, said)
	sealed := []string{"--seal-bytes", "1024"}
	agyRunFailures(t, []agyFailure{
		{name: "by its exit status", args: sealed, stdout: result, status: "3", exit: 3, code: fault.Quota},
		{name: "by its error line", args: sealed, stdout: result, stderr: "AGY_ERROR: {}\n", status: "0", exit: 3, code: fault.Quota},
		{name: "by its reason", args: sealed, stdout: agyOpening + agyResult("ERROR", standin.Review, said+`,"finished_reason":"x"`), status: "0", exit: 3, code: fault.Quota},
		{name: "with no answer", args: sealed, stdout: agyOpening + agyResult("ERROR", "", said), status: "0", exit: 3, code: fault.Quota},
		{name: "no sandbox", stderr: "Error: failed to start sandbox\n", status: "1", exit: 3, code: fault.Rejected, hint: "--no-sandbox"},
		{name: "a stall at the start", fault: "silent", exit: 3, code: fault.Silent, hint: "--isolated shuts those out"},
		{name: "a stall later", fault: "hang", args: []string{"--timeout", "5s"}, exit: 124, code: fault.Timeout, hint: "--isolated shuts those out"},
	})
}

func TestAgyStopsAtASafetyBlock(t *testing.T) {
	t.Parallel()
	const notice = "This request was blocked by Gemini's filters."
	w := agyFedWorld(t)
	_ = agyFails(w.with("STANDIN_TURN=2", "STANDIN_ANSWER="+w.scratch(notice)), fault.AnswerFiltered)
	equal(t, "turns spent", len(w.turns()), 2)

	quoting := strings.Replace(rework, "returns the wrong value.", "prints: "+notice, 1)
	equal(t, "verdict", w.saying(quoting).review().Verdict, "REWORK")
}

func TestAgyWithoutItsSandbox(t *testing.T) {
	t.Parallel()
	w := agyWorld(t)
	contains(t, strings.Join(w.review("--no-sandbox").Notes, "\n"), "--no-sandbox is set")
	turn := w.turns()[0]
	equal(t, "sandboxed", slices.Contains(turn.Args, "--sandbox"), false)
	contains(t, turn.Agent, "disabledTools: [list_resources, read_resource, manage_task]")
	w.write(".agy-review.toml", "no_sandbox = true\n")
	w.fails(fault.BadConfig, agyCode()...)
}

func TestDoctorDoesNotVouchForTheHook(t *testing.T) {
	t.Parallel()
	stdout := newWorld(t).run(0, "doctor").stdout
	contains(t, stdout, "note    hook           unverified")
	ofAgy, _, _ := strings.Cut(stdout, "pre-push hook") // the last check, which is of git
	equal(t, "mentions of the hook", strings.Count(ofAgy, "hook"), 1)
}
