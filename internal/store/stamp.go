package store

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A stamp tells one state of some files from any other, without reading them. It is
// zero if that cannot be done.
type stamp struct {
	state   string
	changed time.Time // when they were last written
}

// stamps returns the stamp of each of some receipts' files, together with its ledger.
func (s Store) stamps(place Place, files []string) []stamp {
	records, err := os.ReadDir(s.recordsDir())
	if unlessGone(err) != nil {
		return make([]stamp, len(files))
	}
	// No file has a stamp in a directory that could not be opened.
	receiptsDir, _ := os.Open(place.Name)
	defer receiptsDir.Close()
	recordsDir, _ := os.Open(s.recordsDir())
	defer recordsDir.Close()

	hasLedger := make(map[string]bool)
	for _, record := range records {
		if file, ok := strings.CutSuffix(record.Name(), ledgerSuffix); ok {
			hasLedger[file] = true
		}
	}
	copiedIn := make(map[string]bool) // those that are not laid out as the store writes them
	for _, file := range place.Files {
		if strings.HasSuffix(file, ledgerSuffix) || strings.Contains(file, "/") {
			copiedIn[strings.TrimSuffix(file, ledgerSuffix)] = true
		}
	}
	return inParallel(files, func(file string) stamp {
		switch {
		case copiedIn[file]:
			return stamp{}
		case hasLedger[file]:
			return stampFile(receiptsDir, file).join(stampFile(recordsDir, file+ledgerSuffix))
		}
		return stampFile(receiptsDir, file)
	})
}

func (a stamp) join(b stamp) stamp {
	if a.state == "" || b.state == "" {
		return stamp{}
	}
	if b.changed.After(a.changed) {
		a.changed = b.changed
	}
	a.state += b.state
	return a
}

// diskTime returns the time that a file would get if it were written now, or zero.
func (s Store) diskTime() time.Time {
	dir, err := os.Open(s.dir)
	if err != nil {
		return time.Time{}
	}
	defer dir.Close()
	name := tempPrefix + NewID()
	if os.WriteFile(filepath.Join(s.dir, name), nil, 0o600) != nil {
		return time.Time{}
	}
	defer os.Remove(filepath.Join(s.dir, name))
	return stampFile(dir, name).changed
}

// stateOf writes some numbers as one short text.
func stateOf(numbers ...int64) string {
	state := make([]byte, 0, 64)
	for _, n := range numbers {
		state = binary.AppendVarint(state, n)
	}
	return string(state)
}
