package coverage

import (
	"slices"

	"github.com/agy-review/agy-review/receipt"
)

// Clones share no branch names, so a review's line of work is told by its last commit.

// isOfOurCommit reports whether a review was of one of the change's commits.
func (a assessor) isOfOurCommit(id string) bool {
	book := a.pool.ledgers[id]
	return book != nil && book.Commit != "" && slices.Contains(a.trees.Commits(), book.Commit)
}

// isForeign reports whether a review was of other work: of a commit that the change
// lacks, and of some file that is not here as it was read.
func (a assessor) isForeign(id string) bool {
	book := a.pool.ledgers[id]
	if book == nil || book.Commit == "" || a.isOfOurCommit(id) {
		return false
	}
	differs := func(f receipt.File) bool { return f.Omitted == "" && !f.Stands(a.trees) }
	return slices.ContainsFunc(a.pool.copies[id][0].Files, differs)
}

// earlierRounds returns the ids of the accepted reviews that were of one of the
// change's commits, and of a file that is still changed.
func (a assessor) earlierRounds() []string {
	isChanged := func(f receipt.File) bool { return a.changedPaths(f) != nil }
	var ids []string
	for _, r := range a.pool.receipts {
		if a.isOfOurCommit(r.ID) && slices.ContainsFunc(r.Files, isChanged) && a.judge.refusal(r) == nil {
			ids = append(ids, r.ID)
		}
	}
	return ids
}
