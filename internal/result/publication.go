package result

import (
	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/fault"
)

// A Publication is what publish did to a pull or merge request, or would do.
type Publication struct {
	Schema  int              `json:"schema"`
	Request int              `json:"request,omitempty"`
	URL     string           `json:"url,omitempty"`
	Verdict contract.Verdict `json:"verdict,omitempty"`
	DryRun  bool             `json:"dry_run,omitempty"`
	Actions []Action         `json:"actions"` // after a failure, those that were done
	Notes   []string         `json:"notes,omitempty"`
	Error   *fault.Error     `json:"error,omitempty"`
}

// An ActionKind is one way to change a request.
type ActionKind string

// The kinds of action.
const (
	PostFinding   ActionKind = "post-finding"
	ResolveThread ActionKind = "resolve-thread"
	ReopenThread  ActionKind = "reopen-thread"
	PostSummary   ActionKind = "post-summary"
	EditSummary   ActionKind = "edit-summary"
)

// An Action is one change to a request.
type Action struct {
	Kind    ActionKind `json:"kind"`
	Finding string     `json:"finding,omitempty"` // its id
	Place   string     `json:"place,omitempty"`
	Body    string     `json:"body"` // the comment, as it then stands
}
