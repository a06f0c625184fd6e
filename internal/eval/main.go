// Command eval measures whether wider context makes better reviews.
//
//	go run ./internal/eval prompts [-bin PATH] DIR [review flags]
//	go run ./internal/eval run [-bin PATH] [-answers ADIR] DIR [review flags]
//
// It has 30 cases, in cases.toml, each one edit to a file of the Go 1.26 standard
// library, which it reads from "go env GOROOT". Ten are local bugs, which show
// with three lines of context. Ten are function bugs, which show only from lines
// of the enclosing function that are 4 to 55 lines away. Ten are harmless. Each
// case becomes a throwaway git repository, and is reviewed with the same facts at
// two widths: narrow (--context 3) and wide (the default).
//
// -bin names the agy-review binary, by default the one on PATH. Review flags,
// such as --model, go to "agy-review code".
//
// # Prompts
//
// The prompts command spends nothing. It writes what a model would be sent to
// DIR/narrow/case-NN.txt and DIR/wide/case-NN.txt.
//
// # Run
//
// The run command makes 60 reviews with agy, saves each result as
// DIR/narrow/case-NN.json or DIR/wide/case-NN.json, and prints the scores as
// Markdown. It skips the results that are there, so a run that stops, as on a
// spent quota, can be taken up again. Give each model its own DIR.
//
// To score another model, have it answer each prompt in a fresh conversation, save
// the answers as ADIR/narrow/case-NN.md and ADIR/wide/case-NN.md, and play them
// back through the stand-in agy, so that they meet the real parser and citation
// checker:
//
//	go build -o bin/ ./cmd/agy-review ./internal/reviewer/standin/standin-agy
//	go run ./internal/eval prompts -bin bin/agy-review prompts
//	AGY_BIN=$PWD/bin/standin-agy go run ./internal/eval run -bin bin/agy-review -answers answers results
//
// # Scores
//
// A bug is found if a blocking finding has a valid citation that overlaps the
// bug's lines: from the edit to the line that gives it away, and three more on
// each side. Only the place is scored, so read the findings against each case's
// note. Any other blocking finding is false. An answer that agy-review refuses,
// as for a missing verdict or seal, is not parsed and finds nothing. A citation is
// valid if it is in-change or in-file; findings that name no place are left out.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

var errUsage = errors.New(`usage: eval prompts|run [-bin PATH] [-answers ADIR] DIR [review flags]; see "go doc ./internal/eval"`)

func main() {
	if err := command(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

func command(args []string) error {
	if len(args) == 0 || args[0] != "prompts" && args[0] != "run" {
		return errUsage
	}
	var r runner
	flags := flag.NewFlagSet(args[0], flag.ExitOnError)
	flags.StringVar(&r.bin, "bin", "agy-review", "the agy-review `binary`")
	flags.StringVar(&r.answers, "answers", "", "a `directory` of answers for the stand-in agy to play back")
	if err := flags.Parse(args[1:]); err != nil || flags.NArg() == 0 {
		return errUsage
	}
	r.dir, r.extra = flags.Arg(0), flags.Args()[1:]
	if r.answers != "" && os.Getenv("AGY_BIN") == "" {
		return errors.New("-answers needs AGY_BIN to name the stand-in, built from ./internal/reviewer/standin/standin-agy")
	}
	var err error
	if r.bin, err = exec.LookPath(r.bin); err != nil {
		return fmt.Errorf("-bin: %w", err)
	}
	if r.bin, err = filepath.Abs(r.bin); err != nil {
		return err
	}
	cases, err := loadCases()
	if err != nil {
		return err
	}

	var trials []trial
	for _, c := range cases {
		for _, w := range widths {
			t := trial{edit: c, width: w}
			if args[0] == "prompts" {
				err = r.prompt(t)
			} else {
				t.result, err = r.review(t)
			}
			if err != nil {
				return fmt.Errorf("%s, %s: %w", c.Name, w, err)
			}
			trials = append(trials, t)
		}
	}
	if args[0] == "run" {
		_, err = fmt.Print(report(trials))
	}
	return err
}
