package history

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/receipt"
)

// detached names all work that is on no ref. Its commits tell one line from another.
const detached = "HEAD"

// reflogLife is how long git is sure to keep a move of a ref, by default.
const reflogLife = 30 * 24 * time.Hour

// A LineName is a line of work, as git shows it now.
type LineName struct {
	refs  []string // its name, and then those that it had before
	birth string   // the move that made it, so that a new branch of an old name is a new line
	mark  Mark
	owns  func(ref string, stored Mark) bool
}

// A Mark is where a line stood when its history was stored.
type Mark struct {
	Move string    `json:"move"` // a digest of its ref's latest move or, with no ref, of its commit's authorship
	Time time.Time `json:"time"`
}

// Ref returns the whole name of the line's ref, or "HEAD" if it has none.
func (n LineName) Ref() string { return n.refs[0] }

// Branch returns the line's name if it is a branch, and otherwise "".
func (n LineName) Branch() string {
	if branch, ok := strings.CutPrefix(n.Ref(), "refs/heads/"); ok {
		return branch
	}
	return ""
}

// Had reports whether the line has, or once had, a branch name.
func (n LineName) Had(branch string) bool { return slices.Contains(n.refs, "refs/heads/"+branch) }

func (n LineName) key(ref string) string { return receipt.Digest(ref, "\n", n.birth) }

// branchOf returns a ref as the index names it, where detached work has no name.
func branchOf(ref string) string {
	if ref == detached {
		return ""
	}
	return strings.TrimPrefix(ref, "refs/heads/")
}

// NameLine returns the line of work that a selection is of: the ref that it ends
// at, or else the branch that is checked out.
func NameLine(ctx context.Context, repo *git.Repo, s capture.Selection, checkout string) LineName {
	end := cmp.Or(s.Head, s.Commit)
	if end != "" {
		if ref := repo.FullName(ctx, end); ref != "" {
			return nameRef(ctx, repo, ref)
		}
	}
	head, _ := repo.Lookup(ctx, "HEAD") // a branch with no commit is a line too
	commit := head
	if end != "" {
		commit, _ = repo.Resolve(ctx, end) // capturing the change reports a bad revision
	}
	if checkout == "" {
		return nameDetached(ctx, repo, commit)
	}
	if common, _ := repo.MergeBase(ctx, commit, head); common.ID != commit.ID {
		return nameDetached(ctx, repo, commit) // it is no commit of this branch
	}
	return nameRef(ctx, repo, "refs/heads/"+checkout)
}

// OfAnotherBranch returns a test for a review that was run here for another branch
// than a selection's, as of an experiment that was never committed.
func OfAnotherBranch(ctx context.Context, repo *git.Repo, s capture.Selection) func(id string) bool {
	name := NameLine(ctx, repo, s, repo.Branch(ctx))
	reviews := In(store.In(repo.CommonDir))
	return func(id string) bool {
		review, _ := reviews.Find(id) // one from elsewhere names no branch
		branch, named := strings.CutPrefix(review.Next.Line, "refs/heads/")
		return named && name.Branch() != "" && !name.Had(branch)
	}
}

func nameRef(ctx context.Context, repo *git.Repo, ref string) LineName {
	name := LineName{refs: []string{ref}, mark: Mark{Time: time.Now()}}
	var moves []string
	for _, entry := range repo.Reflog(ctx, ref) {
		// A move is kept as a digest, since a commit's subject may hold a secret.
		move := receipt.Digest(entry.Commit, " ", entry.Time.UTC().Format(time.RFC3339), " ", entry.Subject)
		if strings.HasPrefix(entry.Subject, "branch: Created") || strings.HasPrefix(entry.Subject, "Branch: copied") {
			name.birth = move
			name.refs = name.refs[:1]
		}
		if names, renamed := strings.CutPrefix(entry.Subject, "Branch: renamed "); renamed {
			name.refs = append(name.refs, strings.Fields(names)[0])
		}
		moves = append(moves, move)
		name.mark.Move = move
	}
	name.owns = func(storedAs string, stored Mark) bool {
		if stored.Move == "" || moves == nil || time.Since(stored.Time) > reflogLife {
			return true // the log cannot tell
		}
		// Two branches that were made in one second can have the same log.
		if stored.Move == name.birth && storedAs == ref && len(name.refs) == 1 {
			return !slices.ContainsFunc(repo.Renames(ctx, ref), func(e git.ReflogEntry) bool { return e.Time.Unix() >= stored.Time.Unix() })
		}
		return slices.Contains(moves, stored.Move)
	}
	return name
}

// nameDetached takes work on no ref for the same line while the commit that was
// reviewed is among its latest, even if it was amended or rebased.
func nameDetached(ctx context.Context, repo *git.Repo, head git.Commit) LineName {
	const recent = 20
	commits := repo.Authorships(ctx, head, recent)
	return LineName{
		refs: []string{detached},
		mark: Mark{Move: receipt.Digest(commits[0]), Time: time.Now()},
		owns: func(_ string, stored Mark) bool {
			return slices.ContainsFunc(commits, func(commit string) bool { return receipt.Digest(commit) == stored.Move })
		},
	}
}
