package converse_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agy-review/agy-review/chunk"
	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/converse"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/plan"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/reviewer"
	"github.com/agy-review/agy-review/internal/reviewer/standin"
	"github.com/agy-review/agy-review/proof"
	"github.com/agy-review/agy-review/receipt"
)

// A session answers from the bytes that reach it, after any damage on the way.
type session struct {
	memory standin.Memory
	damage func(turn int, message string) string
	sent   []string
}

func (s *session) State() reviewer.State { return reviewer.State{} }

func (s *session) Send(_ context.Context, message string) (string, error) {
	s.sent = append(s.sent, message)
	if s.damage != nil {
		message = s.damage(len(s.sent), message)
	}
	return s.memory.Hear(message), nil
}

func planned(t *testing.T, body string, limits plan.Limits) (plan.Batch, plan.Script) {
	t.Helper()
	p, err := plan.Document(contract.Brief{Mode: contract.Plan, Facts: "A fact."}, body, plan.Ask{}, limits)
	if err != nil {
		t.Fatal(err)
	}
	script, err := p.Batches[0].Script()
	if err != nil {
		t.Fatal(err)
	}
	return p.Batches[0], script
}

var usual = plan.Limits{TurnBytes: 120000, ConversationBytes: 240000, SealBytes: 16384, Lookups: 2}

// serving fills a reply with numbered lines, up to some bytes.
func serving(bytes int) converse.Options {
	return converse.Options{Serve: func(_ context.Context, requests []string, room int) (string, []result.Lookup, error) {
		var b strings.Builder
		for n := 1; b.Len()+60 < min(room, bytes); n++ {
			fmt.Fprintf(&b, "%5d| a line that was asked for\n", n)
		}
		return b.String(), []result.Lookup{{Request: requests[0], Bytes: b.Len()}}, nil
	}}
}

func code(err error) fault.Code {
	var e *fault.Error
	if errors.As(err, &e) {
		return e.Code
	}
	return ""
}

func TestAProofIssuesOnlyItsOwnPromptsReceipt(t *testing.T) {
	batch, script := planned(t, "One plan.", usual)
	other, _ := planned(t, "Another plan.", usual)
	out, err := converse.Review(t.Context(), &session{memory: standin.Memory{Needs: []string{"file a"}}}, script, serving(500))
	if err != nil || out.Review.Verdict != contract.Ship || out.Restated() {
		t.Fatalf("got %+v, %v", out, err)
	}
	r := receipt.Receipt{ID: "0b9f6f0e-5c1d-4c57-9d53-7a1e2b3c4d5e", Time: time.Now(), Verdict: contract.Ship}
	for digest, issues := range map[string]bool{batch.Digest: true, other.Digest: false, "": false} {
		r.Digests.Prompt = digest
		if _, err := receipt.IssueProven(r, out.Proof); (err == nil) != issues {
			t.Errorf("for the prompt %q: %v", digest, err)
		}
	}

	empty, err := proof.Choose(chunk.Plan{}).Check("")
	r.Digests.Prompt = empty.Prompt()
	if _, issueErr := receipt.IssueProven(r, empty); err != nil || issueErr == nil {
		t.Errorf("an empty plan gave %v and %v", err, issueErr)
	}
}

func TestNoConversationPassesItsAllowance(t *testing.T) {
	random := rand.New(rand.NewPCG(12, 1))
	for range 300 {
		limits := plan.Limits{
			TurnBytes: 5000 + random.IntN(60000), ConversationBytes: 5000 + random.IntN(100000), SealBytes: []int{0, 300, 16384}[random.IntN(3)],
			Lookups: random.IntN(4), ProofRetries: random.IntN(2), NoSpare: random.IntN(4) == 0,
		}
		_, script := planned(t, "A plan.", limits)
		asks := random.IntN(6)
		s := &session{memory: standin.Memory{Needs: slices.Repeat([]string{"file a"}, asks)}}
		out, err := converse.Review(t.Context(), s, script, serving(1<<20))
		allowed := script.Allowance
		answers := asks <= allowed.Lookups || allowed.Spare && asks == allowed.Lookups+1
		if (err == nil) != answers || err != nil && code(err) != fault.NoVerdict {
			t.Fatalf("%+v, asking %d times: %v", limits, asks, err)
		}
		if len(s.sent) > 1+allowed.Turns() || out.Delivery.Turns != len(s.sent) || out.Delivery.Bytes != len(strings.Join(s.sent, "")) {
			t.Fatalf("%+v: sent %d turns, and counted %+v", allowed, len(s.sent), out.Delivery)
		}
		withReplies := s.sent[:1+len(out.Served)]
		for _, reply := range withReplies[1:] {
			if len(reply) > min(allowed.LookupBytes, limits.TurnBytes, 32000) {
				t.Fatalf("%+v: a reply has %d bytes", allowed, len(reply))
			}
		}
		if size := len(strings.Join(withReplies, "")); size > limits.ConversationBytes {
			t.Fatalf("%+v: the conversation has %d bytes", limits, size)
		}
	}
}

