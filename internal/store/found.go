package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/ledger"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/receipt"
)

// Found is the receipts read from some place, and what else was there.
type Found struct {
	Receipts []Stored
	Skipped  []string // each names a file, and why it is not used
	TooNew   []string // each names a receipt or a ledger that only a newer program can read
	// PassedOver counts the stored receipts that were left out as not needed.
	PassedOver int
}

// Add takes in what was found in another place.
func (f *Found) Add(more Found) {
	f.Receipts = append(f.Receipts, more.Receipts...)
	f.Skipped = append(f.Skipped, more.Skipped...)
	f.TooNew = append(f.TooNew, more.TooNew...)
	f.PassedOver += more.PassedOver
}

// CheckReadable returns the gate's failure if anything is too new to read, as it
// may be a veto.
func (f Found) CheckReadable() error {
	if len(f.TooNew) == 0 {
		return nil
	}
	return fault.New(fault.GateFailed, "what a newer agy-review wrote cannot be read here, and may be a veto: %s", text.Paths(f.TooNew)).
		Try("upgrade agy-review, and run the same command again")
}

// skip notes why a file is not used.
func (f *Found) skip(file string, why error) {
	f.Skipped = append(f.Skipped, fmt.Sprintf("skipped %s: %v", text.Path(file), why))
}

// A Place is some files that may be receipts: a directory, on disk or in a tree.
type Place struct {
	Name  string   // for messages
	Files []string // sorted paths from the place, with forward slashes
	// Read returns at most limit bytes of a file. It is called in parallel.
	Read func(file string, limit int64) ([]byte, error)
}

// Receipts reads every receipt in the place, with the files that go with it.
func (p Place) Receipts() Found { return readEach(p.receiptFiles(), p.receipt) }

// receiptFiles returns all the files but those that go with a receipt. Those are
// written first, so a kill can leave one with no receipt.
func (p Place) receiptFiles() []string {
	var receipts []string
	for _, file := range p.Files {
		if !goesWithReceipt(file) {
			receipts = append(receipts, file)
		}
	}
	return receipts
}

func goesWithReceipt(file string) bool {
	if strings.HasSuffix(file, ".json") { // which saves checking thousands of ids
		return false
	}
	id, _ := splitName(path.Base(file))
	return id != ""
}

// readEach reads some files side by side, and keeps their order.
func readEach(files []string, read func(file string) Found) Found {
	var all Found
	for _, one := range inParallel(files, read) {
		all.Add(one)
	}
	return all
}

// inParallel returns the result of work for each file.
func inParallel[T any](files []string, work func(file string) T) []T {
	results := make([]T, len(files))
	workers := runtime.GOMAXPROCS(0)
	var wg sync.WaitGroup
	for first := range workers {
		wg.Go(func() {
			for i := first; i < len(files); i += workers {
				results[i] = work(files[i])
			}
		})
	}
	wg.Wait()
	return results
}

// receipt reads one receipt, and those of its records that are its own.
func (p Place) receipt(file string) (found Found) {
	where := p.Name + "/" + file
	r, err := p.parse(file)
	if err != nil {
		found.skip(where, err)
		if id, _ := splitName(path.Base(file)); id != "" && errors.Is(err, receipt.ErrNewer) {
			found.TooNew = append(found.TooNew, where)
		}
		return found
	}
	// Without any of these, a REWORK still vetoes.
	beside := func(suffix string, limit int64) []byte {
		if _, there := slices.BinarySearch(p.Files, file+suffix); !there {
			return nil
		}
		data, err := p.Read(file+suffix, limit)
		if err != nil {
			found.skip(where+suffix, err)
			return nil
		}
		return data
	}
	r.Signature = beside(signatureSuffix, maxSignatureBytes)
	r.Ledger = beside(ledgerSuffix, maxRecordBytes)
	r.Findings = beside(findingsSuffix, maxRecordBytes)
	found.addChecked(r, where)
	return found
}

func (p Place) parse(file string) (r Stored, err error) {
	r.Data, err = p.Read(file, receipt.MaxBytes+1)
	if err != nil {
		return r, err
	}
	r.Receipt, err = receipt.Parse(r.Data)
	if err == nil && path.Base(file) != r.FileName() {
		err = fmt.Errorf("a receipt with its id must be named %s", r.FileName())
	}
	return r, err
}

// splitName returns the id in the name of a receipt's file, and the suffix if the
// file only goes with the receipt. For any other name, both are empty.
func splitName(name string) (id, suffix string) {
	id, suffix, cut := strings.Cut(name, ".json")
	known := suffix == "" || suffix == signatureSuffix || suffix == ledgerSuffix || suffix == findingsSuffix
	if !cut || !known || !text.IsUUID(id) {
		return "", ""
	}
	return id, suffix
}

// ReadDir reads the receipts in a directory and below it.
func ReadDir(dir string) (Found, error) {
	place, err := onDisk(dir)
	return place.Receipts(), err
}

// onDisk returns a directory, with all that is below it, as a place.
func onDisk(dir string) (Place, error) {
	place := Place{Name: dir}
	irregular := make(map[string]bool)
	err := fs.WalkDir(os.DirFS(dir), ".", func(file string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || strings.HasPrefix(d.Name(), tempPrefix) {
			return err
		}
		place.Files = append(place.Files, file)
		if !d.Type().IsRegular() {
			irregular[file] = true
		}
		return nil
	})
	slices.Sort(place.Files)
	place.Read = func(file string, limit int64) ([]byte, error) {
		if irregular[file] {
			return nil, errors.New("it is not a regular file")
		}
		return readUpTo(filepath.Join(dir, file), limit)
	}
	return place, err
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

// IsReceiptFile reports whether a file is, by its name and its content, a receipt,
// a signature, or a record that is bound to the receipt beside it. Read returns at
// most limit bytes of a file in that directory, or nil if there is none.
func IsReceiptFile(name string, read func(name string, limit int64) []byte) bool {
	id, suffix := splitName(name)
	switch {
	case id == "":
		return false
	case suffix == signatureSuffix:
		data := read(name, maxSignatureBytes+1)
		return len(data) <= maxSignatureBytes && armouredSignature().Match(data)
	}
	r, err := receipt.Parse(read(id+".json", receipt.MaxBytes+1))
	if err != nil || r.ID != id {
		return false
	}
	if suffix == "" {
		return true
	}
	l, err := ledger.Read(r, read(id+".json"+ledgerSuffix, maxRecordBytes+1))
	if err == nil && suffix == findingsSuffix {
		_, err = l.ReadFindings(read(name, maxRecordBytes+1))
	}
	return err == nil
}
