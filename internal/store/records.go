package store

import (
	"errors"
	"path/filepath"

	"github.com/agy-review/agy-review/internal/ledger"
	"github.com/agy-review/agy-review/receipt"
)

// The records that go with a receipt are named after its file.
const (
	ledgerSuffix   = ".ledger"
	findingsSuffix = ".findings"
	maxRecordBytes = receipt.MaxBytes
)

// recordsDir is outside the receipts' directory, where an older program would
// complain of each record.
func (s Store) recordsDir() string { return filepath.Join(s.dir, "records") }

func (s Store) recordPath(id, suffix string) string {
	return filepath.Join(s.recordsDir(), id+".json"+suffix)
}

// withRecords returns a receipt with its ledger and its findings, if it has any.
func (s Store) withRecords(id string, r Stored) Stored {
	r.Ledger, _ = readUpTo(s.recordPath(id, ledgerSuffix), maxRecordBytes)
	if r.Ledger != nil {
		r.Findings, _ = readUpTo(s.recordPath(id, findingsSuffix), maxRecordBytes)
	}
	return r
}

// addChecked adds a receipt with those of its records that are its own, and notes
// the others. Where is the path that the records' suffixes follow.
func (f *Found) addChecked(r Stored, where string) {
	l, err := ledger.Read(r.Receipt, r.Ledger)
	switch {
	case r.Ledger == nil && r.Findings == nil:
	case r.Ledger == nil:
		f.skip(where+findingsSuffix, errors.New("the ledger that binds it to its receipt is missing"))
		r.Findings = nil
	case errors.Is(err, receipt.ErrNewer):
		// It stays with its receipt, so that it stops every gate that cannot read it.
		f.skip(where+ledgerSuffix, err)
		f.TooNew = append(f.TooNew, where+ledgerSuffix)
		r.Findings = nil
	case err != nil:
		f.skip(where+ledgerSuffix, err)
		r.Ledger = nil
		r.Findings = nil
	case r.Findings != nil:
		if _, err := l.ReadFindings(r.Findings); err != nil {
			f.skip(where+findingsSuffix, err)
			r.Findings = nil
		}
	}
	f.Receipts = append(f.Receipts, r)
}

// Checked returns a receipt without any record that is not its own.
func (r Stored) Checked() Stored {
	var found Found
	found.addChecked(r, "")
	return found.Receipts[0]
}

// Readable reports whether this program can read a checked receipt's ledger, if it has one.
func (r Stored) Readable() bool {
	_, err := ledger.Read(r.Receipt, r.Ledger)
	return !errors.Is(err, receipt.ErrNewer)
}

// Outgoing returns a checked receipt as it may leave this machine: with its ledger
// if the gate needs that, and with its findings only if they are shared.
func (r Stored) Outgoing(shareFindings bool) Stored {
	if shareFindings && r.Findings != nil {
		return r
	}
	r.Findings = nil
	if l, err := ledger.Read(r.Receipt, r.Ledger); err == nil && !l.Matters() {
		r.Ledger = nil
	}
	return r
}
