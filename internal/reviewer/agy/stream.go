package agy

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
)

// The bounds on one turn's output.
const (
	maxFrameBytes  = 4 << 20
	maxOutputBytes = 32 << 20
	maxAnswerBytes = 1 << 20
	maxStderrBytes = 8 << 20
)

// A frame is one line of agy's stdout. Fields that a newer agy adds are ignored.
type frame struct {
	Event        string          `json:"event"`
	Conversation json.RawMessage `json:"conversation_id"`
	Step         *step           `json:"step_update"`
	Result       *outcome        `json:"result"`
}

type step struct {
	Conversation json.RawMessage `json:"conversation_id"`
	Index        int             `json:"step_index"`
	Type         string          `json:"step_type"`
	State        string          `json:"state"`
	Usage        *result.Usage   `json:"usage"`
	ToolName     string          `json:"tool_name"`
	Tool         *toolInfo       `json:"tool_info"`
	Subagent     json.RawMessage `json:"subagent_info"`
}

type toolInfo struct {
	Name       string          `json:"name"`
	Parameters json.RawMessage `json:"parameters"`
	Error      *struct {
		Message string `json:"message"`
	} `json:"error"`
}

type outcome struct {
	Conversation   json.RawMessage `json:"conversation_id"`
	Status         string          `json:"status"`
	Response       string          `json:"response"`
	Error          string          `json:"error"`
	FinishedReason string          `json:"finished_reason"`
	Turns          int             `json:"num_turns"`
	Usage          result.Usage    `json:"usage"`
	Denied         []struct {
		Action string `json:"action"`
		Name   string `json:"display_name"`
	} `json:"denied_actions"`
}

// A stage is how far a turn has come.
type stage int

const (
	waiting  stage = iota
	started        // init has come
	working        // a step has come
	finished       // the result has come
)

// A stream is what one turn's frames have shown so far.
type stream struct {
	want    string // the conversation's id, once it is known
	onStage func(stage)

	stage   stage
	opened  bool // init came, and came first
	context int
	tools   []step // the latest frame of each tool step
	outcome *outcome
}

// errToolStep stops a turn. The error reported is [stream.toolError].
var errToolStep = errors.New("a tool step")

// read takes frames until the output ends or one of them is unacceptable. At a
// tool step it calls tripped, and reads what is already in the pipe to learn
// what became of the call.
func (s *stream) read(r io.Reader, tripped func()) error {
	limited := &io.LimitedReader{R: r, N: maxOutputBytes}
	lines := bufio.NewScanner(limited)
	lines.Buffer(nil, maxFrameBytes)
	for lines.Scan() {
		if limited.N == 0 {
			return errFlood()
		}
		if line := bytes.TrimSpace(lines.Bytes()); len(line) > 0 {
			if err := s.take(line); errors.Is(err, errToolStep) {
				tripped()
			} else if err != nil {
				return err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) || limited.N == 0 {
		return errFlood()
	}
	return nil // any other error is the pipe being closed on a process that has ended
}

func (s *stream) take(line []byte) error {
	var f frame
	err := json.Unmarshal(line, &f)
	switch {
	case s.outcome != nil && f.Event == "result":
		return unreadable("agy gave two results for one message")
	case s.outcome != nil:
		return unreadable("agy went on writing after its result")
	case err != nil:
		return unreadable("agy wrote a line that is not a frame: " + text.Clip(string(line), 120))
	case f.Event == "init" && s.stage == waiting:
		s.opened = true
		s.reach(started)
		return s.checkID(f.Conversation)
	case f.Event == "step_update" && f.Step != nil:
		s.reach(working)
		return s.takeStep(*f.Step)
	case f.Event == "result" && f.Result != nil:
		s.outcome = f.Result
		s.reach(finished)
		return nil
	}
	return unreadable("agy wrote an unexpected event: " + text.Clip(string(line), 120))
}

func (s *stream) reach(now stage) {
	if now != s.stage {
		s.stage = now
		s.onStage(now)
	}
}

func (s *stream) takeStep(st step) error {
	switch {
	// Tools go by different names in different versions, so any sign of one counts.
	case st.Type == "tool" || st.ToolName != "" || st.Tool != nil || len(st.Subagent) > len("null"):
		if n := len(s.tools); n > 0 && s.tools[n-1].Index == st.Index {
			s.tools[n-1] = st
		} else if n < 100 {
			s.tools = append(s.tools, st)
		}
		return errToolStep
	case st.Type == "checkpoint":
		return lost("agy replaced the conversation by a summary (a checkpoint step)")
	case st.Type == "agent_response" && st.Usage != nil:
		// Input tokens leave out the cached ones.
		s.context = cmp.Or(st.Usage.Input+st.Usage.CacheRead, s.context)
	}
	if st.Conversation == nil {
		return nil
	}
	return s.checkID(st.Conversation)
}

// checkID holds every frame to one conversation.
func (s *stream) checkID(raw json.RawMessage) error {
	id := strings.Trim(string(raw), `"`) // a UUID needs no escapes, and anything else is refused
	err := checkID(s.want, id)
	s.want = id
	return err
}
