// Package steps is the one walk over reviewed steps. A step leads from one version
// of a file to another, and the gate, its explanations and the export of receipts
// all ask where a chain of them leads.
package steps

import (
	"iter"
	"slices"
)

// A Graph is some steps, seen in one direction.
type Graph[State comparable, Step any] struct {
	From func(State) []Step // the steps that leave a state
	To   func(Step) State
	// Allow, if set, says whether a step may be taken. It is asked only about a
	// step that leads somewhere new.
	Allow func(Step) bool
}

// Reachable yields every state that a chain of steps leads to from the starts,
// nearest first, each with the shortest such chain. The starts are not yielded.
func (g Graph[State, Step]) Reachable(starts ...State) iter.Seq2[State, []Step] {
	return func(yield func(State, []Step) bool) {
		chains := make(map[State][]Step, len(starts))
		for _, start := range starts {
			chains[start] = nil
		}
		for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
			at := queue[0]
			for _, step := range g.From(at) {
				next := g.To(step)
				if _, seen := chains[next]; seen || g.Allow != nil && !g.Allow(step) {
					continue
				}
				chains[next] = append(slices.Clip(chains[at]), step)
				if !yield(next, chains[next]) {
					return
				}
				queue = append(queue, next)
			}
		}
	}
}
