package standin

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
)

// A Loss is a way in which input or an echo goes wrong, with no sign of it.
type Loss string

// The losses. The first six damage what arrives, and the next four what is echoed.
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

	// With these the stand-in asks for a look-up, and loses some of the reply.
	DropReply  Loss = "reply-dropped"
	CutReply   Loss = "reply-cut"    // its last third
	ElideReply Loss = "reply-elided" // 17 KiB from its middle
)

// Losses returns every loss but [None].
func Losses() []Loss {
	return []Loss{DropPart, CutTail, HeadOnly, Elide, LoseFacts, Summarise, Replay, NoEcho, NextLine, OneChar, DropReply, CutReply, ElideReply}
}

func (l Loss) strikesReply() bool { return l == DropReply || l == CutReply || l == ElideReply }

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

	if l.strikesReply() {
		if reply, ok := strings.CutPrefix(messages[last], replyLead); ok {
			messages[last] = replyLead + l.damageReply(reply)
		}
		return
	}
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
		messages[longest] = elided(messages[longest])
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

func (l Loss) damageReply(reply string) string {
	switch l {
	case CutReply:
		return truncated(reply, len(reply)*2/3)
	case ElideReply:
		return elided(reply)
	}
	return ""
}

func elided(message string) string {
	gap := min(17<<10, len(message))
	return message[:(len(message)-gap)/2] + "\n[...]\n" + message[(len(message)+gap)/2:]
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
