// Package target finds the change that the gate checks, from a flag, a CI event or
// the remote. A review of what is uncovered takes the same one.
package target

import (
	"cmp"
	"context"
	"strings"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/forge"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/text"
)

// upstream is the name under which a job in a fork has the target project's branches.
const upstream = "upstream"

// A Target is the change that the gate is to check.
type Target struct {
	capture.Selection
	InCI    bool
	Request bool // it is a pull or merge request, whose merge commit only CI has
}

// Find takes the base from the flag; else, in CI, from the event and, outside it, from
// the one stored for the branch; else from the remote's default branch. It never
// falls back to a base that would make the change empty.
func Find(ctx context.Context, repo *git.Repo, base, head string) (t Target, err error) {
	t.Selection = capture.Selection{Base: base, Head: head}
	t.InCI = forge.InCI()
	if t.InCI {
		t.Head = cmp.Or(head, "HEAD")
	}
	if base != "" {
		return t, nil
	}
	if !t.InCI {
		t.Base, err = StoredBase(ctx, repo, repo.BranchNamed(ctx, head))
		if err == nil && t.Base == "" {
			err = t.fromTrunk(ctx, repo, "")
		}
		return t, err
	}
	e, err := forge.ReadEvent()
	if err != nil {
		return t, noBase(err.Error())
	}
	switch {
	case e.Branch+e.Base != "":
		err = t.fromRequest(ctx, repo, e, head == "")
	case strings.Trim(e.Before, "0") != "":
		err = t.fromCommit(ctx, repo, e.Before)
	default:
		// Some events do not name the default branch, so the clone may have to.
		err = t.fromTrunk(ctx, repo, e.Trunk)
		if e.Pushed != "" && (e.Pushed == e.Trunk || t.Base == "origin/"+e.Pushed) {
			err = noBase("this job runs on " + e.Pushed + " itself, with no earlier commit to compare with")
		}
	}
	return t, err
}

func noBase(why string) *fault.Error {
	return fault.New(fault.NoBase, "the gate has no base: %s", why).Try("pass --base REF, the branch that this change will merge into")
}

func (t *Target) fromTrunk(ctx context.Context, repo *git.Repo, trunk string) (err error) {
	if c, err := repo.Lookup(ctx, "refs/remotes/origin/"+trunk); err != nil || c.ID != "" {
		t.Base = "origin/" + trunk
		return err
	}
	if t.Base, err = repo.DefaultBranch(ctx); err == nil && t.Base == "" {
		e := noBase("this clone does not show a remote's default branch")
		if repo.Shallow {
			return e.Try("%s; this clone is shallow, so first run: %s", e.Hint, git.Deepen)
		}
		return e.Try("%s; or record the default with: git remote set-head origin --auto", e.Hint)
	}
	return err
}

func (t *Target) fromCommit(ctx context.Context, repo *git.Repo, id string) error {
	c, err := repo.Lookup(ctx, id)
	t.Base = id
	switch {
	case err != nil || c.ID != "":
		return err
	case repo.Shallow:
		return fault.New(fault.Shallow, "this shallow clone lacks the base, %s", id).Try("check out with fetch-depth: 0 or GIT_DEPTH: 0, or deepen it with: %s", git.Deepen)
	}
	return fault.New(fault.NoBase, "this clone lacks the base, %s, as after a forced push", id).Try("run git fetch origin %s, or pass --base REF", id)
}

func (t *Target) fromRequest(ctx context.Context, repo *git.Repo, e forge.Event, checkedOut bool) error {
	t.Request = checkedOut
	tipName := "origin/" + e.Branch
	if e.InFork { // where origin's branch of that name is the author's own
		tipName = upstream + "/" + e.Branch
	}
	var head, theirs, tip, base git.Commit
	for _, c := range []struct {
		into *git.Commit
		name string
	}{{&head, t.Head}, {&theirs, e.Head}, {&tip, "refs/remotes/" + tipName}, {&base, e.Base}} {
		var err error
		if *c.into, err = repo.Lookup(ctx, c.name); err != nil {
			return err
		}
	}
	holds := func(c, ancestor git.Commit) bool {
		common, err := repo.MergeBase(ctx, ancestor, c)
		return err == nil && common.ID == ancestor.ID
	}
	// Some events check out the base, where every request would look empty.
	merged := len(head.Parents) == 2 && head.Parents[1] == e.Head
	if checkedOut && e.Head != "" && !merged && (theirs.ID == "" || !holds(head, theirs)) {
		return fault.New(fault.NoBase, "the checked-out commit does not hold the request's head, %s", e.Head).
			Try("check out the request, or fetch it and pass --head %s", e.Head)
	}
	switch {
	case tip.ID != "" && (base.ID == "" || holds(tip, base)):
		t.Base = tipName
	case e.InFork && e.BaseIsFork:
		return noBase("this job runs in a fork, and lacks the tip of the target project's "+e.Branch).
			Try("fetch it first: git fetch %s %s", text.Shell(e.TargetURL), text.Shell("+refs/heads/"+e.Branch+":refs/remotes/"+tipName))
	case merged:
		return t.fromCommit(ctx, repo, head.Parents[0])
	case e.Base == "", e.BaseIsFork && e.Branch != "":
		// The author chooses where a branch starts, so the policy cannot come from there.
		return noBase("this clone lacks the tip of "+e.Branch+", which holds the policy").
			Try("fetch it first: git fetch origin %s", text.Shell("+refs/heads/"+e.Branch+":refs/remotes/origin/"+e.Branch))
	default:
		return t.fromCommit(ctx, repo, e.Base)
	}
	return nil
}
