package review

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/coverage"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/reviewer"
	"github.com/agy-review/agy-review/internal/reviewer/choose"
	"github.com/agy-review/agy-review/internal/reviewer/standin"
)

// settle returns the settings in force. A change that edits the repository's config
// must keep it within its reviewer's limits, and may mend one that is not.
func settle(ctx context.Context, w workspace, req Request, in inputs, change *capture.Change) (config.Settings, error) {
	layer := change.Config
	if change.Files.Find(config.FileName) != nil {
		if _, err := choose.Sift(change.Pending); err != nil {
			return config.Settings{}, err
		}
		layer, _ = choose.Sift(change.Config)
	}
	sources := w.sources
	sources.Overrides = slices.Concat(sources.Overrides, restrictions(in, change))
	if !req.Uncovered {
		return sources.With(layer), nil
	}
	policy, err := coverage.ReadPolicy(ctx, w.repo, change)
	if err != nil {
		return config.Settings{}, err
	}
	return meetPolicy(sources, layer, req.Flags, policy)
}

// restrictions returns the limits on look-ups that no setting in force gives. A
// change's own private patterns hold at once, as they can only keep code at home.
func restrictions(in inputs, change *capture.Change) config.Layer {
	var layer config.Layer
	for _, value := range change.Pending {
		if value.Key == "private" {
			layer = append(layer, value)
		}
	}
	for _, pattern := range in.Withheld {
		_ = layer.Set("private", pattern) // an exception is refused, which withholds more
	}
	if in.NoLookups {
		layer = append(layer, config.Value{Key: "lookups", Text: "0"})
	}
	return layer
}

// meetPolicy adds what the gate asks of a review. A flag that says otherwise is
// refused, as that review could not count.
func meetPolicy(sources config.Sources, repo, flags config.Layer, policy coverage.Policy) (config.Settings, error) {
	demands := choose.Demands(policy.Policy, policy.Verify != nil, sources.With(repo))
	for _, demand := range demands {
		for _, flag := range flags {
			if flag.Key == demand.Key && flag.Text != demand.Text {
				return config.Settings{}, fault.New(fault.Usage, "the gate's policy would not accept a review with %s = %s", flag.Key, flag.Text).
					Try("drop that flag, and --uncovered uses %s", demand.Text)
			}
		}
	}
	// One conversation must then hold the whole change, however large it is.
	if policy.SingleReview && !config.Resolve(flags).Given("max_total_bytes") {
		demands = append(demands, config.Value{Key: "max_total_bytes", Text: strconv.Itoa(math.MaxInt32)})
	}
	sources.Overrides = slices.Concat(sources.Overrides, demands)
	return sources.With(repo), nil
}

// chooseReviewer returns the reviewer in the settings, or a stand-in for it.
func chooseReviewer(req Request, settings config.Settings) (reviewer.Reviewer, error) {
	chosen, err := choose.Reviewer(settings)
	if err != nil || req.Rehearse == "" {
		return chosen, err
	}
	return standin.Rehearsal{For: chosen.Identity(), Loss: req.Rehearse}, nil
}
