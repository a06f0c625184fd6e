// Package standin plays the model's part, knowing only the bytes that reached
// it. It judges nothing: it looks up the addresses that it is asked for, and
// fills in the rest of the answer's shape.
//
// It shares no code with the packages that build the prompt or check the proof,
// so that a mistake in them cannot cancel out here. It serves --rehearse, and
// the executable in the directory below, which the tests run.
package standin

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Review is what the stand-in says after its echoes, unless it is given other words.
const Review = "### Verdict\nSHIP - written by the stand-in, which read nothing for meaning.\n\n" +
	"### Blocking\nnone\n\n### Non-blocking\nnone\n\n### Questions\nnone\n"

// A Memory is the messages of one conversation, as they arrived.
type Memory struct {
	Messages []string
	Loss     Loss
	Review   string // stands in for [Review], if set
	Restated string // stands in for Review when it is asked to restate that, if set
	Status   string // of every earlier finding; without it, a Review must give them itself
	// Needs are the requests of each round of look-ups. They are made whether or not
	// a round is on offer.
	Needs []string
	// Curious makes it ask once, if it may, for the start of the first changed file.
	Curious bool
}

const (
	acknowledge = "Reply with the one word OK.\n"
	restateLead = "A program reads your answer"
	answerTitle = "\n## Your answer\n"
	addressList = "\nRequested addresses, one per line:\n"
)

// Hear takes the next message, loses what it is set to lose, and answers.
func (m *Memory) Hear(message string) string {
	m.Messages = append(m.Messages, message)
	m.Loss.damage(m.Messages)
	message = m.Messages[len(m.Messages)-1]

	at := strings.LastIndex(message, answerTitle)
	request := message[max(at, 0):]
	token := ""
	if last := strings.LastIndex(message, "\ntoken: "); last >= 0 && strings.Count(message[last:], "\n") == 2 {
		token = strings.TrimSpace(message[last+len("\ntoken: "):])
	}
	if token == "" && (at < 0 || strings.HasSuffix(message, acknowledge)) {
		return "OK\n"
	}
	if m.Restated != "" && strings.HasPrefix(message, restateLead) {
		return m.Restated
	}
	if need := m.need(request); need != "" {
		return "### Need\n" + need + "\n"
	}
	var answer strings.Builder
	if _, list, ok := strings.Cut(request, addressList); ok {
		list, _, _ = strings.Cut(list, "\n\n")
		answer.WriteString("### Delivery proof\n```\n" + strings.Join(m.echoes(strings.Split(list, "\n")), "\n") + "\n```\n\n")
	}
	if token != "" {
		return answer.String() + "token: " + token + "\nThe stand-in was asked a question, and has no opinion.\n"
	}
	answer.WriteString(cmp.Or(m.Review, Review))
	if e := regexp.MustCompile(`E1 to E(\d+)`).FindStringSubmatch(request); e != nil && (m.Review == "" || m.Status != "") {
		answer.WriteString("\n### Earlier findings\n")
		for i := range number(e[1]) {
			fmt.Fprintf(&answer, "E%d: %s - the stand-in did not look.\n", i+1, cmp.Or(m.Status, "fixed"))
		}
	}
	return answer.String()
}

func (m *Memory) echoes(addresses []string) []string {
	seals, parts := m.index()
	find := func(address string, shift int) string {
		switch f := strings.Fields(address); {
		case len(f) == 2:
			if value, ok := seals[number(f[1])+shift]; ok {
				return value
			}
		case len(f) == 4:
			if lines := strings.SplitN(parts[number(f[1])], "\n", number(f[3])+shift+1); len(lines) > number(f[3])+shift {
				return lines[number(f[3])+shift-1]
			}
		}
		return "MISSING"
	}
	var echoes []string
	for i, address := range addresses {
		if echo, given := m.Loss.echo(i, func(shift int) string { return find(address, shift) }); given {
			echoes = append(echoes, address+": "+echo)
		}
	}
	return echoes
}

// index finds the seals and the bodies of the parts in what arrived.
func (m *Memory) index() (seals, parts map[int]string) {
	seals, parts = make(map[int]string), make(map[int]string)
	for _, message := range m.Messages {
		offset, opened := 0, false
		for line := range strings.Lines(message) {
			offset += len(line)
			if rest, ok := strings.CutPrefix(line, "=== seal "); ok {
				n, value, _ := strings.Cut(rest, ": ")
				if value, _, whole := strings.Cut(value, " ==="); whole {
					seals[number(n)] = value
				}
			}
			// A later marker in the same message is content that imitates one.
			if rest, ok := strings.CutPrefix(line, "--- BEGIN CHANGE-SET PART "); ok && !opened {
				n, _, _ := strings.Cut(rest, " ")
				parts[number(n)], opened = message[offset:], true
			}
		}
	}
	return seals, parts
}

func number(s string) int {
	n, _ := strconv.Atoi(s) // what is no number finds nothing
	return n
}
