// Package receipt records that one exact change was given to a model, and
// decides which files of a later change those records cover.
//
// # Format
//
// A receipt is one JSON object: see [Receipt], and docs/schema/receipt.json. It
// holds no source and no prose. To issue one takes a [proof.Delivery]: see
// [IssueProven]. [Parse] is strict: an unknown field makes a file no receipt.
// A path that is not UTF-8, or that holds a control character or starts with a
// double quote, is stored quoted, as a Go string literal.
//
// A receipt attests only if it is of a grounded code review that was no probe,
// and its delivery is well formed. One that does not attest covers nothing and
// vetoes nothing.
//
// # Coverage
//
// Each file that a passing receipt reviewed is a step from one version of a
// path to another, where a version is a mode and a blob. A changed file is
// covered if
//
//   - a chain of steps leads from its old version to its new one; or
//   - one step has its path, its modes and its [Key]; or
//   - a passing receipt lists its new version as left out for being binary.
//
// A file that was cut into pieces is a step only if every piece passed. A rename
// is two steps, which count only together: it removes its source, and adds its
// target where there was no file. Each must lie on a chain from its path's old
// version to its new one. A left-out file is never a step.
//
// # Veto
//
// A REWORK receipt vetoes its files for as long as every one of them is as it
// was reviewed, by version or by key. Later passing reviews of those files lift
// the veto if they were given decisions, and not the same ones.
package receipt

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/proof"
)

const (
	// Schema is the version of the format that this package reads and writes.
	Schema = 1
	// MaxBytes is the size of the largest receipt.
	MaxBytes = 16 << 20
	// Binary is the reason recorded for a file that is left out as not text.
	Binary = "binary"
)

// ErrNewer is the error of [Parse] for a receipt of a later schema.
var ErrNewer = errors.New("it has a newer schema; upgrade agy-review to read it")

// A Receipt says that a model was given a change and gave a verdict.
type Receipt struct {
	Schema   int              `json:"schema"`
	ID       string           `json:"id"` // a UUIDv7
	Time     time.Time        `json:"time"`
	Mode     contract.Mode    `json:"mode"`
	Verdict  contract.Verdict `json:"verdict"`
	Grounded bool             `json:"grounded"`
	Probe    bool             `json:"probe,omitempty"`
	Model    string           `json:"model"` // "unknown" if the reviewer chose it
	Effort   string           `json:"effort,omitempty"`
	Versions Versions         `json:"versions"`
	Delivery proof.Summary    `json:"delivery"` // zero if it was absent or malformed
	Digests  Digests          `json:"digests"`
	Files    []File           `json:"files"`
}

// Versions names the two programs that made a receipt.
type Versions struct {
	AgyReview string `json:"agy_review"`
	Agy       string `json:"agy"`
}

// Digests holds a [Digest] of each text of a review.
type Digests struct {
	Prompt  string `json:"prompt"`
	Facts   string `json:"facts,omitempty"`
	Decided string `json:"decided,omitempty"`
	Answer  string `json:"answer"`
}

// A Version is one state of a path. The zero value means that it is absent.
type Version struct {
	Mode string `json:"mode"` // git's six octal digits
	Blob string `json:"blob"`
}

// A File is one file of the reviewed change.
type File struct {
	Path    string  `json:"path"`
	OldPath string  `json:"old_path,omitempty"` // if it was renamed
	Old     Version `json:"old,omitzero"`
	New     Version `json:"new,omitzero"`
	Key     string  `json:"key,omitempty"`
	Omitted string  `json:"omitted,omitempty"` // why it was left out, if it was
	Piece   Piece   `json:"piece,omitzero"`
}

// A Piece is one share of a file that was cut across conversations.
type Piece struct {
	Index int    `json:"index"` // from 1
	Count int    `json:"count"`
	Cut   string `json:"cut"` // pieces belong together only if this is equal
}

// Digest returns the SHA-256 of the joined texts in hex, or "" if they are empty.
func Digest(texts ...string) string {
	if !slices.ContainsFunc(texts, func(s string) bool { return s != "" }) {
		return ""
	}
	h := sha256.New()
	text.Hash(h, texts...)
	return hex.EncodeToString(h.Sum(nil))
}

