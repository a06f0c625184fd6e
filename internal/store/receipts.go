package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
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
	// The files of package ledger, or nil. They are as they were found: only
	// ledger.Read says whether they are this receipt's own.
	Ledger, Findings []byte
}

// FileName returns the name of the receipt's file.
func (r Stored) FileName() string { return r.ID + ".json" }

// Contents returns the receipt's file and its signature's, by name.
func (r Stored) Contents() map[string][]byte {
	files := map[string][]byte{r.FileName(): r.Data}
	if r.Signature != nil {
		files[r.FileName()+signatureSuffix] = r.Signature
	}
	return files
}

// Found is the receipts read from some place, and what else was there.
type Found struct {
	Receipts []Stored
	Skipped  []string // each names a file, and why it is no receipt
	TooNew   []string // each names a receipt or a ledger that only a newer program can read
}

// Add takes in what was found in another place.
func (f *Found) Add(more Found) {
	f.Receipts = append(f.Receipts, more.Receipts...)
	f.Skipped = append(f.Skipped, more.Skipped...)
	f.TooNew = append(f.TooNew, more.TooNew...)
}

// Gather makes a pile of the files with the given names, in a place that can be
// read in parallel. Read returns at most limit bytes.
func Gather(place string, names []string, read func(name string, limit int64) ([]byte, error)) Found {
	names = slices.Sorted(slices.Values(names))
	has := func(name string) bool { _, found := slices.BinarySearch(names, name); return found }
	one := func(name string) (r Stored, err error) {
		if r.Data, err = read(name, receipt.MaxBytes+1); err != nil {
			return r, err
		}
		if r.Receipt, err = receipt.Parse(r.Data); err == nil && filepath.Base(name) != r.FileName() {
			err = fmt.Errorf("a receipt with its id must be named %s", r.FileName())
		}
		if err == nil && has(name+signatureSuffix) {
			// Without its signature, a REWORK still vetoes.
			if signature, err := read(name+signatureSuffix, maxSignatureBytes); err == nil {
				r.Signature = signature
			}
		}
		return r, err
	}
	piles := make([]Found, runtime.GOMAXPROCS(0))
	var wg sync.WaitGroup
	for i := range piles {
		wg.Go(func() {
			for _, name := range names[i*len(names)/len(piles) : (i+1)*len(names)/len(piles)] {
				// A signature is written first, so a kill can leave one with no receipt.
				if id, ok := strings.CutSuffix(filepath.Base(name), ".json"+signatureSuffix); ok && text.IsUUID(id) {
					continue
				}
				if r, err := one(name); err != nil {
					piles[i].Skipped = append(piles[i].Skipped, fmt.Sprintf("skipped %s: %v", text.Path(place+"/"+name), err))
				} else {
					piles[i].Receipts = append(piles[i].Receipts, r)
				}
			}
		})
	}
	wg.Wait()
	for _, p := range piles[1:] {
		piles[0].Add(p)
	}
	return piles[0]
}

// ReadDir reads the receipts in a directory and below it.
func ReadDir(dir string) (Found, error) {
	var names []string
	irregular := make(map[string]bool)
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && !strings.HasPrefix(d.Name(), tempPrefix) {
			if names = append(names, name); !d.Type().IsRegular() {
				irregular[name] = true
			}
		}
		return err
	})
	return Gather(dir, names, func(name string, limit int64) ([]byte, error) {
		if irregular[name] {
			return nil, errors.New("it is not a regular file")
		}
		return readUpTo(filepath.Join(dir, name), limit)
	}), err
}

func readUpTo(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	data := make([]byte, min(info.Size(), limit))
	_, err = io.ReadFull(f, data)
	return data, err
}

var armouredSignature = text.Pattern(`^-----BEGIN SSH SIGNATURE-----\s+U1NIU0lH[A-Za-z0-9+/=\r\n]+-----END SSH SIGNATURE-----\s*$`)

// IsReceiptFile reports whether a file is, by its name and its content, a
// receipt or the signature of one.
func IsReceiptFile(name string, data []byte) bool {
	if id, ok := strings.CutSuffix(name, ".json"+signatureSuffix); ok {
		return text.IsUUID(id) && len(data) <= maxSignatureBytes && armouredSignature().Match(data)
	}
	r, err := receipt.Parse(data)
	return err == nil && name == Stored{Receipt: r}.FileName()
}

// ReceiptPath returns where the receipt with the given id is kept.
func (s Store) ReceiptPath(id string) string { return filepath.Join(s.receiptsDir(), id+".json") }

func (s Store) receiptsDir() string { return filepath.Join(s.dir, "receipts") }

// Receipts returns every stored receipt, oldest first.
func (s Store) Receipts() (Found, error) {
	pile, err := ReadDir(s.receiptsDir())
	if errors.Is(err, fs.ErrNotExist) {
		return Found{}, nil
	}
	for i, r := range pile.Receipts {
		pile.Receipts[i] = s.withRecords(r.ID, r)
	}
	return pile, err
}

// Receipt returns one stored receipt, and whether it is there and whole.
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

// Save stores a receipt and its signature.
func (s Store) Save(r Stored) error {
	if err := s.saveRecords(r); err != nil {
		return err
	}
	return r.WriteInto(s.receiptsDir())
}

// SaveCopies stores receipts that can be fetched again, and so does not wait for
// the disk: a fresh clone may have thousands to store.
func (s Store) SaveCopies(copies []Stored) error {
	for _, r := range copies {
		if err := r.write(s.receiptsDir(), false); err != nil {
			return err
		}
	}
	return nil
}

// WriteInto writes a receipt and its signature into a directory.
func (r Stored) WriteInto(dir string) error { return r.write(dir, true) }

// write puts the signature first, so that a signed receipt is never seen without it.
func (r Stored) write(dir string, durable bool) error {
	path := filepath.Join(dir, r.FileName())
	if r.Signature != nil {
		if err := replace(path+signatureSuffix, r.Signature, durable); err != nil {
			return err
		}
	}
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, r.Data) {
		return nil
	}
	return replace(path, r.Data, durable)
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

// Prune deletes the receipts that were made before a time, and counts them. All
// else that is as old goes with them.
func (s Store) Prune(before time.Time, dryRun bool) (n int, err error) {
	pile, err := s.Receipts()
	for _, r := range pile.Receipts {
		if err != nil || !r.Time.Before(before) {
			continue
		}
		if n++; !dryRun {
			path := s.ReceiptPath(r.ID)
			err = errors.Join(removeIfThere(path), removeIfThere(path+signatureSuffix), removeIfThere(s.reviewPath(r.ID)))
		}
	}
	if err != nil || dryRun {
		return n, err
	}
	return n, s.sweep(before)
}
