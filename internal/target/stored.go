package target

import (
	"context"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/text"
)

// baseKey is where git's config holds a branch's base. Git moves it with the
// branch, and removes it with the branch.
func baseKey(branch string) string { return "branch." + branch + ".agyReviewBase" }

// StoredBase returns the base that was stored for a branch, or "".
func StoredBase(ctx context.Context, repo *git.Repo, branch string) (string, error) {
	if branch == "" {
		return "", nil
	}
	base := repo.Config(ctx, baseKey(branch))
	if base == "" {
		return "", nil
	}
	if err := checkBase(ctx, repo, branch, base); err != nil {
		return "", fault.New(fault.NoBase, "the base stored for %s is of no use: %v", text.Path(branch), err).
			Try("on that branch, store another with agy-review hook base REF, or go back to the default with agy-review hook base --unset")
	}
	return base, nil
}

// StoreBase makes base the one that a branch is gated against, outside CI. An
// empty base removes it.
func StoreBase(ctx context.Context, repo *git.Repo, branch, base string) error {
	if base != "" {
		if err := checkBase(ctx, repo, branch, base); err != nil {
			return err
		}
	}
	return repo.SetConfig(ctx, baseKey(branch), base)
}

// checkBase refuses a base that is no commit, or one that would move with the
// branch and so hide its work.
func checkBase(ctx context.Context, repo *git.Repo, branch, base string) error {
	if _, err := repo.Resolve(ctx, base); err != nil {
		return err
	}
	start := relativePart().ReplaceAllString(base, "")
	if start == "" || start == "HEAD" || start == "@" || repo.BranchNamed(ctx, start) == branch {
		return fault.New(fault.Usage, "%s moves with the branch itself", text.Path(base)).Try("give the branch that it will merge into")
	}
	return nil
}

// relativePart is the end of a revision such as HEAD~2 or topic@{1}.
var relativePart = text.Pattern(`([~^]|@\{).*`)
