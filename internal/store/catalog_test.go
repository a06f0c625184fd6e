package store

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agy-review/agy-review/internal/catalog"
	"github.com/agy-review/agy-review/internal/ledger"
	"github.com/agy-review/agy-review/receipt"
)

// A meddler does to a store what an older program, a user or a crash might.
type meddler struct {
	t       *testing.T
	rng     *rand.Rand
	store   Store
	sample  receipt.Receipt
	made    []Stored
	indexes [][]byte // that the store has had
}

func (m *meddler) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

// receiptOf returns a new version of a receipt. All are of the same size.
func (m *meddler) receiptOf(id string) Stored {
	r := Stored{Receipt: m.sample}
	r.ID = id
	r.Files = []receipt.File{{Path: fmt.Sprintf("%08x", m.rng.Uint32())}}
	var err error
	r.Ledger, _, err = ledger.Write(ledger.Ledger{Blockers: []ledger.Blocker{{File: r.Files[0]}}}, ledger.Findings{})
	m.must(err)
	r.Digests.Answer = receipt.Digest(string(r.Ledger))
	r.Data, err = json.Marshal(r.Receipt)
	m.must(err)
	return r
}

func (m *meddler) add() {
	r := m.receiptOf(NewID())
	m.made = append(m.made, r)
	if m.rng.IntN(2) == 0 {
		r.Ledger = nil
	}
	m.must(m.store.SaveCopies([]Stored{r}))
}

// overwrite writes a file in place, and gives it back the time that it had.
func (m *meddler) overwrite(path string, data []byte) {
	before, statErr := os.Stat(path)
	m.must(os.WriteFile(path, data, 0o600))
	if statErr == nil && runtime.GOOS != "windows" { // which has no other time to go by
		m.must(os.Chtimes(path, before.ModTime(), before.ModTime()))
	}
}

func (m *meddler) step() {
	r := &m.made[m.rng.IntN(len(m.made))]
	path := m.store.ReceiptPath(r.ID)
	ledgerPath := m.store.recordPath(r.ID, ledgerSuffix)
	index := slices.Clone(m.indexes[m.rng.IntN(len(m.indexes))])
	at := m.rng.IntN(len(index))
	steps := []func(){
		m.add,
		func() {
			*r = m.receiptOf(r.ID)
			m.overwrite(path, r.Data)
		},
		func() { m.overwrite(path, r.Data[:len(r.Data)/2]) },
		func() { m.overwrite(path, []byte(strings.Replace(string(r.Data), `"schema":1`, `"schema":2`, 1))) },
		func() { m.must(removeIfThere(path)) },
		func() { m.overwrite(ledgerPath, r.Ledger) },
		func() { m.overwrite(ledgerPath, m.receiptOf(r.ID).Ledger) },
		func() { m.overwrite(path+ledgerSuffix, r.Ledger) },
		func() { m.must(removeIfThere(ledgerPath)) },
		func() { m.must(removeIfThere(m.store.catalogPath())) },
		func() { m.overwrite(m.store.catalogPath(), index) },
		func() { m.overwrite(m.store.catalogPath(), index[:at]) },
		func() {
			index[at] ^= 1
			m.overwrite(m.store.catalogPath(), index)
		},
	}
	steps[m.rng.IntN(len(steps))]()
}

// check holds the catalog to what reading every file gives, and counts the entries
// that came from the index.
func (m *meddler) check() (unread int) {
	m.t.Helper()
	want, err := m.store.Receipts()
	m.must(err)
	c, err := m.store.Catalog()
	m.must(err)
	summaries := make(map[string]catalog.Entry)
	ids := make(map[string]bool)
	for _, r := range want.Receipts {
		summaries[r.ID] = catalog.Summarize(r.Receipt, r.Ledger)
		ids[r.ID] = true
	}
	for _, e := range c.Entries {
		e.Source = ""
		if !reflect.DeepEqual(e, summaries[e.ID]) {
			m.t.Fatalf("the catalog has %+v, and the files give %+v", e, summaries[e.ID])
		}
	}
	if got := c.Read(ids); !reflect.DeepEqual(got, want) {
		m.t.Fatalf("read %d receipts with %q, want %d with %q", len(got.Receipts), got.Skipped, len(want.Receipts), want.Skipped)
	}
	if got := c.Read(nil); !slices.Equal(got.Skipped, want.Skipped) || !slices.Equal(got.TooNew, want.TooNew) {
		m.t.Fatalf("with no receipt chosen, the notes are %q, want %q", got.Skipped, want.Skipped)
	}
	if index, err := os.ReadFile(m.store.catalogPath()); err == nil && len(index) > 0 {
		m.indexes = append(m.indexes, index)
	}
	return len(c.place.receiptFiles()) - len(c.read)
}

func TestNoIndexChangesWhatTheStoreHolds(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("../../receipt/testdata/v1.json")
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(3) {
		m := &meddler{t: t, rng: rand.New(rand.NewPCG(seed, 0)), store: In(t.TempDir())}
		m.sample, err = receipt.Parse(data)
		m.must(err)
		for range 2 * catalog.Slack {
			m.add()
		}
		// The index is written once the disk's clock has moved on.
		for limit := time.Now().Add(time.Minute); m.indexes == nil && time.Now().Before(limit); {
			m.check()
		}
		unread := 0
		for range 60 {
			m.step()
			unread += m.check()
		}
		if unread == 0 {
			t.Errorf("seed %d: the index was never used", seed)
		}
	}
}
