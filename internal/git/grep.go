package git

import (
	"context"
	"strings"
)

// A Search is a literal text to look for in a tree.
type Search struct {
	Text string
	Word bool   // only as a whole word
	In   string // a file or a directory of the tree, from its root; "." for all of it
}

// smallWindows keeps git from mapping all of a large pack, and from keeping much of it.
var smallWindows = []string{"core.packedGitWindowSize=4m", "core.packedGitLimit=12m", "core.deltaBaseCacheLimit=8m"}

// Grep returns the regular files of a tree whose bytes hold a text. Complete is
// false if git could not read some, as in a partial clone.
func (r *Repo) Grep(ctx context.Context, tree string, s Search) (paths []string, complete bool, err error) {
	args := []string{"--literal-pathspecs", "grep", "--files-with-matches", "--null", "--text", "--fixed-strings"}
	if s.Word {
		args = append(args, "--word-regexp")
	}
	cmd := r.isolated(ctx, smallWindows, append(args, "-e", s.Text, tree, "--", s.In)...)
	out, complaints, err := run(cmd, "")
	if err != nil && !saidNo(cmd) {
		return nil, false, err
	}
	for _, record := range records(out) {
		paths = append(paths, strings.TrimPrefix(record, tree+":"))
	}
	return paths, complaints == "", nil
}
