package capture

import (
	"context"

	"github.com/agy-review/agy-review/receipt"
)

// maxCommits bounds [Change.Commits], which keeps the latest.
const maxCommits = 1000

// Commits names the change's commits, oldest first, by digests that an amend or a
// rebase keeps. Merges are not among them. All callers share the one list.
func (c *Change) Commits(ctx context.Context) ([]string, error) {
	if c.From.ID == c.To.ID {
		return nil, nil
	}
	if known := c.commits.Load(); known != nil {
		return *known, nil
	}
	commits, err := c.repo.AuthorshipsBetween(ctx, c.From, c.To, maxCommits)
	if err != nil {
		return nil, err
	}
	for i, authorship := range commits {
		commits[i] = receipt.Digest(authorship)[:16]
	}
	c.commits.Store(&commits)
	return commits, nil
}
