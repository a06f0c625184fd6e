// Package choose is the one place that knows which reviewers there are.
package choose

import (
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/reviewer"
	"github.com/agy-review/agy-review/internal/reviewer/agy"
)

// Reviewer returns the reviewer that the settings name.
func Reviewer(settings config.Settings) (reviewer.Reviewer, error) {
	return agy.Reviewer{Settings: settings}, nil
}
