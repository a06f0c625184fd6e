//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/result"
)

const (
	binHelp     = "the agy-review `program`"
	resultsHelp = "the `directory` that keeps the finished trials"

	// facts is the same for every case, and must hint at nothing.
	facts = "This is one commit of the project, as its author proposed it. Nothing else about it has been verified."
)

// A trial is one review of one case under one arm, as it is stored.
type trial struct {
	Case     regression      `json:"case"`
	Arm      string          `json:"arm"`
	Flags    []string        `json:"flags"`
	Run      int             `json:"run"`
	Exchange string          `json:"exchange,omitempty"` // where an outside model's turns are
	Result   json.RawMessage `json:"result"`             // all that the binary printed

	outcome outcome // of Result
}

// An outcome is the part of the binary's result that is scored.
type outcome struct {
	Status   result.Status     `json:"status"`
	Findings []result.Finding  `json:"findings"`
	Delivery *result.Delivery  `json:"delivery"`
	Restated bool              `json:"restated"`
	Lookups  []json.RawMessage `json:"lookups"`
	Error    *fault.Error      `json:"error"`
}

// blockers returns the blocking findings. A failed review has none.
func (o outcome) blockers() []result.Finding {
	var blockers []result.Finding
	for _, f := range o.Findings {
		if o.Status == result.Reviewed && f.Severity == result.Blocking {
			blockers = append(blockers, f)
		}
	}
	return blockers
}

// final reports whether the outcome stands. A bad answer does, as a second try
// would flatter the model. A quota or a timeout says nothing about it.
func (o outcome) final() bool {
	return o.Error == nil || o.Error.Code.Exit() == fault.ExitUnproven || o.Error.Code == fault.EmptyAnswer
}

func (o outcome) String() string {
	if o.Error != nil {
		return fmt.Sprintf("%s: %s", o.Error.Code, o.Error.Message)
	}
	return string(o.Status)
}

func (t trial) path(results string) string {
	return filepath.Join(results, "trials", t.Arm, fmt.Sprintf("%s-%d.json", t.Case.Culprit, t.Run))
}

func loadTrial(path string) (trial, error) {
	t, err := loadJSON[trial](path)
	if err != nil {
		return t, err
	}
	if err := json.Unmarshal(t.Result, &t.outcome); err != nil {
		return t, fmt.Errorf("%s: %w", path, err)
	}
	return t, checkCases([]regression{t.Case})
}

// loadTrials returns every stored trial, in the order of their arms.
func loadTrials(results string) ([]trial, error) {
	names, err := fs.Glob(os.DirFS(results), "trials/*/[0-9a-f]*.json")
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, fault.New(fault.NotFound, "%s holds no trials", results).Try("give the --results of an eval run")
	}
	var trials []trial
	for _, name := range names {
		t, err := loadTrial(filepath.Join(results, name))
		if err != nil {
			return nil, err
		}
		trials = append(trials, t)
	}
	return trials, nil
}

// findBinary returns the program's absolute path, as reviews run in other directories.
func findBinary(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fault.New(fault.NotFound, "%v", err).Try("build ./cmd/agy-review, and give it as --bin")
	}
	return filepath.Abs(path)
}

// A review is one call of the binary on a commit.
type review struct {
	bin     string
	source  clone
	commit  string
	scratch string // an absolute path for the isolated repository
	flags   []string
	env     []string
}

// run returns what the binary printed, and what that says. A review that fails
// is an outcome; the error is for one that printed no result.
func (r review) run(ctx context.Context) (json.RawMessage, outcome, error) {
	defer os.RemoveAll(r.scratch)
	if err := r.source.isolate(ctx, r.commit, r.scratch); err != nil {
		return nil, outcome{}, err
	}
	var stderr bytes.Buffer
	args := slices.Concat([]string{"code", "--commit", r.commit, "--json", "--fresh", "--facts", facts}, r.flags)
	cmd := exec.CommandContext(ctx, r.bin, args...)
	cmd.Dir = r.scratch
	cmd.Env = append(environment(), r.env...)
	cmd.Stderr = &stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	printed, exit := cmd.Output()
	if ctx.Err() != nil {
		return nil, outcome{}, ctx.Err()
	}
	var o outcome
	if err := json.Unmarshal(printed, &o); err != nil {
		return nil, o, fmt.Errorf("no result from %s (%s): %w\n%s", r.bin, fmt.Sprint(exit), err, &stderr)
	}
	return printed, o, nil
}
