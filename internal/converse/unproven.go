package converse

import (
	"fmt"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/proof"
)

// explain lists the echoes that failed, each with the text that it stands for.
func explain(unproven *proof.UnprovenError) *fault.Error {
	const most = 10
	e := fault.New(fault.ProofFailed, "%v, so the model may not have been given the whole change", unproven)
	for i, miss := range unproven.Misses {
		if i == most {
			e.Message += fmt.Sprintf("\n  and %d more", len(unproven.Misses)-most)
			break
		}
		e.Message += fmt.Sprintf("\n  %s (%s): %s", miss.Address, standsFor(miss), miss.Cause)
	}
	return e.Try("for a miscopied echo, add --proof-retries 1; for lost input, lower --max-prompt-bytes, or add --split with a lower --max-total-bytes")
}

func standsFor(miss proof.Miss) string {
	switch {
	case miss.Address.Seal == 1:
		return "the facts and instructions"
	case len(miss.Paths) == 0:
		return "the notes after the diff"
	}
	return text.Paths(miss.Paths)
}
