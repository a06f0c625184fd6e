// Package hook is git's pre-push hook. It gates each branch that is pushed, and then
// publishes the receipts of that work, and no others.
package hook

import (
	"cmp"
	"context"
	"strings"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/gate"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
)

// modeKey is the setting, in git's config, that may let a failing push through.
const modeKey = "agy-review.hook"

// A Console shows the user what the hook finds.
type Console interface {
	Gate(result.Gate) // all but its error
	Problem(*fault.Error)
	Note(string)
	Tell(string)
}

// A work is one branch of a push, and how it fared.
type work struct {
	Update
	commit     git.Commit
	base, head string // as the gate takes them; there is no base on an empty remote
	warnOnly   bool
}

// PrePush returns an error if the push is to be refused.
func PrePush(ctx context.Context, push Push, console Console) error {
	repo, err := git.Open(ctx, "")
	if err != nil {
		return err
	}
	defer repo.Close()
	to, err := findDestination(ctx, repo, push)
	if err != nil {
		return err
	}
	works, err := checkAll(ctx, to, push.Updates, console)
	if err != nil {
		return err
	}
	for _, w := range works {
		err := publish(ctx, to, w, console)
		if err := w.excuse(ctx, err, console); err != nil {
			return err
		}
	}
	return nil
}

// checkAll gates every branch, so that one push shows all that fails. It returns
// those that have receipts to publish.
func checkAll(ctx context.Context, to destination, updates []Update, console Console) ([]work, error) {
	var works []work
	var refusal error
	for _, u := range updates {
		if !u.isChange() {
			continue
		}
		w, err := newWork(ctx, to, u)
		if err == nil {
			err = w.check(ctx, to, console)
		}
		if err == nil || failedGate(ctx, err) {
			works = append(works, w)
		}
		err = w.excuse(ctx, err, console)
		if err != nil && refusal != nil {
			console.Problem(fault.From(ctx, refusal))
		}
		refusal = cmp.Or(err, refusal)
	}
	if failedGate(ctx, refusal) {
		console.Note("a stacked branch needs its base stored: agy-review hook base REF; a draft can go with: git -c " + modeKey + "=warn push")
	}
	return works, refusal
}

func newWork(ctx context.Context, to destination, u Update) (work, error) {
	w := work{Update: u}
	var err error
	w.warnOnly, err = warnsOnly(ctx, to.repo, to.ownBranch(ctx, u))
	if err != nil {
		return w, err
	}
	w.commit, err = to.repo.Resolve(ctx, u.New)
	if err != nil {
		return w, err
	}
	w.head = to.head(ctx, u, w.commit)
	w.base, err = to.base(ctx, u)
	return w, err
}

// warnsOnly reads the branch's setting, or else the general one.
func warnsOnly(ctx context.Context, repo *git.Repo, branch string) (bool, error) {
	keys := []string{modeKey}
	if branch != "" {
		keys = []string{"branch." + branch + ".agyReviewHook", modeKey}
	}
	for _, key := range keys {
		switch mode := repo.Config(ctx, key); strings.ToLower(mode) {
		case "":
		case "warn":
			return true, nil
		case "refuse":
			return false, nil
		default:
			return false, fault.New(fault.BadConfig, "git's %s is %s", text.Path(key), text.Path(mode)).Try("set it to warn or refuse")
		}
	}
	return false, nil
}

// check runs the gate. Before it asks for a review it looks for a teammate's.
func (w work) check(ctx context.Context, to destination, console Console) error {
	if w.base == "" {
		console.Note("the remote is empty, so this push has no base to gate against")
		return nil
	}
	res := gate.Run(ctx, gate.Options{Base: w.base, Head: w.head})
	if res.Error != nil && res.Error.Code == fault.GateFailed {
		res = w.checkAfterFetching(ctx, to, res, console)
	}
	console.Gate(res)
	if res.Error != nil {
		return res.Error
	}
	return nil
}

// checkAfterFetching returns the gate's result with the receipts of every source. A
// fetch that fails leaves the result as it was.
func (w work) checkAfterFetching(ctx context.Context, to destination, res result.Gate, console Console) result.Gate {
	for _, remote := range to.sources(w.base) {
		fetched := gate.Run(ctx, gate.Options{Base: w.base, Head: w.head, Fetch: true, Remote: remote})
		if fetched.Error != nil && fetched.Error.Code != fault.GateFailed {
			console.Note("could not look for a teammate's receipts: " + fetched.Error.Message)
			continue
		}
		res = fetched
	}
	return res
}

// excuse returns err, unless the hook is only to warn of it.
func (w work) excuse(ctx context.Context, err error, console Console) error {
	if err == nil || !w.warnOnly || ctx.Err() != nil {
		return err
	}
	problem := fault.From(ctx, err)
	console.Tell("warning: " + problem.Message + "; the hook is set to warn, so the push goes on")
	console.Tell("hint: " + problem.Hint)
	return nil
}

func failedGate(ctx context.Context, err error) bool {
	return err != nil && fault.From(ctx, err).Code == fault.GateFailed
}
