//go:build unix

package e2e

import (
	"context"
	"encoding/json"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/result"
)

// An mcpClient is the SDK's client, on a server of its own.
type mcpClient struct {
	*sdk.ClientSession
	t        testing.TB
	server   *exec.Cmd
	stdin    io.Closer
	progress chan *sdk.ProgressNotificationParams
}

type mcpArgs = map[string]any

func mcpConnect(w *world) *mcpClient {
	w.t.Helper()
	c := &mcpClient{t: w.t, server: w.command("agy-review", "mcp"), progress: make(chan *sdk.ProgressNotificationParams, 100)}
	stdin, err := c.server.StdinPipe()
	must(w.t, err)
	stdout, err := c.server.StdoutPipe()
	must(w.t, err)
	must(w.t, c.server.Start())
	w.t.Cleanup(func() { _, _ = stdin.Close(), c.server.Wait() }) // the test may have done both
	client := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, &sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) { c.progress <- r.Params },
	})
	c.ClientSession, err = client.Connect(w.t.Context(), &sdk.IOTransport{Reader: stdout, Writer: stdin}, nil)
	must(w.t, err)
	c.stdin = stdin
	return c
}

// text calls a tool, and returns its text, which must say what its value says.
func (c *mcpClient) text(tool string, args any) string {
	c.t.Helper()
	res, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: args})
	must(c.t, err)
	printed := res.Content[0].(*sdk.TextContent).Text
	var value map[string]any
	must(c.t, json.Unmarshal([]byte(printed), &value))
	fromText, _ := json.Marshal(value) // both came from JSON
	structured, _ := json.Marshal(res.StructuredContent)
	equal(c.t, "structured content", string(structured), string(fromText))
	equal(c.t, "isError", res.IsError, value["error"] != nil)
	return printed
}

func (c *mcpClient) call(tool string, args any) result.Result {
	c.t.Helper()
	return decode[result.Result](c.t, resultSchema(), c.text(tool, args))
}

var mcpFacts = mcpArgs{"facts": "The tests pass."}

func TestMCPListsTypedTools(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	list, err := mcpConnect(w).ListTools(t.Context(), nil)
	must(t, err)
	manual := w.read(filepath.Join(projectRoot, "docs", "agents.md"))
	var names []string
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
		equal(t, tool.Name+"'s output", tool.OutputSchema.(mcpArgs)["type"], any("object"))
		for argument := range tool.InputSchema.(mcpArgs)["properties"].(mcpArgs) {
			contains(t, manual, "`"+argument+"`")
		}
	}
	equal(t, "tools", strings.Join(names, " "), "ask gate review_code review_diff review_plan wait")
}

func TestMCPToolListIsShortAndTrue(t *testing.T) {
	t.Parallel()
	c := mcpConnect(outputWorld(t))
	list, err := c.ListTools(t.Context(), nil)
	must(t, err)
	data, err := json.Marshal(list)
	must(t, err)
	t.Logf("the list has %d bytes", len(data))
	if len(data) >= 15_000 {
		t.Error("it must stay under 15,000")
	}
	calls := map[string]mcpArgs{"review_code": mcpFacts, "review_plan": {"plan": "A plan."}, "gate": {"base": "main"}}
	for _, tool := range list.Tools {
		data, err := json.Marshal(tool.OutputSchema)
		must(t, err)
		var declared jsonschema.Schema
		must(t, json.Unmarshal(data, &declared))
		outline, err := declared.Resolve(nil)
		must(t, err)
		var got map[string]any
		must(t, json.Unmarshal([]byte(c.text(tool.Name, calls[tool.Name])), &got))
		must(t, outline.Validate(got))
		for field := range got {
			equal(t, tool.Name+" declares "+field, declared.Properties[field] != nil, true)
		}
	}
}

