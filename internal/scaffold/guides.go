package scaffold

import (
	"fmt"
	"os"
	"path/filepath"
)

// guideFiles are where teams usually write their conventions down.
var guideFiles = []string{"AGENTS.md", "CLAUDE.md", "CONTRIBUTING.md", ".github/CONTRIBUTING.md", "docs/CONTRIBUTING.md"}

// offerGuides returns a commented rule for each of those that a working tree has.
func offerGuides(root string) string {
	offers := ""
	for _, name := range guideFiles {
		// A link would not be read, and its target is most often another of these.
		if info, err := os.Lstat(filepath.Join(root, name)); err == nil && info.Mode().IsRegular() {
			offers += fmt.Sprintf("\n# Send %s as the team's conventions, with every review that holds a matching file.\n", name)
			offers += fmt.Sprintf("# [[rule]]\n# paths = [\"*\"]\n# guides = [%q]\n", name)
		}
	}
	return offers
}
