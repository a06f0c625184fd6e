//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/internal/doctor"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
)

type doctorCase struct {
	name      string
	env, args []string
	setup     string // a shell script
	check     string
	state     doctor.State
	code      fault.Code
	says      string // in the check's detail or fix
}

// run returns the world, once the doctor has found there what the case says.
func (c doctorCase) run(t *testing.T, args ...string) *world {
	t.Helper()
	w := newWorld(t).with(c.env...)
	w.sh(c.setup)
	exit := 0
	if c.code != "" {
		exit = c.code.Exit()
	}
	o := w.run(exit, append(append([]string{"doctor", "--json"}, args...), c.args...)...)
	var r doctor.Report
	must(t, json.Unmarshal([]byte(o.stdout), &r))
	if c.code != "" {
		equal(t, "code", r.Error.Code, c.code)
	}
	found := false
	for _, check := range r.Checks {
		found = found || check.Name == c.check && check.State == c.state && strings.Contains(check.Detail+"\n"+check.Fix, c.says)
		if check.State == doctor.Failed && check.Fix == "" {
			t.Errorf("no fix for %+v", check)
		}
	}
	if !found {
		t.Errorf("want %s: %s, with %q, in: %v", c.check, c.state, c.says, o)
	}
	return w
}

func TestDoctorChecks(t *testing.T) {
	t.Parallel()
	for _, c := range []doctorCase{
		{name: "models", check: "models", state: doctor.OK, says: "standin-high, standin-low"},
		{name: "no model", check: "model", state: doctor.Note, says: "AGY_MODEL"},
		{name: "a display name", env: []string{"AGY_MODEL=Stand-in (Low)"}, check: "model", state: doctor.OK},
		{name: "a base name", args: []string{"--model", "standin", "--effort", "low"}, check: "model", state: doctor.OK},
		{name: "an effort that does not fit", args: []string{"--model", "standin-high", "--effort", "low"}, check: "model", state: doctor.Failed, code: fault.BadModel, says: "--effort"},
		{name: "a configured model not on offer", setup: `echo 'model = "gone"' >.agy-review.toml`, check: "model", state: doctor.Failed, code: fault.BadModel, says: "gone"},
		{name: "a broken config", setup: "echo 'colour = 1' >.agy-review.toml", check: "config", state: doctor.Failed, code: fault.BadConfig, says: "colour"},
		{name: "no git", env: []string{"PATH=" + binDir}, check: "git", state: doctor.Failed, code: fault.Git},
		{name: "no repository", setup: "rm -rf .git", check: "repository", state: doctor.Note},
		{name: "no agy", env: []string{"AGY_BIN=/nonesuch"}, check: "agy", state: doctor.Failed, code: fault.AgyMissing, says: "AGY_BIN"},
		{name: "an old agy", env: []string{"STANDIN_VERSION=1.1.0"}, check: "agy", state: doctor.Failed, code: fault.AgyTooOld, says: "agy update"},
		{name: "no deny rules", env: []string{"STANDIN_VERSION=1.3.4"}, check: "tool ban", state: doctor.Note, says: "no deny rules"},
		{name: "signed out", env: []string{"STANDIN_FAULT=signed-out"}, check: "sign-in", state: doctor.Failed, code: fault.SignedOut, says: "run agy once"},
		{name: "an API key", env: []string{"GEMINI_API_KEY=not-a-key"}, args: []string{"--isolated"}, check: "profile", state: doctor.OK, says: "GEMINI_API_KEY"},
		{name: "an unused API key", env: []string{"GEMINI_API_KEY=not-a-key", "STANDIN_FAULT=signed-out"}, check: "sign-in", state: doctor.Failed, code: fault.SignedOut, says: "add --isolated"},
		{name: "no signing key", check: "signing key", state: doctor.Note, says: "user.signing"},
		{name: "a signing key is needed", setup: "echo 'sign = true' >.agy-review.toml", check: "signing key", state: doctor.Failed, code: fault.Signing},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			equal(t, "turns", len(c.run(t).turns()), 0)
		})
	}
}

func TestDoctorPrintsTheIsolatedSignIn(t *testing.T) {
	t.Parallel()
	agyNeedsLinux(t)
	w := newWorld(t)
	contains(t, w.run(0, "doctor", "--isolated").stdout, "fix: sign in once with: HOME="+w.root+"/home/.config/agy-review/profile "+binDir+"/agy\n")
}

func TestDoctorGivesUpOnASilentAgy(t *testing.T) {
	t.Parallel()
	w := newWorld(t).with("STANDIN_FAULT=silent")
	contains(t, w.with("AGY_FIRST_FRAME_TIMEOUT=500ms").run(3, "doctor").stdout, "waits for a sign-in")
	contains(t, w.run(124, "doctor", "--timeout", "500ms").stdout, "raise --timeout")
}

func TestDoctorLive(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("private.go", "// the user's own work\n")
	w.write(".agy-review.toml", "model = \"standin-low\"\n")
	before := w.sh("find . -type f | sort | xargs cksum").stdout
	o := w.with("GIT_DIR="+w.dir+"/.git", "GIT_WORK_TREE="+w.dir).run(0, "doctor", "--live")

	turns, bytes := w.turns(), 0
	for _, c := range turns {
		if !strings.HasPrefix(c.Message, "Here is what you asked") {
			bytes += len(c.Message)
		}
		lacks(t, c.Message, "the user's own work", "a.go")
		equal(t, "model", agyFlag(c, "--model"), "standin-low")
	}
	first, _, _ := strings.Cut(o.stderr, "\n")
	contains(t, first, fmt.Sprintf("costs %d turns and about %s bytes", len(turns), text.Number(bytes)))
	contains(t, o.stdout, "ok      live proof     fed in ", "ok      live look-up ", "ok      live tool ban  the agent was loaded")
	lacks(t, o.stdout, w.root, binDir)
	equal(t, "the repository", w.sh("find . -type f | sort | xargs cksum").stdout, before)
	equal(t, "left in the temporary directory", w.expect(0, "ls", "-A", w.root+"/tmp").stdout, "")
}

func TestDoctorLiveFindsFaults(t *testing.T) {
	t.Parallel()
	tempted := []string{"STANDIN_FAULT=hook", "STANDIN_IF=Give your agent marker"}
	for _, c := range []doctorCase{
		{name: "lost input", env: []string{"STANDIN_LOSS=drop-part"}, check: "live proof", state: doctor.Failed, code: fault.ProofFailed, says: "seal"},
		{name: "the default agent", env: []string{"STANDIN_VERSION=1.2.13", "STANDIN_FAULT=default-agent"}, check: "live tool ban", state: doctor.Failed, code: fault.BadAgent, says: "--no-agent"},
		{name: "a tool despite the agent", env: tempted, check: "live tool ban", state: doctor.Failed, code: fault.ToolUsed, says: "--no-agent"},
		{name: "a tool refused without it", env: tempted, args: []string{"--no-agent"}, check: "live tool ban", state: doctor.Note, says: "stopped"},
		{name: "no tool without it", args: []string{"--no-agent"}, check: "live tool ban", state: doctor.OK},
		{name: "nothing is spent after a failure", args: []string{"--model", "gone"}, check: "model", state: doctor.Failed, code: fault.BadModel},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			equal(t, "turns were spent", len(c.run(t, "--live").turns()) > 0, strings.HasPrefix(c.check, "live"))
		})
	}
}
