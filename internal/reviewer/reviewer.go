// Package reviewer says what the pipeline needs of whatever reviews. Each kind of
// reviewer is a package below this one, and package choose picks among them.
package reviewer

import (
	"context"
	"encoding/json"

	"github.com/agy-review/agy-review/internal/result"
)

// A Reviewer is a model, and the way to reach it.
type Reviewer interface {
	// Identity starts no process and sends nothing, so a dry run may ask for it.
	Identity() Identity
	// Connect checks that the reviewer can be used. It spends no turn.
	Connect(ctx context.Context) (Connection, error)
}

// An Identity tells one reviewer from another. A stored review is reused only for
// the same one.
type Identity struct {
	Name   string // such as "agy"
	Model  string // as a receipt records it, or "" if the reviewer chooses
	Effort string
	Place  string // the program or the address that answers
	Limits Limits
}

// A Route is the settings that lead to one model. It is stored with a conversation,
// so that a follow-up reaches the same one.
type Route struct {
	Reviewer  string `json:"reviewer,omitempty"` // "" is the default
	Endpoint  string `json:"endpoint,omitempty"`
	AllowHTTP bool   `json:"allow_http,omitempty"`
	Model     string `json:"model,omitempty"`
	Effort    string `json:"effort,omitempty"`
	Isolated  bool   `json:"isolated,omitempty"`
}

// Limits are what a reviewer can take.
type Limits struct {
	MessageBytes int      // the longest message that is safe to send, or 0 for no limit
	Efforts      []string // the reasoning levels that it knows
	// Stateless says that each request holds the whole conversation, so nothing is
	// gained by feeding it in parts. Such a server may cut either end of a request,
	// however short.
	Stateless bool
}

// A Connection opens sessions. It is safe for concurrent use, and must be closed.
type Connection interface {
	// Version names the reviewer's own release, for the receipt.
	Version() string
	// Notes returns what the caller should know, such as a safeguard that is missing.
	Notes() []string
	// Open resumes a conversation. The zero State starts a new one.
	Open(from State) Session
	Close()
}

// A Session is one conversation.
type Session interface {
	// Send returns the answer to a message, if the turn ended cleanly, with no tool
	// used and no sign of lost input. After an error the session cannot be trusted.
	Send(ctx context.Context, message string) (string, error)
	// State returns what it takes to resume after the latest turn.
	State() State
}

// A State is a conversation between two turns. It is stored for follow-ups. Only
// the reviewer that made it reads anything but ID and Usage.
type State struct {
	ID    string       `json:"id"`
	Usage result.Usage `json:"usage"` // of the whole conversation

	Context    int             `json:"context"` // the most tokens that the model has seen in one turn
	Turns      int             `json:"turns,omitempty"`
	Transcript json.RawMessage `json:"transcript,omitempty"` // for a reviewer that keeps no history itself
}
