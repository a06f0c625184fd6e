// Package agy drives Google's Antigravity CLI: one process a turn, stream-json
// both ways, in a workspace of ours, with no tools.
//
// The driver is written from published captures and reports, and has not been
// run against a live agy. EVIDENCE.md lists what it assumes, and the evidence.
package agy

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
)

// denyRules refuses every kind of action that agy's permissions know.
const denyRules = `{"permissions":{"deny":["command(*)","read_file(*)","write_file(*)","read_url(*)","execute_url(*)","mcp(*)"]}}`

// A Driver runs one agy. It is safe for concurrent use.
type Driver struct {
	Path    string
	Version string
	Notes   []string // the read-only layers that are missing, or in doubt

	settings  config.Settings
	flags     []string // those that its --help lists
	env       []string
	workspace workspace
	linger    time.Duration // how long agy may go on running after its result
}

// Open finds agy, checks its version and makes a workspace. It spends no turn.
// The caller must close the driver.
func Open(ctx context.Context, s config.Settings) (*Driver, error) { return open(ctx, s, true) }

// OpenAfresh is [Open] without trust in the cached probes, which cannot see an
// update behind a wrapper script. It renews them.
func OpenAfresh(ctx context.Context, s config.Settings) (*Driver, error) { return open(ctx, s, false) }

func open(ctx context.Context, s config.Settings, cached bool) (*Driver, error) {
	d := &Driver{settings: s, linger: 5 * time.Second}
	var err error
	if d.Path, err = find(s.Bin); err != nil {
		return nil, err
	}
	if d.env, err = environment(s.Isolated); err != nil {
		return nil, err
	}
	if d.workspace, err = newWorkspace(); err != nil {
		return nil, err
	}
	d.env = append(d.env, "PWD="+d.workspace.dir)
	if err := d.probe(ctx, cached); err != nil {
		d.Close()
		return nil, err
	}
	if s.NoSandbox {
		d.Notes = append(d.Notes, "--no-sandbox is set, so agy runs outside its own sandbox; the other layers stay, and a tool call voids the review")
	}
	switch {
	case s.NoAgent:
		d.Notes = append(d.Notes, "--no-agent is set, so the model is offered agy's tools; the other layers stay, and a tool call voids the review")
	case !d.has("--agent"):
		d.Close()
		return nil, cannotLoadAgent("agy " + d.Version + " has no --agent flag")
	case older(d.Version, namesUnknownAgent):
		d.Notes = append(d.Notes, "agy "+d.Version+" does not say when it fails to load the tool-less agent ("+namesUnknownAgent+
			" and later do); a tool call voids the review either way. Check with agy-review doctor --live; "+
			"if the agent is not loaded, "+withoutAgent)
	}
	return d, nil
}

// Close removes the workspace.
func (d *Driver) Close() { _ = os.RemoveAll(d.workspace.dir) } // nothing more can be done about a temporary file

// HasDenyRules reports whether this agy takes deny rules on its command line.
func (d *Driver) HasDenyRules() bool { return d.has("--settings") }

func (d *Driver) has(flag string) bool { return slices.Contains(d.flags, flag) }

func find(bin string) (string, error) {
	name, hint := "agy", "install the Antigravity CLI or set AGY_BIN; --rehearse and --dry-run need neither"
	if bin != "" {
		name, hint = bin, "correct AGY_BIN or agy_bin, or unset it to use the agy on PATH"
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fault.New(fault.AgyMissing, "cannot run %s: %v", name, errors.Unwrap(err)).Try("%s", hint)
	}
	return filepath.Abs(path)
}

// arguments are all that a turn is run with. The prompt is never among them,
// and no setting can add to them.
func (d *Driver) arguments(conversation string) []string {
	args := []string{"--input-format", "stream-json", "--output-format", "stream-json"}
	if !d.settings.NoSandbox {
		args = append(args, "--sandbox")
	}
	args = append(args, "--disable-slash-commands")
	add := func(flag, value string) {
		if value != "" {
			args = append(args, flag, value)
		}
	}
	if !d.settings.NoAgent {
		add("--agent", agentName)
	}
	if d.HasDenyRules() {
		add("--settings", denyRules)
	}
	add("--model", d.settings.Model)
	add("--effort", d.settings.Effort)
	add("--conversation", conversation)
	return args
}

// withoutAgent is the next step when the tool-less agent is not in force.
const withoutAgent = "update agy, or go on without that one layer with --no-agent (no_agent = true in your own config)"

// cannotLoadAgent is the error for an agy that runs without our agent, or not at all.
func cannotLoadAgent(why string) *fault.Error {
	return fault.New(fault.BadAgent, "agy cannot load the tool-less agent: %s", why).Try(withoutAgent)
}
