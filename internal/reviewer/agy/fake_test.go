//go:build unix

package agy

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
)

// launcher is every fake's executable. It is written once, before any process
// starts, since a file that a forked child still holds for writing cannot be run.
const launcher = `#!/bin/sh
cd "${0%/*}"
case $1 in
--version | --help | models) echo "$1" >>probes; . "./${1#--}" ;;
*) echo "$@" >args; . ./turn ;;
esac
`

var launcherPath string

func TestMain(m *testing.M) {
	root, err := os.MkdirTemp("", "agy-review-driver-")
	launcherPath = filepath.Join(root, "launcher")
	if err == nil {
		err = errors.Join(os.WriteFile(launcherPath, []byte(launcher), 0o700),
			os.Setenv("HOME", root), os.Unsetenv("XDG_CACHE_HOME"), os.Unsetenv("XDG_CONFIG_HOME"), os.Unsetenv("GEMINI_API_KEY"))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	os.RemoveAll(root)
	os.Exit(code)
}

// A fake is an agy made of shell scripts, named version, help, models and turn.
type fake struct {
	t        *testing.T
	dir      string
	settings config.Settings
}

func newFake(t *testing.T) *fake {
	t.Helper()
	f := &fake{t, t.TempDir(), config.Resolve()}
	f.settings.Bin = filepath.Join(f.dir, "agy")
	must(t, os.Symlink(launcherPath, f.settings.Bin))
	f.write("version", "echo 1.5.13")
	f.write("help", `printf 'Usage of agy:\n  --agent  x\n  --settings  x\n' >&2`)
	return f
}

func (f *fake) write(name, content string) {
	f.t.Helper()
	must(f.t, os.WriteFile(filepath.Join(f.dir, name), []byte(content), 0o600))
}

func (f *fake) read(name string) string {
	f.t.Helper()
	data, err := os.ReadFile(filepath.Join(f.dir, name))
	must(f.t, err)
	return string(data)
}

// play makes a script read its input, print these, and exit.
func (f *fake) play(script, stdout, stderr string, status int) {
	f.t.Helper()
	f.write(script+".out", stdout)
	f.write(script+".err", stderr)
	f.write(script, fmt.Sprintf("cat >stdin; cat %[1]s.err >&2; cat %[1]s.out; exit %d", script, status))
}

func (f *fake) open() *Driver {
	f.t.Helper()
	d, err := Open(f.t.Context(), f.settings)
	must(f.t, err)
	f.t.Cleanup(d.Close)
	return d
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantFault fails the test unless err has the code and a hint, and says these.
// With no code, there must be no error.
func wantFault(t *testing.T, err error, code fault.Code, says ...string) {
	t.Helper()
	if code == "" {
		must(t, err)
		return
	}
	var e *fault.Error
	if !errors.As(err, &e) || e.Code != code || e.Hint == "" {
		t.Fatalf("want %s with a hint, got %#v", code, err)
	}
	for _, want := range says {
		if all := e.Message + "\n" + e.Hint; !strings.Contains(all, want) {
			t.Errorf("want %q in:\n%s", want, all)
		}
	}
}

// Frames written for these tests, in the captured shapes.
const (
	testID     = "0b9f6f0e-5c1d-4c57-9d53-7a1e2b3c4d5e"
	initFrame  = `{"event":"init","conversation_id":"` + testID + `","init":{}}` + "\n"
	inputFrame = `{"event":"step_update","step_update":{"step_index":0,"state":"DONE","step_type":"user_input"}}` + "\n"
	opening    = initFrame + inputFrame
)

var success = resultFrame(`"status":"SUCCESS","response":"fine\n"`)

func stepFrame(fields string) string {
	return `{"event":"step_update","step_update":{` + fields + "}}\n"
}

func resultFrame(fields string) string {
	return `{"event":"result","result":{"conversation_id":"` + testID + `",` + fields + "}}\n"
}
