package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"
)

// MadeBefore reports whether an id is one from [NewID], and from before a time.
func MadeBefore(id string, before time.Time) bool {
	u, err := uuid.Parse(id)
	return err == nil && u.Version() == 7 && time.Unix(u.Time().UnixTime()).Before(before)
}

// Prune deletes the receipts that were made before a time, and counts them. All
// else that is as old goes with them, unless a running process is using it.
func (s Store) Prune(before time.Time, dryRun bool) (int, error) {
	found, err := s.Receipts()
	if err != nil {
		return 0, err
	}
	var old []string
	for _, r := range found.Receipts {
		if r.Time.Before(before) {
			old = append(old, r.ID)
		}
	}
	for _, file := range found.TooNew {
		if id, suffix := splitName(filepath.Base(file)); suffix == "" && MadeBefore(id, before) {
			old = append(old, id)
		}
	}
	if dryRun {
		return len(old), nil
	}
	for i, id := range old {
		if err := s.remove(id); err != nil {
			return i, err
		}
	}
	return len(old), s.sweep(before)
}

// remove deletes a receipt, and then all that goes with it.
func (s Store) remove(id string) error {
	for _, path := range []string{
		s.ReceiptPath(id),
		s.ReceiptPath(id) + signatureSuffix,
		s.recordPath(id, ledgerSuffix),
		s.recordPath(id, findingsSuffix),
		s.reviewPath(id),
	} {
		if err := removeIfThere(path); err != nil {
			return err
		}
	}
	return nil
}

// sweep deletes the files that were written before a time, and are not needed.
func (s Store) sweep(before time.Time) error {
	return filepath.WalkDir(s.dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return unlessGone(err)
		}
		info, err := d.Info()
		if err != nil || !info.ModTime().Before(before) || s.needs(path) {
			return unlessGone(err)
		}
		return removeIfThere(path)
	})
}

// needs reports whether a file must stay, however old it is.
func (s Store) needs(path string) bool {
	dir := filepath.Dir(path)
	name := filepath.Base(path)
	switch {
	case strings.HasPrefix(name, tempPrefix):
		return false
	case dir == s.receiptsDir():
		return true
	case dir == s.recordsDir():
		id, _ := splitName(name)
		_, err := os.Stat(s.ReceiptPath(id))
		return err == nil
	}
	return isLocked(strings.TrimSuffix(path, filepath.Ext(path)) + lockSuffix)
}

// isLocked reports whether some process holds the lock of [Table.Lock] on a file.
func isLocked(path string) bool {
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return false
	}
	defer f.Close()
	taken, _ := tryLock(f) // in doubt, the file stays
	return !taken
}

func removeIfThere(path string) error { return unlessGone(os.Remove(path)) }

// unlessGone returns err, unless it says that a file does not exist.
func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
