package mcp

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/gate"
	"github.com/agy-review/agy-review/internal/job"
	"github.com/agy-review/agy-review/internal/publish"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/review"
)

// Every text here is text. None names a file to read, and none turns masking off.

type location struct {
	Repo string `json:"repo,omitempty" jsonschema:"a directory inside the repository; by default the server's own"`
}

type reviewInput struct {
	location
	Facts    string   `json:"facts,omitempty" jsonschema:"what you have verified and the reviewer cannot see: versions, callers, invariants, test results"`
	Decided  string   `json:"decided,omitempty" jsonschema:"settled decisions, and your answers to earlier findings"`
	Focus    []string `json:"focus,omitempty" jsonschema:"where to look hardest"`
	Reviewer string   `json:"reviewer,omitempty" jsonschema:"who reviews, such as gemini or ollama; by default the configured one"`
	Model    string   `json:"model,omitempty"`
	Effort   string   `json:"effort,omitempty" jsonschema:"low, medium, high, xhigh or max"`
	Language string   `json:"language,omitempty" jsonschema:"of the findings"`
	Fresh    bool     `json:"fresh,omitempty" jsonschema:"ask again even if the same prompt has a stored review"`
	DryRun   bool     `json:"dry_run,omitempty" jsonschema:"only report the files, bytes and turns; spends nothing"`
	Detach   bool     `json:"detach,omitempty" jsonschema:"return an id at once, for the wait tool"`
}

// review runs req with the common inputs, and with settings for those given.
func (in reviewInput) review(ctx context.Context, req review.Request, p review.Progress, settings ...config.Value) result.Result {
	req.Dir, req.Facts, req.Decided, req.Focus = in.Repo, in.Facts, in.Decided, in.Focus
	req.Fresh, req.DryRun, req.Probe = in.Fresh, in.DryRun, config.Probing()
	flags, refusal := asFlags(append(settings,
		config.Value{Key: "reviewer", Text: in.Reviewer},
		config.Value{Key: "model", Text: in.Model},
		config.Value{Key: "effort", Text: in.Effort},
		config.Value{Key: "language", Text: in.Language},
	)...)
	if refusal != nil {
		return result.Failure(refusal)
	}
	req.Flags = flags
	if in.Detach {
		return job.Start(ctx, req)
	}
	return review.Run(ctx, req, p)
}

type codeInput struct {
	reviewInput
	Uncovered     bool     `json:"uncovered,omitempty" jsonschema:"review only what the gate still lacks, with the open findings; repeat until the gate passes"`
	PR            int      `json:"pr,omitempty" jsonschema:"the number of the pull or merge request: its description is sent as claims, and its decided: replies as decisions"`
	Staged        bool     `json:"staged,omitempty" jsonschema:"review only what is staged"`
	Base          string   `json:"base,omitempty" jsonschema:"review everything since the merge base with this ref, such as origin/main"`
	Head          string   `json:"head,omitempty" jsonschema:"with base: end at this revision, not at the working tree"`
	Commit        string   `json:"commit,omitempty" jsonschema:"review this one commit"`
	Exclude       []string `json:"exclude,omitempty" jsonschema:"gitignore patterns to leave out; the gate does not pass them"`
	Include       []string `json:"include,omitempty" jsonschema:"gitignore patterns to bring back"`
	Attach        []string `json:"attach,omitempty" jsonschema:"paths of unchanged files in the repository, sent for reference"`
	After         string   `json:"after,omitempty" jsonschema:"a receipt's id, or last: run the next round of that review"`
	Ungrounded    bool     `json:"ungrounded,omitempty" jsonschema:"go on without facts; the review attests nothing"`
	Split         bool     `json:"split,omitempty" jsonschema:"review a change over the budget in batches"`
	Sign          *bool    `json:"sign,omitempty" jsonschema:"sign the receipt with git's SSH signing key"`
	Lookups       *int     `json:"lookups,omitempty" jsonschema:"rounds in which the model may ask to see other code; 2"`
	Context       *int     `json:"context,omitempty" jsonschema:"fixed lines of context; by default the enclosing function"`
	MaxTurns      *int     `json:"max_turns,omitempty" jsonschema:"the most turns to pay for; 40 with split"`
	MaxTotalBytes *int     `json:"max_total_bytes,omitempty" jsonschema:"the budget of one conversation; 240000"`
	SealBytes     *int     `json:"seal_bytes,omitempty" jsonschema:"the widest spacing of seals; 16384"`
	ProofRetries  *int     `json:"proof_retries,omitempty" jsonschema:"how often to ask again for echoes that failed; 0"`
}

