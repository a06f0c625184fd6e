package history

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/ledger"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/proof"
)

// Show returns a stored review by its receipt's id, or the [Last] one. Of a receipt
// from elsewhere, it has the findings if they were shared.
func (h History) Show(name string) (result.Result, error) {
	review, err := h.Find(name)
	if err == nil {
		if stored, ok := h.store.Receipt(review.ID()); ok {
			review.Result.Receipt = new(h.store.Describe(stored))
		}
		return review.Result, nil
	}
	if name == Last {
		return result.Result{}, h.pointAtFetched(err)
	}
	stored, ok := h.store.Receipt(name)
	if !ok || h.store.MadeHere(name) {
		return result.Result{}, err
	}
	res := FromReceipt(stored)
	res.Receipt = new(h.store.Describe(stored))
	return withFindings(res, stored), nil
}

// pointAtFetched tells a clone that has run no review how to read another's. It
// shows none unasked, as the newest may be of any branch.
func (h History) pointAtFetched(err error) error {
	var failure *fault.Error
	if !errors.As(err, &failure) || failure.Code != fault.NotFound {
		return err
	}
	found, _ := h.store.Receipts() // it is only a hint
	if len(found.Receipts) == 0 {
		return err
	}
	newest := found.Receipts[len(found.Receipts)-1]
	return fault.New(fault.NotFound, "no review has been run here, but there are receipts from elsewhere").
		Try("give an id from agy-review receipts list, such as the newest: agy-review receipts show %s", newest.ID)
}

// FromReceipt returns what a receipt alone says of its review.
func FromReceipt(stored store.Stored) result.Result {
	res := result.New(result.Reviewed)
	res.Verdict = stored.Verdict
	res.Model = stored.Model
	d := stored.Delivery
	res.Delivery = &result.Delivery{
		Mode:       cmp.Or(d.Mode, proof.Inline),
		Parts:      d.Parts,
		Turns:      d.Parts + 1 + d.Retries,
		Seals:      d.Seals,
		LineEchoes: d.LineEchoes,
		Retries:    d.Retries,
	}
	for _, f := range stored.Files {
		res.Files = append(res.Files, result.File{Path: f.Path, OldPath: f.OldPath, Omitted: f.Omitted})
	}
	return res
}

const notShared = "Only the receipt is here. The findings are unavailable: they stay on the machine that ran the review, unless share_findings is set."

// withFindings adds the findings that came with a receipt, or says why it cannot.
func withFindings(res result.Result, stored store.Stored) result.Result {
	refused := func(suffix string, err error) string {
		return fmt.Sprintf("The findings are unavailable. %s%s was refused: %v.", stored.FileName(), suffix, err)
	}
	if stored.Ledger == nil {
		return withoutFindings(res, nil, notShared)
	}
	book, err := ledger.Read(stored.Receipt, stored.Ledger)
	if err != nil {
		return withoutFindings(res, nil, refused(".ledger", err))
	}
	if stored.Findings == nil {
		return withoutFindings(res, book.Blockers, notShared)
	}
	words, err := book.ReadFindings(stored.Findings)
	if err != nil {
		return withoutFindings(res, book.Blockers, refused(".findings", err))
	}
	res.Reason = words.Reason
	res.Findings = append(res.Findings, words.Findings...)
	res.Resolved = words.Resolved
	res.Questions = append(res.Questions, words.Questions...)
	return res
}

// withoutFindings stands in for each finding that is known to exist, so that no
// format shows a review that found something as a clean one.
func withoutFindings(res result.Result, blockers []ledger.Blocker, why string) result.Result {
	res.Reason = why
	res.FindingsUnavailable = true
	for _, b := range blockers {
		res.Findings = append(res.Findings, b.Unread())
	}
	if len(blockers) > 0 || res.Verdict == contract.Ship {
		return res
	}
	unread := ledger.Blocker{}.Unread()
	if res.Verdict.Passes() {
		unread.Severity = result.NonBlocking
	}
	unread.Text = fmt.Sprintf("The verdict is %s, and its findings are unavailable here.", res.Verdict)
	res.Findings = append(res.Findings, unread)
	return res
}

// Shared returns a review that was run elsewhere, if its findings are in the store
// or among some other receipts.
func (h History) Shared(id string, others []store.Stored) (Review, bool) {
	own, _ := h.store.Receipt(id) // it may be only among the others
	for _, stored := range append([]store.Stored{own}, others...) {
		if stored.ID != id {
			continue
		}
		book, _ := ledger.Read(stored.Receipt, stored.Ledger) // a bad ledger names no findings
		words, err := book.ReadFindings(stored.Findings)
		if err != nil {
			continue
		}
		res := withFindings(FromReceipt(stored), stored)
		res.Receipt = new(h.store.Describe(stored))
		return Review{Result: res, Next: Round{Decided: strings.Join(words.Decisions, "\n\n")}}, true
	}
	return Review{}, false
}
