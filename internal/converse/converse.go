// Package converse holds one batch's conversation with one session: it feeds the
// turns, checks the echoes and reads the answer. It stores nothing.
package converse

import (
	"context"
	"errors"
	"fmt"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/plan"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/reviewer"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/proof"
)

// Options are what a conversation may do beyond its script.
type Options struct {
	ProofRetries int
	// Watch, if set, is told of each message before it is sent, and may stop the
	// conversation. Done is called when the turn ends.
	Watch func(label, message string) (done func(), err error)
}

// An Outcome is what came of a conversation. One that failed has only Delivery
// and Rejected.
type Outcome struct {
	Answer   string
	Review   contract.Review
	Proof    proof.Delivery
	Delivery result.Delivery // what was sent
	Rejected []string        // the answers that were paid for and not accepted
}

// Review sends a script, and returns the first answer that proves its delivery.
func Review(ctx context.Context, session reviewer.Session, script plan.Script, o Options) (Outcome, error) {
	c := conversation{session: session, options: o, script: script, delivery: script.Delivery()}
	answer, proven, err := c.prove(ctx)
	if err != nil {
		return Outcome{Delivery: c.delivery, Rejected: c.rejected}, err
	}
	review, err := contract.Parse(answer, script.Shape)
	if err != nil {
		return Outcome{Delivery: c.delivery, Rejected: []string{answer}}, fault.New(fault.NoVerdict, "%v", err).Try("run the review again")
	}
	return Outcome{Answer: answer, Review: review, Proof: proven, Delivery: c.delivery}, nil
}

// A conversation counts what one call of [Review] has sent.
type conversation struct {
	session  reviewer.Session
	script   plan.Script
	options  Options
	delivery result.Delivery
	rejected []string
}

func (c *conversation) prove(ctx context.Context) (answer string, proven proof.Delivery, err error) {
	for i, message := range c.script.Turns {
		answer, err = c.send(ctx, fmt.Sprintf("turn %d of %d", i+1, len(c.script.Turns)), message)
		if err != nil {
			return "", proven, err
		}
	}
	challenge := c.script.Challenge
	for {
		proven, err = challenge.Check(answer)
		var unproven *proof.UnprovenError
		if !errors.As(err, &unproven) {
			return answer, proven, err
		}
		challenge = unproven.Retry
		retry := contract.Shape{Addresses: challenge.Addresses(), Earlier: c.script.Shape.Earlier}.Retry()
		if c.delivery.Retries == c.options.ProofRetries || len(retry) > c.script.Limits.TurnBytes {
			c.rejected = []string{answer}
			return "", proven, explain(unproven, c.script)
		}
		c.delivery.Retries++
		c.delivery.Turns++
		c.delivery.Bytes += len(retry)
		answer, err = c.send(ctx, fmt.Sprintf("retry %d, for %s", c.delivery.Retries, text.Count(len(unproven.Misses), "address")), retry)
		if err != nil {
			return "", proven, err
		}
	}
}

func (c *conversation) send(ctx context.Context, label, message string) (string, error) {
	if c.options.Watch != nil {
		done, err := c.options.Watch(label, message)
		if err != nil {
			return "", err
		}
		defer done()
	}
	return c.session.Send(ctx, message)
}
