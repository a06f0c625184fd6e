package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/job"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/review"
	"github.com/agy-review/agy-review/internal/reviewer/standin"
)

func defineReview(mode contract.Mode) func(*app, *flags) action {
	return func(a *app, f *flags) action {
		req := review.Request{Mode: mode, Probe: config.Probing()}
		var facts, decided []string
		f.StringArrayVar(&facts, "facts", nil, "the `text` of what you have verified, or @FILE (@- reads stdin); repeatable")
		f.StringArrayVar(&decided, "decided", nil, "the `text` of decisions not to be raised again, or @FILE; repeatable")
		var focusAt []int // how many words stood before each --focus
		f.Func("focus", "a `topic` to look hardest at; repeatable", func(value string) error {
			req.Focus, focusAt = append(req.Focus, value), append(focusAt, f.NArg())
			return nil
		})
		f.BoolVar(&req.Ungrounded, "ungrounded", false, "go on without facts; the review attests nothing")
		if mode == contract.Code {
			defineChange(f, &req)
		}
		f.BoolVar(&req.NoRedact, "no-redact", false, "send private keys and provider tokens unmasked")
		f.setting("reviewer", "endpoint", "allow_http", "model", "effort", "timeout", "isolated", "no_agent", "no_sandbox", "max_prompt_bytes", "max_total_bytes", "seal_bytes", "proof_retries", "sign")
		f.BoolVar(&req.Fresh, "fresh", false, "ask again even if the same prompt has a stored review")
		f.BoolVar(&req.DryRun, "dry-run", false, "print the files, bytes and turns; needs no agy and spends nothing")
		losses := []string{string(standin.None)}
		for _, l := range standin.Losses() {
			losses = append(losses, string(l))
		}
		f.choice((*string)(&req.Rehearse), "rehearse", "run against a built-in stand-in, with no model and no receipt; show a loss being caught", losses...)
		f.Lookup("rehearse").NoOptDefVal = string(standin.None)
		f.word(&req.Dump, "dump", "write each turn, exactly as it is sent, into `dir`")
		detach := f.Bool("detach", false, "print an id at once, and go on in the background; see wait")
		out := defineOutput(f)

		readInputs := func(ctx context.Context, args []string) (err error) {
			files := 0
			if mode != contract.Code {
				if req.Document, err = a.read(ctx, "the "+string(mode), args[0]); err != nil {
					return err
				}
				if files = 1; args[0] != "-" {
					req.DocumentName = args[0]
				}
			}
			req.Flags, req.Focus = f.settings, interleave(args, files, req.Focus, focusAt)
			if req.Facts, req.Inputs, err = a.texts(ctx, "--facts", facts); err != nil {
				return err
			}
			var decidedFiles []string
			req.Decided, decidedFiles, err = a.texts(ctx, "--decided", decided)
			req.Inputs = append(req.Inputs, decidedFiles...)
			return err
		}
		return func(ctx context.Context, args []string) error {
			if err := out.check(); err != nil {
				return err
			}
			switch err := readInputs(ctx, args); {
			case err != nil:
				return a.finish(result.Failure(fault.From(ctx, err)), out)
			case *detach:
				return a.finishUnheard(job.Start(ctx, req), out)
			}
			return a.finish(review.Run(ctx, req, a.console), out)
		}
	}
}

func defineChange(f *flags, req *review.Request) {
	f.BoolVar(&req.Selection.Staged, "staged", false, "review only what is staged (default: all uncommitted work)")
	f.word(&req.Selection.Base, "base", "review everything since the merge base with `ref`")
	f.word(&req.Selection.Head, "head", "with --base: end at `rev`, not at the working tree")
	f.word(&req.Selection.Commit, "commit", "review the one commit `rev`, against its first parent")
	f.word(&req.After, "after", "run the next round after the review with this `id`, or \"last\", keeping its base, facts and decisions")
	f.StringArrayVar(&req.Exclude, "exclude", nil, "leave out files that match a gitignore `pattern`; repeatable")
	f.StringArrayVar(&req.Include, "include", nil, "bring back text files that match a gitignore `pattern`; repeatable")
	f.StringArrayVar(&req.Attach, "attach", nil, "send an unchanged `file` for reference; repeatable")
	f.setting("context")
	f.BoolVar(&req.Split, "split", false, "review a change over the budget in batches, each with its own receipt")
	f.Func("shard", "split, and take only share `i/n` of the batches", func(value string) error {
		s := &req.Shard
		if _, err := fmt.Sscanf(value+"\n", "%d/%d\n", &s.Index, &s.Count); err != nil || s.Index < 1 || s.Index > s.Count {
			return errors.New("want I/N with I from 1 to N, such as 2/4")
		}
		return nil
	})
	f.setting("jobs", "max_turns")
}

// interleave returns the focus in the order that it was typed. Words that stand
// together make one item, and the first few words are files.
func interleave(words []string, files int, flagged []string, at []int) (focus []string) {
	done := files
	upTo := func(end int) {
		if end > done {
			focus, done = append(focus, strings.Join(words[done:end], " ")), end
		}
	}
	for i, item := range flagged {
		upTo(at[i])
		focus = append(focus, item)
	}
	upTo(len(words))
	return focus
}

func defineAsk(a *app, f *flags) action {
	var q review.Question
	f.word(&q.Conversation, "conversation", "the conversation `id` of an earlier review")
	f.Bool("continue", false, "use this repository's latest review (the default)")
	f.BoolVar(&q.NoRedact, "no-redact", false, "send private keys and provider tokens unmasked")
	f.setting("reviewer", "endpoint", "allow_http", "timeout", "no_agent", "no_sandbox")
	out := defineJSON(f)
	return func(ctx context.Context, args []string) (err error) {
		q.Text, q.Flags = strings.Join(args, " "), f.settings
		if name := strings.TrimPrefix(q.Text, "@"); len(args) == 1 && (q.Text == "-" || name != q.Text && !strings.Contains(name, " ")) {
			if q.Text, err = a.read(ctx, "the question", name); err != nil {
				return err
			}
		}
		return a.finish(review.Ask(ctx, q, a.console), out)
	}
}

func defineWait(a *app, f *flags) action {
	patience := job.Forever
	f.Func("for", "wait no longer than `duration`, then exit 7 (default: until it ends)", func(value string) (err error) {
		patience, err = config.ParseDuration(value)
		return err
	})
	out := defineOutput(f)
	return func(ctx context.Context, args []string) error {
		if err := out.check(); err != nil {
			return err
		}
		res := job.Wait(ctx, "", args[0], patience)
		if err := a.finishUnheard(res, out); err != nil || res.Status != result.Running {
			return err
		}
		a.exit = fault.ExitRunning
		return nil
	}
}
