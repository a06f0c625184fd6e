//go:build unix

package agy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/internal/fault"
)

func TestProbes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script, content string
		code            fault.Code
		says            string
	}{
		"the oldest allowed":      {"version", "echo 1.2.13", "", ""},
		"compared as numbers":     {"version", "echo 1.10.0", "", ""},
		"with words around it":    {"version", "echo agy v2.0.1-beta", "", ""},
		"one too old":             {"version", "echo 1.2.12", fault.AgyTooOld, "agy update"},
		"old, though 9 follows 1": {"version", "echo 1.2.9", fault.AgyTooOld, "1.2.13 or later"},
		"no version":              {"version", "echo hello", fault.AgyTooOld, "gave no version"},
		"a flood":                 {"version", "yes", fault.BadOutput, "far more"},
		"no help":                 {"help", "true", fault.BadOutput, "did not list its flags"},
		"help that breaks off":    {"help", "echo '  --agent  x' >&2; exit 1", fault.BadOutput, "exit status 1"},
		"no --agent":              {"help", "echo '  --model  x' >&2", fault.BadAgent, "--no-agent"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFake(t)
			f.write(c.script, c.content)
			d, err := Open(t.Context(), f.settings)
			if wantFault(t, err, c.code, c.says); err == nil {
				d.Close()
			}
		})
	}
}

// Behind a wrapper script, the binary seems never to change.
func TestAFailedProbeIsNotCached(t *testing.T) {
	t.Parallel()
	for script, broken := range map[string]string{"version": "echo 1.0.0", "help": "exit 1"} {
		f := newFake(t)
		sound := f.read(script)
		f.write(script, broken)
		if _, err := Open(t.Context(), f.settings); err == nil {
			t.Fatalf("%q passed", broken)
		}
		if f.write(script, sound); !f.open().HasDenyRules() {
			t.Errorf("%q was remembered", broken)
		}
	}
}

func TestOpenAfreshRenewsTheCache(t *testing.T) {
	t.Parallel()
	f := newFake(t)
	f.open()
	f.write("version", "echo 1.6.0")
	cached := f.open().Version
	d, err := OpenAfresh(t.Context(), f.settings)
	must(t, err)
	d.Close()
	if renewed := f.open().Version; cached != "1.5.13" || renewed != "1.6.0" || strings.Count(f.read("probes"), "--version") != 2 {
		t.Errorf("got %s, then %s, from the probes %q", cached, renewed, f.read("probes"))
	}
}

func TestOnMacOSIsolationNeedsAnAPIKey(t *testing.T) {
	_, err := prepareProfile("darwin")
	wantFault(t, err, fault.Usage, "keychain", "GEMINI_API_KEY")

	t.Setenv("GEMINI_API_KEY", "not-a-key")
	home, err := prepareProfile("darwin")
	must(t, err)
	_, err = os.Stat(filepath.Join(home, ".gemini", "antigravity-cli", "settings.json"))
	must(t, err)
}
