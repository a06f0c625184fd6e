// Package catalog sums each receipt up in a few hashes, and says from those alone
// which receipts could bear on a change. The others need not be read or fetched.
//
// An index is a file of such entries. It is only ever a cache. Each entry names the
// exact source that it was made from, and is used only while that source is there.
// An index that is damaged, or of another format, is empty.
package catalog

import (
	"crypto/sha256"
	"encoding/binary"
	"path"
	"strings"

	"github.com/agy-review/agy-review/internal/ledger"
	"github.com/agy-review/agy-review/receipt"
)

// Slack is how many receipts an index may be behind before it is worth writing.
const Slack = 32

// An Entry sums up one receipt and its ledger.
type Entry struct {
	ID     string
	Source string // what it was made from: a commit, or the state of some files
	Time   int64  // in nanoseconds
	Steps  []Step
	// Any of its Topics makes the receipt bear on a change that has it.
	Topics []Hash
	// Receipts that share one of their Links are needed together.
	Links []Hash
}

// newerThan orders entries as [receipt.Compare] does. Any is newer than nil.
func (e *Entry) newerThan(other *Entry) bool {
	return other == nil || e.Time > other.Time || e.Time == other.Time && e.ID > other.ID
}

// A Step is one file of a receipt.
type Step struct {
	Path, OldPath Hash // OldPath is zero unless it was renamed
	Old, New      Hash // its versions
	Key           Hash
	Attested      bool // the receipt attests, and accounts for the file's content
}

// A Hash stands for a text, and is zero for the empty one. Where two texts share
// one, a receipt is read that was not needed.
type Hash uint32

func hash(texts ...string) Hash {
	joined := strings.Join(texts, "")
	if joined == "" {
		return 0
	}
	sum := sha256.Sum256([]byte(joined))
	return max(Hash(binary.BigEndian.Uint32(sum[:])), 1)
}

func versionHash(v receipt.Version) Hash { return hash(v.Mode, v.Blob) }

// The kinds of topic.
func nameTopic(file string) Hash        { return hash("name ", path.Base(file)) }
func commitTopic(commit string) Hash    { return hash("commit ", commit) }
func blobTopic(blob string) Hash        { return hash("blob ", blob) }
func omissionTopic(f receipt.File) Hash { return hash("left out ", f.Omitted, ": ", f.Path) }

// Summarize returns the entry of a receipt. Its ledger's file may be nil.
func Summarize(r receipt.Receipt, ledgerFile []byte) Entry {
	e := Entry{ID: r.ID, Time: r.Time.UnixNano(), Links: []Hash{hash(r.ID)}}
	attests := r.Attests() == nil
	for _, f := range r.Files {
		e.Steps = append(e.Steps, Step{
			Path:     hash(f.Path),
			OldPath:  hash(f.OldPath),
			Old:      versionHash(f.Old),
			New:      versionHash(f.New),
			Key:      hash(f.Key),
			Attested: attests && (f.Omitted == "" || f.Omitted == receipt.Binary),
		})
		if f.Omitted != "" {
			e.Topics = append(e.Topics, omissionTopic(f))
		}
		if f.Piece.Count > 0 {
			e.Links = append(e.Links, hash("cut ", f.Path, f.Piece.Cut))
		}
	}
	l, _ := ledger.Read(r, ledgerFile) // one that cannot be read says nothing
	for _, b := range l.Blockers {
		// Whether a file still holds the hunk depends on the versions that the
		// blocker names, so all that can be told in advance is which file it could be.
		e.Topics = append(e.Topics, nameTopic(b.File.Path), nameTopic(b.File.OldPath), blobTopic(b.File.Old.Blob), blobTopic(b.File.New.Blob))
	}
	if l.Commit != "" {
		e.Topics = append(e.Topics, commitTopic(l.Commit))
	}
	for _, c := range l.Closed {
		for _, id := range c.Of {
			e.Links = append(e.Links, hash(id))
		}
	}
	return e
}
