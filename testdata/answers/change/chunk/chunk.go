// Package chunk decides how a prompt is delivered, and lays out its turns.
//
// A prompt that fits the cap is inline: one turn. If it is a code prompt longer
// than the seal spacing, it is sealed, and must fit with its seals.
//
// A longer code prompt is fed: N parts and then a review turn. Each part is an
// envelope around a body. The bodies, joined, are the sealed change set byte
// for byte, and each ends with a seal. The opening rides with part 1. Every
// turn fits the cap and is valid UTF-8.
//
// A longer plan or diff is refused, as is a cap with no room for the opening or
// for the review turn: see [CapError].
package chunk

import (
	"fmt"

	"github.com/agy-review/agy-review/assemble"
	"github.com/agy-review/agy-review/contract"
)

// Limits bound a delivery.
type Limits struct {
	Cap       int // the most bytes in one turn
	SealBytes int // the widest spacing of seals, or 0 for no bound
}

// A Plan is a prompt, ready to be sent.
type Plan struct {
	Limits Limits
	Prompt assemble.Prompt // sealed, if it needs to be
	Parts  []Part          // none if the prompt is inline
}

// A Part is one body of a fed prompt.
type Part struct {
	Start int // its offset in the artifact
	Body  string
}

// A CapError says that something which cannot be cut does not fit the cap.
type CapError struct {
	Need, Cap int
	Review    bool // it is the review turn, and not the first
}

func (e *CapError) Error() string {
	what := "the first turn"
	if e.Review {
		what = "the review turn"
	}
	return fmt.Sprintf("%s needs %d bytes, and one turn may hold %d", what, e.Need, e.Cap)
}

// Cut plans the delivery of an unsealed prompt. Any error is a [*CapError].
func Cut(p assemble.Prompt, l Limits) (Plan, error) {
	if p.Len() <= l.Cap {
		inline := p
		if p.Mode == contract.Code && l.SealBytes > 0 && p.Len() > l.SealBytes {
			inline = p.Sealed(assemble.Spacing{Bytes: l.SealBytes})
		}
		if inline.Len() <= l.Cap {
			return Plan{Limits: l, Prompt: inline}, nil
		}
	}
	if p.Mode != contract.Code {
		return Plan{}, &CapError{Need: p.Len(), Cap: l.Cap}
	}

	// No part's number has more digits than the artifact's length.
	room := l.Cap - len(contract.Part(len(p.Artifact), len(p.Artifact), ""))
	opening := len(assemble.Prompt{Opening: p.Opening}.Sealed(assemble.Spacing{}).Opening)
	if room-opening < assemble.MinRoom {
		return Plan{}, &CapError{Need: l.Cap - room + opening + assemble.MinRoom, Cap: l.Cap}
	}
	plan := Plan{Limits: l, Prompt: p.Sealed(assemble.Spacing{Bytes: l.SealBytes, FirstRoom: room - opening, Room: room})}

	seals := plan.Prompt.Seals
	start, left := 0, room-opening
	for i := 1; i < len(seals); i++ {
		if i == len(seals)-1 || seals[i+1].End-start > left {
			plan.Parts = append(plan.Parts, Part{start, plan.Prompt.Artifact[start:seals[i].End]})
			start, left = seals[i].End, room
		}
	}
	return plan, nil
}

// Turns returns the messages to send, the last of which asks for the review
// and for the given addresses. Any error is a [*CapError].
func (p Plan) Turns(addresses []contract.Address) ([]string, error) {
	p.Prompt.Shape.Addresses = addresses
	var turns []string
	if len(p.Parts) == 0 {
		turns = []string{p.Prompt.String()}
	} else {
		for i, part := range p.Parts {
			turns = append(turns, contract.Part(i+1, len(p.Parts), part.Body))
		}
		turns[0] = p.Prompt.Opening + turns[0]
		turns = append(turns, p.Prompt.Shape.AfterParts())
	}
	if last := turns[len(turns)-1]; len(last) > p.Limits.Cap {
		return nil, &CapError{Need: len(last), Cap: p.Limits.Cap, Review: true}
	}
	return turns, nil
}
