//go:build unix

package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
)

var armName = text.Pattern(`^\w[\w.-]*$`)

// An arm is a named set of review flags.
type arm struct {
	name  string
	flags []string
}

// A runner puts trials through the binary.
type runner struct {
	bin      string
	results  string
	exchange string           // empty unless an outside model answers
	clones   map[string]clone // by culprit
	jobs     int
}

func runCommand(ctx context.Context, args []string, stdout io.Writer) error {
	var r runner
	flags := pflag.NewFlagSet("run", pflag.ContinueOnError)
	casesFile := flags.String("cases", "", casesHelp)
	clones := flags.String("clones", "", clonesHelp)
	armSpecs := flags.StringArray("arm", []string{"default"}, "an arm, as `NAME=FLAGS`; repeatable")
	runs := flags.Int("runs", 1, "review each case `n` times under each arm")
	flags.StringVar(&r.bin, "bin", "agy-review", binHelp)
	flags.StringVar(&r.results, "results", "", resultsHelp)
	flags.StringVar(&r.exchange, "exchange", "", "hand each turn to an outside model, through files under this `directory`")
	flags.IntVar(&r.jobs, "jobs", 2, "work on `n` trials at once; one that waits for an outside model does not count")
	if err := parse(flags, args, 0, "clones", "results"); err != nil {
		return err
	}
	if *runs < 1 || r.jobs < 1 {
		return fault.New(fault.Usage, "--runs and --jobs must be 1 or more")
	}
	arms, err := parseArms(*armSpecs, flags.Args())
	if err != nil {
		return err
	}
	cases, err := loadCases(*casesFile)
	if err != nil {
		return err
	}
	if err := r.locate(ctx, *clones, cases); err != nil {
		return err
	}
	lock, err := lockResults(r.results)
	if err != nil {
		return err
	}
	defer lock.Close()
	pending, err := r.pending(cases, arms, *runs)
	if err != nil {
		return err
	}
	if err := r.closeAbandoned(); err != nil {
		return err
	}
	return r.runAll(ctx, pending, stdout)
}

func parseArms(specs, common []string) ([]arm, error) {
	var arms []arm
	for _, spec := range specs {
		name, flags, _ := strings.Cut(spec, "=")
		taken := slices.ContainsFunc(arms, func(a arm) bool { return a.name == name })
		if taken || !armName().MatchString(name) {
			return nil, fault.New(fault.Usage, "the arm %q needs a plain name of its own", spec).Try("write: --arm 'off=--lookups 0'")
		}
		arms = append(arms, arm{name: name, flags: slices.Concat(common, strings.Fields(flags))})
	}
	return arms, nil
}

// locate finds the binary and every clone, and makes the runner's paths absolute.
func (r *runner) locate(ctx context.Context, pattern string, cases []regression) (err error) {
	r.bin, err = findBinary(r.bin)
	if err != nil {
		return err
	}
	r.clones = make(map[string]clone)
	for _, c := range cases {
		r.clones[c.Culprit], err = findClone(ctx, pattern, c)
		if err != nil {
			return err
		}
	}
	r.results, err = filepath.Abs(r.results)
	if err != nil || r.exchange == "" {
		return err
	}
	r.exchange, err = filepath.Abs(r.exchange)
	if err != nil {
		return err
	}
	if strings.HasPrefix(r.results+"/", r.exchange+"/") {
		return fault.New(fault.Usage, "the model could read the results, which are inside --exchange").Try("give two separate directories")
	}
	return os.MkdirAll(r.exchange, 0o755)
}

// lockResults keeps other runs out of a directory until the file is closed.
func lockResults(results string) (*os.File, error) {
	if err := os.MkdirAll(results, 0o755); err != nil {
		return nil, err
	}
	dir, err := os.Open(results)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		dir.Close()
		return nil, fault.New(fault.Usage, "another run is using %s: %v", results, err).Try("let it end, or give other --results")
	}
	return dir, nil
}

