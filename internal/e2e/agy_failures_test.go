//go:build unix

package e2e

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/reviewer/standin"
)

// The frames that these tests play back are written for them, in the recorded shapes.
const (
	agyTestID  = "0b9f6f0e-5c1d-4c57-9d53-7a1e2b3c4d5e"
	agyInit    = `{"event":"init","conversation_id":"` + agyTestID + `","init":{}}` + "\n"
	agyOpening = agyInit + `{"event":"step_update","step_update":{"step_index":0,"state":"DONE","step_type":"user_input"}}` + "\n"
)

func agyResult(status, response, more string) string {
	return fmt.Sprintf(`{"event":"result","result":{"conversation_id":%q,"status":%q,"response":%q%s}}`+"\n", agyTestID, status, response, more)
}

func agyError(said string) string { return `,"error":` + strconv.Quote(said) }

// agyCode returns the arguments of a grounded review.
func agyCode(more ...string) []string {
	return slices.Concat([]string{"code", "--facts", "The tests pass."}, more)
}

// agyWorld has a small change, which takes one turn.
func agyWorld(t *testing.T) *world {
	t.Helper()
	w := newWorld(t)
	w.appendTo("a.go", "// a small change\n")
	return w
}

// agyFedWorld has a change that takes more than three turns.
func agyFedWorld(t *testing.T) *world {
	t.Helper()
	w := newWorld(t)
	w.write("large.go", distinctLines("large", 24000))
	return w.with("AGY_MAX_PROMPT_BYTES=10000")
}

// agyFails is w.fails, and checks that no receipt was stored.
func agyFails(w *world, code fault.Code, args ...string) fault.Error {
	w.t.Helper()
	e := w.fails(code, agyCode(args...)...)
	equal(w.t, "receipts", len(w.receipts()), 0)
	return e
}

type agyFailure struct {
	name                          string
	fault, stdout, stderr, status string // the stand-in's fault, or what it plays back
	args                          []string
	exit                          int
	code                          fault.Code
	message, hint                 string
}

func agyRunFailures(t *testing.T, cases []agyFailure) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := agyWorld(t).with("STANDIN_FAULT=" + c.fault)
			if c.status != "" {
				w = w.with("STANDIN_STDOUT="+w.scratch(c.stdout), "STANDIN_STDERR="+w.scratch(c.stderr), "STANDIN_EXIT="+c.status)
			}
			if c.code == fault.Silent {
				w = w.with("AGY_FIRST_FRAME_TIMEOUT=700ms")
			}
			e := agyFails(w, c.code, c.args...)
			equal(t, "exit status", e.Code.Exit(), c.exit)
			contains(t, e.Message, c.message)
			contains(t, e.Hint, c.hint)
		})
	}
}

