//go:build unix

package agy

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agy-review/agy-review/internal/fault"
)

func TestJudgement(t *testing.T) {
	t.Parallel()
	const otherID = "11111111-2222-4333-8444-555555555555"
	failure := func(said string) string { return resultFrame(`"status":"ERROR","error":"` + said + `"`) }
	noise := strings.Repeat("a line of debugging output\n", 20000)
	for name, c := range map[string]struct {
		stdout, stderr string
		status         int
		code           fault.Code
		says           string
	}{
		"plain":                       {stdout: opening + success},
		"CRLF and blank lines":        {stdout: strings.ReplaceAll(opening+success, "\n", "\r\n\r\n")},
		"no last newline":             {stdout: opening + strings.TrimSpace(success)},
		"new fields and step types":   {stdout: opening + stepFrame(`"step_type":"daydream","mood":{"a":[1]},"subagent_info":null`) + resultFrame(`"status":"SUCCESS","response":"x","cost":1.5,"denied_actions":[]`)},
		"other stderr":                {stdout: opening + success, stderr: "Error: MCP server x: authentication failed\n" + noise},
		"an answer that names faults": {stdout: opening + resultFrame(`"status":"SUCCESS","response":"error: RESOURCE_EXHAUSTED\n[agy] print timeout\nauthentication failed"`)},

		"a result without init":  {stdout: success, code: fault.BadOutput, says: "without an init"},
		"steps without init":     {stdout: inputFrame + success, code: fault.BadOutput, says: "without an init"},
		"init after a step":      {stdout: inputFrame + initFrame + success, code: fault.BadOutput, says: "unexpected event"},
		"two inits":              {stdout: initFrame + opening + success, code: fault.BadOutput, says: "unexpected event"},
		"a frame without a body": {stdout: opening + `{"event":"result"}`, code: fault.BadOutput, says: "unexpected event"},
		"a cut-off result":       {stdout: opening + success[:40], code: fault.BadOutput, says: "not a frame"},
		"an answer past 1 MiB":   {stdout: opening + resultFrame(`"status":"SUCCESS","response":"`+strings.Repeat("x", maxAnswerBytes+1)+`"`), code: fault.BadOutput, says: "far more"},

		"a step in another conversation":   {stdout: opening + stepFrame(`"conversation_id":"`+otherID+`"`) + success, code: fault.BadConversation, says: otherID},
		"a result in another conversation": {stdout: opening + strings.Replace(success, testID, otherID, 1), code: fault.BadConversation, says: otherID},
		"a success without an id":          {stdout: opening + `{"event":"result","result":{"status":"SUCCESS","response":"x"}}`, code: fault.BadConversation},
		"not found, under the same id":     {stdout: opening + success, stderr: `warning: conversation "x" not found` + "\n", code: fault.BadConversation, says: "empty conversation"},

		"an error without an id":          {stdout: opening + `{"event":"result","result":{"status":"ERROR","error":"it broke"}}`, status: 3, code: fault.AgyFailed, says: "it broke"},
		"an error only on stderr":         {stdout: opening + resultFrame(`"status":"ERROR","finished_reason":"error"`), stderr: `AGY_ERROR: {"short_error":"it broke"}`, status: 3, code: fault.AgyFailed, says: "failed: it broke"},
		"an error and exit 0, no result":  {stderr: "Error: authentication required.\n", code: fault.SignedOut},
		"another program's error":         {stdout: opening + failure("UNAVAILABLE (code 503)"), stderr: "Error: MCP server x: authentication failed\n", status: 3, code: fault.Unavailable},
		"a vague error with a plain line": {stdout: opening + failure("it broke"), stderr: `AGY_ERROR: {"short_error":"no more","status":"RESOURCE_EXHAUSTED"}`, status: 3, code: fault.Quota, says: "no more"},
		"a timeout line, then much else":  {stdout: opening + success, stderr: "[agy] print timeout after 1s\n" + noise, code: fault.AgyTimeout},
		"success, then a bad exit":        {stdout: opening + success, status: 9, code: fault.AgyFailed, says: "exit status 9"},
		"no status":                       {stdout: opening + resultFrame(`"response":"x"`), code: fault.AgyFailed, says: "status missing"},
		"still waiting":                   {stdout: opening + resultFrame(`"status":"WAITING","response":"x"`), code: fault.AgyFailed, says: "status WAITING"},
		"the documented interrupt":        {stdout: opening + resultFrame(`"status":"INTERRUPTED"`), code: fault.AgyStopped},
		"a crash":                         {stdout: opening, stderr: "panic: oh no\n", status: 2, code: fault.AgyFailed, says: "panic: oh no"},

		"a tool under a new step type": {stdout: opening + stepFrame(`"step_type":"action","tool_name":"peek"`) + success, code: fault.ToolUsed, says: "peek"},
		"a subagent":                   {stdout: opening + stepFrame(`"step_type":"other","subagent_info":{"name":"x"}`) + success, code: fault.ToolUsed, says: "a subagent"},
		"a tool that ran":              {stdout: opening + stepFrame(`"step_type":"tool","state":"DONE","tool_name":"view_file"`) + success, code: fault.ToolUsed, says: "view_file (it ran)"},
		"a tool, then rubbish":         {stdout: opening + stepFrame(`"step_type":"tool","tool_name":"x"`) + "{", code: fault.ToolUsed, says: "stopped 1"},
		"denials of several kinds": {
			stdout: opening + denied(1, "Matches user-configured deny rule.") + denied(2, "Matches user-configured deny rule.") + denied(3, hookReason) + denied(4, "permission check failed for command"),
			code:   fault.ToolUsed, says: "x (permission check failed for command) [denials: deny-rule 2, hook 1, refused 1]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFake(t)
			f.play("turn", c.stdout, c.stderr, c.status)
			reply, err := f.open().Ask(t.Context(), "", "a message")
			if wantFault(t, err, c.code, c.says); (err == nil) != (reply.Text != "" && reply.Conversation == testID) {
				t.Errorf("got %+v with the error %v", reply, err)
			}
		})
	}
}

