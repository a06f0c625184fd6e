package hook

import (
	"context"
	"slices"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/internal/transport"
)

// publish sends the receipts of one pushed branch. Git runs the hook once for each
// of a remote's push URLs, so they go to that URL alone.
func publish(ctx context.Context, to destination, w work, console Console) error {
	chosen, err := choose(ctx, to.repo, w)
	if err != nil || len(chosen) == 0 {
		return err
	}
	settings, err := gateSettings(ctx, to.repo, w)
	if err != nil {
		return err
	}
	sent, pushErr := transport.NewRemote(to.repo, to.url, settings).PushOnly(ctx, chosen)
	for _, note := range sent.Skipped {
		console.Note(note)
	}
	if pushErr == nil {
		if len(sent.Receipts) > 0 {
			console.Tell("pushed " + text.Count(len(sent.Receipts), "receipt"))
		}
		return nil
	}

	enough, err := committedSuffice(ctx, to.repo, w, chosen)
	if err != nil {
		return err
	}
	if enough {
		console.Note("the remote did not take the receipts as refs, but those that are committed are enough")
		return nil
	}
	export := "agy-review receipts export"
	if w.base != "" {
		export += " --base " + text.Shell(w.base)
	}
	cause := fault.From(ctx, pushErr)
	return fault.New(cause.Code, "the receipts could not be pushed, so the gate in CI would fail: %s", cause.Message).
		Try("on the pushed branch, run %s and commit the files; or, if the host refuses %s, set ref_prefix", export, settings.RefPrefix)
}

// gateSettings returns the settings with which the gate in CI will fetch.
func gateSettings(ctx context.Context, repo *git.Repo, w work) (config.Settings, error) {
	sources, err := config.Load(nil)
	if err != nil {
		return config.Settings{}, err
	}
	tip := w.commit
	if w.base != "" {
		tip, err = repo.Resolve(ctx, w.base)
		if err != nil {
			return config.Settings{}, err
		}
	}
	layer, _ := capture.ReadConfig(ctx, repo.Tree(tip.Tree)) // what can be read of it applies
	return sources.With(layer), nil
}

// committedSuffice reports whether the gate in CI can do without any ref of ours.
func committedSuffice(ctx context.Context, repo *git.Repo, w work, chosen []string) (bool, error) {
	committed, err := transport.Committed(ctx, repo.Tree(w.commit.Tree), store.ExportDir, store.ExportDir)
	if err != nil {
		return false, err
	}
	if w.base == "" {
		held := ids(committed.Receipts)
		return !slices.ContainsFunc(chosen, func(id string) bool { return !slices.Contains(held, id) }), nil
	}
	t, err := newTrial(ctx, repo, w.base, w.commit)
	if err != nil {
		return false, err
	}
	onBase, err := transport.Committed(ctx, repo.Tree(t.change.BaseTip.Tree), store.ExportDir, store.ExportDir)
	if err != nil {
		return false, err
	}
	report, err := t.assess(ctx, slices.Concat(committed.Receipts, onBase.Receipts))
	return len(report.Failing()) == 0, err
}

func ids(receipts []store.Stored) []string {
	var all []string
	for _, r := range receipts {
		all = append(all, r.ID)
	}
	return all
}
