//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/agy-review/agy-review/internal/fault"
)

// Beside its turns and answers, an exchange directory holds these.
const (
	addressFile = ".bridge" // the URL of its bridge
	overFile    = "over"    // present once the conversation has ended
)

func turnPath(dir string, number int) string {
	return filepath.Join(dir, fmt.Sprintf("turn-%d.txt", number))
}

func answerPath(dir string, number int) string {
	return filepath.Join(dir, fmt.Sprintf("answer-%d.md", number))
}

func markOver(dir string) error { return save(filepath.Join(dir, overFile), nil) }

func isOver(dir string) bool { return exists(filepath.Join(dir, overFile)) }

// lastTurn returns the number of the newest turn, or 0.
func lastTurn(dir string) int {
	number := 0
	for exists(turnPath(dir, number+1)) {
		number++
	}
	return number
}

// directoryOperand parses the arguments of a command that takes one directory.
func directoryOperand(name string, args []string) (string, error) {
	flags := pflag.NewFlagSet(name, pflag.ContinueOnError)
	flags.Usage = func() { fmt.Fprintf(os.Stderr, "Usage: eval %s DIR\n", name) }
	if err := parse(flags, args, 1); err != nil {
		return "", err
	}
	if flags.NArg() != 1 {
		return "", fault.New(fault.Usage, "the directory is missing").Try("run: eval %s DIR", name)
	}
	return filepath.Abs(flags.Arg(0))
}

func waitingCommand(_ context.Context, args []string, stdout io.Writer) error {
	root, err := directoryOperand("waiting", args)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(root)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		dir := filepath.Join(root, entry.Name())
		if lastTurn(dir) > 0 && !isOver(dir) {
			fmt.Fprintln(stdout, dir)
		}
	}
	return nil
}

// nextCommand may be run again at any time. An answer is read only here, once
// its writer says that it is whole.
func nextCommand(ctx context.Context, args []string, stdout io.Writer) error {
	dir, err := directoryOperand("next", args)
	if err != nil {
		return err
	}
	number := lastTurn(dir)
	if number == 0 {
		return fault.New(fault.NotFound, "%s holds no turn", dir).Try("give the directory that holds turn-1.txt")
	}
	if !isOver(dir) {
		err = handIn(ctx, dir, number)
	}
	if isOver(dir) {
		fmt.Fprintln(stdout, "The conversation is over.")
		return nil
	}
	if err != nil {
		return err
	}
	number = lastTurn(dir)
	fmt.Fprintf(stdout, "Read %s\nWrite your answer to %s, and run this command again.\n", turnPath(dir, number), answerPath(dir, number))
	return nil
}

// handIn posts a turn's answer, if it has been written, and waits for what follows.
func handIn(ctx context.Context, dir string, number int) error {
	answer, err := os.ReadFile(answerPath(dir, number))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(answer)) == 0 {
		return fault.New(fault.BadInput, "%s is empty", answerPath(dir, number)).Try("write the answer, and run this command again")
	}
	address, err := os.ReadFile(filepath.Join(dir, addressFile))
	if err != nil {
		return err
	}
	url := fmt.Sprintf("%s/answers/%d", address, number)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(answer))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fault.New(fault.Died, "the run has stopped: %v", err).Try("stop here; a restarted run begins this trial in a new directory")
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the answer was not taken: %s", response.Status)
	}
	return nil
}
