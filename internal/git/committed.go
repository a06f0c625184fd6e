package git

import (
	"context"
	"strings"
)

// CommittedPaths returns the path of every file in HEAD.
func (r *Repo) CommittedPaths(ctx context.Context) ([]string, error) {
	out, err := output(r.inRepo(ctx, "ls-tree", "-r", "-z", "--name-only", "--full-tree", "HEAD"), "")
	return records(out), err
}

// CommittedPathsWith returns the paths of the text files in HEAD that hold any of the phrases.
func (r *Repo) CommittedPathsWith(ctx context.Context, phrases ...string) ([]string, error) {
	args := []string{"grep", "-l", "-z", "-I", "-F", "--no-color", "--no-recurse-submodules"}
	for _, phrase := range phrases {
		args = append(args, "-e", phrase)
	}
	cmd := r.inRepo(ctx, append(args, "HEAD", "--")...)
	out, err := output(cmd, "")
	if saidNo(cmd) {
		return nil, nil
	}
	paths := records(out)
	for i, p := range paths {
		paths[i] = strings.TrimPrefix(p, "HEAD:")
	}
	return paths, err
}
