// Package plan turns a change, a brief and some limits into batches, each of which
// is one conversation. It sends nothing. The same input gives the same batches on
// every machine, so shards agree on them.
package plan

import (
	"context"

	"github.com/agy-review/agy-review/assemble"
	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/proof"
)

// Limits bound a review.
type Limits struct {
	TurnBytes         int  // the most in one message
	ConversationBytes int  // the most in one batch: its budget
	SealBytes         int  // the widest spacing of seals, or 0 for no bound
	OneTurn           bool // a batch is one message, with a seal at each end

	Lookups      int // the most rounds of them
	ProofRetries int
	NoSpare      bool // see [Allowance]
}

// A Change is what a code review is to be planned for.
type Change struct {
	// Brief returns what a conversation that holds some files is told before them.
	Brief func(paths []string) contract.Brief
	Ask   Ask

	Files   capture.Files   // with their patches
	Around  assemble.Change // all of the change set but its files
	Source  Source
	Private []string  // patterns for what a map may not name
	Earlier []Earlier // each is shown to one batch

	Widen bool // grow each hunk to its declaration, if there is room
	Split bool // make several batches of a change that is over the budget
}

// An Ask is how the answer is asked for, whatever the batch.
type Ask struct {
	Language string
	Later    bool // see [contract.Shape]
}

// A Source gives what a plan may add to a change. A [capture.Diff] is one.
type Source interface {
	Widen(ctx context.Context, path string) (string, error)
	Map(ctx context.Context, paths, private []string, limit int) (capture.Text, error)
}

// A Plan is the conversations of one review.
type Plan struct {
	Batches  []Batch
	Files    capture.Files // of a code review, as they are sent
	Narrowed bool          // the hunks were to be widened, and there was no room
}

// Code plans the review of a change. If it is over the budget and may not be
// split, the error is an [*OverBudgetError].
func Code(ctx context.Context, change Change, limits Limits) (Plan, error) {
	whole := Batch{Index: 1, Of: 1, Files: wholeFiles(change.Files), ask: change.Ask, around: change.Around, limits: limits}
	whole = whole.show(change.Earlier, assign(change.Earlier, [][]Piece{whole.Files})[0])
	whole.brief = change.Brief(whole.readPaths())
	whole, narrowed, err := fit(ctx, change, whole)
	if err != nil {
		return Plan{}, err
	}
	if whole.Delivery.Bytes <= limits.ConversationBytes {
		return Plan{Batches: []Batch{whole}, Files: whole.Sent(), Narrowed: narrowed}, nil
	}
	batches, err := split(ctx, change, whole, limits)
	if !change.Split {
		return Plan{}, &OverBudgetError{Refusal: overBudget(whole), IfSplit: batches}
	}
	return Plan{Batches: batches, Files: change.Files}, err
}

// Document plans the review of a plan or a patch that is given as text.
func Document(brief contract.Brief, body string, ask Ask, limits Limits) (Plan, error) {
	batch, err := Batch{Index: 1, Of: 1, brief: brief, ask: ask, document: body, limits: limits}.measured()
	if err != nil {
		return Plan{}, err
	}
	if batch.Delivery.Bytes > limits.ConversationBytes {
		hint := "shorten it, or raise --max-total-bytes"
		if brief.Mode == contract.Diff {
			hint += "; or apply it and run agy-review code, which leaves out lock files and notebooks' outputs"
		}
		return Plan{}, overBudget(batch).Try("%s", hint)
	}
	return Plan{Batches: []Batch{batch}}, nil
}

// Total adds up some deliveries.
func Total(deliveries ...result.Delivery) result.Delivery {
	sum := result.Delivery{Mode: proof.Inline}
	for _, d := range deliveries {
		sum.Parts += d.Parts
		sum.Turns += d.Turns
		sum.Bytes += d.Bytes
		sum.Seals += d.Seals
		sum.LineEchoes += d.LineEchoes
		sum.Retries += d.Retries
		if d.Mode == proof.Fed {
			sum.Mode = proof.Fed
		}
	}
	return sum
}