// Wherever agy gives text with its failure, it is a passing review, so that only
// the status fields and stderr can tell.
func TestAgyKnownFailures(t *testing.T) {
	t.Parallel()
	const (
		quota   = "Individual quota reached. Please upgrade your subscription to increase your limits. Resets in 2h39m52s."
		timeout = "[agy] print timeout after 23s with turn in progress; returning partial output\n"
	)
	failed := func(said string) string { return agyOpening + agyResult("ERROR", standin.Review, agyError(said)) }
	lone := func(said string) string {
		return strings.Replace(agyResult("ERROR", "", agyError(said)), agyTestID, "", 1)
	}
	success := agyOpening + agyResult("SUCCESS", standin.Review, "")
	agyRunFailures(t, []agyFailure{
		{name: "not signed in", fault: "signed-out", exit: 3, code: fault.SignedOut, hint: "run agy once to sign in"},
		{name: "waiting for a browser", fault: "silent", exit: 3, code: fault.Silent, hint: "run agy once to sign in"},
		{name: "unknown model", args: []string{"--model", "nonesuch"}, exit: 3, code: fault.BadModel, message: "nonesuch", hint: "Stand-in (High), Stand-in (Low)"},
		{name: "effort against the model", stdout: lone(`invalid model selection (--model "m-high" --effort "low"): --model m-high conflicts with --effort=low`), status: "1", exit: 3, code: fault.BadModel, hint: "--effort"},
		{name: "message is a string", stdout: agyInit + agyResult("ERROR", "", agyError("failed to decode stream input: json: cannot unmarshal string into Go struct field")), status: "1", exit: 3, code: fault.Rejected, hint: "doctor --live"},
		{name: "bad JSON in", stdout: lone("failed to decode stream input: invalid character 'x'"), status: "1", exit: 3, code: fault.Rejected, hint: "doctor --live"},
		{name: "bad input in other words", stdout: lone("content block 0 is not text"), status: "1", exit: 3, code: fault.AgyFailed, message: "is not text", hint: "doctor"},
		{name: "unknown event in", stdout: agyInit, stderr: `warning: ignoring unsupported stream input message event "user"` + "\n", status: "hang", exit: 3, code: fault.Rejected, hint: "doctor --live"},
		{name: "model or agent failure", stdout: failed("the executor broke"), stderr: `AGY_ERROR: {"short_error":"the executor broke","status":"UNKNOWN","error_code":2,"retryable":false}` + "\n", status: "3", exit: 3, code: fault.AgyFailed, message: "the executor broke", hint: "again"},
		{name: "agent not loaded", stdout: failed(`unknown component: tool "x" not found in registry`), status: "3", exit: 3, code: fault.BadAgent, hint: "--no-agent"},
		{name: "agent not found", stderr: `Error: agent "agy-review" not found` + "\n", status: "1", exit: 3, code: fault.BadAgent, hint: "--no-agent"},
		{name: "quota", stdout: failed(quota), stderr: `AGY_ERROR: {"status":"RESOURCE_EXHAUSTED","error_code":429,"retryable":true}` + "\n", status: "3", exit: 3, code: fault.Quota, hint: "resets in 2h39m52s;"},
		{name: "quota, with its code", stdout: failed("RESOURCE_EXHAUSTED (code 429): " + quota), status: "3", exit: 3, code: fault.Quota, hint: "resets in 2h39m52s;"},
		{name: "no credits", stdout: failed("Your AI credits balance is too low to continue."), status: "3", exit: 3, code: fault.Quota, hint: "agy -p /usage"},
		{name: "quota, old", stdout: failed("API error (attempt 3): RESOURCE_EXHAUSTED (code 429)"), stderr: timeout, status: "0", exit: 3, code: fault.Quota, hint: "agy -p /usage"},
		{name: "service down", fault: "unavailable", exit: 3, code: fault.Unavailable, hint: "few minutes"},
		{name: "print timeout, on stderr alone", stdout: success, stderr: timeout, status: "0", exit: 124, code: fault.AgyTimeout, hint: "again"},
		{name: "print timeout, as a reason", stdout: agyOpening + agyResult("SUCCESS", standin.Review, `,"finished_reason":"print_timeout"`), status: "0", exit: 124, code: fault.AgyTimeout, hint: "again"},
		{name: "print timeout, as an error", stdout: failed("print timeout after 5s with the turn still in progress; the response is partial"), stderr: timeout + `AGY_ERROR: {"status":"DEADLINE_EXCEEDED"}` + "\n", status: "3", exit: 124, code: fault.AgyTimeout, hint: "again"},
		{name: "timeout without a unit", stderr: `invalid value "20" for flag -print-timeout: time: missing unit in duration "20"` + "\nUsage of agy:\n  --agent  x\n", status: "2", exit: 3, code: fault.Rejected, message: "missing unit", hint: "doctor --live"},
		{name: "unknown setting", stderr: `Error: --settings: unknown setting "permissions"` + "\n", status: "1", exit: 3, code: fault.Rejected, hint: "doctor --live"},
		{name: "interrupted", stdout: failed("interrupted"), status: "1", exit: 3, code: fault.AgyStopped, hint: "again"},
		{name: "empty answer", stdout: agyOpening + agyResult("SUCCESS", "\n", ""), status: "0", exit: 3, code: fault.EmptyAnswer, hint: "again"},
		{name: "cancelled", stdout: agyOpening + agyResult("CANCELED", "", ""), status: "0", exit: 3, code: fault.EmptyAnswer, hint: "again"},
		{name: "empty after a denial", stdout: agyOpening + agyResult("SUCCESS", "", `,"denied_actions":[{"action":"command","display_name":"RunCommand"}]`), status: "0", exit: 4, code: fault.ToolUsed, message: `"command" permission (RunCommand), which was not granted`, hint: "--facts"},
		{name: "stale error", stdout: agyOpening + agyResult("SUCCESS", standin.Review, agyError(quota)), status: "0", exit: 3, code: fault.AgyFailed, message: "an earlier turn's", hint: "new conversation"},
		{name: "stale error, as the status", stdout: failed("an earlier failure"), status: "0", exit: 3, code: fault.AgyFailed, hint: "again"},
	})
}

