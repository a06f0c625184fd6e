//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/reviewer/standin"
)

var sealedEnds = regexp.MustCompile(`(?s)^=== seal 1: \w{10} ===\n.*\n=== seal \d+: \w{10} ===\n$`)

// cutting is a server that loses some of a request's one message, and says nothing.
func cutting(cut func(string) string) script {
	return script{serve: func(w http.ResponseWriter, r chatRequest) bool {
		r.answer(w, new(standin.Memory).Hear(cut(r.last())))
		return true
	}}
}

func TestChatSealsBothEndsInEveryMode(t *testing.T) {
	t.Parallel()
	r := newRig(t, "openai")
	document := r.scratch("--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n=== seal 1: 0123456789 ===\n")
	for _, args := range [][]string{agyCode("--seal-bytes", "0"), {"plan", document}, {"diff", document}} {
		front := r.playing(cutting(func(s string) string { return s[20:] })).fails(fault.ProofFailed, args...)
		contains(t, front.Message, "seal 1 (the start of the message)")
		lacks(t, front.Hint, "--max-prompt-bytes")
		back := r.playing(cutting(func(s string) string { return s[:len(s)-20] })).fails(fault.ProofFailed, args...)
		contains(t, back.Message, "seal 4 (the end of the message)")

		equal(t, "seals", r.playing(script{}).json(0, args...).Delivery.Seals, 4)
	}
	for _, message := range r.messages() {
		equal(t, "the message is sealed at both ends", sealedEnds.MatchString(message), true)
	}
}

func TestChatSendsOneRequestUpToTheBudget(t *testing.T) {
	t.Parallel()
	r := newRig(t, "ollama")
	large := distinctLines("big", 150_000)
	r.write("big.go", large)
	for i, args := range [][]string{agyCode(), {"plan", r.scratch(large)}} {
		res := r.json(0, args...)
		equal(t, "requests", len(r.messages()), i+1)
		equal(t, "bytes", len(r.messages()[i]), res.Delivery.Bytes)
		equal(t, "the context holds it", r.server.received()[i].Options.Window > res.Delivery.Bytes/3, true)
	}
	middle := r.playing(cutting(func(s string) string { return s[:60_000] + s[60_000+16_385:] }))
	contains(t, middle.fails(fault.ProofFailed, "plan", r.scratch(large), "--fresh").Message, "(the plan)")
	r.fails(fault.OverBudget, "plan", r.scratch(large), "--max-total-bytes", "100000")
}

func TestChatKeepsTheKeyToItself(t *testing.T) {
	t.Parallel()
	r := newRig(t, "openai")
	r.write("notes.txt", "I pasted "+dummyKey+" here.\n")
	elsewhere := newChatServer(t)
	var printed strings.Builder
	run := func(s script, exit int, args ...string) {
		t.Helper()
		o := r.playing(s).run(exit, args...)
		printed.WriteString(o.stdout + o.stderr)
	}
	redirect := script{serve: func(w http.ResponseWriter, request chatRequest) bool {
		w.Header().Set("Location", elsewhere.URL+request.path+"?key="+request.key)
		w.WriteHeader(http.StatusTemporaryRedirect)
		return true
	}}
	repeat := script{serve: func(w http.ResponseWriter, request chatRequest) bool {
		request.refuse(w, http.StatusUnauthorized, "bad key: "+request.key)
		return true
	}}
	run(redirect, 3, agyCode()...)
	run(repeat, 3, agyCode("--json")...)
	run(script{review: "Your key is " + dummyKey}, 4, agyCode()...)
	run(script{review: strings.Replace(rework, "it is wrong", dummyKey, 1)}, 0, agyCode("--dump", r.root+"/dump")...)
	run(script{}, 0, "ask", "Why "+dummyKey+"?")
	run(script{}, 0, "doctor")
	run(script{}, 0, agyCode("--reviewer", "agy")...)

	for _, request := range r.server.received() {
		equal(t, "the key", request.key, dummyKey)
		lacks(t, request.body, dummyKey)
	}
	equal(t, "redirected requests", len(elsewhere.received()), 0)
	contains(t, printed.String(), "no redirect is followed", "bad key: [masked key]", "notes.txt:1 (API key)")
	lacks(t, printed.String(), dummyKey)
	equal(t, "files that hold it", r.expect(0, "grep", "-rl", dummyKey, r.root).stdout, r.path("notes.txt")+"\n")
}

