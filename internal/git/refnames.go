package git

import (
	"context"
	"strings"
)

// RefNames returns the short names of the branches and tags of the repository
// that holds the current directory.
func RefNames(ctx context.Context) ([]string, error) {
	args := []string{"for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes", "refs/tags"}
	out, err := output(command(ctx, nil, args), "")
	if out == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSpace(out), "\n"), err
}
