package hook

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/target"
	"github.com/agy-review/agy-review/internal/text"
)

// A destination is the remote that is pushed to, as far as this clone knows it.
type destination struct {
	repo    *git.Repo
	url     string
	name    string   // of the remote that has the URL, or ""
	remotes []string // every remote's name
	trunk   string   // the default branch, such as origin/main, or ""
}

func findDestination(ctx context.Context, repo *git.Repo, push Push) (destination, error) {
	urls := repo.RemoteURLs(ctx)
	d := destination{repo: repo, url: push.URL, remotes: slices.Sorted(maps.Keys(urls))}
	for _, name := range d.remotes {
		if name == push.Remote || d.name == "" && slices.Contains(urls[name], push.Remote) {
			d.name = name
		}
	}
	trunk, err := repo.DefaultBranch(ctx)
	d.trunk = trunk
	return d, err
}

// split divides a name such as origin/main. For a local branch, the remote is "".
func (d destination) split(name string) (remote, branch string) {
	for _, remote := range d.remotes {
		if branch, ok := strings.CutPrefix(name, remote+"/"); ok {
			return remote, branch
		}
	}
	return "", name
}

// isTrunk reports whether an update moves a branch with the default one's name.
func (d destination) isTrunk(u Update) bool {
	_, trunk := d.split(d.trunk)
	return u.Ref == branchPrefix+trunk
}

// ownBranch returns the local branch whose settings apply to an update, or "". A
// draft or a stacked branch that is pushed on to the default branch is neither.
func (d destination) ownBranch(ctx context.Context, u Update) string {
	branch := d.repo.BranchNamed(ctx, u.Source)
	if d.isTrunk(u) && u.Ref != branchPrefix+branch {
		return ""
	}
	return branch
}

// head names what is pushed. A branch's name lets the gate's remedy see the fix
// that is committed next, which a commit's id would not.
func (d destination) head(ctx context.Context, u Update, pushed git.Commit) string {
	branch := d.repo.BranchNamed(ctx, u.Source)
	if branch == "" {
		return pushed.ID
	}
	for _, name := range []string{branch, branchPrefix + branch} { // a tag may hide the first
		c, err := d.repo.Resolve(ctx, name)
		if err == nil && c.ID == pushed.ID && d.repo.BranchNamed(ctx, name) == branch {
			return name
		}
	}
	return pushed.ID
}

// base returns what an update is gated against. It is "" only if the remote is empty.
func (d destination) base(ctx context.Context, u Update) (string, error) {
	if base := os.Getenv("AGY_REVIEW_BASE"); base != "" {
		return base, nil
	}
	if asked, ok := strings.CutPrefix(u.Ref, reviewPrefix); ok {
		return d.askedBase(ctx, asked)
	}
	stored, err := target.StoredBase(ctx, d.repo, d.ownBranch(ctx, u))
	if err != nil || stored != "" {
		return stored, err
	}
	if d.trunk == "" {
		return d.baseFromRemote(ctx)
	}
	remote, _ := d.split(d.trunk)
	if !d.isTrunk(u) || remote != d.name {
		return d.trunk, nil
	}
	// A push or a pull by URL leaves the remote-tracking branch behind.
	tracked, err := d.repo.Lookup(ctx, "refs/remotes/"+d.trunk)
	if err != nil || tracked.ID == u.Old {
		return d.trunk, err
	}
	old, err := d.repo.Lookup(ctx, u.Old)
	return cmp.Or(old.ID, d.trunk), err
}

// askedBase returns the branch that refs/for/ names. Options may follow it after a
// percent sign, and a topic after a slash.
func (d destination) askedBase(ctx context.Context, asked string) (string, error) {
	asked, _, _ = strings.Cut(strings.TrimPrefix(asked, branchPrefix), "%")
	trunkRemote, _ := d.split(d.trunk)
	for _, remote := range []string{d.name, trunkRemote} {
		for branch := asked; branch != path.Dir(branch); branch = path.Dir(branch) {
			tip, err := d.repo.Lookup(ctx, "refs/remotes/"+remote+"/"+branch)
			if err != nil || tip.ID != "" {
				return remote + "/" + branch, err
			}
		}
	}
	return "", fault.New(fault.NoBase, "this clone lacks the remote's branch %s, which the push asks to merge into", text.Path(asked)).
		Try("fetch it, or push with AGY_REVIEW_BASE=REF")
}

// baseFromRemote is for a clone that shows no default branch, as before the first push.
func (d destination) baseFromRemote(ctx context.Context) (string, error) {
	branches, err := d.repo.RemoteRefs(ctx, d.url, branchPrefix)
	if err != nil {
		return "", err
	}
	// With ref_prefix, receipts may be branches.
	maps.DeleteFunc(branches, func(ref, _ string) bool { return text.IsUUID(path.Base(ref)) })
	if len(branches) == 0 {
		return "", nil
	}
	id := cmp.Or(branches[branchPrefix+"main"], branches[branchPrefix+"master"])
	if len(branches) == 1 {
		id = slices.Collect(maps.Values(branches))[0]
	}
	tip, err := d.repo.Lookup(ctx, id)
	if err != nil || tip.ID != "" {
		return tip.ID, err
	}
	remote := text.Shell(cmp.Or(d.name, "origin"))
	return "", fault.New(fault.NoBase, "the push has no base: this clone does not show the remote's default branch").
		Try("run git fetch %[1]s && git remote set-head %[1]s --auto, or store a base with agy-review hook base REF", remote)
}

// sources returns the remotes that may hold a teammate's receipts: the one that is
// pushed to and, for a fork, the base's.
func (d destination) sources(base string) []string {
	pushed := cmp.Or(d.name, d.url)
	remote, _ := d.split(base)
	return slices.Compact([]string{pushed, cmp.Or(remote, pushed)})
}