func denied(index int, why string) string {
	data, _ := json.Marshal(map[string]any{"step_index": index, "step_type": "tool", "state": "ERROR", "tool_name": "x", "tool_info": map[string]any{"error": map[string]string{"message": why}}})
	return stepFrame(string(data[1 : len(data)-1]))
}

// Each of these would run for ten minutes, or for ever, if the driver let it.
func TestMisbehavingProcesses(t *testing.T) {
	t.Parallel()
	large := strings.Repeat("x", 180000) // more than a pipe holds
	for name, c := range map[string]struct {
		script, message string
		code            fault.Code
		says            string
	}{
		"closes stdout at once":        {"exec >&-; sleep 600", "m", fault.BadOutput, "without a result"},
		"closes stdout after init":     {"head -n 1 opening; exec >&-; sleep 600", "m", fault.BadOutput, "without a result"},
		"closes stdout after a step":   {"cat opening; exec >&-; sleep 600", "m", fault.BadOutput, "without a result"},
		"lives on after its answer":    {"cat >stdin; cat opening success; sleep 600", "m", "", ""},
		"lives on after an error":      {`echo '{"event":"result","result":{"status":"ERROR","error":"it broke"}}'; sleep 600`, large, fault.AgyFailed, "it broke"},
		"leaves a child on its pipes":  {"cat >stdin; sleep 600 & cat opening success", "m", "", ""},
		"is killed after its answer":   {"cat >stdin; cat opening success; kill -9 $$", "m", fault.AgyFailed, "a signal ended it"},
		"is killed before it":          {"cat opening; kill -9 $$", large, fault.BadOutput, "without a result"},
		"answers a short one unread":   {"cat opening success", "m", fault.BadOutput, "without reading"},
		"answers a long one half read": {"head -c 150000 >stdin; cat opening success", large, fault.BadOutput, "without reading"},
		"floods one line":              {"cat opening; yes | tr -d '\\n'", "m", fault.BadOutput, "far more"},
		"floods after its result":      {"cat opening success; yes", "m", fault.BadOutput, "after its result"},
		"floods stderr":                {"cat opening; yes 'a line of debugging output, over and over' >&2", "m", fault.BadOutput, "far more"},
		"floods stderr in one line":    {"cat opening; cat /dev/zero >&2", "m", fault.BadOutput, "far more"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFake(t)
			f.settings.FirstFrame = time.Hour
			f.write("opening", opening)
			f.write("success", success)
			f.write("turn", c.script)
			d := f.open()
			if strings.HasPrefix(name, "lives on") {
				d.linger = time.Millisecond
			}
			_, err := d.Ask(t.Context(), "", c.message)
			wantFault(t, err, c.code, c.says)
		})
	}
}

