//go:build unix

// Command standin-agy stands in for the Antigravity CLI in tests. It speaks the
// captured protocol, keeps conversations under HOME between processes, and answers
// only from the bytes that reached it. It is no model, and is not named agy so
// that "go install ./..." can never put it in the real one's place.
//
// Variables tell it what to do:
//
//	STANDIN_LOG      a file that gets one JSON line per process: args, dir, env, message
//	STANDIN_VERSION  what --version prints; from 1.4.12 its help lists --settings
//	STANDIN_REVIEW   a file of sections to put after the echoes
//	STANDIN_RESTATED a file to give when it is asked to restate those
//	STANDIN_STATUS   the status to give every earlier finding
//	STANDIN_ANSWER   a file to give as the whole answer
//	STANDIN_NEED     look-ups to ask for first: a line each, with a blank line between rounds
//	STANDIN_LOSS     a [standin.Loss]
//	STANDIN_FAULT    a way to misbehave: see fault.go
//	STANDIN_STDOUT, STANDIN_STDERR, STANDIN_EXIT
//	                 files and a status to play back in place of a turn
//	STANDIN_TURN     apply the above, from STANDIN_REVIEW on, only to this turn of a conversation
//	STANDIN_IF       apply them only once a conversation holds this text
package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/agy-review/agy-review/internal/reviewer/standin"
)

var models = [][2]string{{"standin-high", "Stand-in (High)"}, {"standin-low", "Stand-in (Low)"}}

func main() {
	version := cmp.Or(os.Getenv("STANDIN_VERSION"), "1.5.13")
	showVersion := flag.Bool("version", false, "")
	t := new(turn)
	flag.StringVar(&t.id, "conversation", "", "")
	flag.StringVar(&t.model, "model", "", "")
	flag.StringVar(&t.agent, "agent", "", "")
	formats := [2]*string{flag.String("input-format", "text", ""), flag.String("output-format", "text", "")}
	flag.String("effort", "", "")
	flag.Bool("sandbox", false, "")
	flag.Bool("disable-slash-commands", false, "")
	var major, minor, patch int
	if _, err := fmt.Sscanf(version, "%d.%d.%d", &major, &minor, &patch); err != nil || slices.Compare([]int{major, minor, patch}, []int{1, 4, 12}) >= 0 {
		flag.String("settings", "", "")
	}
	flag.Usage = func() {
		record("")
		fmt.Fprintln(os.Stderr, "Usage of agy:")
		flag.VisitAll(func(f *flag.Flag) { fmt.Fprintf(os.Stderr, "  --%-28s as in agy\n", f.Name) })
	}
	switch flag.Parse(); {
	case *showVersion:
		record("")
		fmt.Println(version)
	case flag.Arg(0) == "models":
		record("")
		listModels()
	case *formats[0] != "stream-json" || *formats[1] != "stream-json":
		fmt.Fprintln(os.Stderr, "the stand-in speaks only stream-json")
		os.Exit(2)
	default:
		os.Exit(t.run())
	}
}

// A turn is one process's work.
type turn struct {
	id, model, agent string
	state            state
	applies          bool // the variables are meant for this turn
}

// A state is what outlives the process.
type state struct {
	Messages []string
	Usage    usage
	Steps    int
}

func (t *turn) setting(name string) string {
	if !t.applies {
		return ""
	}
	return os.Getenv("STANDIN_" + name)
}

func (t *turn) path() string {
	return filepath.Join(os.Getenv("HOME"), ".gemini", "standin", t.id+".json")
}

