package standin

import (
	"context"

	"github.com/agy-review/agy-review/internal/reviewer"
)

// A Rehearsal stands in for another reviewer. It keeps that one's identity, so
// that the same turns are planned, and sends nothing anywhere.
type Rehearsal struct {
	For  reviewer.Identity
	Loss Loss
}

// Identity returns that of the reviewer which is stood in for.
func (r Rehearsal) Identity() reviewer.Identity { return r.For }

// Connect cannot fail.
func (r Rehearsal) Connect(context.Context) (reviewer.Connection, error) {
	return connection{loss: r.Loss}, nil
}

type connection struct{ loss Loss }

func (connection) Version() string { return "" }
func (connection) Notes() []string { return nil }
func (connection) Close()          {}

func (c connection) Open(reviewer.State) reviewer.Session {
	return &session{memory: Memory{Loss: c.loss, Curious: c.loss == None}}
}

type session struct{ memory Memory }

func (s *session) State() reviewer.State { return reviewer.State{} }

func (s *session) Send(ctx context.Context, message string) (string, error) {
	return s.memory.Hear(message), ctx.Err()
}
