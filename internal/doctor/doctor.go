// Package doctor checks everything that a review needs, and says how to mend
// what is wrong. Only [Live] spends a turn.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/hook"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/reviewer"
	"github.com/agy-review/agy-review/internal/reviewer/choose"
	"github.com/agy-review/agy-review/internal/sign"
	"github.com/agy-review/agy-review/internal/version"
)

// A State is how a check came out.
type State string

// The states.
const (
	OK     State = "ok"
	Note   State = "note" // nothing is broken, but it could be better
	Failed State = "failed"
)

// A Check is one line of the report.
type Check struct {
	Name   string `json:"name"`
	State  State  `json:"state"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// A Report is what the doctor found. It names no account, and no path beyond
// those in a failure or a fix, so that it can go into a bug report.
type Report struct {
	Schema int          `json:"schema"`
	Checks []Check      `json:"checks"`
	Error  *fault.Error `json:"error,omitempty"` // of the first check that failed

	settings config.Settings
	reviewer reviewer.Reviewer // nil if the settings name none
}

func (r *Report) ok(name, format string, args ...any) {
	r.Checks = append(r.Checks, Check{Name: name, State: OK, Detail: fmt.Sprintf(format, args...)})
}

func (r *Report) note(name, detail, fix string) {
	r.Checks = append(r.Checks, Check{name, Note, detail, fix})
}

func (r *Report) fail(ctx context.Context, name string, err error) {
	e := fault.From(ctx, err)
	r.Checks, r.Error = append(r.Checks, Check{name, Failed, e.Message, e.Hint}), cmp.Or(r.Error, e)
}

// Run makes the checks that cost nothing.
func Run(ctx context.Context, flags config.Layer) Report {
	r := Report{Schema: result.Schema}
	r.ok("agy-review", "%s, %s/%s", version.String(), runtime.GOOS, runtime.GOARCH)
	repo := r.checkGit(ctx)
	if repo != nil {
		defer repo.Close()
	}
	r.checkConfig(ctx, repo, flags)
	r.checkReviewer(ctx)
	r.checkSigning(ctx, repo)
	if repo != nil && repo.Root != "" {
		r.checkHook(ctx, repo)
	}
	return r
}

func (r *Report) checkHook(ctx context.Context, repo *git.Repo) {
	found, err := hook.Installed(ctx, repo)
	switch {
	case err != nil:
		r.fail(ctx, "pre-push hook", err)
	case found.Problem != "":
		r.note("pre-push hook", found.Problem, found.Fix)
	default:
		r.ok("pre-push hook", "it gates each push")
	}
}

func (r *Report) checkSigning(ctx context.Context, repo *git.Repo) {
	needed := r.settings.Sign || r.settings.Gate.AllowedSigners != ""
	find := sign.ConfiguredKey
	if needed {
		find = sign.FindKey
	}
	_, err := find(ctx, repo)
	switch {
	case err == nil:
		r.ok("signing key", "git has an SSH signing key")
	case needed:
		r.fail(ctx, "signing key", err)
	case repo == nil:
		r.note("signing key", "not checked outside a repository", "")
	default:
		r.note("signing key", "none; only --sign needs one", fault.From(ctx, err).Hint)
	}
}

// checkGit returns the repository here, if there is one.
func (r *Report) checkGit(ctx context.Context) *git.Repo {
	v, err := git.Version(ctx)
	if err != nil {
		r.fail(ctx, "git", err)
		return nil
	}
	r.ok("git", "%s", v)
	repo, err := git.Open(ctx, "")
	if err == nil {
		return repo
	}
	switch e := fault.From(ctx, err); {
	case e.Message == git.NoRepository:
		r.note("repository", "none here; plan and diff need none", e.Hint)
	case e.Code == fault.NotARepository:
		r.note("repository", e.Message, e.Hint)
	default:
		r.fail(ctx, "repository", e)
	}
	return nil
}

// limit applies --timeout.
func (r *Report) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, r.settings.Timeout, fault.New(fault.Timeout, "gave up after %v", r.settings.Timeout).Try("raise --timeout"))
}

// checkConfig reads the repository's config from the disk, where it is edited.
func (r *Report) checkConfig(ctx context.Context, repo *git.Repo, flags config.Layer) {
	sources, err := config.Load(flags)
	var layer config.Layer
	detail := "no " + config.FileName
	if err == nil && repo != nil && repo.Root != "" {
		var data []byte
		if data, err = os.ReadFile(filepath.Join(repo.Root, config.FileName)); err == nil {
			layer, err = config.Parse(config.FileName, data, config.Repo)
			detail = config.FileName + " is valid"
		} else if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
	}
	if r.settings = sources.With(layer); err != nil {
		r.fail(ctx, "config", err)
	} else if sources.User != nil {
		r.ok("config", "%s; your own config is valid", detail)
	} else {
		r.ok("config", "%s", detail)
	}
}

func (r *Report) checkReviewer(ctx context.Context) {
	chosen, err := choose.Reviewer(r.settings)
	if err != nil {
		r.fail(ctx, "config", err)
		return
	}
	r.reviewer = chosen
	ctx, cancel := r.limit(ctx)
	defer cancel()
	for _, check := range chosen.Examine(ctx) {
		r.add(ctx, check)
	}
}

func (r *Report) add(ctx context.Context, check reviewer.Check) {
	switch {
	case check.Err != nil:
		r.fail(ctx, check.Name, check.Err)
	case check.Note:
		r.note(check.Name, check.Detail, check.Fix)
	default:
		r.ok(check.Name, "%s", check.Detail)
	}
}