func TestMCPTakesAStringForAList(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("one, two.go", "package p\n")
	w.write("c.go", "package p\n")
	c := mcpConnect(w)
	plan := func(argument string, value any) string {
		return c.text("review_code", mcpArgs{"facts": "Go.", "dry_run": true, argument: value})
	}
	for _, same := range []struct {
		argument, text string
		list           []string
	}{
		{"focus", "locks, and errors", []string{"locks, and errors"}},
		{"attach", "b.go", []string{"b.go"}},
		{"exclude", "one, two.go", []string{"one, two.go"}},
		{"exclude", "[cd].go", []string{"[cd].go"}},
		{"exclude", `["c.go", "*.md"]`, []string{"c.go", "*.md"}},
	} {
		got := plan(same.argument, same.text)
		equal(t, same.text, got, plan(same.argument, same.list))
		contains(t, got, `"planned"`)
		equal(t, same.text+" has an effect", got != plan(same.argument, nil), true)
	}
	equal(t, "an empty string", plan("include", ""), plan("include", nil))
	contains(t, plan("focus", 7), `"usage"`, "focus")
}

func TestMCPGivesWhatJSONPrints(t *testing.T) {
	t.Parallel()
	w := outputWorld(t)
	c := mcpConnect(w)
	same := func(tool string, args mcpArgs, cli *world, flags ...string) {
		t.Helper()
		equal(t, tool, c.text(tool, args), cli.exec("agy-review", append(flags, "--json")...).stdout)
	}
	same("review_code", mcpArgs{"facts": "The tests pass.", "dry_run": true, "context": 0, "base": nil}, w, outputCode("--dry-run", "--context", "0")...)
	same("review_code", nil, w, "code")
	equal(t, "turns", len(w.turns()), 0)

	// The first call stores a review, which both fronts then reuse.
	for _, r := range []struct {
		tool  string
		args  mcpArgs
		stdin string
		flags []string
	}{
		{"review_plan", mcpArgs{"plan": "A plan.\n", "focus": []string{"cost"}}, "A plan.\n", []string{"plan", "-", "cost"}},
		{"review_diff", mcpArgs{"diff": w.git("diff")}, w.git("diff"), []string{"diff", "-"}},
		{"review_code", mcpFacts, "", outputCode()},
	} {
		equal(t, r.tool, c.call(r.tool, r.args).Verdict, contract.Rework)
		same(r.tool, r.args, w.fed(r.stdin), r.flags...)
	}
	equal(t, "turns", len(w.turns()), 3)
	same("gate", mcpArgs{"base": "main"}, w, "gate", "--base", "main")
	contains(t, c.call("ask", mcpArgs{"question": "Why?"}).Answer, "The stand-in was asked")
}

func TestMCPFromAReworkToTheGate(t *testing.T) {
	t.Parallel()
	w := outputWorld(t).with("STANDIN_IF=first round")
	c := mcpConnect(w.in(w.root))
	gate := func() result.GateStatus {
		return decode[result.Gate](t, gateSchema(), c.text("gate", mcpArgs{"repo": w.dir, "base": "main"})).Status
	}
	equal(t, "verdict", c.call("review_code", mcpArgs{"repo": w.dir, "facts": "Go.", "focus": []string{"first round"}}).Verdict, contract.Rework)
	equal(t, "gate", gate(), result.GateFailed)
	equal(t, "verdict", c.call("review_code", mcpArgs{"repo": w.dir, "after": "last", "focus": []string{"later"}, "decided": "Seven is right."}).Verdict, contract.Ship)
	equal(t, "gate", gate(), result.GatePassed)
}

