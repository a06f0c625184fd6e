package review

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/plan"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
)

// A dump is the directory that --dump names, or "".
type dump string

var dumpName = text.Pattern(`^(?:batch-\d{3,}-)?turn-\d{3,}\.txt$`)

// startDump makes the directory ready, and writes the turns of the batches that
// will not be sent.
func startDump(w workspace, req Request, orders []order) (dump, error) {
	d := dump(req.Dump)
	if d == "" {
		return d, nil
	}
	inWorkingTree := w.repo != nil && filepath.IsLocal(w.fromRoot(req.Dump))
	if err := d.clear(inWorkingTree); err != nil {
		return d, fault.New(fault.Usage, "--dump: %v", err).Try("give a directory that you can write to")
	}
	for _, o := range orders {
		if !req.DryRun && o.stored == nil {
			continue
		}
		script, err := o.Script()
		if err != nil {
			return d, err
		}
		for i, turn := range script.Turns {
			if err := d.write(o.Batch, i+1, turn); err != nil {
				return d, err
			}
		}
	}
	return d, nil
}

// clear removes the turns of an earlier dump, so that none is taken for one of
// this run's. A new directory in the working tree is kept out of the next change.
func (d dump) clear(inWorkingTree bool) error {
	entries, err := os.ReadDir(string(d))
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(string(d), 0o700)
		if err == nil && inWorkingTree {
			err = os.WriteFile(filepath.Join(string(d), ".gitignore"), []byte("*\n"), 0o600)
		}
	}
	for _, entry := range entries {
		if dumpName().MatchString(entry.Name()) {
			err = errors.Join(err, os.Remove(filepath.Join(string(d), entry.Name())))
		}
	}
	return err
}

func (d dump) write(batch plan.Batch, turn int, message string) error {
	if d == "" {
		return nil
	}
	name := fmt.Sprintf("turn-%03d.txt", turn)
	if batch.Of > 1 {
		name = fmt.Sprintf("batch-%03d-%s", batch.Index, name)
	}
	return store.WriteFile(filepath.Join(string(d), name), []byte(message))
}
