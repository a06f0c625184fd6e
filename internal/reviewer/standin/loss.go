package standin

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
)

// A Loss is a way in which input or an echo goes wrong, with no sign of it.
type Loss string

// The losses. The first six damage what arrives, and the rest what is echoed.
const (
	None      Loss = "none"
	DropPart  Loss = "drop-part" // the last part never arrives
	CutTail   Loss = "cut-tail"  // the first message loses the last third of its change
	HeadOnly  Loss = "head-only" // the first message keeps 45 lines of its change
	Elide     Loss = "elide"     // 17 KiB go from the middle of the longest message
	LoseFacts Loss = "lose-facts"
	Summarise Loss = "summarise" // all that came before the request becomes one sentence
	Replay    Loss = "replay"    // the echoes are those of some other change
	NoEcho    Loss = "no-echo"   // the first address goes unanswered
	NextLine  Loss = "next-line" // the first address is answered from the one after
	OneChar   Loss = "one-char"  // the first echo is wrong in its last character
)

// Losses returns every loss but [None].
func Losses() []Loss {
	return []Loss{DropPart, CutTail, HeadOnly, Elide, LoseFacts, Summarise, Replay, NoEcho, NextLine, OneChar}
}

// messageLimit is where the real agy cuts a message, its own framing aside.
const messageLimit = 192000 - 130

// damage alters the messages in place, once the request for a review is among them.
func (l Loss) damage(messages []string) {
	last := len(messages) - 1
	if m := messages[last]; len(m) > messageLimit {
		messages[last] = truncated(m, messageLimit)
	}
	at := strings.LastIndex(messages[last], answerTitle)
	if at < 0 || strings.HasSuffix(messages[last], acknowledge) {
		return
	}
	// The request itself is spared, or there would be no answer to check.
	request := messages[last][at:]
	messages[last] = messages[last][:at]
	defer func() { messages[last] += request }()

	first := messages[0]
	change := strings.Index(first, "\n=== DIFF ===\n") + 1
	switch l {
	case DropPart:
		messages[max(last-1, 0)] = ""
	case CutTail:
		messages[0] = truncated(first, len(first)-(len(first)-change)/3)
	case HeadOnly:
		lines := strings.SplitAfterN(first[change:], "\n", 46)
		messages[0] = truncated(first, len(first)-len(lines[len(lines)-1]))
	case Elide:
		longest := 0
		for i, m := range messages {
			if len(m) > len(messages[longest]) {
				longest = i
			}
		}
		m := messages[longest]
		gap := min(17<<10, len(m))
		messages[longest] = m[:(len(m)-gap)/2] + "\n[...]\n" + m[(len(m)+gap)/2:]
	case LoseFacts:
		if part := strings.Index(first, "\n--- BEGIN CHANGE-SET PART "); part >= 0 && part < change {
			change = part + 1
		}
		messages[0] = first[change:]
	case Summarise:
		clear(messages)
		messages[0] = "The user sent a change set for review.\n"
	}
}

func truncated(message string, keep int) string {
	return fmt.Sprintf("%s\n<truncated %d bytes>\n", message[:keep], len(message)-keep)
}

// echo returns the answer to the ith address, if one is given. Find looks the
// address up, or the one a number of places after it.
func (l Loss) echo(i int, find func(shift int) string) (echo string, given bool) {
	switch {
	case l == Replay:
		return fmt.Sprintf("%x", sha256.Sum256([]byte(find(0))))[:10], true
	case i > 0:
	case l == NoEcho:
		return "", false
	case l == NextLine:
		return find(1), true
	case l == OneChar:
		right := []rune(cmp.Or(strings.TrimSpace(find(0)), "?"))
		right[len(right)-1] ^= 1
		return string(right), true
	}
	return find(0), true
}
