// Package git is the one place that runs git. Nothing here writes to the user's
// working tree, index, refs or object store: new objects go to a scratch
// repository that borrows the real objects, and that is removed by [Repo.Close].
//
// Commands run in one of two ways. In the user's repository they see its config,
// which clean filters, sparse checkouts and remotes need. In the scratch
// repository they see no config and no attributes at all, so that nothing a
// user or a change sets can move or hide a line of the diff.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/agy-review/agy-review/internal/fault"
)

// A Repo is an open repository. It is safe for concurrent use.
type Repo struct {
	Root      string // of the working tree; empty if there is none
	CommonDir string
	Shallow   bool

	gitDir, objects, index string
	format                 string // "sha1" or "sha256"
	scratch                string

	mu     sync.Mutex
	reader *objectReader
}

// Open finds the repository that holds dir. The caller must close it.
func Open(ctx context.Context, dir string) (*Repo, error) {
	cmd := exec.CommandContext(ctx, "git", "rev-parse", "--path-format=absolute", "--is-shallow-repository", "--show-object-format",
		"--git-dir", "--git-common-dir", "--git-path", "objects", "--git-path", "index", "--show-toplevel")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "LC_ALL=C")
	out, stderr, err := run(cmd, "")
	// Without a working tree, git answers all but the last question.
	f := append(strings.Split(strings.TrimSuffix(out, "\n"), "\n"), "")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, unusable("git is not on PATH")
	case err != nil && len(f) < 7:
		return nil, cannotOpen(dir, stderr, err)
	case f[0] != "true" && f[0] != "false":
		return nil, unusable("this git is too old")
	case len(f) > 8:
		return nil, fault.New(fault.NotARepository, "the repository's path holds a line break").Try("move it, or review a clone of it")
	}
	r := &Repo{Shallow: f[0] == "true", format: f[1], gitDir: f[2], CommonDir: f[3], objects: f[4], index: f[5], Root: f[6]}
	if err := r.makeScratch(); err != nil {
		r.Close()
		return nil, fmt.Errorf("making a scratch repository: %w", err)
	}
	return r, nil
}

// makeScratch lays out what "git init --bare --template=" would, without the process.
func (r *Repo) makeScratch() (err error) {
	if r.scratch, err = os.MkdirTemp("", "agy-review-git-"); err != nil {
		return err
	}
	if r.scratch, err = filepath.Abs(r.scratch); err != nil {
		return err
	}
	config := "[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\nobjectformat = " + r.format + "\n"
	return errors.Join(
		os.MkdirAll(r.inScratch("objects", "info"), 0o700),
		os.Mkdir(r.inScratch("refs"), 0o700),
		os.WriteFile(r.inScratch("HEAD"), []byte("ref: refs/heads/none\n"), 0o600),
		os.WriteFile(r.inScratch("config"), []byte(config), 0o600),
		// The temporary directory may lie inside the working tree.
		os.WriteFile(r.inScratch(".gitignore"), []byte("*\n"), 0o600),
		// The variable for alternates breaks on a colon in the path. The file does not.
		os.WriteFile(r.inScratch("objects", "info", "alternates"), []byte(r.objects+"\n"), 0o600),
	)
}

func (r *Repo) inScratch(names ...string) string {
	return filepath.Join(r.scratch, filepath.Join(names...))
}

// Close stops the object reader and removes the scratch repository.
func (r *Repo) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stopReader()
	if r.scratch != "" {
		_ = os.RemoveAll(r.scratch) // nothing more can be done about a temporary file
	}
}

// scratchWrites makes objects cheap to write, as they last for one run.
var scratchWrites = []string{"core.looseCompression=0", "pack.compression=0", "core.fsync=none", "core.bigFileThreshold=1m"}

// harmless keeps git from trusting a stale cache, running a hook or tidying up.
var harmless = []string{
	"core.fsmonitor=false", "core.splitIndex=false", "core.untrackedCache=false", "core.safecrlf=false",
	"core.hooksPath=" + os.DevNull, "gc.auto=0", "maintenance.auto=false", "fetch.writeCommitGraph=false",
}

