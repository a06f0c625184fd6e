package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/job"
	"github.com/agy-review/agy-review/internal/publish"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/review"
	"github.com/agy-review/agy-review/internal/reviewer/standin"
)

const noRedactHelp = "send keys, tokens and passwords unmasked"

type reviewOptions struct {
	review.Request          // the flags that need no more work
	facts, decided []string // each TEXT or @FILE
	focus          focusFlag
	pr             int
	remote         string
	out            output
}

func codeCommand(a *app) *cobra.Command {
	return a.reviewing(contract.Code, &cobra.Command{
		Use:   "code [flags] [FOCUS WORD]...",
		Short: "Review a git change, and write a receipt",
		Example: `
agy-review code --uncovered --facts "Go 1.26; the tests pass; only the CLI calls Parse"
agy-review code --uncovered --decided "The lock is held by every caller"
agy-review code --base origin/main --facts @notes.md concurrency
agy-review code --base origin/main --facts @notes.md --split --dry-run
agy-review code --commit HEAD --ungrounded --rehearse=elide`,
		Args: takes(0, many),
	})
}

func planCommand(a *app) *cobra.Command {
	return a.reviewing(contract.Plan, &cobra.Command{
		Use:   "plan [flags] FILE [FOCUS WORD]...",
		Short: `Review a plan or design ("-" reads stdin)`,
		Example: `
agy-review plan design.md --facts @constraints.md`,
		Args: takes(1, many),
	})
}

func diffCommand(a *app) *cobra.Command {
	return a.reviewing(contract.Diff, &cobra.Command{
		Use:   "diff [flags] FILE... [FOCUS WORD]...",
		Short: `Review patches ("-" reads stdin); it does not satisfy the gate`,
		Example: `
git show HEAD | agy-review diff - --facts "Python 3.12"
agy-review diff outgoing/*.patch`,
		Args: takes(1, many),
	})
}

