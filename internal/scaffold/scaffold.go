// Package scaffold writes the files that set a repository up. It overwrites nothing.
package scaffold

import (
	"context"
	_ "embed" // for the templates
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/hook"
	"github.com/agy-review/agy-review/internal/reviewer/choose"
)

var (
	//go:embed files/config.toml
	configFile string
	//go:embed files/workflow.yml
	workflowFile string
)

// FactsFile is where the standing facts are started.
const FactsFile = ".agy-review/facts.md"

// Options say what to write besides the config and the facts.
type Options struct {
	Hook, Workflow bool
	Flags          config.Layer
}

// An Outcome is what was done.
type Outcome struct {
	Written, Kept []string          // paths from the root
	Model         string            // that the config pins, if one was written and there is any
	Hook          hook.Installation // if one was asked for
}

// Run sets up the repository that holds the current directory.
func Run(ctx context.Context, o Options) (out Outcome, err error) {
	sources, err := config.Load(o.Flags)
	if err != nil {
		return out, err
	}
	repo, err := git.Open(ctx, "")
	if err != nil {
		return out, err
	}
	defer repo.Close()
	if repo.Root == "" {
		return out, fault.New(fault.NotARepository, "there is no working tree here").Try("run it in a checkout")
	}
	write := func(path, content string, mode fs.FileMode) {
		if !filepath.IsAbs(path) {
			path = filepath.Join(repo.Root, path)
		}
		name, _ := filepath.Rel(repo.Root, path) // both are absolute
		switch failure := create(path, content, mode); {
		case errors.Is(failure, fs.ErrExist):
			out.Kept = append(out.Kept, filepath.ToSlash(name))
		case failure == nil:
			out.Written = append(out.Written, filepath.ToSlash(name))
		default:
			err = errors.Join(err, failure)
		}
	}

	settings := configFile
	if _, missing := os.Lstat(filepath.Join(repo.Root, config.FileName)); missing != nil {
		settings, out.Model, err = pinModel(ctx, configFile, sources.With(nil))
		if err != nil {
			return out, err
		}
	}
	write(config.FileName, withBulk(ctx, repo, settings)+offerGuides(repo.Root), 0o644)
	write(FactsFile, capture.FactsTemplate, 0o644)
	if o.Workflow {
		write(".github/workflows/agy-review.yml", workflowFile, 0o644)
	}
	if o.Hook {
		hooks, failure := repo.HooksDir(ctx)
		if failure != nil {
			return out, failure
		}
		write(filepath.Join(hooks, "pre-push"), hook.Script, 0o755)
		out.Hook, failure = hook.Installed(ctx, repo)
		err = errors.Join(err, failure)
	}
	return out, err
}

// pinModel writes into a config the reviewer in force, unless it is the default,
// and the model in force or else one that it offers, if any.
func pinModel(ctx context.Context, file string, s config.Settings) (pinned, model string, err error) {
	chosen, err := choose.Reviewer(s)
	if err != nil {
		return "", "", err
	}
	if name := chosen.Identity().Name; name != choose.Names()[0] {
		file = strings.Replace(file, `# reviewer = "NAME"`, "reviewer = "+strconv.Quote(name), 1)
	}
	if s.Model == "" {
		s.Model = chosen.DefaultModel(ctx)
	}
	if s.Model == "" {
		return file, "", nil
	}
	chosen, err = choose.Reviewer(s)
	if err != nil {
		return "", "", err
	}
	return strings.NewReplacer(
		`# model = "MODEL"`, "model = "+strconv.Quote(s.Model),
		`"MODEL"`, strconv.Quote(chosen.Identity().Model),
	).Replace(file), s.Model, nil
}

func create(path, content string, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = f.WriteString(content)
	return errors.Join(err, f.Close())
}
