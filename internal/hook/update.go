package hook

import (
	"cmp"
	"os"
	"strings"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
)

// A Push is what git is about to send.
type Push struct {
	Remote  string // its name, or the URL that was given in place of one
	URL     string
	Updates []Update
}

// An Update moves one ref of the remote.
type Update struct {
	Source string // what is pushed, as the user named it
	New    string // its id, or "" for a deletion
	Ref    string // on the remote
	Old    string // the id that it has there, or "" if it is new
}

// ReadPush parses what git gives a pre-push hook: two arguments, and a line for each ref.
func ReadPush(remote, url, lines string) (Push, error) {
	push := Push{Remote: remote, URL: url}
	for line := range strings.Lines(lines) {
		fields := strings.Fields(line)
		// The source may hold spaces, as HEAD@{1 day ago} does.
		n := len(fields) - 3
		if n < 1 {
			return Push{}, fault.New(fault.Usage, "git did not write this line: %s", text.Path(strings.TrimSpace(line))).
				Try("pass on the hook's standard input as it is")
		}
		push.Updates = append(push.Updates, Update{
			Source: strings.Join(fields[:n], " "),
			New:    idOrNone(fields[n]),
			Ref:    fields[n+1],
			Old:    idOrNone(fields[n+2]),
		})
	}
	return push, nil
}

func idOrNone(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// PreCommitPush returns the one update that the pre-commit framework tells of. Run
// by hand, it tells of none, and the checked-out commit stands for it.
func PreCommitPush() Push {
	remote := cmp.Or(os.Getenv("PRE_COMMIT_REMOTE_NAME"), "origin")
	source := cmp.Or(os.Getenv("PRE_COMMIT_LOCAL_BRANCH"), "HEAD")
	return Push{
		Remote: remote,
		URL:    cmp.Or(os.Getenv("PRE_COMMIT_REMOTE_URL"), remote),
		Updates: []Update{{
			Source: source,
			New:    cmp.Or(os.Getenv("PRE_COMMIT_TO_REF"), source), // unset if the push holds the first commit
			Ref:    cmp.Or(os.Getenv("PRE_COMMIT_REMOTE_BRANCH"), branchPrefix+"HEAD"),
		}},
	}
}

const (
	branchPrefix = "refs/heads/"
	reviewPrefix = "refs/for/" // Gerrit's and Gitea's way to ask for a merge
)

// isChange reports whether an update offers work, as a tag or a deletion does not.
func (u Update) isChange() bool {
	return u.New != "" && (strings.HasPrefix(u.Ref, branchPrefix) || strings.HasPrefix(u.Ref, reviewPrefix))
}
