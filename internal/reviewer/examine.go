package reviewer

import "context"

// An Examiner is a reviewer that can say, without spending a turn, whether it is
// ready for use.
type Examiner interface {
	Reviewer
	// Examine makes the checks that cost nothing.
	Examine(ctx context.Context) []Check
	// DefaultModel returns a model that a new config could pin, or "".
	DefaultModel(ctx context.Context) string
}

// A ToolBan is a reviewer whose model would have tools, were they not taken away.
type ToolBan interface {
	// Temptation returns a message that would make a model with tools use one.
	Temptation() string
	// Tempt spends a turn on that message.
	Tempt(ctx context.Context) Check
}

// A Check is one thing that was looked at.
type Check struct {
	Name   string
	Detail string
	Fix    string
	Note   bool  // nothing is broken, but it could be better
	Err    error // in place of the detail and the fix, if it failed
}
