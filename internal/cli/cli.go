// Package cli is the command line: flags, files and wording. It decides nothing
// about a review. Results go to stdout, and all else to stderr.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/report"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/internal/version"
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

// A command is one subcommand. Its flags are defined once, for parsing, for its
// help and for the completions.
type command struct {
	name, args string
	summary    string // empty for a command that only agy-review itself runs
	examples   string
	define     func(*app, *flags) action
}

type action func(ctx context.Context, args []string) error

// Main runs agy-review and returns its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	// A closed pipe is caught too, so that the run still stops agy and tidies up.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	a := &app{stdin: stdin, stdout: stdout, console: newConsole(stderr), wantsJSON: asksForJSON(args)}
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

func (a *app) dispatch(ctx context.Context, args []string) error {
	first := ""
	if len(args) > 0 {
		first, _, _ = strings.Cut(args[0], "=")
	}
	switch first {
	case "--version", "version":
		return a.print("agy-review " + version.String() + "\n")
	case "--continue", "--conversation":
		args = append([]string{"ask"}, args...)
	case "help", "--help", "-h":
		if c, _ := find(args[1:]); c != nil {
			return a.print(c.help())
		}
		return a.print(overview(args[1:]))
	}
	c, rest := find(args)
	if c == nil {
		return a.noCommand(args)
	}
	f := newFlags(c.name)
	act := c.define(a, f)
	if err := f.checkValues(rest); err != nil {
		return err
	}
	switch err := f.Parse(rest); {
	case errors.Is(err, pflag.ErrHelp):
		return a.print(c.help())
	case err != nil:
		return fault.New(fault.Usage, "%v", err).Try("see agy-review %s --help", c.name)
	}
	if n := f.NArg(); !strings.Contains(c.args, "...") && n > len(strings.Fields(c.args)) || n == 0 && c.args != "" && c.args[0] != '[' {
		return fault.New(fault.Usage, "usage: %s", c.usage()).Try("see agy-review %s --help", c.name)
	}
	return act(ctx, f.Args())
}

// find returns the command that args start with, and the rest of them.
func find(args []string) (*command, []string) {
	all := commands()
	for i, c := range all {
		if name := strings.Fields(c.name); len(args) >= len(name) && slices.Equal(args[:len(name)], name) {
			return &all[i], args[len(name):]
		}
	}
	return nil, nil
}

func (a *app) noCommand(args []string) error {
	switch {
	case slices.Contains(args, "--help") || slices.Contains(args, "-h"):
		return a.print(overview(args))
	case len(args) == 0:
		a.console.write(overview(nil))
		return fault.New(fault.Usage, "no command was given").Try(`to review your uncommitted work: agy-review code --facts "what you have verified"`)
	case strings.HasPrefix(args[0], "-"):
		return fault.New(fault.Usage, "%s stands before any command", text.Path(args[0])).Try("put the command first, and flags after it: agy-review gate --json")
	case args[0] == "receipts":
		return fault.New(fault.Usage, "receipts needs one of: %s", strings.Join(subcommands("receipts"), ", ")).Try("see agy-review receipts --help")
	}
	return fault.New(fault.Usage, "%s is not a command", text.Path(args[0])).Try("start with one of: %s", strings.Join(subcommands(""), ", "))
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
