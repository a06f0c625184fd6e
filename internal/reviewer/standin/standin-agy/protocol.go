//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
)

type frame struct {
	Event        string          `json:"event"`
	Conversation json.RawMessage `json:"conversation_id,omitempty"`
	Init         *start          `json:"init,omitempty"`
	Step         *step           `json:"step_update,omitempty"`
	Result       *outcome        `json:"result,omitempty"`
}

type start struct {
	Model string   `json:"model,omitempty"`
	Agent string   `json:"agent,omitempty"`
	Tools []string `json:"tools"`
}

type step struct {
	Conversation json.RawMessage `json:"conversation_id,omitempty"`
	Index        int             `json:"step_index"`
	State        string          `json:"state"`
	Type         string          `json:"step_type"`
	Text         string          `json:"text_delta,omitempty"`
	ToolName     string          `json:"tool_name,omitempty"`
	Tool         *toolInfo       `json:"tool_info,omitempty"`
	Usage        *usage          `json:"usage,omitempty"`
}

type toolInfo struct {
	Error map[string]string `json:"error"`
}

type outcome struct {
	Conversation json.RawMessage `json:"conversation_id,omitempty"`
	Status       string          `json:"status"`
	Response     string          `json:"response"`
	Error        string          `json:"error,omitempty"`
	Turns        int             `json:"num_turns"`
	Usage        usage           `json:"usage"`
}

type usage struct {
	Input     int `json:"input_tokens"`
	Output    int `json:"output_tokens"`
	Thinking  int `json:"thinking_tokens"`
	CacheRead int `json:"cache_read_tokens"`
	Total     int `json:"total_tokens"`
}

func emit(f frame) { check(json.NewEncoder(os.Stdout).Encode(f)) }

// rawID returns the conversation's id as JSON, or whatever the fault "id=JSON" gives.
func (t *turn) rawID() json.RawMessage {
	if id, ok := strings.CutPrefix(t.setting("FAULT"), "id="); ok {
		return json.RawMessage(id)
	}
	return json.RawMessage(strconv.Quote(t.id))
}

func (t *turn) step(s step) {
	s.Conversation, s.Index = t.rawID(), t.state.Steps
	if t.state.Steps++; s.State == "" {
		s.State = "DONE"
	}
	emit(frame{Event: "step_update", Step: &s})
}

func (t *turn) fail(status int, why string) int {
	emit(frame{Event: "result", Result: &outcome{Conversation: json.RawMessage(`""`), Status: "ERROR", Error: why}})
	fmt.Fprintln(os.Stderr, "error:", why)
	return status
}

func listModels() {
	fmt.Fprintln(os.Stderr, "Fetching available models...")
	switch os.Getenv("STANDIN_FAULT") {
	case "signed-out":
		fmt.Fprintln(os.Stderr, "Error: Please sign in to view available models. Launch the CLI without arguments to sign in.")
		os.Exit(1)
	case "silent":
		hang()
	}
	for _, m := range models {
		fmt.Printf("%s\t%s\n", m[0], m[1])
	}
}

// record notes this process in the log, if there is one.
func record(message string) {
	if os.Getenv("STANDIN_LOG") == "" {
		return
	}
	dir, err := os.Getwd()
	check(err)
	hooks, _ := os.ReadFile(".agents/hooks.json") // a test sees their absence as empty
	agent, _ := os.ReadFile(".agents/agents/agy-review.md")
	line, err := json.Marshal(struct {
		PID                        int
		Args, Env                  []string
		Dir, Message, Hooks, Agent string
	}{os.Getpid(), os.Args[1:], os.Environ(), dir, message, string(hooks), string(agent)})
	check(err)
	f, err := os.OpenFile(os.Getenv("STANDIN_LOG"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	check(err)
	_, err = f.Write(append(line, '\n'))
	check(err)
	check(f.Close())
}
