package scaffold

import (
	"context"
	"strings"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/git"
)

// exampleExclude is the line of the config's template that [withBulk] replaces.
const exampleExclude = `# exclude = ["vendor/", "*.snap"]`

// withBulk returns the config with a line for the repository's own bundles,
// snapshots, vendored and generated code. It is a comment, as what no review
// reads is for the team to decide.
func withBulk(ctx context.Context, repo *git.Repo, settings string) string {
	patterns, err := capture.CommittedBulk(ctx, repo)
	if err != nil || patterns == nil { // with no commit yet, the example stands
		return settings
	}
	const advice = "# These seem bundled, vendored, generated or snapshots. To leave them out, uncomment:\n# "
	return strings.Replace(settings, exampleExclude, advice+capture.ExcludeLine(patterns), 1)
}
