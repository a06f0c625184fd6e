// Package store keeps receipts, and what stays on this machine beside them: the
// text of each review, its conversation, and detached jobs. Every file is
// written whole or not at all, and only its owner can read it.
//
//	receipts/ID.json, ID.json.sig   a receipt and its signature
//	records/ID.json.ledger          its ledger, and ID.json.findings its findings
//	catalog                         an index of the receipts, which is only a cache
//	reviews/ID.json                 the review behind a receipt
//	index/NAME.json                 the id of the latest review, or of a prompt's
//	lines/KEY.json                  the history of a branch
//	conversations/ID.json           what a follow-up needs
//	jobs/ID.json                    the result of a detached review
//	failed/ID.md                    an answer that was not accepted
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	"github.com/agy-review/agy-review/internal/config"
)

// A Store is one directory.
type Store struct{ dir string }

// In returns the store of the repository with the given common git directory.
func In(commonDir string) Store { return Store{filepath.Join(commonDir, "agy-review")} }

// ForUser returns the store for plans and diffs reviewed outside a repository.
func ForUser() (Store, error) {
	dir, err := config.CacheDir()
	return Store{filepath.Join(dir, "store")}, err
}

// NewID returns a new UUIDv7, which sorts by time.
func NewID() string { return uuid.Must(uuid.NewV7()).String() }

// The names of the tables.
const (
	Reviews       = "reviews"
	Index         = "index"
	Lines         = "lines"
	Conversations = "conversations"
	Jobs          = "jobs"
)

// A Table holds JSON records of one type, each under an id.
type Table[T any] struct{ dir string }

// TableOf returns the table with the given name.
func TableOf[T any](s Store, name string) Table[T] { return Table[T]{filepath.Join(s.dir, name)} }

// Put stores a record.
func (s Table[T]) Put(id string, record T) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return WriteFile(s.path(id), data)
}

// Get returns a record, and whether there is one.
func (s Table[T]) Get(id string) (record T, found bool, err error) {
	data, err := os.ReadFile(s.path(id))
	if errors.Is(err, fs.ErrNotExist) || id == "" {
		return record, false, nil
	} else if err != nil {
		return record, false, err
	}
	if err := json.Unmarshal(data, &record); err != nil {
		return record, false, fmt.Errorf("%s is damaged: %w", s.path(id), err)
	}
	return record, true, nil
}

const lockSuffix = ".lock"

// Lock takes the lock on a record, which ends with this process at the latest.
// If another holds it, unlock is nil.
func (s Table[T]) Lock(id string) (unlock func(), err error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(strings.TrimSuffix(s.path(id), ".json")+lockSuffix, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if taken, err := tryLock(f); !taken {
		return nil, errors.Join(err, f.Close())
	}
	return func() { _ = f.Close() }, nil // nothing was written to it
}

func (s Table[T]) path(id string) string { return filepath.Join(s.dir, filepath.Base(id)+".json") }

// CheckWritable reports an error if a review could not be stored, as in a git
// directory that is read-only or full. It leaves no file behind.
func (s Store) CheckWritable() error {
	const room = 64 << 10 // more than most reviews take
	for _, dir := range []string{s.receiptsDir(), filepath.Join(s.dir, Reviews)} {
		probe := filepath.Join(dir, tempPrefix+NewID())
		err := replace(probe, make([]byte, room), false)
		if err == nil {
			err = os.Remove(probe)
		}
		if err != nil {
			return fmt.Errorf("a review could not be stored in %s: %w", s.dir, err)
		}
	}
	return nil
}

// KeepFailed stores an answer that was not accepted, and returns its path.
func (s Store) KeepFailed(answer string) (string, error) {
	path := filepath.Join(s.dir, "failed", NewID()+".md")
	return path, WriteFile(path, []byte(answer))
}

// tempPrefix starts the name of a file that is still being written.
const tempPrefix = ".tmp-"

// WriteFile writes a file whole or not at all, for its owner alone, and makes
// its directory if need be.
func WriteFile(path string, data []byte) error { return replace(path, data, true) }

// replace survives a kill, and a power cut too if it is durable.
func replace(path string, data []byte, durable bool) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), tempPrefix)
	if err != nil {
		return err
	}
	if _, err = f.Write(data); err == nil && durable {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return nil
}
