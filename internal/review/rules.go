package review

import (
	"context"
	"slices"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/text"
)

// A rule is a [[rule]] table of the config, with its files read and masked.
type rule struct {
	matches func(path string) bool
	facts   []string
	focus   []string
	guides  []contract.Guide
}

// readRules returns the rules that match any of some paths. Like the config, their
// files come from the old side.
func readRules(ctx context.Context, change *capture.Change, tables []config.Rule, paths []string, log *journal) ([]rule, error) {
	var rules []rule
	for _, table := range tables {
		r := rule{matches: capture.Matcher(table.Paths)}
		if !slices.ContainsFunc(paths, r.matches) {
			continue
		}
		facts, err := committedTexts(ctx, change, table.Facts, "the standing facts in %s are", log)
		if err != nil {
			return nil, err
		}
		for _, file := range facts {
			r.facts = append(r.facts, file.Text)
		}
		if r.guides, err = committedTexts(ctx, change, table.Guides, "the conventions in %s are", log); err != nil {
			return nil, err
		}
		for _, topic := range table.Focus {
			r.focus = append(r.focus, mask(change, config.FileName, text.Trim(text.Unix(topic)), log))
		}
		rules = append(rules, r)
	}
	return rules, nil
}

// addNew appends those of some items that a list does not have yet.
func addNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
