package store

import (
	"path/filepath"

	"github.com/agy-review/agy-review/receipt"
)

// The records that go with a receipt are named after its file.
const (
	ledgerSuffix   = ".ledger"
	findingsSuffix = ".findings"
)

// recordPath is outside the receipts' directory, where an older program would
// complain of each record.
func (s Store) recordPath(id, suffix string) string {
	return filepath.Join(s.dir, "records", id+".json"+suffix)
}

// withRecords returns a receipt with its ledger and its findings, if it has any.
func (s Store) withRecords(id string, r Stored) Stored {
	r.Ledger, _ = readUpTo(s.recordPath(id, ledgerSuffix), receipt.MaxBytes)
	if r.Ledger != nil {
		r.Findings, _ = readUpTo(s.recordPath(id, findingsSuffix), receipt.MaxBytes)
	}
	return r
}

func (s Store) saveRecords(r Stored) error {
	if r.Findings != nil {
		if err := WriteFile(s.recordPath(r.ID, findingsSuffix), r.Findings); err != nil {
			return err
		}
	}
	if r.Ledger == nil {
		return nil
	}
	return WriteFile(s.recordPath(r.ID, ledgerSuffix), r.Ledger)
}
