package git

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
)

// NoRepository is the message of [Open] where there simply is none.
const NoRepository = "not a git repository, and none of the directories above is one"

var otherOwner = text.Pattern(`dubious ownership in repository at '(.*)'|unsafe repository \('(.*)' is owned by`)

// cannotOpen names the cause for which git found no repository that it would
// read in dir, from what git said.
func cannotOpen(dir, stderr string, err error) error {
	if m := otherOwner().FindStringSubmatch(stderr); m != nil {
		root := m[1] + m[2]
		return fault.New(fault.NotARepository, "the repository at %s belongs to another user, so git refuses to read it", text.Path(root)).
			Try("run it as that user or, if you trust the repository: git config --global --add safe.directory %s", text.Shell(root))
	}
	if info, missing := os.Stat(dir); dir != "" && (errors.Is(missing, fs.ErrNotExist) || missing == nil && !info.IsDir()) {
		return fault.New(fault.NotARepository, "there is no directory %s", text.Path(dir)).Try("check the path")
	}
	e := fault.New(fault.NotARepository, "%v", err)
	switch {
	case strings.Contains(stderr, "not a git repository (or any"):
		return fault.New(fault.NotARepository, NoRepository).Try("run it inside a git repository")
	case strings.Contains(stderr, "not a git repository") && os.Getenv("GIT_DIR") != "":
		return e.Try("unset GIT_DIR, or point it at a repository")
	case strings.Contains(stderr, "not a git repository"):
		return e.Try("the .git file here points at a repository that is gone; if it has moved, run git worktree repair in it")
	case strings.Contains(stderr, "repository extension"), strings.Contains(stderr, "Expected git repo version"):
		return e.Try("a newer git made this repository; install one")
	}
	return e.Try("mend what git reports, and run the command again")
}