func TestMCPErrorsCarryACodeAndAHint(t *testing.T) {
	t.Parallel()
	w := outputWorld(t)
	c := mcpConnect(w.with("STANDIN_FAULT=signed-out"))
	for _, e := range []struct {
		tool string
		args any
		code fault.Code
	}{
		{"review_code", mcpFacts, fault.SignedOut},
		{"review_code", mcpArgs{"facts": "x", "repo": w.root}, fault.NotARepository},
		{"review_code", mcpArgs{"facts": "x", "effort": "much"}, fault.Usage},
		{"review_code", mcpArgs{"facts": "x", "no_redact": true}, fault.Usage},
		{"review_code", mcpArgs{"facts": 7}, fault.Usage},
		{"review_plan", nil, fault.Usage},
		{"wait", mcpArgs{"id": "x", "for": "soon"}, fault.Usage},
		{"wait", mcpArgs{"id": "x"}, fault.NotFound},
		{"ask", mcpArgs{"question": "Why?"}, fault.NotFound},
		{"gate", mcpArgs{"bass": "main"}, fault.Usage},
		{"gate", mcpArgs{"base": "main"}, fault.GateFailed},
	} {
		var got struct{ Error fault.Error }
		must(t, json.Unmarshal([]byte(c.text(e.tool, e.args)), &got))
		if got.Error.Code != e.code || got.Error.Hint == "" {
			t.Errorf("%s %v: got %+v, want %s with a hint", e.tool, e.args, got.Error, e.code)
		}
	}
}

func TestMCPTextNamesNoFile(t *testing.T) {
	t.Parallel()
	w := outputWorld(t)
	c, name := mcpConnect(w), "@"+w.scratch("CANARY")
	c.call("review_code", mcpArgs{"facts": name, "decided": "@-", "focus": []string{name}})
	c.call("review_plan", mcpArgs{"plan": name})
	c.call("review_diff", mcpArgs{"diff": name})
	c.call("ask", mcpArgs{"question": name})
	equal(t, "turns", len(w.turns()), 4)
	for _, turn := range w.turns() {
		contains(t, turn.Message, name)
		lacks(t, turn.Message, "CANARY")
	}
}

func TestMCPDetachedReviewOutlivesTheServer(t *testing.T) {
	t.Parallel()
	w, release := detachHeld(outputWorld(t))
	c := mcpConnect(w)
	id := c.call("review_code", mcpArgs{"facts": "Go.", "detach": true}).ID
	equal(t, "status", c.call("wait", mcpArgs{"id": id, "for": "10ms"}).Status, result.Running)
	must(t, c.stdin.Close())
	must(t, c.server.Wait())
	release()
	equal(t, "verdict", mcpConnect(w).call("wait", mcpArgs{"id": id}).Verdict, contract.Rework)
}

func TestMCPProgress(t *testing.T) {
	t.Parallel()
	c := mcpConnect(outputWorld(t))
	params := &sdk.CallToolParams{Name: "review_code", Arguments: mcpFacts}
	params.SetProgressToken("mine")
	_, err := c.CallTool(t.Context(), params)
	must(t, err)
	var last sdk.ProgressNotificationParams
	detachAwait(t, "the turn's notification", func() bool {
		if len(c.progress) > 0 {
			next := <-c.progress
			if next.ProgressToken != "mine" || next.Progress <= last.Progress {
				t.Errorf("%+v follows %+v", next, last)
			}
			last = *next
		}
		return strings.HasPrefix(last.Message, "turn 1 of 1")
	})
}

func TestMCPStopsAgy(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(c *mcpClient, cancel func()){
		"on cancellation": func(c *mcpClient, cancel func()) {
			cancel()
			equal(c.t, "the next call", c.call("review_code", mcpArgs{"facts": "Go.", "dry_run": true}).Status, result.Planned)
		},
		"when the client leaves": func(c *mcpClient, _ func()) {
			must(c.t, c.stdin.Close())
			must(c.t, c.server.Wait())
		},
		"on SIGTERM": func(c *mcpClient, _ func()) { must(c.t, c.server.Process.Signal(syscall.SIGTERM)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, _ := detachHeld(outputWorld(t))
			c := mcpConnect(w)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			go func() { _, _ = c.CallTool(ctx, &sdk.CallToolParams{Name: "review_code", Arguments: mcpFacts}) }() // it is cut short
			agy := detachTurn(w, 1)
			stop(c, cancel)
			detachAwait(t, "agy to end, and its files to go", func() bool {
				left, _ := filepath.Glob(filepath.Join(w.root, "tmp", "*")) // the pattern is sound
				return syscall.Kill(agy, 0) != nil && len(left) == 0
			})
			equal(t, "receipts", len(w.receipts()), 0)
		})
	}
}
