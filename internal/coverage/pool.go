package coverage

import (
	"bytes"
	"slices"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/ledger"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/receipt"
)

// A pool is the receipts at hand, each once.
type pool struct {
	receipts []receipt.Receipt         // oldest first
	copies   map[string][]store.Stored // of each, as one may be signed and another not
	mentions map[string][]mention      // of each changed path, oldest first
	altered  map[string]bool           // the ids that were found in two versions
	spoiled  bool                      // one of those lists a changed path
	notes    []string

	ledgers  map[string]*ledger.Ledger  // by receipt, of those that are bound to theirs
	findings map[string]ledger.Findings // the same
	closings map[listingID][]closing
}

type listingID struct{ receipt, finding string }

// A closing is an entry in the ledger of an attesting review.
type closing struct {
	ledger.Closing
	by *receipt.Receipt
}

// A mention is one receipt's entry for a file.
type mention struct {
	*receipt.File
	receipt *receipt.Receipt
}

func newPool(changed capture.Files, found []store.Stored) pool {
	p := pool{copies: make(map[string][]store.Stored, len(found)), mentions: make(map[string][]mention), altered: make(map[string]bool)}
	for _, r := range found {
		p.copies[r.ID] = append(p.copies[r.ID], r)
		if !p.altered[r.ID] && !bytes.Equal(r.Data, p.copies[r.ID][0].Data) {
			p.altered[r.ID] = true
			p.notes = append(p.notes, "receipt "+r.ID+" was found in two versions, so neither covers anything")
		}
	}
	for id, copies := range p.copies {
		if !p.altered[id] {
			p.receipts = append(p.receipts, copies[0].Receipt)
			continue
		}
		for _, c := range copies {
			p.spoiled = p.spoiled || slices.ContainsFunc(c.Files, func(f receipt.File) bool { return changed.Find(f.Path) != nil })
			if c.Verdict == contract.Rework { // it still vetoes
				p.receipts = append(p.receipts, c.Receipt)
			}
		}
	}
	slices.SortFunc(p.receipts, receipt.Compare)
	for i := range p.receipts {
		r := &p.receipts[i]
		for j, f := range r.Files {
			for _, path := range []string{f.Path, f.OldPath} {
				if path != "" && changed.Find(path) != nil {
					p.mentions[path] = append(p.mentions[path], mention{File: &r.Files[j], receipt: r})
				}
			}
		}
	}
	p.readRecords()
	return p
}

// readRecords takes each receipt's ledger and findings from the first copy that has
// the right ones.
func (p *pool) readRecords() {
	p.ledgers = make(map[string]*ledger.Ledger)
	p.findings = make(map[string]ledger.Findings)
	p.closings = make(map[listingID][]closing)
	for i := range p.receipts {
		r := &p.receipts[i]
		for _, stored := range p.copies[r.ID] {
			if book, err := ledger.Read(*r, stored.Ledger); err == nil && r.Attests() == nil {
				p.ledgers[r.ID] = &book
			}
		}
		book := p.ledgers[r.ID]
		if book == nil {
			continue
		}
		for _, stored := range p.copies[r.ID] {
			if words, err := book.ReadFindings(stored.Findings); err == nil {
				p.findings[r.ID] = words
			}
		}
		for _, c := range book.Closed {
			for _, of := range c.Of {
				id := listingID{receipt: of, finding: c.ID}
				p.closings[id] = append(p.closings[id], closing{Closing: c, by: r})
			}
		}
	}
}

// gaveFacts reports whether some review took a file as its facts or decisions.
func (p pool) gaveFacts(path string) bool {
	return slices.ContainsFunc(p.mentions[path], func(m mention) bool { return m.Omitted == string(capture.Input) })
}
