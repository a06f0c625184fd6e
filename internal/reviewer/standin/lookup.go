package standin

import "strings"

const (
	replyLead   = "Here is what you asked to see"
	refusalLead = "Nothing more can be looked up"
	// invitation is how doctor asks any model for one look-up.
	invitation = "Before you answer, ask for: "
)

// need returns the requests to make in answer to a closing, or "".
func (m *Memory) need(closing string) string {
	asked := 0 // since the review was asked for, or the latest question
	for i := len(m.Messages) - 1; i >= 0; i-- {
		if !strings.HasPrefix(m.Messages[i], replyLead) && !strings.HasPrefix(m.Messages[i], refusalLead) {
			break
		}
		asked++
	}
	if asked < len(m.Needs) {
		return m.Needs[asked]
	}
	if asked > 0 || !strings.Contains(closing, `"### Need"`) {
		return ""
	}
	if request := lineAfter(m.Messages[0], invitation); request != "" {
		return request
	}
	if !m.Curious && !m.Loss.strikesReply() {
		return ""
	}
	path := lineAfter(m.Messages[0], "\n+++ b/")
	switch {
	case path == "":
		return "file ."
	case m.Curious:
		return "file " + path + ":1-20"
	}
	return "file " + path
}

// lineAfter returns the rest of the first line that holds a marker.
func lineAfter(s, marker string) string {
	_, rest, _ := strings.Cut(s, marker)
	line, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(line)
}
