package store

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/receipt"
)

// ExportDir is where receipts are committed, from the root of the tree.
const ExportDir = ".agy-review/receipts"

const (
	signatureSuffix   = ".sig"
	maxSignatureBytes = 16 << 10
)

// A Stored is a receipt with the exact bytes that its signature is over.
type Stored struct {
	receipt.Receipt
	Data      []byte
	Signature []byte // nil if it is unsigned
	// The files of package ledger, or nil. In a [Found] they are checked: each is
	// bound to this receipt.
	Ledger, Findings []byte
}

// FileName returns the name of the receipt's file.
func (r Stored) FileName() string { return r.ID + ".json" }

// Contents returns the receipt's file and those that go with it, by name.
func (r Stored) Contents() map[string][]byte {
	files := map[string][]byte{r.FileName(): r.Data}
	for suffix, data := range map[string][]byte{signatureSuffix: r.Signature, ledgerSuffix: r.Ledger, findingsSuffix: r.Findings} {
		if data != nil {
			files[r.FileName()+suffix] = data
		}
	}
	return files
}

// ReceiptPath returns where the receipt with the given id is kept.
func (s Store) ReceiptPath(id string) string { return filepath.Join(s.receiptsDir(), id+".json") }

func (s Store) receiptsDir() string { return filepath.Join(s.dir, "receipts") }

// Receipts returns every stored receipt, oldest first.
func (s Store) Receipts() (Found, error) {
	place, err := s.place()
	return readEach(place.receiptFiles(), func(file string) Found { return s.read(place, file) }), err
}

// place returns the receipts' directory, which need not exist.
func (s Store) place() (Place, error) {
	place, err := onDisk(s.receiptsDir())
	if errors.Is(err, fs.ErrNotExist) {
		return place, nil
	}
	return place, err
}

// read returns one receipt of the store, with its records.
func (s Store) read(place Place, file string) Found {
	found := place.receipt(file)
	if len(found.Receipts) == 0 || found.Receipts[0].Ledger != nil {
		return found // it is no receipt, or it was copied here from an export
	}
	r := found.Receipts[0]
	found.Receipts = nil
	found.addChecked(s.withRecords(r.ID, r), s.recordPath(r.ID, ""))
	return found
}

// Receipt returns one stored receipt, and whether it is there and whole. Its
// records are as they were found: see [Stored.Checked].
func (s Store) Receipt(id string) (r Stored, ok bool) {
	var err error
	if r.Data, err = readUpTo(s.ReceiptPath(id), receipt.MaxBytes+1); err != nil {
		return r, false
	}
	r.Signature, _ = readUpTo(s.ReceiptPath(id)+signatureSuffix, maxSignatureBytes) // most have none
	r = s.withRecords(id, r)
	r.Receipt, err = receipt.Parse(r.Data)
	return r, err == nil && r.ID == id
}

// Save stores a receipt, and the files that go with it.
func (s Store) Save(r Stored) error { return r.write(s.receiptsDir(), s.recordsDir(), true) }

// SaveCopies stores receipts that can be fetched again, and so does not wait for
// the disk: a fresh clone may have thousands to store.
func (s Store) SaveCopies(copies []Stored) error {
	for _, r := range copies {
		if err := r.write(s.receiptsDir(), s.recordsDir(), false); err != nil {
			return err
		}
	}
	return nil
}

// SaveTooNew stores the file of a receipt that only a newer program can read, so
// that a later gate meets it. It replaces nothing.
func (s Store) SaveTooNew(id string, data []byte) error {
	if _, err := os.Lstat(s.ReceiptPath(id)); err == nil {
		return nil
	}
	return replace(s.ReceiptPath(id), data, false)
}

// WriteInto writes a receipt, and the files that go with it, into a directory.
func (r Stored) WriteInto(dir string) error { return r.write(dir, dir, true) }

// write puts the receipt last, so that it is never seen without the other files.
func (r Stored) write(dir, recordsDir string, durable bool) error {
	files := []struct {
		path string
		data []byte
	}{
		{path: filepath.Join(recordsDir, r.FileName()+findingsSuffix), data: r.Findings},
		{path: filepath.Join(recordsDir, r.FileName()+ledgerSuffix), data: r.Ledger},
		{path: filepath.Join(dir, r.FileName()+signatureSuffix), data: r.Signature},
		{path: filepath.Join(dir, r.FileName()), data: r.Data},
	}
	for _, f := range files {
		if f.data == nil || holds(f.path, f.data) {
			continue
		}
		if err := replace(f.path, f.data, durable); err != nil {
			return err
		}
	}
	return nil
}

func holds(path string, data []byte) bool {
	old, err := os.ReadFile(path)
	return err == nil && bytes.Equal(old, data)
}

// Describe returns a stored receipt as a result points at it.
func (s Store) Describe(r Stored) result.Receipt {
	return result.Receipt{ID: r.ID, Path: s.ReceiptPath(r.ID), Attests: r.Attests() == nil, Signed: r.Signature != nil}
}

// MadeHere reports whether a receipt comes from a review on this machine.
func (s Store) MadeHere(id string) bool {
	_, err := os.Stat(s.reviewPath(id))
	return err == nil
}

func (s Store) reviewPath(id string) string { return filepath.Join(s.dir, Reviews, id+".json") }
