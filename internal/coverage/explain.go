package coverage

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/receipt"
)

// explain gives a file its state and, if it fails, the nearest miss.
func (a assessor) explain(f capture.File, c receipt.Coverage) result.GateFile {
	switch {
	case c.VetoedBy != nil:
		return result.GateFile{Path: f.Path, State: result.Vetoed, Why: "REWORK in receipt " + strings.Join(c.VetoedBy, ", "), Receipts: c.VetoedBy}
	case c.CoveredBy != nil:
		return result.GateFile{Path: f.Path, State: result.Covered, Receipts: c.CoveredBy}
	}
	out := result.GateFile{Path: f.Path, State: result.NeverReviewed}
	merged := a.historyOf(f)
	for _, m := range slices.Backward(a.pool.mentions[f.Path]) {
		reviewed := m.New
		if m.Path != f.Path {
			reviewed = receipt.Version{} // it was renamed away
		}
		switch {
		case merged[state{f.Path, reviewed}]:
		case reviewed == f.New || m.SameEdit(a.trees):
			out.State = result.NeverReviewed
			out.Why = fmt.Sprintf("receipt %s does not count: %v", m.receipt.ID, a.shortfall(m))
			return out
		case m.receipt.Attests() == nil && (m.Omitted == "" || m.Omitted == receipt.Binary) && out.Why == "":
			out.State = result.ChangedSince
			out.Why = "receipt " + m.receipt.ID + " is of another version"
		}
	}
	return out
}

// historyOf returns the versions that led to a file's version in the base. A
// review of one of those was of some earlier change.
func (a assessor) historyOf(f capture.File) map[state]bool {
	var reviewed []receipt.File
	for _, m := range a.pool.mentions[f.Path] {
		reviewed = append(reviewed, *m.File)
	}
	return reachable(reviewed, backward, []state{{f.Path, f.Old}}, []state{{f.Path, f.New}, {path: f.Path}})
}

// lapsedVetoes says so if a file passes only on receipts that are older than a
// REWORK of the same version.
func (a assessor) lapsedVetoes(file result.GateFile) (notes []string) {
	if file.State != result.Covered || a.policy.Advisory {
		return nil
	}
	f := a.files.Find(file.Path)
	for _, m := range slices.Backward(a.pool.mentions[f.Path]) {
		if slices.Contains(file.Receipts, m.receipt.ID) {
			break
		}
		if m.receipt.Verdict == contract.Rework && m.receipt.Attests() == nil && m.Omitted == "" && m.New == f.New && !a.isSettled(m.receipt) {
			notes = append(notes, "receipt "+m.receipt.ID+" is a REWORK that no longer vetoes, as some of its files have changed; others pass only on an earlier review")
		}
	}
	return notes
}

// isSettled reports whether a REWORK has blockers, and they are all closed.
func (a assessor) isSettled(r *receipt.Receipt) bool {
	listed := a.listings(r)
	return len(listed) > 0 && !slices.ContainsFunc(listed, func(l Listing) bool { return a.closer(l) == nil })
}

// wasDisputed reports whether a file has been reviewed as it is, with decisions.
func (a assessor) wasDisputed(f capture.File) bool {
	return slices.ContainsFunc(a.pool.mentions[f.Path], func(m mention) bool { return m.New == f.New && m.receipt.Digests.Decided != "" })
}

// shortfall says why a receipt that lists a file as it is now does not cover it.
func (a assessor) shortfall(m mention) error {
	if why := m.receipt.Attests(); why != nil {
		return why
	}
	refusal := a.judge.refusal(*m.receipt)
	switch {
	case m.Omitted != "" && m.Omitted != receipt.Binary:
		return fmt.Errorf("it left the file out (%s)", m.Omitted)
	case m.receipt.Verdict == contract.Rework && !a.policy.Advisory && !a.isSettled(m.receipt):
		return errors.New("its verdict was REWORK, and its findings are not closed")
	case refusal != nil:
		return refusal
	case a.policy.SingleReview:
		return errors.New("the policy asks for one review of the whole change")
	case m.Piece.Count > 0:
		return fmt.Errorf("it is of one piece of %d, and not all have passed", m.Piece.Count)
	}
	return errors.New("it reviewed only a part of the way from the base")
}

// usedReceipts says which receipts cover a file, what they left out, and what they
// reviewed that the change no longer has.
func (a assessor) usedReceipts(files []result.GateFile) []result.GateReceipt {
	used := make(map[string]bool)
	for _, f := range files {
		for _, id := range f.Receipts {
			used[id] = used[id] || f.State == result.Covered
		}
	}
	var listed []result.GateReceipt
	for _, r := range a.pool.receipts {
		if !used[r.ID] {
			continue
		}
		entry := result.GateReceipt{ID: r.ID, Verdict: r.Verdict, Model: r.Model, Time: r.Time.Format(time.RFC3339), Signer: a.judge.signers[r.ID]}
		for _, f := range r.Files {
			if f.Omitted != "" {
				entry.LeftOut = append(entry.LeftOut, result.File{Path: f.Path, Omitted: f.Omitted})
			} else if a.files.Find(f.Path) == nil {
				entry.Gone = append(entry.Gone, f.Path)
			}
		}
		listed = append(listed, entry)
	}
	return listed
}
