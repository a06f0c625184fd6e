package converse

import (
	"fmt"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/plan"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/proof"
)

// explain lists the echoes that failed, each with the text that it stands for.
func explain(unproven *proof.UnprovenError, script plan.Script) *fault.Error {
	const most = 10
	e := fault.New(fault.ProofFailed, "%v, so the model may not have been given the whole change", unproven)
	for i, miss := range unproven.Misses {
		if i == most {
			e.Message += fmt.Sprintf("\n  and %d more", len(unproven.Misses)-most)
			break
		}
		e.Message += fmt.Sprintf("\n  %s (%s): %s", miss.Address, standsFor(miss, script), miss.Cause)
	}
	smaller := "add --split with a lower --max-total-bytes"
	if !script.Limits.OneTurn {
		smaller = "lower --max-prompt-bytes, or " + smaller
	}
	return e.Try("for a miscopied echo, add --proof-retries 1; for lost input, %s", smaller)
}

func standsFor(miss proof.Miss, script plan.Script) string {
	seal := miss.Address.Seal
	ends := script.Limits.OneTurn
	switch {
	case seal > script.Delivery().Seals:
		return "the reply to a look-up"
	case ends && seal == 1:
		return "the start of the message"
	case ends && seal == script.Delivery().Seals:
		return "the end of the message"
	case seal == 1, ends && seal == 2:
		return "the facts and instructions"
	case script.Mode != contract.Code:
		return "the " + string(script.Mode)
	case len(miss.Paths) == 0:
		return "the notes after the diff"
	}
	return text.Paths(miss.Paths)
}