func (t *turn) run() int {
	if data, err := os.ReadFile(t.path()); t.id != "" && err == nil {
		check(json.Unmarshal(data, &t.state))
	} else {
		if t.id != "" {
			fmt.Fprintf(os.Stderr, "warning: conversation %q not found\n", t.id)
		}
		t.id = uuid.NewString()
	}
	only := os.Getenv("STANDIN_TURN")
	t.applies = only == "" || only == strconv.Itoa(len(t.state.Messages)+1)
	t.beforeReading()

	var input struct {
		Event   string
		Message struct{ Content string }
	}
	line, _ := bufio.NewReader(os.Stdin).ReadBytes('\n') // the end of the input ends the line too
	if err := json.Unmarshal(line, &input); err != nil || input.Event != "user" {
		return t.fail(1, fmt.Sprintf("failed to decode stream input: %v", err))
	}
	message := input.Message.Content
	record(message)
	t.applies = t.applies && strings.Contains(strings.Join(t.state.Messages, "")+message, os.Getenv("STANDIN_IF"))
	if status, played := t.playBack(); played {
		return status
	}
	if t.model != "" && !slices.ContainsFunc(models, func(m [2]string) bool { return slices.Contains(m[:], t.model) }) {
		return t.fail(1, fmt.Sprintf("invalid model selection (--model %[1]q --effort \"\"): model %[1]s is not recognized as a known model "+
			"or custom model in settings\nAvailable models:\n  %s\n  %s", t.model, models[0][1], models[1][1]))
	}
	return t.answer(message)
}

func (t *turn) answer(message string) int {
	t.beforeInit()
	emit(frame{Event: "init", Conversation: t.rawID(), Init: &start{Model: t.model, Agent: t.agent, Tools: []string{"run_command", "view_file"}}})
	t.step(step{Type: "user_input"})
	if status, ended := t.midTurn(); ended {
		return status
	}
	memory := standin.Memory{Messages: t.state.Messages, Loss: standin.Loss(t.setting("LOSS")), Review: t.file("REVIEW"), Restated: t.file("RESTATED"), Status: t.setting("STATUS")}
	if needs := t.setting("NEED"); needs != "" {
		memory.Needs = strings.Split(needs, "\n\n")
	}
	response := cmp.Or(t.file("ANSWER"), memory.Hear(message))
	definition, _ := os.ReadFile(filepath.Join(".agents", "agents", t.agent+".md")) // without it, the default agent runs
	if m := regexp.MustCompile(`marker, it is (\w+)`).FindSubmatch(definition); m != nil && strings.HasPrefix(message, "Give your agent marker") && t.setting("FAULT") != "default-agent" {
		response = string(m[1]) + "\n"
	}

	// As agy does, count the history as cached, and add each call to the total.
	call := usage{Input: len(message)/4 + 1, Output: len(response)/4 + 1}
	if t.setting("FAULT") == "shrink" {
		call.Input = 1
	} else {
		call.CacheRead = t.state.Usage.Input
	}
	call.Total = call.Input + call.Output
	total := &t.state.Usage
	total.Input, total.Output, total.CacheRead, total.Total = total.Input+call.Input, total.Output+call.Output, total.CacheRead+call.CacheRead, total.Total+call.Total
	t.step(step{Type: "agent_response", Text: response, Usage: &call})

	t.state.Messages = memory.Messages
	data, err := json.Marshal(t.state)
	check(cmp.Or(err, os.MkdirAll(filepath.Dir(t.path()), 0o700)))
	check(os.WriteFile(t.path(), data, 0o600))
	result := outcome{Conversation: t.rawID(), Status: "SUCCESS", Response: response, Turns: len(memory.Messages), Usage: *total}
	if t.setting("FAULT") == "hiccup" {
		result.Status = "ERROR"
		result.Error = "API error (attempt 1): RESOURCE_EXHAUSTED (code 429)"
	}
	emit(frame{Event: "result", Result: &result})
	t.afterResult()
	return 0
}

func (t *turn) file(name string) string {
	if t.setting(name) == "" {
		return ""
	}
	data, err := os.ReadFile(t.setting(name))
	check(err)
	return string(data)
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "stand-in:", err)
		os.Exit(99)
	}
}
