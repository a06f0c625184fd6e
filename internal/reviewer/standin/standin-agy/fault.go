//go:build unix

package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/google/uuid"
)

// The values of STANDIN_FAULT, by when they strike. Three more are in answer:
// "shrink" reports a smaller context, "default-agent" ignores the agent, and
// "hiccup" answers beside an error that it got past.

func (t *turn) beforeReading() {
	switch t.setting("FAULT") {
	case "silent": // as when it waits for a browser sign-in
		hang()
	case "deaf": // starts, and never reads its stdin
		emit(frame{Event: "init", Conversation: t.rawID(), Init: &start{}})
		hang()
	case "signed-out":
		fmt.Fprintln(os.Stderr, "Error: authentication required. Run 'agy' to log in, then retry.")
		os.Exit(t.fail(1, "authentication failed or timed out"))
	}
}

func (t *turn) beforeInit() {
	if t.setting("FAULT") == "restart" { // forgets the conversation
		fmt.Fprintf(os.Stderr, "warning: conversation %q not found\n", t.id)
		t.id, t.state = uuid.NewString(), state{}
	}
	if t.setting("FAULT") == "forget" { // forgets it, keeps its id, and says nothing
		t.state = state{}
	}
}

func (t *turn) midTurn() (status int, ended bool) {
	switch fault, argument, _ := strings.Cut(t.setting("FAULT"), "="); fault {
	case "checkpoint":
		t.step(step{Type: "checkpoint"})
	case "tool":
		t.step(step{Type: "tool", State: "ACTIVE", ToolName: "run_command"})
		hang()
	case "new-step":
		t.step(step{Type: "daydream"})
	case "unavailable":
		return t.fail(3, "UNAVAILABLE (code 503): The service is currently unavailable."), true
	case "flood":
		for {
			t.step(step{Type: "agent_response", State: "ACTIVE", Text: strings.Repeat("x", 64<<10)})
		}
	case "hang":
		hang()
	case "until": // waits for a file to exist
		for _, err := os.Stat(argument); err != nil; _, err = os.Stat(argument) {
			time.Sleep(10 * time.Millisecond)
		}
	case "children": // hangs, with one child in its group and one outside, and writes their ids to a file
		writeIDs(argument, sleeper(&syscall.SysProcAttr{}), sleeper(&syscall.SysProcAttr{Setsid: true}))
		hang()
	case "grandchild": // hangs, with a child outside its session that has a child, and writes the latter's id to a file
		child := exec.Command("sh", "-c", `sleep 600 & echo $! >"$0.new"; mv "$0.new" "$0"; wait`, argument)
		child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		check(child.Start())
		hang()
	case "orphan": // answers, and leaves behind a child in a group of its own, whose id it writes to a file
		writeIDs(argument, sleeper(&syscall.SysProcAttr{Setpgid: true}))
	case "hook": // calls a tool, and obeys the workspace's hook
		t.step(step{Type: "tool", State: "ERROR", ToolName: "run_command", Tool: askHook()})
	}
	return 0, false
}

// sleeper starts a child that holds stdout open, and returns its id.
func sleeper(attr *syscall.SysProcAttr) string {
	child := exec.Command("sleep", "600")
	child.Stdout, child.SysProcAttr = os.Stdout, attr
	check(child.Start())
	return strconv.Itoa(child.Process.Pid)
}

func writeIDs(path string, ids ...string) {
	check(os.WriteFile(path+".new", []byte(strings.Join(ids, " ")), 0o600))
	check(os.Rename(path+".new", path))
}

// askHook runs the workspace's PreToolUse hooks, and returns the first denial.
func askHook() *toolInfo {
	var named map[string]struct {
		PreToolUse []struct {
			Matcher string
			Hooks   []struct{ Type, Command string }
		}
	}
	data, err := os.ReadFile(".agents/hooks.json")
	check(cmp.Or(err, json.Unmarshal(data, &named)))
	for _, events := range named {
		for _, group := range events.PreToolUse {
			for _, h := range group.Hooks {
				cmd := exec.Command("sh", "-c", h.Command)
				cmd.Stdin = strings.NewReader(`{"toolCall":{"name":"run_command","args":{"CommandLine":"pwd"}}}`)
				out, err := cmd.Output()
				var reply struct{ Decision, Reason string }
				if check(cmp.Or(err, json.Unmarshal(out, &reply))); group.Matcher == "*" && h.Type == "command" && reply.Decision == "deny" {
					return &toolInfo{Error: map[string]string{"type": "TOOL_ERROR", "message": reply.Reason}}
				}
			}
		}
	}
	return nil
}

func (t *turn) afterResult() {
	if t.setting("FAULT") == "linger" {
		hang()
	}
}

// playBack prints recorded output in place of a turn. The status "hang" never ends.
func (t *turn) playBack() (status int, played bool) {
	if t.setting("STDOUT")+t.setting("STDERR")+t.setting("EXIT") == "" {
		return 0, false
	}
	fmt.Fprint(os.Stderr, t.file("STDERR"))
	fmt.Print(t.file("STDOUT"))
	if t.setting("EXIT") == "hang" {
		hang()
	}
	status, _ = strconv.Atoi(t.setting("EXIT")) // unset is 0
	return status, true
}

func hang() { time.Sleep(10 * time.Minute) }
