package converse

import (
	"context"
	"fmt"

	"github.com/agy-review/agy-review/internal/fault"
)

// lookUp answers a round of requests. With no round left, the model is told once
// to answer.
func (c *conversation) lookUp(ctx context.Context, requests []string) error {
	if c.left.Lookups == 0 {
		message := c.shape().NoMoreLookups()
		if !c.left.Spare || len(message) > c.script.Limits.TurnBytes {
			return fault.New(fault.NoVerdict, "the model asked to see more code when no look-up was left, and gave no answer").
				Try("run it again with more --lookups, or send what it asked for with --attach")
		}
		c.left.Spare = false
		return c.sendExtra(ctx, Message{Label: "no look-up is left, so asking for the answer", Text: message})
	}

	c.left.Lookups--
	label := fmt.Sprintf("look-up %d of %d", c.script.Allowance.Lookups-c.left.Lookups, c.script.Allowance.Lookups)
	// Leave room for the seals and the closing. If that proves too little, serve less.
	for room := c.left.LookupBytes - len(c.shape().AfterLookup("")) - 600; room > 0; {
		reply, served, err := c.options.Serve(ctx, requests, room)
		if err != nil {
			return err
		}
		sealed, challenge := c.challenge.Extend(reply)
		shape := c.shape()
		shape.Addresses = challenge.Addresses()
		message := shape.AfterLookup(sealed)
		if len(message) > c.left.LookupBytes {
			room = min(room, len(reply)) * 3 / 4
			continue
		}
		c.challenge = challenge
		c.outcome.Served = append(c.outcome.Served, served...)
		c.outcome.Delivery.Seals = challenge.Summary().Seals
		return c.sendExtra(ctx, Message{Label: label, Text: message, Served: served})
	}
	c.left.Lookups = 0 // the addresses alone fill a round
	return c.lookUp(ctx, requests)
}
