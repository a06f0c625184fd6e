//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/reviewer/choose"
	"github.com/agy-review/agy-review/internal/reviewer/standin"
)

// The tests in this file run against every reviewer, each played by the stand-in.

// A rig is a world that is set up for one reviewer.
type rig struct {
	*world
	name   string
	server *chatServer // nil for agy
}

func newRig(t *testing.T, name string) rig {
	t.Helper()
	r := rig{world: agyWorld(t).with("AGY_MODEL=standin-high"), name: name}
	if name == "agy" {
		return r
	}
	r.server = newChatServer(t)
	r.world = r.with("AGY_REVIEW_REVIEWER="+name, "AGY_REVIEW_ENDPOINT="+r.server.URL+"/v1", "AGY_REVIEW_API_KEY="+dummyKey)
	return r
}

func forEachReviewer(t *testing.T, test func(t *testing.T, r rig)) {
	t.Helper()
	for _, name := range choose.Names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newRig(t, name))
		})
	}
}

// playing returns the world in which the reviewer follows a script.
func (r rig) playing(s script) *world {
	if r.server != nil {
		r.server.play(s)
		return r.world
	}
	w := r.with("STANDIN_LOSS="+string(s.loss), "STANDIN_NEED="+s.need)
	if s.review != "" {
		w = w.saying(s.review)
	}
	if s.first != "" {
		w = w.with("STANDIN_TURN=1").saying(s.first)
	}
	if s.fault != "" {
		w = failures[s.fault].agy(w)
	}
	return w
}

// messages returns the newest message of each turn so far.
func (r rig) messages() (all []string) {
	if r.server == nil {
		for _, turn := range r.turns() {
			all = append(all, turn.Message)
		}
		return all
	}
	for _, request := range r.server.received() {
		all = append(all, request.last())
	}
	return all
}

// model returns the model as a receipt records it.
func (r rig) model() string {
	if r.server == nil {
		return "standin-high"
	}
	return r.name + "/standin-high"
}

// A failure is one thing that can go wrong with any reviewer, as each kind shows it.
// Wherever there is text with it, that is a passing review.
type failure struct {
	code   fault.Code
	agy    func(*world) *world
	server func(http.ResponseWriter, chatRequest)
}

func agyFault(name string) func(*world) *world {
	return func(w *world) *world { return w.with("STANDIN_FAULT=" + name) }
}

func agyPrints(stdout, status string) func(*world) *world {
	return func(w *world) *world {
		return w.with("STANDIN_STDOUT="+w.scratch(agyOpening+stdout), "STANDIN_EXIT="+status)
	}
}

func agyFailsWith(said string) func(*world) *world {
	return agyPrints(agyResult("ERROR", standin.Review, agyError(said)), "3")
}

func refuses(status int, message string) func(http.ResponseWriter, chatRequest) {
	return func(w http.ResponseWriter, r chatRequest) {
		w.Header().Set("Retry-After", "0")
		r.refuse(w, status, message)
	}
}

func endsWith(reason string) func(http.ResponseWriter, chatRequest) {
	return func(w http.ResponseWriter, r chatRequest) {
		r.finish = reason
		r.answer(w, r.usual)
	}
}

