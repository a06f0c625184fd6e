package plan

import "github.com/agy-review/agy-review/internal/result"

// The size of the reply to one round of look-ups, with its seals and its request
// for the answer. A round is not offered with less room than the least.
const (
	maxLookupBytes = 32000
	minLookupBytes = 5000
)

// An Allowance is the turns that a conversation may take beyond its script. The
// price states all of them.
type Allowance struct {
	Lookups     int // rounds
	LookupBytes int // the most in the message of each
	Retries     int // of echoes that failed
	// Spare is one turn to ask again for an answer that is unclear, or that is a
	// request when no round is left.
	Spare bool
}

// Turns returns how many turns the allowance comes to.
func (a Allowance) Turns() int {
	turns := a.Lookups + a.Retries
	if a.Spare {
		turns++
	}
	return turns
}

// Price returns the price of a conversation whose script has some turns.
func (a Allowance) Price(turns int) result.Price {
	return result.Price{Turns: turns, Lookups: a.Lookups, LookupBytes: a.LookupBytes, Retries: a.Retries, MaxTurns: turns + a.Turns()}
}

// Allowance returns what a conversation may add to some bytes that it holds, with
// as many rounds of look-ups as then fit the budget.
func (l Limits) Allowance(bytes, addresses int) Allowance {
	const bytesPerAddress = 24 // each reply lists them all again
	a := Allowance{Retries: l.ProofRetries, Spare: !l.NoSpare}
	for rounds := l.Lookups; rounds > 0; rounds-- {
		size := min(maxLookupBytes, l.TurnBytes, (l.ConversationBytes-bytes)/rounds)
		if size >= minLookupBytes+addresses*bytesPerAddress {
			a.Lookups = rounds
			a.LookupBytes = size
			break
		}
	}
	return a
}

// lookupRoom is how much of its budget a batch of a split review leaves for look-ups.
func (l Limits) lookupRoom() int {
	const leastForChange = 24000 // smaller batches would part files that belong together
	room := min(l.Lookups*min(maxLookupBytes, l.TurnBytes), l.ConversationBytes/3, l.ConversationBytes-leastForChange)
	if room < minLookupBytes || l.TurnBytes < minLookupBytes {
		return 0
	}
	return room
}

// WithAtMost returns the batch with an allowance of no more than some turns. It
// gives up look-ups first, and retries last, as only those were asked for.
func (b Batch) WithAtMost(turns int) (Batch, error) {
	b.limits.ProofRetries = min(b.limits.ProofRetries, turns)
	turns -= b.limits.ProofRetries
	b.limits.NoSpare = turns == 0
	b.limits.Lookups = min(b.limits.Lookups, max(turns-1, 0))
	return b.measured()
}
