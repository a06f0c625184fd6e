package plan

import (
	"github.com/agy-review/agy-review/chunk"
	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/proof"
)

// Question plans a follow-up in a conversation that holds some bytes already. The
// answer must repeat the token.
func Question(question, token string, held int, limits Limits) (Script, error) {
	message := contract.FollowUp(question, token)
	limits.ProofRetries = 0
	allowance := limits.Allowance(held+len(message), 0)
	shape := contract.Shape{Lookups: allowance.Lookups, Token: token}
	if allowance.Lookups > 0 {
		message = shape.FollowUp(question)
	}
	allowance.Spare = allowance.Lookups > 0
	if len(message) > limits.TurnBytes {
		return Script{}, fault.New(fault.OverCap, "the question needs %d bytes, and one turn may hold %d", len(message), limits.TurnBytes).Try("shorten it")
	}
	// Only replies to look-ups are sealed. The token makes their seals this question's own.
	sealing := chunk.Plan{Limits: chunk.Limits{SealBytes: limits.SealBytes}}
	sealing.Prompt.Opening = token
	return Script{Turns: []string{message}, Shape: shape, Challenge: proof.Choose(sealing), Allowance: allowance, Limits: limits}, nil
}