var failures = map[string]failure{
	"not let in": {code: fault.SignedOut, agy: agyFault("signed-out"), server: refuses(401, "Invalid API Key")},
	"no credit":  {code: fault.Quota, agy: agyFailsWith("Your AI credits balance is too low to continue."), server: refuses(402, "Insufficient credits")},
	"unknown model": {
		code:   fault.BadModel,
		agy:    func(w *world) *world { return w.with("AGY_MODEL=nonesuch") },
		server: refuses(404, "model 'standin-high' not found"),
	},
	"service down": {code: fault.Unavailable, agy: agyFault("unavailable"), server: refuses(503, "overloaded")},
	"filtered": {
		code:   fault.AnswerFiltered,
		agy:    agyPrints(agyResult("SUCCESS", "This request was blocked by Gemini's filters.", ""), "0"),
		server: endsWith("content_filter"),
	},
	"an unknown ending": {
		code:   fault.AgyFailed,
		agy:    agyPrints(agyResult("SUCCESS", standin.Review, `,"finished_reason":"daydream"`), "0"),
		server: endsWith("daydream"),
	},
	"no answer": {
		code:   fault.EmptyAnswer,
		agy:    agyPrints(agyResult("SUCCESS", "\n", ""), "0"),
		server: func(w http.ResponseWriter, r chatRequest) { r.answer(w, "\n") },
	},
	"a tool call": {code: fault.ToolUsed, agy: agyFault("tool"), server: func(w http.ResponseWriter, r chatRequest) {
		r.piece(w, `"tool_calls":[{"function":{"name":"ls"}}]`)
		r.answer(w, r.usual)
	}},
	"stopped in mid-turn": {code: fault.AgyStopped, agy: agyFailsWith("interrupted"), server: func(w http.ResponseWriter, r chatRequest) {
		r.piece(w, `"content":`+jsonString(r.usual))
	}},
	"an error beside the answer": {code: fault.AgyFailed, agy: agyFailsWith("the executor broke"), server: func(w http.ResponseWriter, r chatRequest) {
		r.piece(w, `"content":`+jsonString(r.usual))
		if !r.native {
			fmt.Fprint(w, "data: ")
		}
		fmt.Fprint(w, `{"error":"the executor broke"}`+"\n\n")
		r.end(w)
	}},
	"another protocol": {code: fault.BadOutput, agy: agyPrints("<html>\n", "0"), server: func(w http.ResponseWriter, _ chatRequest) {
		fmt.Fprint(w, "<html>\n")
	}},
	"a flood": {code: fault.BadOutput, agy: agyFault("flood"), server: func(w http.ResponseWriter, r chatRequest) {
		r.answer(w, r.usual+strings.Repeat("x", 1<<20))
	}},
	"no end": {code: fault.Timeout, agy: agyFault("hang"), server: func(_ http.ResponseWriter, r chatRequest) { <-r.done }},
}

func TestEveryReviewerNamesEveryFailure(t *testing.T) {
	t.Parallel()
	forEachReviewer(t, func(t *testing.T, r rig) {
		for name, f := range failures {
			t.Log(name)
			args := agyCode()
			if f.code == fault.Timeout {
				args = agyCode("--timeout", "700ms")
			}
			e := r.playing(script{fault: name}).fails(f.code, args...)
			if r.server != nil {
				lacks(t, strings.ReplaceAll(e.Message+e.Hint, "agy-review", ""), "agy")
			}
		}
		equal(t, "receipts", len(r.receipts()), 0)
	})
}

func TestEveryReviewerIsCaughtInEveryLoss(t *testing.T) {
	t.Parallel()
	forEachReviewer(t, func(t *testing.T, r rig) {
		r.write("big.go", distinctLines("big", 40_000))
		for _, loss := range standin.Losses() {
			t.Log(loss)
			r.playing(script{loss: loss}).fails(fault.ProofFailed, agyCode()...)
		}
		equal(t, "receipts", len(r.receipts()), 0)
	})
}

func TestEveryReviewerReviewsOnceAndAnswersQuestions(t *testing.T) {
	t.Parallel()
	forEachReviewer(t, func(t *testing.T, r rig) {
		first := r.review()
		equal(t, "verdict", first.Verdict, "SHIP")
		equal(t, "model", first.Model, r.model())
		equal(t, "tokens are counted", first.Usage.Input > 0, true)
		contains(t, r.read(first.Receipt.Path), `"model":"`+r.model()+`"`)
		r.gate(0, "--base", "main")

		equal(t, "the reused receipt", r.review().Receipt.ID, first.Receipt.ID)
		equal(t, "turns", len(r.messages()), 1)

		// A follow-up goes where its review went, whatever the settings say by then.
		later := r.with("AGY_REVIEW_REVIEWER=", "AGY_REVIEW_ENDPOINT=", "AGY_MODEL=standin-low")
		for _, question := range []string{"Why?", "And then?"} {
			asked := later.json(0, "ask", question)
			equal(t, "conversation", asked.ConversationID, first.ConversationID)
			equal(t, "model", asked.Model, r.model())
		}
		equal(t, "turns", len(r.messages()), 3)
	})
}

func TestEveryReviewerLooksCodeUp(t *testing.T) {
	t.Parallel()
	forEachReviewer(t, func(t *testing.T, r rig) {
		res := r.playing(script{need: "def B"}).review()
		equal(t, "turns", len(r.messages()), 2)
		lacks(t, r.messages()[0], "return 2")
		contains(t, r.messages()[1], "return 2")
		equal(t, "what was served", fmt.Sprint(res.Lookups[0].Paths), "[b.go]")
		r.gate(0, "--base", "main")
		contains(t, r.playing(script{}).json(0, "ask", "Why?").Answer, "no opinion")
	})
}