func (in codeInput) run(ctx context.Context, p review.Progress) result.Result {
	req := review.Request{
		Dir:        in.Repo,
		Mode:       contract.Code,
		Selection:  capture.Selection{Staged: in.Staged, Base: in.Base, Head: in.Head, Commit: in.Commit},
		Exclude:    in.Exclude,
		Include:    in.Include,
		Attach:     in.Attach,
		After:      in.After,
		Uncovered:  in.Uncovered,
		Ungrounded: in.Ungrounded,
		Split:      in.Split,
	}
	var notes []string
	if in.PR != 0 {
		var err error
		req, notes, err = publish.WithDiscussion(ctx, req, "", in.PR)
		if err != nil {
			return result.Failure(fault.From(ctx, err))
		}
	}
	res := in.review(ctx, req, p, setting("sign", in.Sign), setting("context", in.Context), setting("lookups", in.Lookups), setting("max_turns", in.MaxTurns),
		setting("max_total_bytes", in.MaxTotalBytes), setting("seal_bytes", in.SealBytes), setting("proof_retries", in.ProofRetries))
	res.Notes = append(notes, res.Notes...)
	return res
}

// asFlags checks the arguments that are settings, and drops those that were not given.
func asFlags(values ...config.Value) (config.Layer, *fault.Error) {
	var flags config.Layer
	for _, v := range values {
		if v.Text == "" {
			continue
		}
		v.From = config.Origin{Tool: true}
		if err := flags.Add(v); err != nil {
			return nil, v.Refuse(err)
		}
	}
	return flags, nil
}

func setting[T int | bool](key string, value *T) config.Value {
	if value == nil {
		return config.Value{}
	}
	return config.Value{Key: key, Text: fmt.Sprint(*value)}
}

type planInput struct {
	reviewInput
	Plan    string `json:"plan" jsonschema:"the plan's text"`
	Lookups *int   `json:"lookups,omitempty" jsonschema:"rounds in which the model may ask to see the repository; 0"`
}

func (in planInput) run(ctx context.Context, p review.Progress) result.Result {
	return in.review(ctx, review.Request{Mode: contract.Plan, Document: in.Plan}, p, setting("lookups", in.Lookups))
}

type diffInput struct {
	reviewInput
	Diff string `json:"diff" jsonschema:"a unified diff"`
}

func (in diffInput) run(ctx context.Context, p review.Progress) result.Result {
	return in.review(ctx, review.Request{Mode: contract.Diff, Document: in.Diff}, p)
}

type waitInput struct {
	location
	ID  string `json:"id" jsonschema:"the id that a detached review returned"`
	For string `json:"for,omitempty" jsonschema:"how long to wait, such as 90s; by default 50s"`
}

func (in waitInput) run(ctx context.Context, p review.Progress) result.Result {
	patience, err := config.ParseDuration(cmp.Or(in.For, "50s"))
	if err != nil {
		return result.Failure(fault.New(fault.Usage, "for: %v", err).Try("correct the argument"))
	}
	defer review.Every(heartbeat, func(elapsed time.Duration) { p.Tell(fmt.Sprintf("still running, after %v", elapsed)) })()
	return job.Wait(ctx, in.Repo, in.ID, patience)
}

type askInput struct {
	location
	Question     string `json:"question"`
	Conversation string `json:"conversation,omitempty" jsonschema:"a review's conversation_id; by default the latest review's"`
	Lookups      *int   `json:"lookups,omitempty" jsonschema:"rounds in which the model may ask to see code; 2"`
}

func (in askInput) run(ctx context.Context, p review.Progress) result.Result {
	flags, refusal := asFlags(setting("lookups", in.Lookups))
	if refusal != nil {
		return result.Failure(refusal)
	}
	return review.Ask(ctx, review.Question{Dir: in.Repo, Conversation: in.Conversation, Text: in.Question, Flags: flags}, p)
}

type gateInput struct {
	location
	Base  string `json:"base,omitempty" jsonschema:"the branch that the change will merge into; by default the remote's default branch"`
	Head  string `json:"head,omitempty" jsonschema:"check this revision, not the working tree"`
	Fetch bool   `json:"fetch,omitempty" jsonschema:"first fetch receipts from origin"`
}

func (in gateInput) run(ctx context.Context, _ review.Progress) result.Gate {
	return gate.Run(ctx, gate.Options{Dir: in.Repo, Base: in.Base, Head: in.Head, Fetch: in.Fetch})
}
