// Package forge knows GitHub and GitLab: what their CI services say of a job, and
// the few calls of their APIs that read and comment on a pull or merge request.
package forge

import (
	"context"
	"errors"
)

// ErrRejectedLine is the error for a comment on a line that the forge will not take.
var ErrRejectedLine = errors.New("the forge rejected the line")

// A Client talks to one project. A call that writes is never sent twice unless the
// forge says that it did nothing, so a failure leaves no duplicate.
type Client interface {
	// Numbers returns those of the open requests from a branch.
	Numbers(ctx context.Context, branch string) ([]int, error)
	Request(ctx context.Context, number int) (Request, error)
	// Threads returns every comment of a request. Those on no line are in the order of their posting.
	Threads(ctx context.Context, r Request) ([]Thread, error)
	// CanWrite reports whether a user may push to the project.
	CanWrite(ctx context.Context, u User) (bool, error)

	Post(ctx context.Context, r Request, body string) error
	// PostOnLine starts a thread. Its error may be [ErrRejectedLine].
	PostOnLine(ctx context.Context, r Request, at Position, body string) error
	// Edit replaces the body of a thread's first comment.
	Edit(ctx context.Context, r Request, t Thread, body string) error
	SetResolved(ctx context.Context, r Request, t Thread, resolved bool) error
}

// A Request is a pull request or a merge request.
type Request struct {
	Number             int
	URL                string
	Open               bool
	Title, Description string
	Branch, Target     string // the names of the branch, and of the one that it will merge into
	Head, Base         string // their commits, as the forge last saw them
	HeadRef            string // where git can fetch Head, even from a fork

	mergeBase string // GitLab wants it with a position
}

// A Thread is a comment and the replies to it.
type Thread struct {
	ID       string
	Comments []Comment // at least one
	OnLine   bool
	Resolved bool
	// Flat marks a comment of GitHub's conversation, where a reply is just a later comment.
	Flat bool
}

// A Comment is what one user wrote.
type Comment struct {
	ID     string
	Body   string
	Author User
	Mine   bool // the token's own identity wrote it
}

// A User is an account. The zero value is one that was deleted.
type User struct {
	ID    int64 // on GitLab
	Login string
	Bot   bool // a GitHub App, whose login a person may have too
}

// IsWorkflow reports whether u is what a GitHub workflow's own token writes as.
func (u User) IsWorkflow() bool { return u.Bot && u.Login == "github-actions" }

// A Position is a line of a request's diff. An added line has no Old number, and a
// removed one has no New.
type Position struct {
	Path, OldPath string
	Old, New      int
}
