package coverage

import (
	"cmp"
	"maps"
	"slices"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/ledger"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/receipt"
)

// A Finding is one that is open for a change.
type Finding struct {
	result.Finding
	Receipt string // of the latest review that gave it
	Unread  bool   // its words are not at hand, so Text only says where it is

	// Only a blocker has these.
	Open   []Listing // none if its REWORK has no ledger
	Vetoes []string  // the changed files
	// Fixable says that the change differs since every review that listed it.
	Fixable bool
	// Foreign says that its review was of another line of work. See [Case.NextRound].
	Foreign bool
}

func (f Finding) lists(l Listing) bool {
	return f.ID == l.ID && slices.ContainsFunc(f.Open, func(open Listing) bool { return open.Receipt == l.Receipt })
}

// Words are what a review said, as far as it bears on the change now.
type Words struct {
	ledger.Findings
	Receipt string
}

// openBlockers returns the blockers that are open and bear on the change, oldest
// first, and the closing review of each that is closed.
func (a assessor) openBlockers(own []string) (open []Finding, closedBy map[string]*closing) {
	closedBy = make(map[string]*closing)
	index := make(map[string]int)
	for i := range a.pool.receipts {
		r := &a.pool.receipts[i]
		for _, l := range a.listings(r) {
			vetoes := a.holds(l)
			awaited := a.changedPaths(l.File) != nil && a.standing(r) != nil // the REWORK's other files wait for it
			if vetoes == nil && !awaited && !slices.Contains(own, r.ID) {
				continue
			}
			if c := a.closer(l); c != nil {
				closedBy[l.ID] = c
				continue
			}
			if _, seen := index[l.ID]; !seen {
				index[l.ID] = len(open)
				open = append(open, Finding{Unread: true, Fixable: true})
			}
			open[index[l.ID]] = a.withListing(open[index[l.ID]], l, vetoes)
		}
	}
	for id := range index {
		delete(closedBy, id)
	}
	return open, closedBy
}

// withListing adds one more review's entry to a blocker.
func (a assessor) withListing(f Finding, l Listing, vetoes []string) Finding {
	f.Receipt = l.Receipt.ID
	f.Open = append(f.Open, l)
	f.Vetoes = slices.Compact(slices.Sorted(slices.Values(append(f.Vetoes, vetoes...))))
	f.Fixable = f.Fixable && a.differsSince(l.Ledger)
	said := a.words(l.Receipt.ID).Findings
	if i := slices.IndexFunc(said, func(s result.Finding) bool { return s.ID == l.ID && !ledger.IsUnread(s) }); i >= 0 {
		f.Finding = said[i]
		f.Unread = false
	} else if f.Unread {
		f.Finding = l.Unread()
	}
	return f
}

// ledgerlessBlockers returns those of the vetoing REWORKs that have no ledger, as
// far as their words are at hand.
func (a assessor) ledgerlessBlockers(checked []receipt.Coverage) []Finding {
	vetoes := make(map[string][]string)
	for _, c := range checked {
		for _, id := range c.VetoedBy {
			vetoes[id] = append(vetoes[id], c.Path)
		}
	}
	var all []Finding
	for _, r := range a.pool.receipts {
		if vetoes[r.ID] == nil {
			continue
		}
		count := len(all)
		for _, f := range a.words(r.ID).Findings {
			if f.Severity == result.Blocking {
				all = append(all, Finding{Finding: f, Receipt: r.ID, Vetoes: vetoes[r.ID]})
			}
		}
		if len(all) == count {
			f := result.Finding{Severity: result.Blocking, Text: "Receipt " + r.ID + " is a REWORK whose findings are not at hand.", Citation: result.None}
			f.ID = ledger.FindingID(f)
			all = append(all, Finding{Finding: f, Receipt: r.ID, Vetoes: vetoes[r.ID], Unread: true})
		}
	}
	return all
}

// words returns what a review said, from its shared findings or from this machine.
func (a assessor) words(id string) ledger.Findings {
	if shared, ok := a.pool.findings[id]; ok || a.recall == nil {
		return shared
	}
	return a.recall(id)
}

// spoken returns the words of the accepted reviews of this change, oldest first: those
// that cover a file, or list an open blocker, and the rounds that led to them.
func (a assessor) spoken(current map[string]bool) []Words {
	var all []Words
	for _, r := range slices.Backward(a.pool.receipts) {
		if !current[r.ID] || a.judge.refusal(r) != nil {
			continue
		}
		all = append(all, Words{Findings: a.words(r.ID), Receipt: r.ID})
		if book := a.pool.ledgers[r.ID]; book != nil {
			for _, c := range book.Closed {
				for _, id := range c.Of {
					current[id] = true
				}
			}
		}
	}
	slices.Reverse(all)
	return all
}

// lesserFindings returns the non-blocking findings that stand, and all findings that
// are closed. Under an advisory policy a blocker vetoes nothing, so it stands with them.
// A finding lapses when its file is edited, unless its review is among the line's.
func (a assessor) lesserFindings(spoken []Words, line []string, open []Finding, closedBy map[string]*closing) (standing []Finding, resolved []result.Finding) {
	known := make(map[string]bool)
	for _, f := range open {
		known[f.ID] = true
	}
	for _, w := range slices.Backward(spoken) {
		for _, f := range w.Resolved {
			if !known[f.ID] {
				known[f.ID] = true
				resolved = append(resolved, f)
			}
		}
		asRead := a.standing(&a.pool.copies[w.Receipt][0].Receipt)
		for _, f := range w.Findings.Findings {
			stale := asRead == nil || a.files.Find(f.Path) != nil && !slices.Contains(asRead, f.Path) && f.Round != result.Round(contract.Open)
			stale = stale && !slices.Contains(line, w.Receipt)
			if !known[f.ID] && (f.Severity != result.Blocking || a.policy.Advisory) && !stale {
				known[f.ID] = true
				standing = append(standing, Finding{Finding: f, Receipt: w.Receipt})
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(closedBy)) {
		if !known[id] {
			f := ledger.Blocker{ID: id}.Unread()
			f.Round = result.Round(closedBy[id].Status)
			resolved = append(resolved, f)
		}
	}
	slices.SortStableFunc(standing, func(a, b Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	return standing, resolved
}
