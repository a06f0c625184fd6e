package git

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
)

// A Commit is the header of a commit. The zero value means that there is none.
type Commit struct {
	ID, Tree string
	Parents  []string // as recorded, even where a shallow clone lacks them
}

// Short returns the commit's id as a message shows it.
func (c Commit) Short() string { return text.Head(c.ID, 10) }

// Lookup returns the commit that an id or a ref names, or the zero Commit.
func (r *Repo) Lookup(ctx context.Context, name string) (c Commit, err error) {
	if name == "" || strings.ContainsAny(name, "\r\n\x00") {
		return c, nil
	}
	err = r.Objects(ctx, []string{name + "^{commit}"}, func(_ int, o Object) error {
		data, err := o.Head(64 << 10)
		header, _, _ := strings.Cut(string(data), "\nauthor ")
		for line := range strings.SplitSeq(header, "\n") {
			switch field, value, _ := strings.Cut(line, " "); field {
			case "tree":
				c.ID, c.Tree = o.ID, value
			case "parent":
				c.Parents = append(c.Parents, value)
			}
		}
		return err
	})
	return c, err
}

// plainRevision is one that the object reader can resolve, which saves a
// process. Others, such as "@{upstream}", can end the reader.
var plainRevision = text.Pattern(`^\w[\w./~^-]*$`)

// Resolve returns the commit that a revision of the user's names.
func (r *Repo) Resolve(ctx context.Context, rev string) (Commit, error) {
	id := rev
	if !plainRevision().MatchString(rev) {
		// An error here is a revision that git cannot parse, which is reported below.
		id, _ = output(r.inRepo(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", rev), "")
	}
	c, err := r.Lookup(ctx, id)
	if err != nil || c.ID != "" {
		return c, err
	}
	hint := "check the name with git branch --all, and fetch it if it is on the remote"
	if strings.Contains(rev, "..") {
		hint = "give the two ends of a range apart: --base REF --head REV"
	} else if r.Shallow {
		hint = "this clone is shallow; fetch the history with: " + Deepen
	}
	return c, fault.New(fault.BadRevision, "%s is not a commit in this repository", text.Path(rev)).Try("%s", hint)
}

// Branch returns the name of the checked-out branch, or "".
func (r *Repo) Branch(ctx context.Context) string {
	ref, _ := output(r.inRepo(ctx, "symbolic-ref", "--quiet", "HEAD"), "") // a detached HEAD is an error to git
	return strings.TrimPrefix(ref, "refs/heads/")
}

// Deepen is the command that gives a shallow clone all its history and branches.
const Deepen = "git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'"

// MergeBase returns the best common ancestor of two commits, or the zero Commit.
func (r *Repo) MergeBase(ctx context.Context, a, b Commit) (Commit, error) {
	if a.ID == b.ID || slices.Contains(b.Parents, a.ID) {
		return a, nil
	}
	cmd := r.inRepo(ctx, "merge-base", a.ID, b.ID)
	id, err := output(cmd, "")
	if err != nil && !saidNo(cmd) {
		return Commit{}, err
	}
	return r.Lookup(ctx, id)
}

// Between returns the ids of up to a thousand commits in to and not in from.
func (r *Repo) Between(ctx context.Context, from, to Commit) ([]string, error) {
	if from.ID == to.ID {
		return nil, nil
	}
	out, err := output(r.inRepo(ctx, "rev-list", "--max-count=1000", to.ID, "^"+from.ID, "--"), "")
	return strings.Fields(out), err
}

// Messages returns the messages of the latest commits in to and not in from,
// oldest first, without merges.
func (r *Repo) Messages(ctx context.Context, from, to Commit, most int) ([]string, error) {
	return r.describeCommits(ctx, "%B", from, to, most)
}

// AuthorshipsBetween is [Repo.Messages] for each commit's author, date and subject.
func (r *Repo) AuthorshipsBetween(ctx context.Context, from, to Commit, most int) ([]string, error) {
	authorships, err := r.describeCommits(ctx, authorshipFormat, from, to, most)
	for i := range authorships {
		authorships[i] = strings.TrimSpace(authorships[i])
	}
	return authorships, err
}

func (r *Repo) describeCommits(ctx context.Context, format string, from, to Commit, most int) ([]string, error) {
	args := []string{"rev-list", "--no-merges", "--topo-order", "--reverse", "--max-count=" + strconv.Itoa(most),
		"--no-commit-header", "--encoding=UTF-8", "--format=" + format + "%x00", to.ID}
	if from.ID != "" {
		args = append(args, "^"+from.ID)
	}
	out, err := output(r.inRepo(ctx, append(args, "--")...), "")
	return records(out), err
}

// DefaultBranch returns the remote's default branch as a revision, such as
// "origin/main", or "" if this clone does not show which it is.
func (r *Repo) DefaultBranch(ctx context.Context) (string, error) {
	out, err := output(r.inRepo(ctx, "for-each-ref", "--format=%(refname) %(symref)",
		"refs/remotes/*/HEAD", "refs/remotes/*/main", "refs/remotes/*/master"), "")
	if err != nil {
		return "", err
	}
	heads, guesses := make(map[string]string), make(map[string][]string)
	for line := range strings.Lines(strings.ReplaceAll(out, "refs/remotes/", "")) {
		f := strings.Fields(line)
		if remote, _, _ := strings.Cut(f[0], "/"); len(f) == 2 {
			heads[remote], guesses[remote] = f[1], append(guesses[remote], f[1])
		} else {
			guesses[remote] = append(guesses[remote], f[0])
		}
	}
	for remote, branches := range guesses {
		switch {
		case remote != "origin" && len(guesses) > 1:
		case heads[remote] != "":
			return heads[remote], nil
		case len(branches) == 1:
			return branches[0], nil
		}
	}
	return "", nil
}
