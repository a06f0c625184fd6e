// Package ledger is the two records that may go with a receipt. The receipt itself
// stays schema 1, which an older gate can read.
//
// A [Ledger] says which blockers a review raised, and which it closed. Like a
// receipt it holds no source and no prose, and it travels wherever the receipt
// does. [Findings] are the review's words. They travel only if they are shared.
//
// # Binding
//
// A receipt that has a ledger holds the ledger's digest as digests.answer. The
// ledger holds the digests of the answer and of the findings. So the receipt's
// signature covers all three, and a record that was altered belongs to no receipt.
// A review with no finding, question or decision has neither record.
package ledger

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/hunk"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/receipt"
)

// Schema is the version of both formats.
const Schema = 1

// ErrUnbound is the error for a record whose digest is not the one that it should have.
var ErrUnbound = errors.New("it is not the one that its receipt names, so it was altered")

// A Ledger is what one review did to the blockers of a change.
type Ledger struct {
	Schema   int    `json:"schema"`
	Answer   string `json:"answer"`   // the digest of the model's answer
	Findings string `json:"findings"` // the digest of the [Findings]

	// The change differs since this review only if both of these do.
	Tree   string `json:"tree,omitempty"`   // the id of its new side
	Change string `json:"change,omitempty"` // a digest of its edits, which a rebase keeps

	// Commit is the last of the change, by its authorship, if it had any. Another clone
	// knows by it whether the review was of its own line of work.
	Commit string `json:"commit,omitempty"`

	Decisions []string  `json:"decisions,omitempty"` // the digest of each that it was given
	Blockers  []Blocker `json:"blockers,omitempty"`  // those that it raised, or found still open
	Closed    []Closing `json:"closed,omitempty"`
}

// A Blocker is the place of one blocking finding in the change that was reviewed.
type Blocker struct {
	ID string `json:"id"`
	// File is the changed file that it cites, as it was reviewed. It is zero if the
	// finding has no place in the change. Its paths are stored as a receipt's are.
	File receipt.File `json:"file,omitzero"`
	Line int          `json:"line,omitempty"`
	Hunk string       `json:"hunk,omitempty"` // the digest of the cited hunk's changed lines
	Spot hunk.Spot    `json:"spot,omitempty"` // the stretch of that hunk around the line
}

const unreadText = "The words of this finding are unavailable here."

// IsUnread reports whether a finding came from [Blocker.Unread], as one that a round
// has carried over may have.
func IsUnread(f result.Finding) bool { return f.Text == unreadText }

// Unread returns the finding that stands for a blocker whose words are not at hand.
func (b Blocker) Unread() result.Finding {
	f := result.Finding{ID: b.ID, Severity: result.Blocking, Text: unreadText, Citation: result.None}
	if b.File.Path != "" {
		f.Citation = result.InChange
		f.Path = b.File.Path
		f.Line = b.Line
		f.EndLine = b.Line
	}
	return f
}

// A Closing says that a review was shown a blocker, and found it fixed or answered.
type Closing struct {
	ID     string          `json:"id"`
	Of     []string        `json:"of"`   // the receipts in whose ledgers it was open
	Seen   []string        `json:"seen"` // their digests, so that it closes nothing in one that was altered
	Status contract.Status `json:"status"`
	// Held says that the reviewed change still held the blocker's place, so that it
	// was answered, or fixed somewhere else.
	Held bool `json:"held,omitempty"`
	// Gone are the files of those receipts that had left the change, as a fix may be a removal.
	Gone []string `json:"gone,omitempty"`
	// Fix is what had changed since the blocker was raised, if it was fixed somewhere
	// else. The blocker is closed only for a change that holds all of that.
	Fix []Edit `json:"fix,omitempty"`
}

// DiffersFrom reports whether a change is another than the review saw. A rebase
// alone does not make it so, and nor does another range over the same work. The
// change's digest is asked for only if it is needed.
func (l Ledger) DiffersFrom(tree string, digest func() string) bool {
	return l.Tree != tree && l.Change != digest()
}

// Matters reports whether the gate needs the ledger. One that only binds findings
// need not travel without them.
func (l Ledger) Matters() bool { return len(l.Blockers)+len(l.Closed) > 0 }

// Findings are the words of one review, masked. They hold no excerpts of code.
type Findings struct {
	Schema    int              `json:"schema"`
	Reason    string           `json:"reason,omitempty"`
	Findings  []result.Finding `json:"findings,omitempty"`
	Resolved  []result.Finding `json:"resolved,omitempty"`
	Questions []string         `json:"questions,omitempty"`
	Decisions []string         `json:"decisions,omitempty"`
}

// Write returns the two files of a review. The digest of the first is what its
// receipt must hold as digests.answer.
func Write(l Ledger, f Findings) (ledgerFile, findingsFile []byte, err error) {
	f.Schema = Schema
	if findingsFile, err = encode(f); err != nil {
		return nil, nil, err
	}
	l.Schema = Schema
	l.Findings = receipt.Digest(string(findingsFile))
	ledgerFile, err = encode(l.withPaths(text.Path))
	return ledgerFile, findingsFile, err
}

func encode[T Ledger | Findings](record T) ([]byte, error) {
	data, err := json.Marshal(record)
	return append(data, '\n'), err
}

// Read returns the ledger of a receipt. An error may be [ErrUnbound] or [receipt.ErrNewer].
func Read(r receipt.Receipt, data []byte) (Ledger, error) {
	if len(data) == 0 || receipt.Digest(string(data)) != r.Digests.Answer {
		return Ledger{}, ErrUnbound
	}
	l, err := decode[Ledger](data)
	return l.withPaths(text.Unquote), err
}

// ReadFindings returns the findings that a ledger names.
func (l Ledger) ReadFindings(data []byte) (Findings, error) {
	if len(data) == 0 || receipt.Digest(string(data)) != l.Findings {
		return Findings{}, ErrUnbound
	}
	return decode[Findings](data)
}

func decode[T Ledger | Findings](data []byte) (record T, err error) {
	var head struct{ Schema int }
	if err := json.Unmarshal(data, &head); err != nil || head.Schema < Schema {
		return record, errors.New("it is not a record of agy-review")
	}
	if head.Schema > Schema {
		return record, receipt.ErrNewer
	}
	err = json.Unmarshal(data, &record)
	return record, err
}

// withPaths returns a copy of l with every path converted.
func (l Ledger) withPaths(convert func(string) string) Ledger {
	l.Blockers = slices.Clone(l.Blockers)
	for i, b := range l.Blockers {
		l.Blockers[i].File.Path = convert(b.File.Path)
		l.Blockers[i].File.OldPath = convert(b.File.OldPath)
	}
	l.Closed = slices.Clone(l.Closed)
	for i, c := range l.Closed {
		l.Closed[i].Fix = slices.Clone(c.Fix)
		for j, edit := range c.Fix {
			l.Closed[i].Fix[j].File.Path = convert(edit.File.Path)
			l.Closed[i].Fix[j].File.OldPath = convert(edit.File.OldPath)
		}
		l.Closed[i].Gone = nil
		for _, path := range c.Gone {
			l.Closed[i].Gone = append(l.Closed[i].Gone, convert(path))
		}
	}
	return l
}

// FindingID names a finding by its severity, its file and its words, so that it keeps its id
// through later rounds, and on any machine.
func FindingID(f result.Finding) string {
	return receipt.Digest(string(f.Severity), "\x00", f.Path, "\x00", strings.Join(strings.Fields(f.Text), " "))[:12]
}
