package gate

import (
	"context"
	"slices"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/coverage"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/target"
)

// Relevant returns the attesting receipts that the gate could need for the
// branch, whatever their verdict. With no base to be found, that is all of them.
func Relevant(ctx context.Context, repo *git.Repo, base string, all []store.Stored) ([]store.Stored, error) {
	attesting := slices.DeleteFunc(slices.Clone(all), func(r store.Stored) bool { return r.Attests() != nil })
	aim, err := target.Find(ctx, repo, base, "")
	if err != nil {
		if fault.From(ctx, err).Code == fault.NoBase {
			return attesting, nil
		}
		return nil, err
	}
	change, err := capture.Capture(ctx, repo, capture.Options{Selection: aim.Selection})
	if err != nil {
		return nil, err
	}
	return coverage.Relevant(ctx, change.Files, change, attesting, history.OfAnotherBranch(ctx, repo, aim.Selection))
}