// pending returns the trials that have no final outcome. They are shuffled, so
// that the order in which their directories appear says nothing about them.
func (r *runner) pending(cases []regression, arms []arm, runs int) ([]trial, error) {
	var pending []trial
	for _, c := range cases {
		for _, a := range arms {
			for run := range runs {
				t := trial{Case: c, Arm: a.name, Flags: a.flags, Run: run + 1}
				done, err := r.finished(t)
				if err != nil {
					return nil, err
				}
				if !done {
					pending = append(pending, t)
				}
			}
		}
	}
	mathrand.Shuffle(len(pending), func(i, j int) { pending[i], pending[j] = pending[j], pending[i] })
	return pending, nil
}

func (r *runner) finished(t trial) (bool, error) {
	stored, err := loadTrial(t.path(r.results))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil || !stored.outcome.final() {
		return false, err
	}
	if !slices.Equal(stored.Flags, t.Flags) {
		return false, fault.New(fault.Usage, "the arm %s was run with other flags: %q", t.Arm, stored.Flags).Try("give this one a new name")
	}
	return true, nil
}

// scratchRoot holds a repository for each trial under way, named like its exchange directory.
func (r *runner) scratchRoot() string { return filepath.Join(r.results, "scratch") }

// closeAbandoned clears up after a run that was killed.
func (r *runner) closeAbandoned() error {
	entries, err := os.ReadDir(r.scratchRoot())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		dir := filepath.Join(r.exchange, entry.Name())
		if r.exchange == "" || !exists(dir) {
			continue
		}
		if err := markOver(dir); err != nil {
			return err
		}
	}
	return os.RemoveAll(r.scratchRoot())
}

// runAll runs the trials. Its progress names no case or arm unless a trial must be run again.
func (r *runner) runAll(ctx context.Context, trials []trial, stdout io.Writer) error {
	fmt.Fprintf(stdout, "%s to run\n", text.Count(len(trials), "trial"))
	slots := make(chan struct{}, r.jobs)
	ended := make(chan error)
	for _, t := range trials {
		go func() {
			slots <- struct{}{}
			release := sync.OnceFunc(func() { <-slots })
			err := r.runTrial(ctx, t, release)
			release()
			if err != nil {
				err = fmt.Errorf("%s, arm %s: %w", t.Case, t.Arm, err)
			}
			ended <- err
		}()
	}
	finished := 0
	for range trials {
		err := <-ended
		if err == nil {
			finished++
			fmt.Fprintf(stdout, "%d of %d finished\n", finished, len(trials))
		} else if ctx.Err() == nil {
			fmt.Fprintln(stdout, err)
		}
	}
	if finished < len(trials) {
		return fault.New(fault.Local, "%s did not finish", text.Count(len(trials)-finished, "trial")).Try("run the same command to resume")
	}
	return nil
}

// runTrial reviews one case and stores the result. It calls waiting whenever a
// turn has been handed to an outside model.
func (r *runner) runTrial(ctx context.Context, t trial, waiting func()) (err error) {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	name := strings.ToLower(rand.Text()[:10])
	call := review{
		bin:     r.bin,
		source:  r.clones[t.Case.Culprit],
		commit:  t.Case.Culprit,
		scratch: filepath.Join(r.scratchRoot(), name),
		flags:   t.Flags,
	}
	if r.exchange != "" {
		t.Exchange = filepath.Join(r.exchange, name)
		b, failure := openBridge(t.Exchange, waiting)
		if failure != nil {
			return failure
		}
		defer func() { err = errors.Join(err, b.close()) }()
		call.flags = slices.Concat(b.reviewFlags(), t.Flags)
		call.env = []string{"AGY_REVIEW_API_KEY=" + dummyKey}
	}
	t.Result, t.outcome, err = call.run(ctx)
	if err != nil {
		return err
	}
	if err := saveJSON(t.path(r.results), t); err != nil {
		return err
	}
	if !t.outcome.final() {
		return errors.New(t.outcome.String())
	}
	return nil
}
