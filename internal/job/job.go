// Package job runs a review in a process of its own, which outlives its caller.
//
// That process holds a lock for as long as it lives. So a job with no result and
// no lock has died, whatever has become of its process id.
package job

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/review"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
)

// Command is the hidden subcommand that calls [Serve].
const Command = "run-detached"

// Forever makes [Wait] wait until the job ends.
const Forever = time.Duration(1<<63 - 1)

const pollTime = 50 * time.Millisecond

func jobs(s store.Store) store.Table[result.Result] {
	return store.TableOf[result.Result](s, store.Jobs)
}

// Start detaches a review. It returns as soon as the change is captured, with
// status running and an id, or with the final result if that is known by then.
func Start(ctx context.Context, req review.Request) result.Result {
	res, err := start(ctx, req)
	if err != nil {
		return result.Failure(fault.From(ctx, fmt.Errorf("detaching the review: %w", err)))
	}
	return res
}

func start(ctx context.Context, req review.Request) (res result.Result, err error) {
	self, err := os.Executable()
	if err != nil {
		return res, err
	}
	// The request goes by stdin, as arguments are there for any user to read.
	var input bytes.Buffer
	if err := gob.NewEncoder(&input).Encode(req); err != nil {
		return res, err
	}
	cmd := exec.Command(self, Command)
	cmd.Stdin, cmd.SysProcAttr = &input, detached()
	out, err := cmd.StdoutPipe()
	if err != nil {
		return res, err
	}
	if err := cmd.Start(); err != nil {
		return res, err
	}
	stop := context.AfterFunc(ctx, func() { interrupt(cmd.Process) })
	err = json.NewDecoder(out).Decode(&res)
	stop()
	go func() { _ = cmd.Wait() }() // its result is in the store
	if err != nil {
		return res, died()
	}
	return res, nil
}

// Serve is the detached process. It reads a request from in, writes one result
// to out for [Start], and leaves the final one in the store.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	var req review.Request
	if err := gob.NewDecoder(in).Decode(&req); err != nil {
		return err
	}
	j := &job{id: store.NewID(), out: out}
	res, err := j.run(ctx, req)
	if err != nil {
		res = result.Failure(fault.From(ctx, err))
	}
	j.answer(res)
	return err
}

type job struct {
	review.Quiet
	id       string
	out      io.Writer
	answered sync.Once
}

func (j *job) run(ctx context.Context, req review.Request) (res result.Result, err error) {
	table, err := open(ctx, req.Dir)
	if err != nil {
		return res, err
	}
	unlock, err := table.Lock(j.id)
	if unlock == nil {
		return res, err
	}
	defer unlock()
	if err := table.Put(j.id, j.running(result.New(result.Running))); err != nil {
		return res, err
	}
	res = review.Run(ctx, req, j)
	res.ID = j.id
	return res, table.Put(j.id, res)
}

func (j *job) running(res result.Result) result.Result {
	res.Status, res.ID = result.Running, j.id
	return res
}

// Ready lets the caller go, now that nothing more can be refused.
func (j *job) Ready(planned result.Result) { j.answer(j.running(planned)) }

func (j *job) answer(res result.Result) {
	j.answered.Do(func() { _ = json.NewEncoder(j.out).Encode(res) }) // the caller may have gone
}

func open(ctx context.Context, dir string) (store.Table[result.Result], error) {
	repo, s, err := review.Open(ctx, dir, false)
	if repo != nil {
		repo.Close()
	}
	return jobs(s), err
}

// Wait returns a job's result, or status running once it has waited long enough.
func Wait(ctx context.Context, dir, id string, patience time.Duration) result.Result {
	table, err := open(ctx, dir)
	var res result.Result
	for began := time.Now(); err == nil; {
		if res, err = look(table, id); err != nil || res.Status != result.Running || time.Since(began) >= patience {
			break
		}
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case <-time.After(pollTime):
		}
	}
	if err != nil {
		res = result.Failure(fault.From(ctx, err))
	}
	return res
}

func look(table store.Table[result.Result], id string) (result.Result, error) {
	res, found, err := table.Get(id)
	if err == nil && !found || !text.IsUUID(id) {
		err = fault.New(fault.NotFound, "no detached review %s is known here", text.Path(id)).
			Try("give the id that --detach printed, in the same repository")
	}
	if err != nil || res.Status != result.Running {
		return res, err
	}
	unlock, err := table.Lock(id)
	if unlock == nil {
		return res, err
	}
	defer unlock()
	// It may have ended well between the read and the lock.
	if res, _, err = table.Get(id); err != nil || res.Status != result.Running {
		return res, err
	}
	res = result.Failure(died())
	res.ID = id
	return res, table.Put(id, res)
}

func died() *fault.Error {
	return fault.New(fault.Died, "the review's process died before it had a result").Try("start the review again")
}
