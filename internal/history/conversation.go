package history

import (
	"cmp"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/reviewer"
	"github.com/agy-review/agy-review/internal/text"
)

// A Conversation is what a follow-up needs to carry on from a review.
type Conversation struct {
	reviewer.State
	reviewer.Route
	Retired bool `json:"retired,omitempty"` // a follow-up in it failed, or is under way

	Bytes    int       `json:"bytes,omitempty"`    // that have been sent in it
	Reviewed *Reviewed `json:"reviewed,omitempty"` // nil if its review had no look-ups
}

// Reviewed is what a follow-up needs to look things up as its review could.
type Reviewed struct {
	Trees   capture.Trees `json:"trees"`
	Staged  bool          `json:"staged,omitempty"`
	Paths   []string      `json:"paths,omitempty"` // whose diffs the conversation holds
	Inputs  []string      `json:"inputs,omitempty"`
	Exclude []string      `json:"exclude,omitempty"`
	Include []string      `json:"include,omitempty"`
	Private []string      `json:"private,omitempty"`
}

// Claim takes a conversation, or the latest if the id is "". No other process can
// claim it until release is called.
func (h History) Claim(id string) (c Conversation, release func(), err error) {
	if id == "" {
		if id, _, err = h.index.Get(lastConversation); err != nil {
			return c, nil, err
		}
	}
	if c, _, err = h.conversations.Get(id); err != nil {
		return c, nil, err
	}
	if id == "" || c.ID != id {
		return c, nil, fault.New(fault.NotFound, "no review here has a conversation %s", cmp.Or(text.Path(id), "to go on with")).
			Try("run a review first, and take the conversation_id from its result")
	}
	release, err = h.conversations.Lock(id)
	if err != nil {
		return c, nil, err
	}
	if release == nil {
		return c, nil, fault.New(fault.ConversationBusy, "another question is under way in conversation %s", id).Try("ask again when it has been answered")
	}
	// Another question may have ended between the read and the lock.
	c, _, err = h.conversations.Get(id)
	if err == nil && c.Retired {
		err = fault.New(fault.ConversationRetired, "conversation %s was retired when a follow-up in it failed", id).
			Try("run the review again with --fresh, and ask there")
	}
	if err != nil {
		release()
		return c, nil, err
	}
	return c, release, nil
}

// SaveConversation stores a conversation that has been claimed.
func (h History) SaveConversation(c Conversation) error { return h.conversations.Put(c.ID, c) }
