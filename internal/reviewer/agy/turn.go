package agy

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"github.com/agy-review/agy-review/internal/fault"
)

// Ask runs one turn.
func (d *Driver) Ask(ctx context.Context, conversation, message string) (Reply, error) {
	p, err := d.start(ctx, d.arguments(conversation))
	if err != nil {
		return Reply{}, err
	}
	defer p.close()
	// The first reason to stop the turn kills agy, and is the one reported.
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(ctx, p.kill)()

	written := make(chan error, 1)
	go func() { written <- send(p.stdin, message) }()
	stderr := make(chan string, 1)
	go func() { stderr <- watchStderr(p.stderr, stop) }()

	// Each stage has its own deadline, but for the model's work, which has only the run's.
	var deadline timer
	defer deadline.stop()
	deadline.set(d.settings.FirstFrame, func() { stop(d.silent("agy printed nothing")) })
	var lingered atomic.Bool
	s := stream{want: conversation, onStage: func(now stage) {
		switch now {
		case started:
			deadline.set(d.settings.FirstFrame, func() { stop(d.silent("agy started, but did not take the message")) })
		case finished:
			deadline.set(d.linger, func() { lingered.Store(true); p.kill() })
		default:
			deadline.stop()
		}
	}}
	if err := s.read(p.stdout, func() { stop(errToolStep) }); err != nil {
		stop(err)
	}
	if s.stage != finished {
		deadline.set(drainTime, p.kill) // its output is closed, so no result can come
	}
	status := p.wait()
	if deadline.stop(); lingered.Load() {
		status = 0
	}
	said := <-stderr
	if err := cmp.Or(s.toolError(), context.Cause(ctx)); err != nil {
		var failure *fault.Error
		if errors.As(err, &failure) && failure.Code == fault.Timeout {
			return Reply{}, d.stalled(fault.New(failure.Code, "%s", failure.Message).Try("%s, or lower --effort", failure.Hint))
		}
		return Reply{}, err
	}
	reply, err := d.judge(&s, said, status)
	if err == nil && (p.leftInput() || <-written != nil) {
		return Reply{}, unreadable("agy answered without reading the whole message")
	}
	return reply, err
}

// A timer has at most one call pending.
type timer struct{ pending *time.Timer }

func (t *timer) set(after time.Duration, call func()) {
	t.stop()
	t.pending = time.AfterFunc(after, call)
}

func (t *timer) stop() {
	if t.pending != nil {
		t.pending.Stop()
	}
}

// send writes the one line of input. Closing stdin lets the turn finish.
func send(stdin io.WriteCloser, message string) error {
	defer stdin.Close()
	type content struct {
		Content string `json:"content"`
	}
	enc := json.NewEncoder(stdin)
	enc.SetEscapeHTML(false)
	return enc.Encode(struct {
		Event   string  `json:"event"`
		Message content `json:"message"`
	}{"user", content{message}})
}

// watchStderr returns the first lines there that tell of a failure, and the last
// of the others. It stops the turn on a flood, or on the warning after which no
// result ever comes.
func watchStderr(r io.Reader, stop func(error)) string {
	const keep = 64 << 10
	var failures, tail []byte
	in := bufio.NewReaderSize(r, keep)
	for total := 0; total <= maxStderrBytes; {
		line, err := in.ReadSlice('\n')
		total += len(line)
		switch {
		case bytes.HasPrefix(line, []byte("warning: ignoring unsupported stream input")):
			stop(rejected(quoted(strings.TrimSpace(string(line)))))
		case len(failures) < keep && errorLine().Match(line):
			failures = append(append(failures, bytes.TrimSpace(line)...), '\n')
		default:
			if tail = append(tail, line...); len(tail) > 2*keep {
				tail = append(tail[:0], tail[len(tail)-keep:]...)
			}
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return string(failures) + string(tail)
		}
	}
	stop(errFlood())
	return ""
}

func (d *Driver) silent(what string) error {
	return d.stalled(fault.New(fault.Silent, "%s within %v, as when it waits for a sign-in", what, d.settings.FirstFrame).
		Try("%s; on a slow machine, raise AGY_FIRST_FRAME_TIMEOUT", d.SignIn()))
}

// stalled adds to the hint of a timeout a cause that agy gives no sign of.
func (d *Driver) stalled(timeout *fault.Error) *fault.Error {
	if d.settings.Isolated {
		return timeout
	}
	return timeout.Try("%s; a dead MCP server in your agy config stalls it too, and --isolated shuts those out", timeout.Hint)
}