// IssueProven is [Issue] for a delivery that must be of r's own prompt: the one
// whose turns have the digest r.Digests.Prompt.
func IssueProven(r Receipt, d proof.Delivery) ([]byte, error) {
	if d.Prompt() == "" || d.Prompt() != r.Digests.Prompt {
		return nil, errors.New("receipt: what was proven is not this receipt's prompt")
	}
	return Issue(r, d)
}

// Issue returns the file for r, with its schema and its delivery filled in. It
// takes the caller's word that d is of r's prompt; [IssueProven] checks that.
func Issue(r Receipt, d proof.Delivery) ([]byte, error) {
	r.Schema, r.Delivery = Schema, d.Summary()
	if !r.delivered() {
		return nil, errors.New("receipt: delivery was not proven")
	}
	if err := r.validate(); err != nil {
		return nil, fmt.Errorf("receipt: %w", err)
	}
	r.Files = append([]File{}, r.Files...)
	for i, f := range r.Files {
		r.Files[i].Path, r.Files[i].OldPath = text.Path(f.Path), text.Path(f.OldPath)
	}
	data, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	if len(data) >= MaxBytes {
		return nil, fmt.Errorf("receipt: %d files are too many for one receipt", len(r.Files))
	}
	return append(data, '\n'), nil
}

// Parse reads a receipt. An error says why data is none, and may be [ErrNewer].
// A receipt with no usable delivery parses, but does not attest.
func Parse(data []byte) (Receipt, error) {
	if len(data) > MaxBytes {
		return Receipt{}, errors.New("it is too large to be a receipt")
	}
	var stored struct {
		Receipt
		Delivery json.RawMessage `json:"delivery"`
	}
	if err := decodeStrictly(data, &stored); err != nil || stored.Schema != Schema {
		var head struct{ Schema int }
		switch {
		case json.Unmarshal(data, &head) != nil:
			return Receipt{}, errors.New("it is truncated, or not a JSON receipt")
		case head.Schema > Schema:
			return Receipt{}, ErrNewer
		}
		return Receipt{}, errors.New("it is not a receipt of agy-review")
	}
	r := stored.Receipt
	if decodeStrictly(stored.Delivery, &r.Delivery) != nil || !r.delivered() {
		r.Delivery = proof.Summary{}
	}
	for i, f := range r.Files {
		r.Files[i].Path, r.Files[i].OldPath = text.Unquote(f.Path), text.Unquote(f.OldPath)
	}
	if err := r.validate(); err != nil {
		return Receipt{}, err
	}
	return r, nil
}

func decodeStrictly[T any](data []byte, into *T) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.DisallowUnknownFields()
	if err := dec.Decode(into); err != nil {
		return err
	}
	if len(bytes.TrimSpace(data[dec.InputOffset():])) > 0 {
		return errors.New("data after the object")
	}
	return nil
}

func (r Receipt) validate() error {
	badFile := func(f File) bool {
		return f.Path == "" || f.Piece != Piece{} && (f.Piece.Index < 1 || f.Piece.Index > f.Piece.Count)
	}
	switch {
	case !text.IsUUID(r.ID) || r.ID != strings.ToLower(r.ID):
		return errors.New("its id is not a UUID")
	case !r.Verdict.Passes() && r.Verdict != contract.Rework:
		return errors.New("it has no verdict")
	case r.Time.IsZero():
		return errors.New("it has no time")
	case slices.ContainsFunc(r.Files, badFile):
		return errors.New("one of its file entries is malformed")
	}
	return nil
}

func (r Receipt) delivered() bool {
	d := r.Delivery
	if min(d.Parts, d.Seals, d.SealBytes, d.LineEchoes, d.Retries) < 0 || d.LineEchoes > d.Parts {
		return false
	}
	return d.Mode == proof.Inline && d.Parts == 0 || d.Mode == proof.Fed && d.Parts > 0 && d.Seals > d.Parts
}

// Attests returns nil if r attests, and otherwise the reason why it does not.
func (r Receipt) Attests() error {
	switch {
	case r.Mode != contract.Code:
		return fmt.Errorf("it is of a %s review, not a code review", r.Mode)
	case r.Probe:
		return errors.New("it is of a probe")
	case !r.Grounded:
		return errors.New("the review was ungrounded")
	case !r.delivered():
		return errors.New("it records no delivery; review again")
	}
	return nil
}