// inRepo returns a command in the user's repository.
func (r *Repo) inRepo(ctx context.Context, args ...string) *exec.Cmd {
	cmd := command(ctx, slices.Concat(scratchWrites, harmless), args)
	cmd.Dir = cmp.Or(r.Root, r.gitDir)
	cmd.Env = append(os.Environ(), "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_DIR="+r.gitDir,
		"GIT_OBJECT_DIRECTORY="+r.inScratch("objects"), "GIT_INDEX_FILE="+r.inScratch("index"))
	if r.Root != "" {
		cmd.Env = append(cmd.Env, "GIT_WORK_TREE="+r.Root)
	}
	return cmd
}

// isolated returns a command in the scratch repository.
func (r *Repo) isolated(ctx context.Context, config []string, args ...string) *exec.Cmd {
	cmd := command(ctx, slices.Concat(config, []string{"core.attributesFile=" + os.DevNull}), args)
	cmd.Dir = r.scratch
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "GIT_") && !strings.HasPrefix(v, "GIT_ALTERNATE_OBJECT_DIRECTORIES=") && !strings.HasPrefix(v, "GIT_EXEC_PATH=")
	})
	cmd.Env = append(cmd.Env, "LC_ALL=C", "GIT_DIR="+r.scratch, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1")
	return cmd
}

func command(ctx context.Context, config, args []string) *exec.Cmd {
	all := []string{"--no-replace-objects"} // a replaced tree could hide a whole change
	for _, c := range config {
		all = append(all, "-c", c)
	}
	cmd := exec.CommandContext(ctx, "git", append(all, args...)...)
	cmd.WaitDelay = time.Second
	return cmd
}

func run(cmd *exec.Cmd, stdin string) (stdout, stderr string, err error) {
	var out, diagnostics bytes.Buffer
	if stdin != "" {
		cmd.Stdin = strings.NewReader(stdin)
	}
	cmd.Stdout, cmd.Stderr = &out, &diagnostics
	if err = cmd.Run(); err != nil && !errors.Is(err, exec.ErrNotFound) {
		err = failure(cmd, diagnostics.String(), err)
	}
	return out.String(), strings.TrimSpace(diagnostics.String()), err
}

func output(cmd *exec.Cmd, stdin string) (string, error) {
	out, _, err := run(cmd, stdin)
	return strings.TrimSuffix(out, "\n"), err
}

func failure(cmd *exec.Cmd, stderr string, err error) error {
	args := cmd.Args[1:]
	for args[0] == "-c" || strings.HasPrefix(args[0], "--") || strings.Contains(args[0], "=") {
		args = args[1:]
	}
	return fault.New(fault.Git, "git %s: %s", args[0], cmp.Or(strings.TrimSpace(stderr), err.Error())).
		Try("mend what git reports, and run the command again")
}

// saidNo reports whether cmd ended with status 1, which is git's "no".
func saidNo(cmd *exec.Cmd) bool { return cmd.ProcessState != nil && cmd.ProcessState.ExitCode() == 1 }

// Config returns a value of the user's git config, or "".
func (r *Repo) Config(ctx context.Context, key string) string {
	value, _ := output(r.inRepo(ctx, "config", "--type=path", "--get", key), "") // unset is an error to git
	return value
}

// HooksDir returns the directory in which git looks for hooks.
func (r *Repo) HooksDir(ctx context.Context) (string, error) {
	cmd := exec.CommandContext(ctx, "git", "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	cmd.Dir = r.Root
	return output(cmd, "")
}

// Init makes an empty repository in dir.
func Init(ctx context.Context, dir string) error {
	_, err := output(exec.CommandContext(ctx, "git", "init", "--quiet", "--template=", dir), "")
	return err
}

// Version returns the version of the git program, if it is new enough.
func Version(ctx context.Context) (string, error) {
	out, err := output(exec.CommandContext(ctx, "git", "version"), "")
	if err != nil {
		return "", unusable("git cannot be run: " + err.Error())
	}
	if out = strings.TrimPrefix(out, "git version "); !reaches(out, minMinor) {
		return "", unusable("git " + out + " is too old")
	}
	return out, nil
}

// reaches reports whether a version is 2.minor or later.
func reaches(version string, minor int) bool {
	var x, y int
	_, err := fmt.Sscanf(version, "%d.%d", &x, &y)
	return err == nil && (x > 2 || x == 2 && y >= minor)
}

// minMinor is the oldest git 2.x that has every flag used here.
const minMinor = 34

func unusable(why string) error {
	return fault.New(fault.Git, "%s", why).Try("install git 2.%d or later", minMinor)
}

// records splits NUL-terminated output.
func records(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}
