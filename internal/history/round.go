package history

import (
	"github.com/agy-review/agy-review/internal/capture"
)

// A Round is the inputs of one code review, which it hands on to the next.
type Round struct {
	Line       string            `json:"line,omitempty"` // the ref of its line of work
	Follows    bool              `json:"follows"`        // false for a plan, a diff or one batch of several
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

	// What the caller has kept from the model stays kept from it in later rounds.
	NoLookups bool     `json:"no_lookups,omitempty"`
	Withheld  []string `json:"withheld,omitempty"` // an earlier --exclude, which look-ups still obey
}