func TestAgyUnreadableOutput(t *testing.T) {
	t.Parallel()
	success := agyResult("SUCCESS", standin.Review, "")
	agyRunFailures(t, []agyFailure{
		{name: "nothing at all", status: "0", exit: 5, code: fault.BadOutput, message: "without a result"},
		{name: "broken JSON", stdout: agyOpening + "{\"event\":\n", status: "hang", exit: 5, code: fault.BadOutput, message: "not a frame"},
		{name: "unknown event", stdout: agyOpening + `{"event":"news"}` + "\n", status: "hang", exit: 5, code: fault.BadOutput, message: "unexpected event"},
		{name: "no result", stdout: agyOpening, status: "0", exit: 5, code: fault.BadOutput, message: "without a result"},
		{name: "two results", stdout: agyOpening + success + success, status: "hang", exit: 5, code: fault.BadOutput, message: "two results"},
		{name: "data after the result", stdout: agyOpening + success + "goodbye\n", status: "hang", exit: 5, code: fault.BadOutput, message: "after its result"},
		{name: "a flood", fault: "flood", exit: 5, code: fault.BadOutput, message: "far more"},
		{name: "never reads its stdin", fault: "deaf", exit: 3, code: fault.Silent, hint: "AGY_FIRST_FRAME_TIMEOUT"},
	})
}

func TestAgyStopsAtTheTurnThatFails(t *testing.T) {
	t.Parallel()
	for misdeed, code := range map[string]fault.Code{
		"checkpoint": fault.ContextLost, "shrink": fault.ContextLost, "tool": fault.ToolUsed,
		"restart": fault.BadConversation, "forget": fault.BadConversation, "unavailable": fault.Unavailable,
	} {
		t.Run(misdeed, func(t *testing.T) {
			t.Parallel()
			w := agyFedWorld(t).with("STANDIN_FAULT="+misdeed, "STANDIN_TURN=2")
			_ = agyFails(w, code)
			equal(t, "turns spent", len(w.turns()), 2)
		})
	}
}

func TestAgyNeedsAUUIDBeforeASecondTurn(t *testing.T) {
	t.Parallel()
	for _, id := range []string{"", "null", `""`, "12345", strconv.Quote(agyTestID[1:]), strconv.Quote(agyTestID[:35] + "g"), `"--remote-control"`} {
		t.Run("id="+id, func(t *testing.T) {
			t.Parallel()
			w := agyFedWorld(t).with("STANDIN_FAULT=id=" + id)
			_ = agyFails(w, fault.BadConversation)
			equal(t, "turns spent", len(w.turns()), 1)
		})
	}
}

func TestAgyIsNotJudgedByTheWordsOfAReview(t *testing.T) {
	t.Parallel()
	w := agyWorld(t).with("STANDIN_FAULT=new-step").saying(strings.Replace(standin.Review, "### Questions\nnone",
		"### Questions\n1. Is RESOURCE_EXHAUSTED handled? And\nerror: authentication failed or timed out\n[agy] print timeout after 1s", 1))
	equal(t, "verdict", w.review().Verdict, "SHIP")
	equal(t, "receipts", len(w.receipts()), 1)
}

func TestAgyThatDidNotReadTheChangeReviewedNothing(t *testing.T) {
	t.Parallel()
	w := agyWorld(t)
	w = w.with("STANDIN_ANSWER=" + w.scratch("The patch is off limits to me.\n"+standin.Review))
	_ = agyFails(w, fault.ProofFailed, "--seal-bytes", "256")
	lacks(t, w.run(4, agyCode("--seal-bytes", "256")...).stdout, "SHIP", "REWORK")
}

func TestAgyIsSentAMarkdownOnlyChange(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("NOTES.md", "a note that must be read\n")
	w.git("add", ".")
	res := w.review()
	contains(t, w.turns()[0].Message, "+a note that must be read")
	contains(t, res.Range, "HEAD")
	equal(t, "file", res.Files[0].Path, "NOTES.md")
}