// reviewing gives cmd the flags and the run function of a review.
func (a *app) reviewing(mode contract.Mode, cmd *cobra.Command) *cobra.Command {
	var o reviewOptions
	o.Mode = mode
	o.everydayFlags(group(cmd, "Everyday flags"))
	o.contentFlags(group(cmd, "What is sent"))
	o.sizeFlags(group(cmd, "Size and cost"))
	o.reviewerFlags(group(cmd, "The reviewer"))
	o.proofFlags(group(cmd, "Proof and receipt"))
	o.outputFlags(group(cmd, "Output"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.runReview(cmd.Context(), o, args) }
	return cmd
}

func (o *reviewOptions) everydayFlags(flags flagGroup) {
	flags.list(&o.facts, "facts", "the `text` of what you have verified, or @FILE (@- reads stdin)")
	flags.list(&o.decided, "decided", "the `text` of decisions not to be raised again, or @FILE")
	flags.focus(&o.focus, "focus", "a `topic` to look hardest at; repeatable")
	if o.Mode == contract.Code {
		flags.boolean(&o.Uncovered, "uncovered", "review only what the gate still lacks, with the branch's open findings; repeat until it passes")
		flags.revision(&o.Selection.Base, "base", "review everything since the merge base with `ref`")
		flags.boolean(&o.Selection.Staged, "staged", "review only what is staged (default: all uncommitted work)")
		flags.word(&o.After, "after", "run the next round after the review with this `id`, or \"last\", keeping its base, facts and decisions")
	}
	flags.boolean(&o.DryRun, "dry-run", "print the files, bytes and turns; needs no reviewer and spends nothing")
	flags.json(&o.out.json)
}

func (o *reviewOptions) contentFlags(flags flagGroup) {
	if o.Mode == contract.Code {
		flags.revision(&o.Selection.Head, "head", "with --base: end at `rev`, not at the working tree")
		flags.revision(&o.Selection.Commit, "commit", "review the one commit `rev`, against its first parent")
		flags.request(&o.pr, "read pull or merge request `number`: its description as claims, and \"decided:\" replies as decisions")
		flags.word(&o.remote, "remote", "with --pr: the `remote` that has the request (default origin)")
		flags.list(&o.Exclude, "exclude", "leave out files that match a gitignore `pattern`")
		flags.list(&o.Include, "include", "bring back text files that match a gitignore `pattern`")
		flags.list(&o.Attach, "attach", "send an unchanged `file` for reference")
		flags.settings(&o.Flags, "context")
	}
	if o.Mode != contract.Diff {
		flags.settings(&o.Flags, "lookups")
	}
	flags.boolean(&o.Ungrounded, "ungrounded", "go on without facts; the review attests nothing")
	flags.boolean(&o.NoRedact, "no-redact", noRedactHelp)
}

func (o *reviewOptions) sizeFlags(flags flagGroup) {
	if o.Mode == contract.Code {
		flags.boolean(&o.Split, "split", "review a change over the budget in batches, each with its own receipt")
		flags.parsed(o.setShard, "shard", "split, and take only share `i/n` of the batches")
		flags.settings(&o.Flags, "jobs", "max_turns")
	}
	flags.settings(&o.Flags, "max_prompt_bytes", "max_total_bytes")
	flags.boolean(&o.Fresh, "fresh", "ask again even if the same prompt has a stored review")
}

func (o *reviewOptions) reviewerFlags(flags flagGroup) {
	flags.settings(&o.Flags, "reviewer", "endpoint", "allow_http", "model", "effort", "timeout", "isolated", "no_agent", "no_sandbox")
}

func (o *reviewOptions) proofFlags(flags flagGroup) {
	flags.settings(&o.Flags, "seal_bytes", "proof_retries", "sign")
	losses := []string{string(standin.None)}
	for _, loss := range standin.Losses() {
		losses = append(losses, string(loss))
	}
	rehearse := flags.choice((*string)(&o.Rehearse), "rehearse", "run against a built-in stand-in, with no model and no receipt; show a `loss` being caught", losses...)
	rehearse.NoOptDefVal = string(standin.None)
	flags.word(&o.Dump, "dump", "write each turn, exactly as it is sent, into `dir`")
}

func (o *reviewOptions) outputFlags(flags flagGroup) {
	flags.formats(&o.out)
	flags.settings(&o.Flags, "language")
	flags.boolean(&o.out.detach, "detach", "print an id at once, and go on in the background; see wait")
}

func (o *reviewOptions) setShard(value string) error {
	var shard review.Shard
	_, err := fmt.Sscanf(value+"\n", "%d/%d\n", &shard.Index, &shard.Count)
	if err != nil || shard.Index < 1 || shard.Index > shard.Count {
		return errors.New("want I/N with I from 1 to N, such as 2/4")
	}
	o.Shard = shard
	return nil
}

func (a *app) runReview(ctx context.Context, o reviewOptions, args []string) error {
	if err := o.out.check(); err != nil {
		return err
	}
	req, err := a.request(ctx, o, args)
	var notes []string
	if err == nil && o.pr > 0 {
		req, notes, err = publish.WithDiscussion(ctx, req, o.remote, o.pr)
	}
	if err != nil {
		return a.finish(result.Failure(fault.From(ctx, err)), &o.out)
	}
	for _, n := range notes {
		a.console.Note(n)
	}
	if o.out.detach {
		return a.finishUnheard(job.Start(ctx, req), &o.out)
	}
	res := review.Run(ctx, req, a.console)
	res.Notes = append(notes, res.Notes...)
	return a.finish(res, &o.out)
}

// request reads the files that a command line names, and returns what it asks for.
func (a *app) request(ctx context.Context, o reviewOptions, args []string) (review.Request, error) {
	req := o.Request
	req.Probe = config.Probing()
	files := 0
	if req.Mode != contract.Code {
		doc, err := a.readDocument(ctx, req.Mode, args)
		if err != nil {
			return req, err
		}
		req.Document = doc.text
		req.DocumentName = doc.name
		files = doc.files
	}
	req.Focus = o.focus.among(args, files)

	facts, factFiles, err := a.texts(ctx, "--facts", o.facts)
	if err != nil {
		return req, err
	}
	decided, decidedFiles, err := a.texts(ctx, "--decided", o.decided)
	if err != nil {
		return req, err
	}
	req.Facts = facts
	req.Decided = decided
	req.Inputs = slices.Concat(factFiles, decidedFiles)
	if o.pr == 0 && o.remote != "" {
		return req, fault.New(fault.Usage, "--remote only says where --pr looks").Try("add --pr N, or drop --remote")
	}
	return req, nil
}