func TestTheFirstFrameDeadlineSparesAModelAtWork(t *testing.T) {
	t.Parallel()
	f := newFake(t)
	f.write("opening", opening)
	f.write("success", success)
	f.write("turn", "cat opening; cat >stdin; sleep 2.2; cat success")
	d := f.open()
	d.settings.FirstFrame = 2 * time.Second
	_, err := d.Ask(t.Context(), "", "m")
	must(t, err)
}

func TestNothingStartsOnceTheRunHasEnded(t *testing.T) {
	t.Parallel()
	f := newFake(t)
	f.play("turn", opening+success, "", 0)
	d := f.open()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := d.Ask(ctx, "", "m")
	if _, absent := os.Stat(filepath.Join(f.dir, "args")); !errors.Is(err, context.Canceled) || absent == nil {
		t.Errorf("got %v, and %v for the record of a turn", err, absent)
	}
}

func TestTheMessageArrivesAsOneLine(t *testing.T) {
	t.Parallel()
	f := newFake(t)
	f.play("turn", opening+success, "", 0)
	message := strings.Repeat("\"quoted\" <&> \\ é\u2028\r\n\t", 8000)
	_, err := f.open().Ask(t.Context(), "", message)
	must(t, err)
	var got struct {
		Event   string
		Message struct{ Content string }
	}
	line := f.read("stdin")
	if must(t, json.Unmarshal([]byte(line), &got)); got.Event != "user" || got.Message.Content != message || strings.Index(line, "\n") != len(line)-1 {
		t.Errorf("got %.200q", line)
	}
}

// It counts the whole process's files, so it runs alone.
func TestTurnsLeakNoFiles(t *testing.T) {
	count := func() int {
		entries, err := os.ReadDir("/dev/fd")
		if err != nil {
			t.Skipf("open files cannot be listed: %v", err)
		}
		return len(entries)
	}
	f := newFake(t)
	d := f.open()
	before := count()
	for _, stdout := range []string{opening + success, opening, "rubbish", opening + denied(1, "no")} {
		f.play("turn", stdout, "", 0)
		_, _ = d.Ask(t.Context(), "", "m")
	}
	d.Path += "-gone"
	_, err := d.Ask(t.Context(), "", "m")
	wantFault(t, err, fault.AgyMissing)
	if after := count(); after > before {
		t.Errorf("%d files were open, and now %d are", before, after)
	}
}

// In any order of frames, the only turn that counts is init, harmless steps, and one success.
func TestOnlyACleanStreamCounts(t *testing.T) {
	t.Parallel()
	frames := []string{
		initFrame, inputFrame, success, stepFrame(`"step_type":"daydream"`), stepFrame(`"step_type":"checkpoint"`), denied(1, "no"),
		resultFrame(`"status":"ERROR","response":"partial"`), "{\n", `{"event":"news"}` + "\n",
	}
	random, d, accepted := rand.New(rand.NewPCG(4, 4)), new(Driver), 0
	for range 5000 {
		picked := []string{initFrame, inputFrame, success}
		for range random.IntN(4) {
			at := random.IntN(len(picked) + 1)
			picked = slices.Replace(picked, at, min(at+random.IntN(2), len(picked)), frames[random.IntN(len(frames))])
		}
		last := len(picked) - 1
		clean := picked[0] == initFrame && picked[last] == success &&
			!slices.ContainsFunc(picked[1:last], func(f string) bool { return f != inputFrame && f != frames[3] })

		s := stream{onStage: func(stage) {}}
		err := errors.Join(s.read(strings.NewReader(strings.Join(picked, "")), func() {}), s.toolError())
		if err == nil {
			_, err = d.judge(&s, "", 0)
		}
		if (err == nil) != clean {
			t.Fatalf("got %v for:\n%s", err, strings.Join(picked, ""))
		}
		if clean {
			accepted++
		}
	}
	if accepted == 0 || accepted == 5000 {
		t.Errorf("%d streams were clean, so one side went untested", accepted)
	}
}