func TestALostReplyIsNeverProven(t *testing.T) {
	random := rand.New(rand.NewPCG(12, 2))
	_, script := planned(t, "A plan.", usual)
	for i := range 600 {
		struck := 2 + random.IntN(2)
		size := []int{100 + random.IntN(30000), 20000 + random.IntN(10000)}[i%3/2]
		s := &session{memory: standin.Memory{Needs: []string{"file a", "file b"}}}
		s.damage = func(turn int, message string) string {
			if turn != struck {
				return message
			}
			text := strings.LastIndex(message, " ===\n") // where the reply's own text ends
			switch i % 3 {
			case 0:
				return ""
			case 1:
				return message[:random.IntN(text)]
			}
			lost := 16385 + random.IntN(text-16385)
			from := random.IntN(text - lost)
			return message[:from] + message[from+lost:]
		}
		if out, err := converse.Review(t.Context(), s, script, serving(size)); code(err).Exit() != fault.ProofFailed.Exit() || out.Proof.Prompt() != "" {
			t.Fatalf("case %d: got %v", i, err)
		}
	}
}

func TestACleanReviewUnderBlockingDoesNotVeto(t *testing.T) {
	const opening = "### Verdict\nSHIP\n### Blocking\n"
	_, script := planned(t, "A plan.", usual)
	for blocking, want := range map[string]contract.Verdict{"none\n": contract.Ship, "1. PLAN:1 is open to all.\n": contract.Rework} {
		s := &session{memory: standin.Memory{Review: opening + "1. It is safe to merge.\n", Restated: opening + blocking}}
		out, err := converse.Review(t.Context(), s, script, converse.Options{})
		if err != nil || !out.Restated() || out.Review.Verdict != want {
			t.Errorf("got %+v, %v", out, err)
		}
	}
}

func TestAVetoBesideAPassStandsOnceItIsRepeated(t *testing.T) {
	const answer = "### Verdict\nSHIP\n### Blocking\n1. It leaks.\n"
	_, script := planned(t, "A plan.", usual)
	s := &session{memory: standin.Memory{Review: answer, Restated: answer}}
	out, err := converse.Review(t.Context(), s, script, converse.Options{})
	if err != nil || !out.Restated() || out.Review.Verdict != contract.Rework {
		t.Errorf("got %+v, %v", out, err)
	}
}

func TestTheSpareTurnIsSpentOnce(t *testing.T) {
	const unclear = "### Verdict\nSHIP\n### Blocking\nnone\n### Security\n1. PLAN:1 is open to all.\n"
	const restated = "### Verdict\nREWORK\n### Blocking\n1. PLAN:1 is open to all.\n"
	limits := usual
	limits.Lookups = 0
	_, script := planned(t, "A plan.", limits)
	s := &session{memory: standin.Memory{Review: unclear, Restated: restated}}
	out, err := converse.Review(t.Context(), s, script, converse.Options{})
	if err != nil || !out.Restated() || out.Review.Verdict != contract.Rework {
		t.Errorf("got %+v, %v", out, err)
	}
	s = &session{memory: standin.Memory{Review: unclear, Restated: restated, Needs: []string{"file a"}}}
	if _, err := converse.Review(t.Context(), s, script, converse.Options{}); code(err) != fault.NoVerdict || len(s.sent) != 2 {
		t.Errorf("got %v after %d turns", err, len(s.sent))
	}
}
