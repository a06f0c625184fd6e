//go:build unix

package agy

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/internal/fault"
)

const (
	captureDir    = "../../../../shared/agy/captures"
	helpCapture   = "help.stderr.wrapped.ndjson"
	modelsCapture = "models.stdout.wrapped.ndjson"
	usageCapture  = "one-shot-usage.json"
)

// A replayed turn is what the driver must make of one turn of a capture.
type replayed struct {
	text           string
	context, total int
	code           fault.Code
	says           []string
}

var streamCaptures = []struct {
	stdout, stderr string
	status         int
	turns          []replayed
}{
	{stdout: "two-turns.ndjson", turns: []replayed{{text: "ONE\n", context: 15469, total: 15492}, {text: "TWO\n", context: 15563, total: 31078}}},
	{stdout: "resume-with-agent.ndjson", turns: []replayed{{text: "You asked me to remember the number 4417. BANANA\n", context: 1142, total: 2131}}},
	{stdout: "auto-compaction.ndjson", turns: []replayed{
		{text: "OK DUMP1\n", context: 91676, total: 91680}, {text: "OK DUMP2\n", context: 171566, total: 173191},
		{text: "OK DUMP3\n", context: 251456, total: 256790}, {text: "OK DUMP4\n", context: 331346, total: 338378},
		{code: fault.ContextLost, says: []string{"checkpoint"}},
		// Had the checkpoint gone unseen, the smaller context would still tell.
		{code: fault.ContextLost, says: []string{"shrank from 331,346 to 96,390"}},
		{code: fault.ContextLost, says: []string{"shrank from 331,346 to 96,466"}},
	}},
	{stdout: "tool-denied.stdout.wrapped.ndjson", turns: []replayed{
		{code: fault.ToolUsed, says: []string{"run_command", "AGY_DENIAL_PROBE", `the "command" permission`, "[denials: permission:command 1]"}},
		{code: fault.ToolUsed, says: []string{`the "command" permission`}},
	}},
	{stdout: "agent-unknown-tool.ndjson", status: 3, turns: []replayed{{code: fault.BadAgent, says: []string{"not found in registry", "--no-agent"}}}},
	{stdout: "unknown-model.ndjson", status: 1, turns: []replayed{{code: fault.BadModel, says: []string{"Gemini 3.8 Flash (High), Gemini 3.8 Flash (Medium)", "GPT-OSS 120B (Medium)"}}}},
	{stdout: "not-signed-in.stdout.wrapped.ndjson", stderr: "not-signed-in.stderr.wrapped.ndjson", status: 1, turns: []replayed{{code: fault.SignedOut, says: []string{"sign in"}}}},
	{stdout: "sigint.stdout.wrapped.ndjson", status: 1, turns: []replayed{{code: fault.AgyStopped}}},
}

func needCaptures(t *testing.T) {
	t.Helper()
	if _, err := os.Stat(captureDir); err != nil {
		t.Skipf("the recordings of agy are absent: %v", err)
	}
}

// capture returns what agy printed, without the recorder's wrapping.
func capture(t *testing.T, name string) string {
	t.Helper()
	needCaptures(t)
	if name == "" {
		return ""
	}
	data, err := os.ReadFile(filepath.Join(captureDir, name))
	must(t, err)
	if !strings.Contains(name, ".wrapped.") {
		return string(data)
	}
	var out strings.Builder
	for line := range strings.Lines(string(data)) {
		var wrapped struct{ Data json.RawMessage }
		must(t, json.Unmarshal([]byte(line), &wrapped))
		var printed string
		if json.Unmarshal(wrapped.Data, &printed) != nil {
			printed = string(wrapped.Data)
		}
		out.WriteString(printed + "\n")
	}
	return out.String()
}

// processes cuts a stream after each result, and gives every piece the init
// frame, as a process that resumes the conversation would.
func processes(t *testing.T, stream string) (turns []string) {
	t.Helper()
	var first, turn string
	for line := range strings.Lines(stream) {
		var f struct{ Event string }
		must(t, json.Unmarshal([]byte(line), &f))
		switch f.Event {
		case "init":
			first = line
		case "result":
			turns, turn = append(turns, first+turn+line), ""
		default:
			turn += line
		}
	}
	return turns
}

func TestStreamCaptures(t *testing.T) {
	t.Parallel()
	for _, c := range streamCaptures {
		t.Run(c.stdout, func(t *testing.T) {
			t.Parallel()
			turns := processes(t, capture(t, c.stdout))
			if len(turns) != len(c.turns) {
				t.Fatalf("it has %d turns, and %d are tested", len(turns), len(c.turns))
			}
			f := newFake(t)
			d := f.open()
			talk := session{ask: d.Ask}
			for i, want := range c.turns {
				f.play("turn", turns[i], capture(t, c.stderr), c.status)
				resumes := talk.state.ID
				got, err := talk.Send(t.Context(), "a message")
				wantFault(t, err, want.code, want.says...)
				if got != want.text || err == nil && (talk.state.Context != want.context || talk.state.Usage.Total != want.total) {
					t.Errorf("turn %d: got %q and %+v, want %+v", i+1, got, talk.state, want)
				}
				if _, id, _ := strings.Cut(f.read("args"), "--conversation "); strings.TrimSpace(id) != resumes {
					t.Errorf("turn %d resumed %q, want %q", i+1, id, resumes)
				}
			}
		})
	}
}

func TestEveryCaptureIsReplayed(t *testing.T) {
	t.Parallel()
	needCaptures(t)
	covered := []string{"README.md", helpCapture, modelsCapture, usageCapture}
	for _, c := range streamCaptures {
		covered = append(covered, c.stdout, c.stderr)
	}
	entries, err := os.ReadDir(captureDir)
	must(t, err)
	for _, e := range entries {
		if !slices.Contains(covered, e.Name()) {
			t.Errorf("no test replays %s", e.Name())
		}
	}
}

func TestHelpCapture(t *testing.T) {
	t.Parallel()
	f := newFake(t)
	f.write("version", "echo 1.2.13")
	f.play("help", "", capture(t, helpCapture), 0)
	f.settings.Model, f.settings.Effort = "some-model", "high"
	d := f.open()
	if d.HasDenyRules() {
		t.Error("this help does not list --settings")
	}
	for _, arg := range d.arguments(testID) {
		if strings.HasPrefix(arg, "-") && !d.has(arg) {
			t.Errorf("the help does not list %s", arg)
		}
	}
}

func TestModelsCapture(t *testing.T) {
	t.Parallel()
	f := newFake(t)
	listed := capture(t, modelsCapture)
	f.play("models", listed, "Fetching available models...\n", 0)
	models, err := f.open().Models(t.Context())
	must(t, err)
	if len(models) != strings.Count(listed, "\n") || models[0] != (Model{"gemini-3.8-flash-high", "Gemini 3.8 Flash (High)"}) {
		t.Errorf("got %q", models)
	}
}

func TestOneShotEnvelopeIsNoTurn(t *testing.T) {
	t.Parallel()
	f := newFake(t)
	f.play("turn", capture(t, usageCapture), "", 0)
	_, err := f.open().Ask(t.Context(), "", "a message")
	wantFault(t, err, fault.BadOutput, "unexpected event")
}
