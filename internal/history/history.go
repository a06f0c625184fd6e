// Package history keeps the reviews behind the receipts, on the machine that ran
// them. From it come reuse, the next round of a review, and follow-up questions.
package history

import (
	"errors"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/ledger"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/receipt"
)

// A Review is the review behind one receipt.
type Review struct {
	Result  result.Result `json:"result"`
	Answer  string        `json:"answer"`
	Unclear string        `json:"unclear,omitempty"` // the answer that Answer restates
	Digest  string        `json:"digest"`            // of the receipt as it was issued
	Next    Round         `json:"next"`
	// Change is every file of the change that a REWORK was of, even if its receipt
	// lists only some.
	Change []receipt.File `json:"change,omitempty"`
}

// ID returns the id of the review's receipt.
func (r Review) ID() string { return r.Result.Receipt.ID }

// withIDs gives an id to each finding of a review that was stored without any.
func (r Review) withIDs() Review {
	for _, findings := range [][]result.Finding{r.Result.Findings, r.Result.Resolved} {
		for i, f := range findings {
			if f.ID == "" {
				findings[i].ID = ledger.FindingID(f)
			}
		}
	}
	return r
}

// The names in the index, besides reuse keys.
const (
	Last             = "last"
	lastCode         = "last-code"
	lastConversation = "last-conversation"
)

// lastOn names the latest code review of a branch.
func lastOn(branch string) string { return lastCode + "-" + receipt.Digest(branch) }

// A History is the reviews in one store.
type History struct {
	store         store.Store
	reviews       store.Table[Review]
	index         store.Table[string]
	lines         store.Table[Line]
	conversations store.Table[Conversation]
}

// In returns the history that a store holds.
func In(s store.Store) History {
	return History{
		store:         s,
		reviews:       store.TableOf[Review](s, store.Reviews),
		index:         store.TableOf[string](s, store.Index),
		lines:         store.TableOf[Line](s, store.Lines),
		conversations: store.TableOf[Conversation](s, store.Conversations),
	}
}

// Find returns a review by its receipt's id, or by a name in the index.
func (h History) Find(name string) (Review, error) {
	id := name
	if !text.IsUUID(name) {
		var err error
		if id, _, err = h.index.Get(name); err != nil {
			return Review{}, err
		}
	}
	review, found, err := h.reviews.Get(id)
	switch {
	case err != nil:
		return Review{}, err
	case found && (review.Result.Receipt == nil || review.Result.Delivery == nil || review.ID() != id):
		return Review{}, fault.New(fault.Local, "the stored review %s is damaged: it does not name its receipt", id).Try("run the review again with --fresh")
	case found:
		return review.withIDs(), nil
	case name == Last || name == lastCode:
		return Review{}, fault.New(fault.NotFound, "no review is stored here yet").Try("run a review first")
	}
	return Review{}, fault.New(fault.NotFound, "no review %s is stored here", text.Path(name)).
		Try("agy-review receipts list gives the ids; a review's text stays on the machine that ran it")
}

// Save stores a new review and its conversation, and then its receipt.
func (h History) Save(review Review, issued store.Stored, key ReuseKey, c Conversation) error {
	err := errors.Join(
		h.reviews.Put(review.ID(), review),
		h.conversations.Put(c.ID, c),
		h.index.Put(key.name(), review.ID()),
		h.index.Put(key.placeless().name(), review.ID()),
	)
	if err != nil {
		return err
	}
	return h.store.Save(issued)
}

// MarkLatest makes a review, new or reused, the one that is shown or asked about
// when none is named.
func (h History) MarkLatest(review Review) error {
	return errors.Join(h.index.Put(Last, review.ID()), h.index.Put(lastConversation, review.Result.ConversationID))
}

// Receipt returns a review's receipt, unless it or its ledger is gone or altered.
func (h History) Receipt(review Review) (store.Stored, bool) {
	stored, ok := h.store.Receipt(review.ID())
	_, err := ledger.Read(stored.Receipt, stored.Ledger)
	whole := err == nil || stored.Digests.Answer == receipt.Digest(review.Answer) // some have no ledger
	return stored, ok && whole && receipt.Digest(string(stored.Data)) == review.Digest
}
