package store

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agy-review/agy-review/internal/catalog"
)

// A Catalog has an entry for each stored receipt, most of which were not read.
type Catalog struct {
	Entries []catalog.Entry

	store Store
	place Place
	files []string         // of each entry
	read  map[string]Found // the files that had to be read
}

func (s Store) catalogPath() string { return filepath.Join(s.dir, "catalog") }

// Catalog sums up the store. It reads only the receipts that the index on disk does
// not know in their present state, and writes that index anew if they are many.
func (s Store) Catalog() (*Catalog, error) {
	index := make(chan map[string]*catalog.Entry, 1)
	go func() { index <- s.readIndex() }()
	place, err := s.place()
	if err != nil {
		return nil, err
	}
	files := place.receiptFiles()
	stamps := s.stamps(place, files)
	indexed := <-index

	c := &Catalog{store: s, place: place, read: make(map[string]Found)}
	c.Entries = make([]catalog.Entry, 0, len(files))
	var unknown []string
	stampOf := make(map[string]stamp)
	for i, file := range files {
		e := indexed[strings.TrimSuffix(file, ".json")]
		if e != nil && stamps[i].state != "" && e.Source == stamps[i].state {
			c.add(file, *e)
		} else {
			unknown = append(unknown, file)
			stampOf[file] = stamps[i]
		}
	}
	behind := len(indexed) - len(c.Entries) + c.readAll(unknown, stampOf)
	if behind >= catalog.Slack {
		_ = s.writeIndex(c.Entries) // without it the next run is only slower
	}
	return c, nil
}

func (c *Catalog) add(file string, e catalog.Entry) {
	c.Entries = append(c.Entries, e)
	c.files = append(c.files, file)
}

// readAll adds some receipts from their files. It gives a source to the entries that
// may go into the index, and counts them.
func (c *Catalog) readAll(files []string, stamps map[string]stamp) (indexable int) {
	// A file that is written twice within one tick of the disk's clock keeps its stamp.
	// So a stamp is trusted only if its tick was over before the file was read.
	var now time.Time
	if len(files) >= catalog.Slack {
		now = c.store.diskTime() // if nothing can be written, no stamp is trusted
	}
	for i, found := range inParallel(files, func(file string) Found { return c.store.read(c.place, file) }) {
		file := files[i]
		c.read[file] = found
		if len(found.Receipts) == 0 {
			continue
		}
		r := found.Receipts[0]
		e := catalog.Summarize(r.Receipt, r.Ledger)
		// One that has a note is read every time, so that the note is given every time.
		if stamp := stamps[file]; found.Skipped == nil && stamp.state != "" && stamp.changed.Before(now) {
			e.Source = stamp.state
			indexable++
		}
		c.add(file, e)
	}
	return indexable
}

// Read returns the receipts with the given ids, and all that is amiss in the store.
func (c *Catalog) Read(ids map[string]bool) Found {
	var files []string
	passedOver := 0
	for i, e := range c.Entries {
		_, wasRead := c.read[c.files[i]]
		if !ids[e.ID] {
			passedOver++
		} else if !wasRead {
			files = append(files, c.files[i])
		}
	}
	for file := range c.read {
		files = append(files, file)
	}
	slices.Sort(files)
	found := readEach(files, func(file string) Found {
		if found, wasRead := c.read[file]; wasRead {
			return found
		}
		return c.store.read(c.place, file)
	})
	found.Receipts = slices.DeleteFunc(found.Receipts, func(r Stored) bool { return !ids[r.ID] })
	found.PassedOver = passedOver
	return found
}

func (s Store) readIndex() map[string]*catalog.Entry {
	var data []byte
	if info, err := os.Stat(s.catalogPath()); err == nil && info.Mode().IsRegular() {
		data, _ = readUpTo(s.catalogPath(), catalog.MaxBytes) // what cannot be read decodes to nothing
	}
	entries := catalog.Decode(data)
	byID := make(map[string]*catalog.Entry, len(entries))
	for i, e := range entries {
		byID[e.ID] = &entries[i]
	}
	return byID
}

func (s Store) writeIndex(entries []catalog.Entry) error {
	trusted := slices.DeleteFunc(slices.Clone(entries), func(e catalog.Entry) bool { return e.Source == "" })
	return replace(s.catalogPath(), catalog.Encode(trusted), false)
}
