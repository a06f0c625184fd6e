package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A ReflogEntry is one move of a ref.
type ReflogEntry struct {
	Ref     string // its whole name
	Commit  string
	Time    time.Time
	Subject string // such as "branch: Created from HEAD"
}

// Reflog returns the moves of a ref, oldest first. Git keeps them through a rename,
// and drops them with the branch. There are none where it keeps no log.
func (r *Repo) Reflog(ctx context.Context, ref string) []ReflogEntry {
	return r.reflog(ctx, "--end-of-options", ref)
}

// Renames returns the moves with which any branch lost a name.
func (r *Repo) Renames(ctx context.Context, ref string) []ReflogEntry {
	return r.reflog(ctx, "--fixed-strings", "--grep-reflog=Branch: renamed "+ref+" to ", "--branches")
}

func (r *Repo) reflog(ctx context.Context, which ...string) []ReflogEntry {
	args := slices.Concat([]string{"log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gD %gs"}, which, []string{"--"})
	out, _ := output(r.inRepo(ctx, args...), "") // a branch with no commit is an error to git
	var entries []ReflogEntry
	for line := range strings.SplitSeq(out, "\n") {
		commit, rest, _ := strings.Cut(line, " ")
		selector, subject, _ := strings.Cut(rest, " ")
		ref, date, _ := strings.Cut(strings.TrimSuffix(selector, "}"), "@{")
		if seconds, err := strconv.ParseInt(date, 10, 64); err == nil {
			entries = append(entries, ReflogEntry{Ref: ref, Commit: commit, Time: time.Unix(seconds, 0), Subject: subject})
		}
	}
	slices.Reverse(entries)
	return entries
}

// FullName returns the ref that a revision is, such as "refs/heads/topic", or "" if
// it is a commit by any other name. HEAD is the branch that is checked out.
func (r *Repo) FullName(ctx context.Context, rev string) string {
	out, _ := output(r.inRepo(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", rev), "") // an error is no ref
	if !strings.HasPrefix(out, "refs/") {
		return ""
	}
	return out
}

const authorshipFormat = "%ae %at %s"

// Authorships returns the author, the author's date and the subject of the latest
// commits of a history, newest first. An amend or a rebase keeps those.
func (r *Repo) Authorships(ctx context.Context, head Commit, most int) []string {
	out, _ := output(r.inRepo(ctx, "rev-list", "--no-commit-header", "--max-count="+strconv.Itoa(most), "--format="+authorshipFormat, head.ID, "--"), "")
	return strings.Split(out, "\n")
}

// BranchAt returns a branch whose tip is a commit, the preferred one if it is, or "".
func (r *Repo) BranchAt(ctx context.Context, c Commit, preferred string) string {
	out, _ := output(r.inRepo(ctx, "for-each-ref", "--points-at", c.ID, "--format=%(refname:lstrip=2)", "refs/heads"), "") // an error is no branch
	branches := strings.Split(out, "\n")
	if slices.Contains(branches, preferred) {
		return preferred
	}
	return branches[0]
}
