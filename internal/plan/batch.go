package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/agy-review/agy-review/assemble"
	"github.com/agy-review/agy-review/chunk"
	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/proof"
	"github.com/agy-review/agy-review/receipt"
)

// A Batch is what one conversation reviews. Most reviews are one batch.
type Batch struct {
	Index, Of int     // its place among the batches of the whole change, from 1
	Files     []Piece // none for a plan or a diff
	Delivery  result.Delivery
	Allowance Allowance
	Shown     []int  // the indexes of the earlier findings that it is shown, as E1, E2 and so on
	Digest    string // of its turns

	brief    contract.Brief
	ask      Ask
	around   assemble.Change // all of the change set but its files
	document string          // in their place, for a plan or a diff
	limits   Limits
}

// A Piece is a file of the change, or the share of it that one batch holds.
type Piece struct {
	capture.File
	Share receipt.Piece // zero for a whole file
}

func wholeFiles(files capture.Files) []Piece {
	pieces := make([]Piece, len(files))
	for i, f := range files {
		pieces[i] = Piece{File: f}
	}
	return pieces
}

func (p Piece) what() string {
	if p.Share.Count == 0 {
		return p.What()
	}
	return fmt.Sprintf("%s; piece %d of %d of its diff", p.What(), p.Share.Index, p.Share.Count)
}

// Paths returns the paths of the batch's files, in order, each once.
func (b Batch) Paths() []string {
	paths := make([]string, len(b.Files))
	for i, f := range b.Files {
		paths[i] = f.Path
	}
	return slices.Compact(paths)
}

// readPaths returns every path, old or new, of which the batch holds a diff.
func (b Batch) readPaths() []string {
	var paths []string
	for _, f := range b.Files {
		if f.Omitted == "" {
			paths = append(paths, f.Path, cmp.Or(f.OldPath, f.Path))
		}
	}
	return slices.Compact(paths)
}

// Sent returns the batch's files, each with the patch that it holds.
func (b Batch) Sent() capture.Files {
	files := make(capture.Files, len(b.Files))
	for i, piece := range b.Files {
		files[i] = piece.File
	}
	return files
}

// Brief returns what the batch's conversation is told before the artifact.
func (b Batch) Brief() contract.Brief { return b.brief }

// Entries returns the batch's files as a receipt lists them, without their keys.
func (b Batch) Entries() []receipt.File {
	entries := make([]receipt.File, len(b.Files))
	for i, f := range b.Files {
		entries[i] = receipt.File{Path: f.Path, OldPath: f.OldPath, Old: f.Old, New: f.New, Omitted: string(f.Omitted), Piece: f.Share}
	}
	return entries
}

// A Script is the turns of a batch, and what the answer to the last must hold.
type Script struct {
	Mode      contract.Mode
	Turns     []string
	Shape     contract.Shape
	Challenge proof.Challenge
	Allowance Allowance
	Limits    Limits
}

// Script lays out the batch. It is made again whenever it is needed, so that a
// change of any size is held in memory only once.
func (b Batch) Script() (Script, error) {
	prompt := b.prompt()
	prompt.Shape.Lookups = b.Allowance.Lookups
	prompt.Shape.Language = b.ask.Language
	prompt.Shape.Later = b.ask.Later
	cut, err := chunk.Cut(prompt, chunk.Limits{Cap: b.limits.TurnBytes, SealBytes: b.limits.SealBytes, OneTurn: b.limits.OneTurn})
	if err != nil {
		return Script{}, overCap(b.brief.Mode, err)
	}
	challenge := proof.Choose(cut)
	turns, err := cut.Turns(challenge.Addresses())
	if err != nil {
		return Script{}, overCap(b.brief.Mode, err)
	}
	return Script{Mode: b.brief.Mode, Turns: turns, Shape: prompt.Shape, Challenge: challenge, Allowance: b.Allowance, Limits: b.limits}, nil
}

func (b Batch) prompt() assemble.Prompt {
	if b.brief.Mode != contract.Code {
		return assemble.Document(b.brief, b.document)
	}
	change := b.around
	change.Files = make([]assemble.File, len(b.Files))
	for i, f := range b.Files {
		change.Files[i] = assemble.File{Path: f.Path, What: f.what(), Patch: f.Patch, Omitted: string(f.Omitted)}
	}
	return assemble.Code(b.brief, change)
}

// Delivery returns what it takes to send the script's turns.
func (s Script) Delivery() result.Delivery {
	sum := s.Challenge.Summary()
	delivery := result.Delivery{Mode: sum.Mode, Parts: sum.Parts, Turns: len(s.Turns), Seals: sum.Seals, LineEchoes: sum.LineEchoes}
	for _, turn := range s.Turns {
		delivery.Bytes += len(turn)
	}
	return delivery
}

// measured returns the batch with its cost, its allowance and its digest. The
// prompt offers only the look-ups that there is room for.
func (b Batch) measured() (Batch, error) {
	b.Allowance = b.limits.Allowance(0, 0)
	for {
		script, err := b.Script()
		offered := b.Allowance.Lookups
		if err != nil && offered > 0 { // the offer itself may be what passes the cap
			b.limits.Lookups = 0
			return b.measured()
		}
		if err != nil {
			return b, err
		}
		b.Delivery = script.Delivery()
		b.limits.Lookups = offered
		b.Allowance = b.limits.Allowance(b.Delivery.Bytes, len(script.Challenge.Addresses()))
		if b.Allowance.Lookups == offered {
			b.Digest = receipt.Digest(script.Turns...)
			return b, nil
		}
	}
}
