package history

import (
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/fault"
)

// A Round is the inputs of one code review, which it hands on to the next.
type Round struct {
	Follows    bool              `json:"follows"` // false for a plan, a diff or one batch of several
	Selection  capture.Selection `json:"selection"`
	Pinned     bool              `json:"pinned,omitempty"` // its base is a commit that we chose, and no ref of the caller's
	Facts      string            `json:"facts,omitempty"`
	Ungrounded bool              `json:"ungrounded,omitempty"`
	Decided    string            `json:"decided,omitempty"`
	Focus      []string          `json:"focus,omitempty"`
	Inputs     []string          `json:"inputs,omitempty"` // these and Attach are from the root
	Attach     []string          `json:"attach,omitempty"`
	Exclude    []string          `json:"exclude,omitempty"`
	Include    []string          `json:"include,omitempty"`
}

// Earlier returns the review that --after names. The last is the branch's own, if
// it has any; own says whether it is.
func (h History) Earlier(after, branch string) (review Review, own bool, err error) {
	own = true
	if after != Last {
		review, err = h.Find(after)
	} else if review, err = h.Find(lastOn(branch)); err != nil {
		own = false
		review, err = h.Find(lastCode)
	}
	if err == nil && !review.Next.Follows {
		err = fault.New(fault.Usage, "--after needs a review of a whole change, and %s is of a plan, a diff or one batch of a split review", review.ID()).
			Try("run the review again without --after; with --split, batches that did not change are reused")
	}
	return review, own, err
}

// CanFollow reports whether --after, with nothing left out, would make a whole
// and attesting round after a review.
func (h History) CanFollow(id string) bool {
	review, err := h.Find(id)
	return err == nil && review.Next.Follows && review.Next.Exclude == nil && review.Next.Attach == nil
}
