package agy

import (
	"context"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/agy-review/agy-review/internal/fault"
)

// drainTime is how long agy's pipes may stay open after it has ended.
const drainTime = time.Second

// A process is one agy, with no terminal, in a group that dies with it.
type process struct {
	stdin, stdout, stderr *os.File
	kill                  func() // ends it and all that it started

	input  *os.File // agy's own end of stdin, kept to see what it left there
	cmd    *exec.Cmd
	exited chan struct{}
}

func (d *Driver) start(ctx context.Context, args []string) (*process, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	// The pipes are ours and not exec's, so that waiting for agy never waits for
	// a child that holds them open.
	var r, w [3]*os.File
	var err error
	for i := range r {
		if r[i], w[i], err = os.Pipe(); err != nil {
			closeAll(slices.Concat(r[:i], w[:i])...)
			return nil, err
		}
	}
	defer closeAll(w[1], w[2])
	p := &process{stdin: w[0], stdout: r[1], stderr: r[2], input: r[0], cmd: exec.Command(d.Path, args...), exited: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env = d.workspace.dir, d.env
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = r[0], w[1], w[2]
	kill, err := startGroup(p.cmd)
	if err != nil {
		closeAll(p.input, p.stdin, p.stdout, p.stderr)
		return nil, fault.New(fault.AgyMissing, "cannot run %s: %v", d.Path, err).Try("check that it is the Antigravity CLI, built for this machine")
	}
	p.kill = sync.OnceFunc(kill)
	go func() {
		_ = p.cmd.Wait() // the status is read from ProcessState
		p.kill()
		close(p.exited)
		time.AfterFunc(drainTime, func() { closeAll(p.stdout, p.stderr) })
	}()
	return p, nil
}

// wait returns agy's exit status, which is -1 if a signal ended it.
func (p *process) wait() int {
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}

// leftInput reports whether agy ended with more of its input unread than the
// closing newline. The writer must close stdin when it is done.
func (p *process) leftInput() bool {
	left, err := io.ReadAll(io.LimitReader(p.input, 2))
	return err != nil || strings.TrimSuffix(string(left), "\n") != ""
}

func (p *process) close() {
	p.kill()
	p.wait()
	closeAll(p.input, p.stdin, p.stdout, p.stderr)
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // it may be closed already
	}
}
