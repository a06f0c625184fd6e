package catalog

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
)

// MaxBytes is the size of the largest index.
const MaxBytes = 64 << 20

// header names the format. It changes whenever [Summarize] does.
const header = "agy-review index 2\n"

// Encode returns an index: the header, the CRC-32 of the rest, and the entries. A
// number is four bytes, and a text or a list starts with its length. A gate reads
// thousands of entries, on which encoding/gob would spend a third of its time.
func Encode(entries []Entry) []byte {
	var w writer
	w.number(len(entries))
	for _, e := range entries {
		w.text(e.ID)
		w.text(e.Source)
		w.data = binary.BigEndian.AppendUint64(w.data, uint64(e.Time))
		w.number(len(e.Steps))
		for _, s := range e.Steps {
			attested := Hash(0)
			if s.Attested {
				attested = 1
			}
			w.hashes(s.Path, s.OldPath, s.Old, s.New, s.Key, attested)
		}
		w.number(len(e.Topics))
		w.hashes(e.Topics...)
		w.number(len(e.Links))
		w.hashes(e.Links...)
	}
	return slices.Concat([]byte(header), binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(w.data)), w.data)
}

// Decode returns the entries of an index, or none unless it is whole.
func Decode(index []byte) []Entry {
	rest, ours := bytes.CutPrefix(index, []byte(header))
	r := reader{data: rest}
	sum := r.number()
	if !ours || sum != crc32.ChecksumIEEE(r.data) {
		return nil
	}
	entries := make([]Entry, r.count(leastEntryBytes))
	for i := range entries {
		e := &entries[i]
		e.ID = r.text()
		e.Source = r.text()
		e.Time = int64(r.number())<<32 | int64(r.number())
		e.Steps = readList(&r, stepBytes, (*reader).step)
		e.Topics = readList(&r, numberBytes, (*reader).hash)
		e.Links = readList(&r, numberBytes, (*reader).hash)
	}
	if r.short {
		return nil
	}
	return entries
}

const (
	numberBytes     = 4
	stepBytes       = 6 * numberBytes
	leastEntryBytes = 7 * numberBytes
)

type writer struct{ data []byte }

func (w *writer) number(n int) { w.data = binary.BigEndian.AppendUint32(w.data, uint32(n)) }

func (w *writer) text(s string) {
	w.number(len(s))
	w.data = append(w.data, s...)
}

func (w *writer) hashes(all ...Hash) {
	for _, h := range all {
		w.data = binary.BigEndian.AppendUint32(w.data, uint32(h))
	}
}

// A reader gives zeros once its data has run short.
type reader struct {
	data  []byte
	short bool
}

func (r *reader) number() uint32 {
	if len(r.data) < numberBytes {
		r.short = true
		return 0
	}
	n := binary.BigEndian.Uint32(r.data)
	r.data = r.data[numberBytes:]
	return n
}

// count reads a length, which the data must have room for.
func (r *reader) count(itemBytes int) int {
	n := r.number()
	if int64(n) > int64(len(r.data)/itemBytes) {
		r.short = true
		return 0
	}
	return int(n)
}

func (r *reader) text() string {
	n := r.count(1)
	s := string(r.data[:n])
	r.data = r.data[n:]
	return s
}

func (r *reader) hash() Hash { return Hash(r.number()) }

func (r *reader) step() Step {
	return Step{Path: r.hash(), OldPath: r.hash(), Old: r.hash(), New: r.hash(), Key: r.hash(), Attested: r.hash() != 0}
}

func readList[T any](r *reader, itemBytes int, item func(*reader) T) []T {
	n := r.count(itemBytes)
	if n == 0 {
		return nil
	}
	list := make([]T, n)
	for i := range list {
		list[i] = item(r)
	}
	return list
}
