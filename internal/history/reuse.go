package history

import (
	"fmt"
	"strings"

	"github.com/agy-review/agy-review/internal/reviewer"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/receipt"
)

// A ReuseKey is all that must be equal for one review to stand for another.
type ReuseKey struct {
	Prompt          string // its digest
	Reviewer        reviewer.Identity
	Grounded, Probe bool
	Files           []receipt.File // without their hunk keys
	Earlier         []string       // for each earlier finding that is shown: its id, and how it may be closed
}

// String returns the key in its fixed format: a line for each fact, with every
// text quoted. Alter the version whenever the format or its meaning changes.
func (k ReuseKey) String() string {
	var b strings.Builder
	b.WriteString("agy-review reuse key 2\n")
	fmt.Fprintf(&b, "prompt %q\n", k.Prompt)
	fmt.Fprintf(&b, "reviewer %q at %q\n", k.Reviewer.Name, k.Reviewer.Place)
	fmt.Fprintf(&b, "model %q effort %q\n", k.Reviewer.Model, k.Reviewer.Effort)
	fmt.Fprintf(&b, "grounded %t probe %t\n", k.Grounded, k.Probe)
	for _, f := range k.Files {
		fmt.Fprintf(&b, "file %q from %q old %q %q new %q %q omitted %q piece %d/%d %q\n",
			f.Path, f.OldPath, f.Old.Mode, f.Old.Blob, f.New.Mode, f.New.Blob, f.Omitted, f.Piece.Index, f.Piece.Count, f.Piece.Cut)
	}
	for _, finding := range k.Earlier {
		fmt.Fprintf(&b, "earlier %q\n", finding)
	}
	return b.String()
}

// name is where the index keeps the key's review.
func (k ReuseKey) name() string { return receipt.Digest(k.String()) }

// placeless returns the key as it is while the reviewer's program is missing. No
// other program could be asked then, so the latest review of the prompt stands.
func (k ReuseKey) placeless() ReuseKey {
	k.Reviewer.Place = ""
	return k
}

// Reusable returns the review that is stored under a key, and its receipt. If
// anything is amiss with either, there is none, and the model is asked again.
func (h History) Reusable(key ReuseKey) (Review, store.Stored, bool) {
	review, err := h.Find(key.name())
	if err != nil {
		return Review{}, store.Stored{}, false
	}
	stored, ok := h.Receipt(review)
	review.Result.Receipt = new(h.store.Describe(stored))
	return review, stored, ok
}
