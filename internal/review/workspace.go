package review

import (
	"context"
	"path/filepath"
	"time"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
)

// A workspace is where the caller stands.
type workspace struct {
	dir     string    // with its links resolved, as the repository's root is
	repo    *git.Repo // nil for a plan or a diff outside any repository
	store   store.Store
	history history.History
	sources config.Sources
	opened  time.Time // --timeout counts from here
}

func openWorkspace(ctx context.Context, dir string, flags config.Layer, needRepo bool) (workspace, error) {
	opened := time.Now()
	sources, err := config.Load(flags)
	if err != nil {
		return workspace{}, err
	}
	repo, s, err := Open(ctx, dir, needRepo)
	if err != nil {
		return workspace{}, err
	}
	return workspace{dir: realPath(dir), repo: repo, store: s, history: history.In(s), sources: sources, opened: opened}, nil
}

func (w workspace) close() {
	if w.repo != nil {
		w.repo.Close()
	}
}

// Open returns the repository that holds dir, and its store. Outside any, it
// returns the user's own store, unless a repository is needed.
func Open(ctx context.Context, dir string, needRepo bool) (*git.Repo, store.Store, error) {
	repo, err := git.Open(ctx, dir)
	if err == nil {
		return repo, store.In(repo.CommonDir), nil
	}
	if needRepo || fault.From(ctx, err).Code != fault.NotARepository {
		return nil, store.Store{}, err
	}
	s, err := store.ForUser()
	return nil, s, err
}

// within runs a stage until the timeout has passed since the run began.
func within[T any](ctx context.Context, began time.Time, timeout time.Duration, stage func(context.Context) (T, error)) (T, error) {
	late := fault.New(fault.Timeout, "gave up after %v", timeout).Try("raise --timeout")
	ctx, cancel := context.WithDeadlineCause(ctx, began.Add(timeout), late)
	defer cancel()
	value, err := stage(ctx)
	if err != nil {
		return value, fault.From(ctx, err)
	}
	return value, nil
}

// fromRoot returns a path of the caller's as a path in the tree.
func (w workspace) fromRoot(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(w.dir, path)
	}
	rel, err := filepath.Rel(realPath(w.repo.Root), filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path)))
	if err != nil {
		return path
	}
	return filepath.ToSlash(rel)
}

// atFile returns the argument that names a path of the tree from where the caller stands.
func (w workspace) atFile(path string) string {
	if rel, err := filepath.Rel(w.dir, filepath.Join(w.repo.Root, path)); err == nil {
		path = filepath.ToSlash(rel)
	}
	return text.Shell("@" + path)
}

func realPath(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
