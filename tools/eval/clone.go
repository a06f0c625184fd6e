//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/fault"
)

const clonesHelp = "where each clone is: a `pattern` in which {owner} and {name} stand for the case's repository"

// A clone is the path of a repository, bare or not.
type clone string

// findClone returns the clone that a pattern gives for a case, once it is known
// to hold the case's commits.
func findClone(ctx context.Context, pattern string, c regression) (clone, error) {
	names := strings.NewReplacer("{owner}", path.Dir(c.Repo), "{name}", path.Base(c.Repo))
	dir, err := filepath.Abs(names.Replace(pattern))
	if err != nil {
		return "", err
	}
	if !exists(dir) {
		return "", fault.New(fault.NotFound, "there is no clone of %s at %s", c.Repo, dir).Try("clone it there, or correct --clones")
	}
	if _, err := clone(dir).resolve(ctx, c.Culprit); err != nil {
		return "", err
	}
	if !c.isControl() {
		_, err = clone(dir).resolve(ctx, c.Fix)
	}
	return clone(dir), err
}

// environment is ours, less the variables that would point git at another repository.
func environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") })
	// A partial clone would otherwise fetch what it lacks, and so be written to.
	return append(env, "GIT_NO_LAZY_FETCH=1")
}

func (c clone) git(ctx context.Context, stdin string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", string(c)}, args...)...)
	cmd.Env = environment()
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s in %s: %w: %s", args[0], c, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// resolve returns the full id of a commit.
func (c clone) resolve(ctx context.Context, revision string) (string, error) {
	id, err := c.git(ctx, "", "rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return "", fault.New(fault.BadRevision, "no commit %s: %v", revision, err).Try("fetch the clone's whole history")
	}
	return id, nil
}

// show returns a commit's message, and its diff against its first parent.
func (c clone) show(ctx context.Context, commit string) (string, error) {
	return c.git(ctx, "", "show", "--format=%B", "--diff-merges=first-parent", "--no-color", "--no-ext-diff",
		"--no-textconv", "--no-show-signature", commit, "--")
}

// isolate makes a bare repository at the absolute path dir. It holds one commit
// and its parents with their trees, and no other object: whatever a reviewer can
// reach there, the fix is not among it.
func (c clone) isolate(ctx context.Context, commit, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	format, err := c.git(ctx, "", "rev-parse", "--show-object-format")
	if err != nil {
		return err
	}
	source, err := c.git(ctx, "", "rev-parse", "--path-format=absolute", "--git-path", "objects")
	if err != nil {
		return err
	}
	scratch := clone(dir)
	if _, err := scratch.git(ctx, "", "init", "--bare", "--template=", "--object-format="+format); err != nil {
		return err
	}
	// Git packs in the repository that it runs in, so ours borrows the clone's
	// objects until they are copied.
	alternates := filepath.Join(dir, "objects", "info", "alternates")
	if err := save(alternates, []byte(source+"\n")); err != nil {
		return err
	}
	if err := scratch.keep(ctx, commit); err != nil {
		return err
	}
	return os.Remove(alternates)
}

// keep packs a commit and its parents, and ends history at the parents.
func (c clone) keep(ctx context.Context, commit string) error {
	parents, err := c.git(ctx, "", "rev-parse", commit+"^@")
	if err != nil {
		return err
	}
	if parents != "" {
		if err := save(filepath.Join(string(c), "shallow"), []byte(parents+"\n")); err != nil {
			return err
		}
	}
	objects, err := c.git(ctx, "", "rev-list", "--objects", "--no-object-names", "--missing=allow-any", commit)
	if err != nil {
		return err
	}
	_, err = c.git(ctx, objects+"\n", "pack-objects", "--quiet", "--window=0", "--compression=0", "objects/pack/pack")
	if err != nil {
		return err
	}
	return save(filepath.Join(string(c), "HEAD"), []byte(commit+"\n"))
}
