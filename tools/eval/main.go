//go:build unix

// Command eval measures how many real regressions agy-review blocks.
//
// A case is a commit, the culprit, with the later commit that fixes a bug in it.
// A control is a case with no fix. An arm is a named set of review flags, and a
// trial is one review of one case under one arm.
//
//	cases    print a case list, from a repository's messages or from a plain list
//	check    dry-run every case, and print its size
//	run      review every case under every arm; run it again to resume
//	waiting  list the directories in which an outside model has yet to finish
//	next     hand in an outside model's answer, and wait for the next turn
//	judge    write a blind packet for each case that has something to judge
//	score    print the table
//
// Each command takes --help. Flags after "--" go to every review.
//
// # An outside model
//
// With "run --exchange ROOT", each trial gets a directory under ROOT whose name
// says nothing about it. Give a fresh model that directory and nothing else. It
// reads turn-1.txt, writes answer-1.md and runs "eval next DIR", which names the
// next turn or says that the conversation is over. A restarted run closes the
// unfinished directories, and begins those trials again in new ones.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/agy-review/agy-review/internal/fault"
)

// A command takes its arguments, and prints its result on stdout.
type command func(ctx context.Context, args []string, stdout io.Writer) error

var commands = map[string]command{
	"cases":   casesCommand,
	"check":   checkCommand,
	"run":     runCommand,
	"waiting": waitingCommand,
	"next":    nextCommand,
	"judge":   judgeCommand,
	"score":   scoreCommand,
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := dispatch(ctx, os.Args[1:], os.Stdout)
	stop()
	if err == nil || errors.Is(err, pflag.ErrHelp) {
		return
	}
	fmt.Fprintln(os.Stderr, "eval: error:", err)
	var known *fault.Error
	if errors.As(err, &known) && known.Hint != "" {
		fmt.Fprintln(os.Stderr, "eval: hint:", known.Hint)
	}
	os.Exit(1)
}

func dispatch(ctx context.Context, args []string, stdout io.Writer) error {
	if len(args) == 0 || commands[args[0]] == nil {
		return fault.New(fault.Usage, "want one of cases, check, run, waiting, next, judge, score").
			Try("read: go doc ./tools/eval")
	}
	return commands[args[0]](ctx, args[1:], stdout)
}

// parse reads a command's flags. It allows at most operands arguments before
// "--", and refuses to go on without the required flags.
func parse(flags *pflag.FlagSet, args []string, operands int, required ...string) error {
	if err := flags.Parse(args); err != nil {
		return err
	}
	given := flags.NArg()
	if flags.ArgsLenAtDash() >= 0 {
		given = flags.ArgsLenAtDash()
	}
	if given > operands {
		return fault.New(fault.Usage, "unexpected argument %q", flags.Arg(operands)).Try("see: eval %s --help", flags.Name())
	}
	for _, name := range required {
		if flags.Lookup(name).Value.String() == "" {
			return fault.New(fault.Usage, "--%s is missing", name).Try("see: eval %s --help", flags.Name())
		}
	}
	return nil
}
