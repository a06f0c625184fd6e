// Package cli is the command line: flags, files and wording. It decides nothing
// about a review. Results go to stdout, and all else to stderr.
//
// A command is an options struct, a function that binds flags to it, and a run
// function: see gate.go. Its line in [newRoot] gives it help and completions.
package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/report"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
)

// An app is one invocation.
type app struct {
	stdin   io.Reader
	stdout  io.Writer
	console *console

	wantsJSON bool // stdout must end up as exactly one object
	answered  bool // a result has been written
	readStdin bool
	exit      int // for a run that did not fail
}

// Main runs agy-review and returns its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// SIGPIPE must not kill the run before it tidies up. Nor may it stop the run, as a
	// child or a server that has heard enough raises it too. A closed stderr does.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	a := &app{stdin: stdin, stdout: stdout, console: newConsole(stderr), wantsJSON: asksForJSON(args)}
	a.console.onClosed = hangUp
	err := a.dispatch(ctx, args)
	if err == nil {
		return a.exit
	}
	// A result's error is final, whatever signal has come since.
	if a.answered {
		ctx = context.Background()
	}
	e := fault.From(ctx, err)
	switch {
	case !a.wantsJSON || a.answered:
	case len(args) > 0 && args[0] == "gate":
		_ = report.WriteJSON(stdout, result.GateFailure(e)) // the error is on stderr as well
	default:
		_ = report.WriteJSON(stdout, result.Failure(e))
	}
	a.console.Tell("error: " + e.Message)
	a.console.Tell("hint: " + e.Hint)
	return e.Code.Exit()
}

// asksForJSON looks before the flags are parsed, so that even a usage error is JSON.
func asksForJSON(args []string) bool {
	for i, arg := range args {
		switch {
		case arg == "--":
			return false
		case arg == "--json", arg == "--json=true", arg == "--format=json", arg == "json" && i > 0 && args[i-1] == "--format":
			return true
		}
	}
	return false
}

func (a *app) print(s string) error {
	_, err := io.WriteString(a.stdout, s)
	return err
}

// printf writes one line of a result that holds text from outside.
func (a *app) printf(format string, args ...any) error {
	return a.print(text.Inert(fmt.Sprintf(format, args...)) + "\n")
}

// failure returns e as an error, which is nil if e is.
func failure(e *fault.Error) error {
	if e == nil {
		return nil
	}
	return e
}
