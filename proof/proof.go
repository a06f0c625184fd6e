// Package proof shows that a prompt reached the model, by asking it to echo
// pieces that it could not know otherwise. It shows delivery, not understanding.
//
// # What is asked
//
// [Choose] asks for every seal, and for one line of each fed part. That line is
//
//   - change content, by the origin that the assembler recorded;
//   - among lines 2 to 40 of the body, since models miscount further down;
//   - 24 to 200 bytes long once trimmed;
//   - found nowhere else in anything sent, its diff sign aside.
//
// Added lines come before others, then plain ASCII, then the earliest. A part
// with no such line is proven by its seals alone.
//
// [Challenge.Extend] adds the seals of text that is sent later.
//
// # What is accepted
//
// An echo is a line "ADDRESS: TEXT" anywhere in the answer. White space around
// the text is forgiven, as is Markdown around it: a bullet, emphasis, backticks or
// a table's row. A seal may be given as its whole line. No other difference is, and two
// different echoes of one address fail it. One failed address fails the proof.
//
// Only [Challenge.Check] makes a [Delivery], which is bound to the prompt that
// it proves: see [Delivery.Prompt].
package proof

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/agy-review/agy-review/chunk"
	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/text"
)

const (
	lastLine         = 40
	minEcho, maxEcho = 24, 200
)

// A Challenge is the set of echoes that one delivery must get back.
type Challenge struct {
	plan    chunk.Plan
	asks    []ask
	first   []contract.Address // what the plan's last turn asks for
	summary Summary
}

type ask struct {
	address contract.Address
	want    string
}

// A Delivery is the evidence that a challenge was met. Its zero value is
// evidence of nothing.
type Delivery struct {
	summary Summary
	prompt  string
}

// A Summary counts what was sent and proven.
type Summary struct {
	Mode       string `json:"mode"` // "inline" or "fed"
	Parts      int    `json:"parts"`
	Seals      int    `json:"seals"`
	SealBytes  int    `json:"seal_bytes"`  // the widest spacing allowed, or 0 for no bound
	LineEchoes int    `json:"line_echoes"` // the other parts are proven by their seals alone
	Retries    int    `json:"retries"`
}

// The modes of a [Summary].
const (
	Inline = "inline"
	Fed    = "fed"
)

// Summary returns what d proves.
func (d Delivery) Summary() Summary { return d.summary }

// Prompt returns the SHA-256, in hex, of the joined turns that d proves. It is ""
// if the plan was empty.
func (d Delivery) Prompt() string { return d.prompt }

// Choose returns the challenge for a plan. It depends on the plan alone.
func Choose(plan chunk.Plan) Challenge {
	c := Challenge{plan: plan, summary: Summary{
		Mode: Inline, Parts: len(plan.Parts), Seals: len(plan.Prompt.Seals), SealBytes: plan.Limits.SealBytes,
	}}
	if len(plan.Parts) > 0 {
		c.summary.Mode = Fed
	}
	shape := plan.Prompt.Shape
	shape.Addresses = []contract.Address{{Part: 1, Line: 1}}
	ours := plan.Prompt.Opening + shape.AfterParts() + shape.Retry()
	// Each part's line takes a search of the whole change set.
	c.asks = make([]ask, len(plan.Parts))
	var wg sync.WaitGroup
	for i := range plan.Parts {
		wg.Go(func() { c.asks[i] = chooseLine(plan, i, ours+contract.Part(i+1, len(plan.Parts), "")) })
	}
	wg.Wait()
	c.asks = slices.DeleteFunc(c.asks, func(a ask) bool { return a == ask{} })
	c.summary.LineEchoes = len(c.asks)
	for i, seal := range plan.Prompt.Seals {
		c.asks = append(c.asks, ask{contract.Address{Seal: i + 1}, seal.Value})
	}
	c.first = c.Addresses()
	return c
}

// met returns the evidence for a challenge whose every echo was right.
func (c Challenge) met() Delivery {
	turns, err := c.plan.Turns(c.first)
	if err != nil || c.plan.Prompt.Artifact == "" {
		return Delivery{summary: c.summary}
	}
	digest := sha256.New()
	text.Hash(digest, turns...)
	return Delivery{summary: c.summary, prompt: hex.EncodeToString(digest.Sum(nil))}
}

// Addresses returns what to ask the model for.
func (c Challenge) Addresses() []contract.Address {
	addresses := make([]contract.Address, len(c.asks))
	for i, a := range c.asks {
		addresses[i] = a.address
	}
	return addresses
}

// Summary returns what meeting c would prove.
func (c Challenge) Summary() Summary { return c.summary }

// chooseLine picks the line echo of one part, or returns the zero ask. Ours is all
// that is sent besides the change set.
func chooseLine(plan chunk.Plan, part int, ours string) ask {
	type candidate struct {
		line, rank int
		text       string
	}
	var candidates []candidate
	offset, n := plan.Parts[part].Start, 0
	for line := range strings.Lines(plan.Parts[part].Body) {
		trimmed := strings.TrimSpace(line)
		// Past a character that some readers break the line at, counts differ.
		if n++; n > lastLine || strings.ContainsAny(trimmed, "\r\u2028\u2029") {
			break
		}
		if n > 1 && plan.Prompt.Origin(offset).Content && len(trimmed) <= maxEcho && len(unsigned(line)) >= minEcho {
			c := candidate{line: n, text: line}
			if line[0] != '+' {
				c.rank += 2
			}
			if strings.ContainsFunc(line, func(r rune) bool { return r > unicode.MaxASCII }) {
				c.rank++
			}
			candidates = append(candidates, c)
		}
		offset += len(line)
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return a.rank - b.rank })
	for _, c := range candidates {
		text, set := unsigned(c.text), plan.Prompt.Artifact
		if !strings.Contains(set[strings.Index(set, text)+1:], text) && !strings.Contains(ours, text) {
			return ask{contract.Address{Part: part + 1, Line: c.line}, strings.TrimSpace(c.text)}
		}
	}
	return ask{}
}

// unsigned returns a line of a hunk without its diff sign and its margins.
func unsigned(line string) string { return strings.TrimSpace(line[1:]) }