func TestEveryReviewerRestatesAnUnclearAnswer(t *testing.T) {
	t.Parallel()
	unclear := strings.Replace(standin.Review, "SHIP -", "Looks fine -", 1)
	forEachReviewer(t, func(t *testing.T, r rig) {
		r.playing(script{review: unclear}).fails(fault.NoVerdict, agyCode()...)
		equal(t, "turns", len(r.messages()), 2)
		equal(t, "restated", r.playing(script{first: unclear}).review().Restated, true)
		equal(t, "turns", len(r.messages()), 4)
		r.gate(0, "--base", "main")
	})
}

func TestEveryReviewerSplitsAChange(t *testing.T) {
	t.Parallel()
	forEachReviewer(t, func(t *testing.T, r rig) {
		for _, name := range []string{"c", "d", "e"} {
			r.write(name+".go", distinctLines(name, 30_000))
		}
		r.fails(fault.OverBudget, agyCode("--max-total-bytes", "80000")...)
		equal(t, "turns", len(r.messages()), 0)
		res := r.review("--max-total-bytes", "80000", "--split", "--jobs", "2")
		equal(t, "there are batches", len(res.Batches) > 1, true)
		equal(t, "receipts", len(r.receipts()), len(res.Batches))
		r.gate(0, "--base", "main")
	})
}

func TestEveryReviewerRunsARound(t *testing.T) {
	t.Parallel()
	forEachReviewer(t, func(t *testing.T, r rig) {
		equal(t, "verdict", r.playing(script{review: rework}).review().Verdict, "REWORK")
		r.gate(1, "--base", "main")
		r.appendTo("a.go", "// mended\n")
		equal(t, "verdict", r.playing(script{}).review("--after", "last").Verdict, "SHIP")
		contains(t, r.messages()[1], "E1: ", "returns the wrong value")
		r.gate(0, "--base", "main")
	})
}

func TestEveryReviewerReviewsInTheBackground(t *testing.T) {
	t.Parallel()
	forEachReviewer(t, func(t *testing.T, r rig) {
		id := strings.TrimSpace(r.run(0, agyCode("--detach")...).stdout)
		equal(t, "model", r.json(0, "wait", id).Model, r.model())
	})
}

func TestEveryReviewerPassesTheDoctor(t *testing.T) {
	t.Parallel()
	forEachReviewer(t, func(t *testing.T, r rig) {
		contains(t, r.run(0, "doctor").stdout, "standin-low", "ok      model          "+r.model())
		equal(t, "turns", len(r.messages()), 0)
		o := r.run(0, "doctor", "--live")
		contains(t, o.stdout, "ok      live proof", "model "+r.model())
		lacks(t, o.stdout+o.stderr, dummyKey)
		contains(t, r.playing(script{loss: standin.CutTail}).run(4, "doctor", "--live").stdout, "failed  live proof")
	})
}

// The remedy is run as it stands, by someone whose settings name another model.
func TestEveryReviewerCanBeRequiredByTheGate(t *testing.T) {
	t.Parallel()
	forEachReviewer(t, func(t *testing.T, r rig) {
		r.run(0, "init")
		r.sh(`sed 's/^# allowed_models/allowed_models/' .agy-review.toml >new && mv new .agy-review.toml; echo "The tests pass." >.agy-review/facts.md`)
		contains(t, r.read(".agy-review.toml"), `allowed_models = ["`+r.model()+`"]`, "\nmodel = \"standin-high\"")
		lacks(t, r.read(".agy-review.toml"), "127.0.0.1", dummyKey)
		r.commit("policy")
		r.appendTo("b.go", "// a change\n")

		other := r.with("AGY_MODEL=standin-low")
		other.review()
		remedy := other.gate(1, "--base", "main").Remedy
		other.sh(remedy)
		r.gate(0, "--base", "main")
	})
}

func TestAConfigBeyondItsReviewersLimitsCanOnlyBeMended(t *testing.T) {
	t.Parallel()
	for _, line := range []string{"effort = 'huge'", "max_prompt_bytes = 180001", "reviewer = 'nonesuch'"} {
		w := newWorld(t)
		w.write(".agy-review.toml", line+"\n")
		contains(t, w.fails(fault.BadConfig, agyCode()...).Message, ".agy-review.toml:1: ")
		w.commit("a bad config")
		w.appendTo("a.go", "// a change\n")
		w.fails(fault.BadConfig, agyCode()...)
		w.write(".agy-review.toml", "effort = 'low'\n")
		w.review()
	}
}
