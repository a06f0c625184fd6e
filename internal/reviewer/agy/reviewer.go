package agy

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/reviewer"
)

// Name is what chooses this reviewer.
const Name = "agy"

// maxMessageBytes keeps well under the 192,000 bytes at which agy cuts a message.
const maxMessageBytes = 180000

// Limits returns what agy can take.
func Limits() reviewer.Limits {
	return reviewer.Limits{
		MessageBytes: maxMessageBytes,
		Efforts:      []string{"low", "medium", "high", "xhigh", "max"},
	}
}

// A Reviewer is agy, under some settings.
type Reviewer struct {
	Settings config.Settings
	Others   []string // the reviewers to suggest where agy is missing
}

// Identity names the model, and the program that would be run.
func (r Reviewer) Identity() reviewer.Identity {
	program, _ := find(r.Settings.Bin) // Connect reports a program that is missing
	if target, err := filepath.EvalSymlinks(program); err == nil && program != "" {
		program = target
	}
	return reviewer.Identity{
		Name:   Name,
		Model:  r.Settings.Model,
		Effort: r.Settings.Effort,
		Place:  program,
		Limits: Limits(),
	}
}

// Connect opens a [Driver].
func (r Reviewer) Connect(ctx context.Context) (reviewer.Connection, error) {
	driver, err := Open(ctx, r.Settings)
	if err != nil {
		return nil, r.suggestOthers(err)
	}
	return connection{driver}, nil
}

func (r Reviewer) suggestOthers(err error) error {
	var failure *fault.Error
	if errors.As(err, &failure) && failure.Code == fault.AgyMissing {
		return failure.Try("%s; or use another --reviewer: %s", failure.Hint, strings.Join(r.Others, ", "))
	}
	return err
}

type connection struct{ driver *Driver }

func (c connection) Version() string { return c.driver.Version }
func (c connection) Notes() []string { return c.driver.Notes }
func (c connection) Close()          { c.driver.Close() }

func (c connection) Open(from reviewer.State) reviewer.Session {
	return &session{ask: c.driver.Ask, state: from}
}
