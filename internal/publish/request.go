package publish

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/forge"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/target"
	"github.com/agy-review/agy-review/internal/text"
)

// A request is a pull or merge request, and the way to it.
type request struct {
	forge.Request
	client forge.Client
	remote string
}

// findRequest reads the request with a number, else the CI job's, else the branch's.
func findRequest(ctx context.Context, repo *git.Repo, remote string, number int) (request, error) {
	remote = cmp.Or(remote, "origin")
	client, err := forge.Connect(repo.RemoteURL(ctx, remote), os.Getenv)
	if err != nil {
		return request{}, err
	}
	number = cmp.Or(number, forge.JobRequest())
	if number == 0 {
		number, err = branchRequest(ctx, client, pushedNames(ctx, repo, repo.Branch(ctx)))
		if err != nil {
			return request{}, err
		}
	}
	found, err := client.Request(ctx, number)
	return request{Request: found, client: client, remote: remote}, err
}

func branchRequest(ctx context.Context, client forge.Client, names []string) (int, error) {
	const hint = "give its number with --pr"
	for _, branch := range names {
		numbers, err := client.Numbers(ctx, branch)
		switch {
		case err != nil:
			return 0, err
		case len(numbers) == 1:
			return numbers[0], nil
		case len(numbers) > 1:
			return 0, fault.New(fault.NoRequest, "%s has several open requests: %v", text.Path(branch), numbers).Try(hint)
		}
	}
	return 0, fault.New(fault.NoRequest, "no open request was found for what is checked out").Try(hint)
}

// pushedNames returns the names that a local branch may have on the forge: its own,
// and that of the branch that it tracks.
func pushedNames(ctx context.Context, repo *git.Repo, branch string) []string {
	if branch == "" {
		return nil
	}
	tracked := strings.TrimPrefix(repo.Config(ctx, "branch."+branch+".merge"), "refs/heads/")
	if tracked == "" || tracked == branch {
		return []string{branch}
	}
	return []string{branch, tracked}
}

// base returns the revision that the request will merge into: the target's tip,
// unless the clone's copy of that is older than the commit that the forge names.
func (r request) base(ctx context.Context, repo *git.Repo) (string, error) {
	if forge.InCI() && forge.JobRequest() == r.Number { // the same as the job's gate
		aim, err := target.Find(ctx, repo, "", r.Head)
		return aim.Base, err
	}
	tracking := r.remote + "/" + r.Target
	tip, err := repo.Lookup(ctx, "refs/remotes/"+tracking)
	if err != nil {
		return "", err
	}
	named, err := repo.Lookup(ctx, r.Base)
	if err != nil {
		return "", err
	}
	switch {
	case tip.ID != "" && (named.ID == "" || holds(ctx, repo, tip, named)):
		return tracking, nil
	case named.ID != "":
		return named.ID, nil
	}
	return "", fault.New(fault.NoBase, "this clone lacks %s, which request %d will merge into", text.Path(r.Target), r.Number).
		Try("run: git fetch %s %s", text.Shell(r.remote), text.Shell("+refs/heads/"+r.Target+":refs/remotes/"+tracking))
}

// holds reports whether a commit is, or descends from, another.
func holds(ctx context.Context, repo *git.Repo, c, ancestor git.Commit) bool {
	common, err := repo.MergeBase(ctx, ancestor, c)
	return err == nil && common.ID == ancestor.ID
}