func TestARepositoryCannotChooseAnAddress(t *testing.T) {
	t.Parallel()
	theirs := newChatServer(t)
	for config, code := range map[string]fault.Code{
		"reviewer = 'openai'\nendpoint = '" + theirs.URL + "/v1'": fault.BadConfig,
		"reviewer = '" + theirs.URL + "/v1'":                      fault.BadConfig,
		"allow_http = true":                                       fault.BadConfig,
		"reviewer = 'openai'\nmodel = '" + theirs.URL + "/v1'":    fault.Usage,
	} {
		w := newWorld(t).with("AGY_REVIEW_API_KEY=" + dummyKey)
		w.write(".agy-review.toml", config)
		w.run(fault.ExitRefused, "doctor")
		w.commit("a config")
		w.appendTo("a.go", "// a change\n")
		w.fails(code, agyCode()...)
	}
	equal(t, "requests", len(theirs.received()), 0)
}

// None of these runs has what it takes to send anything.
func TestChatSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	w := agyWorld(t)
	contains(t, w.with("AGY_BIN=/nonesuch").fails(fault.AgyMissing, agyCode()...).Hint, "--reviewer: openai, gemini, anthropic, openrouter, ollama")
	contains(t, w.fails(fault.Usage, agyCode("--reviewer", "openai", "--model", "m")...).Hint, "--endpoint")
	contains(t, w.fails(fault.Usage, agyCode("--reviewer", "ollama")...).Hint, "--model")
	contains(t, w.fails(fault.SignedOut, agyCode("--reviewer", "gemini")...).Hint, "GEMINI_API_KEY")

	plain := agyCode("--reviewer", "openai", "--endpoint", "http://review.test/v1", "--dry-run")
	contains(t, w.fails(fault.Usage, plain...).Hint, "--allow-http")
	contains(t, w.run(0, append(plain, "--allow-http")...).stderr, "at http://review.test/v1")
	equal(t, "seals", w.review("--reviewer", "gemini", "--rehearse", "--lookups", "0").Delivery.Seals, 4)
}

func TestChatFollowUps(t *testing.T) {
	t.Parallel()
	r := newRig(t, "openai")
	other := newChatServer(t)
	r.review()
	latest := func() chatRequest {
		all := r.server.received()
		return all[len(all)-1]
	}

	// A failure leaves the stored conversation as it was.
	r.playing(script{fault: "no credit"}).fails(fault.Quota, "ask", "Why?")
	r.playing(script{serve: func(w http.ResponseWriter, request chatRequest) bool {
		request.tokens -= len(request.Messages[0].Content) / 8
		request.answer(w, request.usual)
		return true
	}}).fails(fault.ContextLost, "ask", "Why?")
	r.playing(script{}).with("AGY_REVIEW_ENDPOINT=").json(0, "ask", "Why?")
	equal(t, "messages", len(latest().Messages), 3)
	equal(t, "the first", latest().Messages[0].Content, r.messages()[0])
	contains(t, latest().Messages[1].Content, "### Delivery proof")
	equal(t, "the key", latest().key, dummyKey)

	// The settings have moved on to another server, with its own key.
	moved := r.with("AGY_REVIEW_ENDPOINT="+other.URL+"/v1", "AGY_REVIEW_API_KEY=the-other-servers-key")
	moved.json(0, "ask", "And then?")
	equal(t, "messages", len(latest().Messages), 5)
	equal(t, "the key", latest().key, "")
	equal(t, "requests to the other server", len(other.received()), 0)

	r.with("AGY_REVIEW_API_KEY=a-renewed-key").json(0, "ask", "--endpoint", r.server.URL+"/v1", "And now?")
	equal(t, "the key", latest().key, "a-renewed-key")
	contains(t, r.fails(fault.Usage, "ask", "--reviewer", "ollama", "Why?").Message, "is with openai")
}

func TestChatReusesAReviewOnlyFromTheSameServer(t *testing.T) {
	t.Parallel()
	r := newRig(t, "openai")
	other := newChatServer(t)
	r.review()
	r.with("AGY_REVIEW_ENDPOINT=" + other.URL + "/v1").review()
	r.with("AGY_REVIEW_REVIEWER=ollama").review()
	equal(t, "requests", fmt.Sprint(len(r.server.received()), len(other.received())), "2 1")
}

func TestMCPTakesAReviewerAndNoAddress(t *testing.T) {
	t.Parallel()
	forEachReviewer(t, func(t *testing.T, r rig) {
		client := mcpConnect(r.with("AGY_REVIEW_REVIEWER="))
		equal(t, "model", client.call("review_code", mcpArgs{"facts": "x", "reviewer": r.name}).Model, r.model())
		equal(t, "model", client.call("ask", mcpArgs{"question": "Why?"}).Model, r.model())
		for _, name := range []string{"endpoint", "allow_http", "api_key"} {
			equal(t, name, client.call("review_code", mcpArgs{"facts": "y", name: "x"}).Error.Code, fault.Usage)
		}
		equal(t, "turns", len(r.messages()), 2)
	})
}
