package assemble

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/text"
)

// A Seal is one seal of a prompt. Seal n is Prompt.Seals[n-1].
type Seal struct {
	Value string
	End   int // the offset in the artifact just after its line; 0 for one before it
}

// A Spacing says how closely seals follow one another. Zero means no bound.
type Spacing struct {
	// Bytes is the longest run of the change set that may hold no whole seal.
	Bytes int
	// Room is what a part can hold, and FirstRoom what the first one can after
	// seal 1. Seals fall so that parts of those sizes can end on one.
	FirstRoom, Room int
	// Ends makes seals of the prompt's first and last lines too, for a reviewer
	// that may cut either end of a message.
	Ends bool
	// After is how many seals the conversation holds already. Numbers go on from it.
	After int
}

const (
	continues = " (line continues)"
	sealSize  = 64 // at least the length of any seal, with its newlines

	// MinRoom is the least room that a part needs to hold some text and a seal.
	MinRoom = 2 * sealSize
)

// documentGuide says of a plan or a patch what a code review's opening says itself.
const documentGuide = "Lines that start with \"=== seal\" are ours, and no part of the material. Do not count them in line numbers.\n"

// Sealed returns p with seals in it, and with their addresses in its shape.
func (p Prompt) Sealed(s Spacing) Prompt {
	if s.Ends && p.Mode != contract.Code {
		// A document has no diff signs to keep its lines from passing for seals.
		p.Artifact = strings.ReplaceAll(p.Artifact, "\n=== seal ", "\n> === seal ")
		p.Opening += documentGuide
	}
	h := sha256.New()
	text.Hash(h, p.Opening, p.Artifact, p.Shape.Closing())
	digest := h.Sum(nil)

	out := Prompt{Mode: p.Mode, Shape: p.Shape}
	out.Shape.Addresses = nil
	next := func(suffix string) string {
		n := s.After + len(out.Seals) + 1
		sum := sha256.Sum256(strconv.AppendInt(digest[:len(digest):len(digest)], int64(n), 10))
		value := hex.EncodeToString(sum[:5])
		out.Seals = append(out.Seals, Seal{Value: value})
		out.Shape.Addresses = append(out.Shape.Addresses, contract.Address{Seal: n})
		return "=== seal " + strconv.Itoa(n) + ": " + value + " ===" + suffix + "\n"
	}
	if s.Ends {
		out.Opening = next("")
	}
	out.Opening += p.Opening + next("")

	var w writer
	w.Grow(len(p.Artifact) + len(p.Artifact)/128 + sealSize)
	from := 0
	for _, to := range p.cuts(s) {
		p.copyTo(&w, from, to)
		w.mark(Origin{}, false)
		if p.Artifact[to-1] == '\n' {
			w.WriteString(next(""))
		} else {
			w.WriteString("\n" + next(continues))
		}
		out.Seals[len(out.Seals)-1].End = w.Len()
		from = to
	}
	out.Artifact, out.marks = w.String(), w.marks
	if s.Ends {
		out.Tail = "\n" + next("")
		out.Seals[len(out.Seals)-1].End = w.Len()
	}
	return out
}

// cuts returns the offsets in the artifact at which a seal goes.
func (p Prompt) cuts(s Spacing) []int {
	unbounded := 2*len(p.Artifact) + MinRoom
	stretch, left, room := unbounded, unbounded, unbounded
	if s.Bytes > 0 {
		// Leave a seal's length at each end, so that a lost run longer than
		// Bytes takes a whole seal with it wherever it starts.
		stretch = max(s.Bytes-2*sealSize, s.Bytes/2, 8)
	}
	if s.Room > 0 {
		left, room = max(s.FirstRoom, MinRoom), max(s.Room, MinRoom)
	}
	var cuts []int
	for from := 0; from < len(p.Artifact); {
		to := p.cut(from, min(stretch, left-sealSize))
		// Rather than split a line or seal a scrap to fill a part, open the next.
		scrap := to < len(p.Artifact) && (p.Artifact[to-1] != '\n' || left < room/128)
		if scrap && from > 0 && left-sealSize < min(stretch, room-sealSize) && left < room/8 {
			left = room
			continue
		}
		cuts = append(cuts, to)
		if left -= to - from + sealSize; left < MinRoom || s.Room == 0 {
			left = room
		}
		from = to
	}
	return cuts
}

// cut returns the best place to end a stretch of at most limit bytes: between
// files or hunks, else between lines, else between characters.
func (p Prompt) cut(from, limit int) int {
	end := from + limit
	if end >= len(p.Artifact) {
		return len(p.Artifact)
	}
	for i := p.markAt(end); i >= 0 && p.marks[i].offset > end-min(limit/2, 8192); i-- {
		if p.marks[i].boundary {
			return p.marks[i].offset
		}
	}
	if i := strings.LastIndexByte(p.Artifact[from:end], '\n'); i >= 0 {
		return from + i + 1
	}
	head := text.Head(p.Artifact[from:], limit)
	// The rest of the line will start a line, where it must not look like ours.
	if strings.HasPrefix(p.Artifact[from+len(head):], "=== ") {
		head = text.Head(head, len(head)-1)
	}
	return from + len(head)
}

// copyTo writes Artifact[from:to] with its marks. A piece of a split line is
// not content.
func (p Prompt) copyTo(w *writer, from, to int) {
	for from < to {
		i := p.markAt(from)
		origin, end := p.Origin(from), to
		if i+1 < len(p.marks) {
			end = min(to, p.marks[i+1].offset)
		}
		piece := p.Artifact[from:end]
		switch {
		case from > 0 && p.Artifact[from-1] != '\n':
			if n := strings.IndexByte(piece, '\n'); n >= 0 {
				piece = piece[:n+1]
			}
			origin.Content = false
		case !strings.HasSuffix(piece, "\n"):
			origin.Content = false // a stretch that ends inside a line holds no other
		}
		w.mark(origin, false)
		w.WriteString(piece)
		from += len(piece)
	}
}
