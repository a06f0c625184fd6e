package git

import (
	"bufio"
	"context"
	"os"
	"slices"
	"strings"
)

// BranchNamed returns the local branch that a revision names, or "". HEAD, and an
// empty revision, name the one that is checked out.
func (r *Repo) BranchNamed(ctx context.Context, rev string) string {
	if rev == "" || rev == "HEAD" || rev == "@" {
		return r.Branch(ctx)
	}
	// What is no ref prints nothing.
	ref, _ := output(r.inRepo(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", rev), "")
	branch, ok := strings.CutPrefix(ref, "refs/heads/")
	if !ok {
		return ""
	}
	return branch
}

// SetConfig writes a value into the repository's git config. An empty one removes the key.
func (r *Repo) SetConfig(ctx context.Context, key, value string) error {
	args := []string{"config", "--local", "--replace-all", "--", key, value}
	if value == "" {
		if r.Config(ctx, key) == "" {
			return nil
		}
		args = []string{"config", "--local", "--unset-all", "--", key}
	}
	_, err := output(r.inRepo(ctx, args...), "")
	return err
}

// RemoteURLs returns the addresses of each remote, for fetching and for pushing.
func (r *Repo) RemoteURLs(ctx context.Context) map[string][]string {
	out, _ := output(r.inRepo(ctx, "config", "-z", "--get-regexp", `^remote\..*\.(push)?url$`), "") // none is an error to git
	urls := make(map[string][]string)
	for _, record := range records(out) {
		key, url, _ := strings.Cut(record, "\n")
		name := key[len("remote."):strings.LastIndex(key, ".")]
		urls[name] = append(urls[name], url)
	}
	return urls
}

// Edits returns what each commit changed, for up to a thousand that some arguments
// of rev-list select. A merge counts for nothing.
func (r *Repo) Edits(ctx context.Context, selection ...string) ([]Delta, error) {
	args := slices.Concat([]string{"rev-list", "--max-count=1000", "--no-merges"}, selection, []string{"--"})
	commits, err := output(r.inRepo(ctx, args...), "")
	if err != nil || commits == "" {
		return nil, err
	}
	out, err := output(r.inRepo(ctx, "diff-tree", "--stdin", "--root", "--no-commit-id", "-r", "-z", "--raw", "--no-abbrev",
		"--no-renames", "--ignore-submodules=none", "-O"+os.DevNull), commits+"\n")
	if err != nil {
		return nil, err
	}
	return readRaw(bufio.NewReader(strings.NewReader(out)))
}
