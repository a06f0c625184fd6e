package hook

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/agy-review/agy-review/internal/git"
)

// call is the whole of the installed hook's work, so that an upgrade reaches it.
const call = `agy-review hook pre-push "$@"`

// Script is the file that init writes.
const Script = "#!/bin/sh\nexec " + call + "\n"

// An Installation is what stands where git looks for the pre-push hook.
type Installation struct {
	Problem string // "" if a push runs this package
	Fix     string
}

// Installed examines the repository's pre-push hook.
func Installed(ctx context.Context, repo *git.Repo) (Installation, error) {
	dir, err := repo.HooksDir(ctx)
	if err != nil {
		return Installation{}, err
	}
	var found Installation
	path := filepath.Join(dir, "pre-push")
	info, err := os.Stat(path)
	if err != nil {
		found.Problem = "there is none, so a push is not gated and takes no receipts along"
		found.Fix = "run agy-review init --hook"
		return found, nil //nolint:nilerr // a hook that git cannot find is the finding
	}
	script := read(path)
	switch {
	case info.Mode()&0o100 == 0 && runtime.GOOS != "windows":
		found.Problem = "it is not executable, so git ignores it"
		found.Fix = `run chmod +x "$(git rev-parse --git-path hooks/pre-push)"`
	case strings.Contains(script, "agy-review hook pre-push"), isManaged(repo, script):
	case strings.Contains(script, "agy-review gate"):
		found.Problem = "it runs the gate itself, so it publishes every receipt, and no upgrade reaches it"
		found.Fix = "delete it and run agy-review init --hook; or, to keep your own lines, replace the rest with: " + call
	default:
		found.Problem = "it does not seem to run agy-review"
		found.Fix = "add this to it, before anything that reads its input: " + call + " || exit"
	}
	return found, nil
}

// isManaged reports whether a script hands over to pre-commit or husky, whose own
// settings run agy-review.
func isManaged(repo *git.Repo, script string) bool {
	if strings.Contains(script, "pre-commit") {
		return strings.Contains(read(filepath.Join(repo.Root, ".pre-commit-config.yaml")), "agy-review-gate")
	}
	return strings.Contains(script, `/h"`) && strings.Contains(read(filepath.Join(repo.Root, ".husky", "pre-push")), "agy-review hook pre-push")
}

// read returns a file's text without its comments. One that cannot be read has none.
func read(path string) string {
	data, _ := os.ReadFile(path)
	var code strings.Builder
	for line := range strings.Lines(string(data)) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			code.WriteString(line)
		}
	}
	return code.String()
}
