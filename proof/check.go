package proof

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/text"
)

// A Miss is one address that was not echoed rightly.
type Miss struct {
	Address contract.Address
	Paths   []string // the files in the stretch that it stands for
	Cause   string   // the likely cause, for people
}

// An UnprovenError lists the addresses that failed.
type UnprovenError struct {
	Misses []Miss
	Retry  Challenge // asks for those addresses again, and counts the retry
}

func (e *UnprovenError) Error() string {
	return fmt.Sprintf("delivery is unproven: %s failed", text.Count(len(e.Misses), "echo check"))
}

// Check compares the echoes in an answer with what was sent. If any is missing
// or wrong, the error is an [*UnprovenError].
func (c Challenge) Check(answer string) (Delivery, error) {
	if c.summary.Mode == "" {
		return Delivery{}, errors.New("proof: the challenge did not come from Choose")
	}
	given := echoes(answer)
	failed := &UnprovenError{Retry: Challenge{plan: c.plan, first: c.first, summary: c.summary}}
	for _, a := range c.asks {
		got := given[a.address.String()]
		if len(got) == 0 || slices.ContainsFunc(got, func(e string) bool { return !matches(e, a.want) }) {
			failed.Misses = append(failed.Misses, Miss{a.address, c.covers(a.address), c.cause(a, got)})
			failed.Retry.asks = append(failed.Retry.asks, a)
		}
	}
	if len(failed.Misses) > 0 {
		failed.Retry.summary.Retries++
		return Delivery{}, failed
	}
	return c.met(), nil
}

func (c Challenge) covers(a contract.Address) []string {
	p := c.plan.Prompt
	if a.Seal > len(p.Seals) { // it was added by Extend
		return nil
	}
	switch a.Seal {
	case 0:
		part := c.plan.Parts[a.Part-1]
		return p.Paths(part.Start, part.Start+len(part.Body))
	case 1:
		return nil
	}
	from, to := p.Seals[a.Seal-2].End, p.Seals[a.Seal-1].End
	if from == to {
		return nil // it stands outside the artifact
	}
	return p.Paths(from, to)
}

func (c Challenge) cause(a ask, got []string) string {
	if len(got) == 0 {
		return "absent from the answer"
	}
	echo := text.Unticked(got[0])
	switch {
	case slices.ContainsFunc(got, func(e string) bool { return text.Unticked(e) != echo }):
		return "answered twice, differently"
	case echo == "" || strings.EqualFold(strings.Trim(echo, "*.<>[]()"), "missing"):
		return "absent: the model says that it cannot see it"
	case a.address.Seal > 0:
		for i, seal := range c.plan.Prompt.Seals {
			if seal.Value == echo {
				return fmt.Sprintf("the model gave the value of seal %d", i+1)
			}
		}
	default:
		n := 0
		for line := range strings.Lines(c.plan.Parts[a.address.Part-1].Body) {
			if n++; n <= 2*lastLine && strings.TrimSpace(line) == echo {
				return fmt.Sprintf("a neighbouring line: the model gave line %d", n)
			}
		}
	}
	return difference(a.want, text.Clip(echo, 2*maxEcho))
}

// difference shows a near miss as a character diff.
func difference(want, got string) string {
	dmp := diffmatchpatch.New()
	dmp.DiffTimeout = 0
	diffs := dmp.DiffMain(want, got, false)
	if dmp.DiffLevenshtein(diffs) > len(want)/4 {
		return fmt.Sprintf("wrong: %q is not what was sent, so it was guessed or belongs to another change", got)
	}
	var b strings.Builder
	for _, d := range diffs {
		switch d.Type {
		case diffmatchpatch.DiffDelete:
			b.WriteString("[-" + d.Text + "-]")
		case diffmatchpatch.DiffInsert:
			b.WriteString("{+" + d.Text + "+}")
		case diffmatchpatch.DiffEqual:
			b.WriteString(d.Text)
		}
	}
	return "a near miss, [-sent-] against {+echoed+}: " + b.String()
}
