// Package fault names every way in which a run can fail. A code is stable,
// fixes the exit status, and always comes with a next step.
package fault

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/agy-review/agy-review/internal/secret"
)

// A Code names a kind of failure. docs/errors.md describes each.
type Code string

// The codes, in the order of their exit status.
const (
	GateFailed Code = "gate-failed"

	Usage               Code = "usage"
	BadInput            Code = "bad-input"
	BadConfig           Code = "bad-config"
	NoFacts             Code = "facts-missing"
	OverBudget          Code = "over-budget"
	OverCap             Code = "over-cap"
	TooManyTurns        Code = "too-many-turns"
	TooLarge            Code = "too-large"
	NotARepository      Code = "not-a-repository"
	BadRevision         Code = "bad-revision"
	NoBase              Code = "no-base"
	Shallow             Code = "shallow-clone"
	Unmerged            Code = "unmerged-paths"
	NotFound            Code = "not-found"
	ConversationBusy    Code = "conversation-busy"
	ConversationRetired Code = "conversation-retired"
	NoRequest           Code = "no-request"
	NotReviewed         Code = "not-reviewed"

	SignedOut   Code = "agy-signed-out"
	Silent      Code = "agy-silent"
	BadModel    Code = "agy-model"
	BadAgent    Code = "agy-agent"
	Quota       Code = "agy-quota"
	Unavailable Code = "agy-unavailable"
	Rejected    Code = "agy-rejected-input"
	EmptyAnswer Code = "agy-empty-answer"
	AgyStopped  Code = "agy-interrupted"
	AgyFailed   Code = "agy-failed"

	RateLimited     Code = "rate-limited"
	ContextOverflow Code = "context-overflow"
	AnswerFiltered  Code = "answer-filtered"

	ProofFailed Code = "proof-failed"
	ContextLost Code = "context-lost"
	NoVerdict   Code = "no-verdict"
	AnswerCut   Code = "answer-cut"
	ToolUsed    Code = "tool-used"
	StaleAnswer Code = "stale-answer"

	BadOutput       Code = "agy-output"
	BadConversation Code = "conversation-id"

	Git     Code = "git-failed"
	Local   Code = "local-failure"
	Signing Code = "signing-failed"
	Died    Code = "process-died"

	ForgeDenied Code = "forge-denied"
	ForgeFailed Code = "forge-failed"

	Timeout     Code = "timeout"
	AgyTimeout  Code = "agy-timeout"
	AgyMissing  Code = "agy-missing"
	AgyTooOld   Code = "agy-too-old"
	Interrupted Code = "interrupted"
)

// The exit statuses.
const (
	ExitOK          = 0
	ExitFailed      = 1 // the gate failed, or the verdict reached --fail-on
	ExitRefused     = 2 // before any turn was spent
	ExitAgy         = 3
	ExitUnproven    = 4
	ExitUnreadable  = 5
	ExitLocal       = 6
	ExitRunning     = 7
	ExitTimeout     = 124
	ExitNoAgy       = 127
	ExitInterrupted = 130
)

var exits = map[int][]Code{
	ExitFailed: {GateFailed},
	ExitRefused: {
		Usage, BadInput, BadConfig, NoFacts, OverBudget, OverCap, TooManyTurns, TooLarge, NotARepository,
		BadRevision, NoBase, Shallow, Unmerged, NotFound, ConversationBusy, ConversationRetired, NoRequest, NotReviewed,
	},
	ExitAgy: {
		SignedOut, Silent, BadModel, BadAgent, Quota, Unavailable, Rejected, EmptyAnswer, AgyStopped, AgyFailed,
		RateLimited, ContextOverflow, AnswerFiltered,
	},
	ExitUnproven:    {ProofFailed, ContextLost, NoVerdict, AnswerCut, ToolUsed, StaleAnswer},
	ExitUnreadable:  {BadOutput, BadConversation},
	ExitLocal:       {Git, Local, Signing, Died, ForgeDenied, ForgeFailed},
	ExitTimeout:     {Timeout, AgyTimeout},
	ExitNoAgy:       {AgyMissing, AgyTooOld},
	ExitInterrupted: {Interrupted},
}

// Codes returns every code, in the order of their exit status.
func Codes() []Code {
	var all []Code
	for _, exit := range slices.Sorted(maps.Keys(exits)) {
		all = append(all, exits[exit]...)
	}
	return all
}

// Exit returns the exit status for c.
func (c Code) Exit() int {
	for exit, codes := range exits {
		if slices.Contains(codes, c) {
			return exit
		}
	}
	return ExitLocal
}

// An Error says what failed and what to try.
type Error struct {
	Code    Code     `json:"code"`
	Message string   `json:"message"`
	Hint    string   `json:"hint" jsonschema:"the next step"`
	Denials []Denial `json:"denials,omitempty" jsonschema:"for tool-used: what was refused to the model, counted by kind"`
}

// A Denial counts the tool calls of one kind that were refused.
type Denial struct {
	Kind  string `json:"kind"`
	Count int    `json:"count"`
}

func (e *Error) Error() string { return e.Message }

// New returns an error with a formatted message. Give it a hint with [Error.Try].
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Try sets the next step, and returns e.
func (e *Error) Try(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// From returns err as an [*Error] that holds no secret. One that has no code is a
// local failure, and once ctx has ended, that is the cause of whatever went wrong.
func From(ctx context.Context, err error) *Error {
	if cause := context.Cause(ctx); cause != nil && !sameCode(err, cause) {
		err = cause
	}
	var known *Error
	switch {
	case errors.As(err, &known):
	case ctx.Err() != nil:
		known = New(Interrupted, "interrupted").Try("run the same command again")
	default:
		known = New(Local, "%v", err).Try("check the path, its permissions and the free disk space")
	}
	e := *known
	e.Message, e.Hint = secret.Scrub(e.Message), secret.Scrub(e.Hint)
	return &e
}

// sameCode reports whether two errors have one code, so that the first may be the
// second with a better hint.
func sameCode(a, b error) bool {
	var first, second *Error
	return errors.As(a, &first) && errors.As(b, &second) && first.Code == second.Code
}
