// Package secret masks secrets of four kinds: private keys, tokens that carry
// their provider's prefix, passwords in URLs, and random-looking values that
// stand beside a secret's name.
//
// Only the value is masked. It never holds white space, a quote or a
// substitution, so that a mask cannot stand in for a statement.
//
// The time is linear in the text: every rule either reads a bounded stretch, or
// reads a run of bytes in which it cannot start again.
package secret

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"
)

// A Hit is one secret that was masked.
type Hit struct {
	Line  int
	Kind  string
	Label string // what stands in its place
}

// A Masker numbers the secrets of one review, so that the model can tell a
// secret that changed from one that stayed. A nil Masker masks nothing.
type Masker struct {
	// Keys are the API keys of the run itself, which are masked whatever their form.
	Keys []string

	mu      sync.Mutex
	numbers map[[sha256.Size]byte]int
}

// A span is a run of bytes to hide.
type span struct{ from, to int }

// A find is one secret. Only a private key, or one in a word diff, has more than one span.
type find struct {
	kind  string
	spans []span
}

func findOne(kind string, at span) []find {
	return []find{{kind: kind, spans: []span{at}}}
}

// Mask returns s with each secret replaced by a label such as
// "[masked GitHub token #1]". Every line stays where it was.
func (m *Masker) Mask(s string) (string, []Hit) {
	if m == nil {
		return s, nil
	}
	s, hits := m.replace(s, withWordDiffs(s, search(s, anyRule)))
	for _, key := range m.Keys {
		var more []Hit
		s, more = m.replace(s, findKey(s, key))
		hits = append(hits, more...)
	}
	return s, hits
}

// findKey returns each place of a key, unless it is so short as to be a
// placeholder, which ordinary text may hold too.
func findKey(s, key string) []find {
	const shortest = 16
	if len(key) < shortest || strings.ContainsAny(key, " \t\r\n") {
		return nil
	}
	var finds []find
	for end := 0; ; {
		at := strings.Index(s[end:], key)
		if at < 0 {
			return finds
		}
		end += at + len(key)
		finds = append(finds, findOne("API key", span{from: end - len(key), to: end})...)
	}
}

func (m *Masker) replace(s string, finds []find) (string, []Hit) {
	if finds == nil {
		return s, nil
	}
	var out strings.Builder
	var hits []Hit
	done := 0
	line := 1
	for _, f := range finds {
		label := m.label(f.kind, s, f.spans)
		for i, sp := range f.spans {
			line += strings.Count(s[done:sp.from], "\n")
			if i == 0 {
				hits = append(hits, Hit{Line: line, Kind: f.kind, Label: label})
			}
			out.WriteString(s[done:sp.from])
			out.WriteString(label)
			done = sp.to
		}
	}
	out.WriteString(s[done:])
	return out.String(), hits
}

// HasToken reports whether s holds a provider's token. That is the one kind of
// secret that is unmistakable in a file's name.
func HasToken(s string) bool { return search(s, tokenRule|webTokenRule) != nil }

// Scrub masks s for a message.
func Scrub(s string) string {
	s, _ = new(Masker).Mask(s)
	return s
}

func (m *Masker) label(kind, s string, spans []span) string {
	id := sha256.Sum256([]byte(s[spans[0].from:spans[len(spans)-1].to]))
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.numbers == nil {
		m.numbers = make(map[[sha256.Size]byte]int)
	}
	if m.numbers[id] == 0 {
		m.numbers[id] = len(m.numbers) + 1
	}
	return fmt.Sprintf("[masked %s #%d]", kind, m.numbers[id])
}
