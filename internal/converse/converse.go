// Package converse holds one conversation with one session. It feeds the turns,
// serves look-ups, checks the echoes, reads the answer, and asks once more for one
// that is unclear. It never passes its script's allowance, and stores nothing.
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

// Options connect a conversation to its surroundings.
type Options struct {
	// Serve returns the reply to a round of requests, in at most room bytes. It is
	// needed if the script allows look-ups.
	Serve func(ctx context.Context, requests []string, room int) (string, []result.Lookup, error)
	// Watch, if set, is told of each message before it is sent, and may stop the
	// conversation. Done is called when the turn ends.
	Watch func(m Message) (done func(), err error)
}

// A Message is one turn on its way.
type Message struct {
	Label  string // such as "turn 2 of 3"
	Text   string
	Served []result.Lookup // what it gives of the repository
}

// An Outcome is what came of a conversation. One that failed has only Delivery,
// Served and Answers.
type Outcome struct {
	Delivery result.Delivery // what was sent
	Served   []result.Lookup
	Answers  []string // the last answer, after the one that it restates if there is one
	Proof    proof.Delivery
	Review   contract.Review
}

// Restated reports whether the review had to be asked for a second time.
func (o Outcome) Restated() bool { return len(o.Answers) > 1 }

// Answer returns the last answer.
func (o Outcome) Answer() string { return o.Answers[len(o.Answers)-1] }

// Review sends a script, and returns the review that proves its delivery.
func Review(ctx context.Context, session reviewer.Session, script plan.Script, o Options) (Outcome, error) {
	c := start(session, script, o)
	if err := c.prove(ctx); err != nil {
		return c.outcome, err
	}
	review, doubt := contract.ParseFirst(c.outcome.Answer(), script.Shape)
	if doubt != nil {
		var err error
		if review, err = c.restate(ctx, doubt); err != nil {
			c.outcome.Proof = proof.Delivery{}
			return c.outcome, err
		}
	}
	c.outcome.Review = review
	return c.outcome, nil
}

// A conversation is one call of [Review] or [Ask], as far as it has come.
type conversation struct {
	session reviewer.Session
	script  plan.Script
	options Options

	left      plan.Allowance
	challenge proof.Challenge // what the next answer must echo
	outcome   Outcome
}

func start(session reviewer.Session, script plan.Script, o Options) *conversation {
	return &conversation{
		session:   session,
		script:    script,
		options:   o,
		left:      script.Allowance,
		challenge: script.Challenge,
		outcome:   Outcome{Delivery: script.Delivery()},
	}
}

// prove goes on until an answer is no request, and its echoes are right.
func (c *conversation) prove(ctx context.Context) (err error) {
	for i, turn := range c.script.Turns {
		if err := c.send(ctx, Message{Label: fmt.Sprintf("turn %d of %d", i+1, len(c.script.Turns)), Text: turn}); err != nil {
			return err
		}
	}
	for err == nil {
		if requests, asks := contract.Needs(c.outcome.Answer()); asks {
			err = c.lookUp(ctx, requests)
			continue
		}
		c.outcome.Proof, err = c.challenge.Check(c.outcome.Answer())
		var unproven *proof.UnprovenError
		if !errors.As(err, &unproven) {
			return err
		}
		err = c.retry(ctx, unproven)
	}
	return err
}

// retry asks again for the echoes that failed, and for a fresh answer.
func (c *conversation) retry(ctx context.Context, unproven *proof.UnprovenError) error {
	c.challenge = unproven.Retry
	c.left.Lookups = 0
	message := c.shape().Retry()
	if c.left.Retries == 0 || len(message) > c.script.Limits.TurnBytes {
		return explain(unproven, c.script)
	}
	c.left.Retries--
	c.outcome.Delivery.Retries++
	label := fmt.Sprintf("retry %d, for %s", c.outcome.Delivery.Retries, text.Count(len(unproven.Misses), "address"))
	return c.sendExtra(ctx, Message{Label: label, Text: message})
}

// restate asks once for the same review in the exact form. Its delivery is proven
// already, so no echo is asked for.
func (c *conversation) restate(ctx context.Context, doubt error) (contract.Review, error) {
	shape := c.shape()
	shape.Addresses = nil
	shape.Lookups = 0
	first := c.outcome.Answer()
	message := shape.Restate(first, doubt.Error())
	if !c.left.Spare || len(message) > c.script.Limits.TurnBytes {
		return contract.Review{}, fault.New(fault.NoVerdict, "%v, and the price leaves no turn to ask again", doubt).Try("run the review again")
	}
	c.left.Spare = false
	err := c.sendExtra(ctx, Message{Label: "asking to restate an unclear answer", Text: message})
	c.outcome.Answers = append([]string{first}, c.outcome.Answers...)
	if err != nil {
		return contract.Review{}, err
	}
	review, err := contract.ParseRestated(first, c.outcome.Answer(), shape)
	if err != nil {
		return contract.Review{}, fault.New(fault.NoVerdict, "%v; asked to restate it: %v", doubt, err).Try("run the review again")
	}
	return review, nil
}

// shape returns what the next answer must hold. The method is said only once.
func (c *conversation) shape() contract.Shape {
	shape := c.script.Shape
	shape.Method = false
	shape.Lookups = c.left.Lookups
	shape.Addresses = c.challenge.Addresses()
	return shape
}

// sendExtra sends a message that the script does not hold, and counts it.
func (c *conversation) sendExtra(ctx context.Context, m Message) error {
	c.outcome.Delivery.Turns++
	c.outcome.Delivery.Bytes += len(m.Text)
	return c.send(ctx, m)
}

func (c *conversation) send(ctx context.Context, m Message) error {
	c.outcome.Answers = nil
	if c.options.Watch != nil {
		done, err := c.options.Watch(m)
		if err != nil {
			return err
		}
		defer done()
	}
	answer, err := c.session.Send(ctx, m.Text)
	if err == nil {
		c.outcome.Answers = []string{answer}
	}
	return err
}
