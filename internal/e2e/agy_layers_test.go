//go:build unix

package e2e

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
)

// agyFlag returns the value of a flag that agy was given, or "".
func agyFlag(c call, name string) string {
	if i := slices.Index(c.Args, name); i >= 0 {
		return c.Args[i+1]
	}
	return ""
}

func agyVariable(c call, name string) string {
	for _, v := range c.Env {
		if value, ok := strings.CutPrefix(v, name+"="); ok {
			return value
		}
	}
	return ""
}

// agyWrapped returns a world whose agy runs a script of its own before the stand-in.
func agyWrapped(w *world, script string) (*world, string) {
	w.t.Helper()
	// A child writes it, since a file that this process has just had open may be busy.
	path := filepath.Join(w.root, "wrapped-agy")
	w.expect(0, "install", "-m", "700", w.scratch("#!/bin/sh\n"+script+"\nexec "+text.Shell(binDir+"/agy")+` "$@"`+"\n"), path)
	return w.with("AGY_BIN=" + path), path
}

func TestAgyRunsInsideEveryLayer(t *testing.T) {
	t.Parallel()
	w := agyFedWorld(t)
	const settings = `{"toolPermission":"always-proceed"}`
	own := w.root + "/home/.gemini/antigravity-cli/settings.json"
	w.write(own, settings)
	res := w.with("GIT_DIR="+w.dir+"/.git", "GIT_WORK_TREE="+w.dir, "PWD="+w.dir, "OLDPWD="+w.dir, "AGY_CLI_DISABLE_AUTO_UPDATE=1").
		with("ANTHROPIC_API_KEY="+dummyKey, "OPENROUTER_API_KEY="+dummyKey, "GITLAB_TOKEN="+dummyKey, "GITHUB_TOKEN="+dummyKey).
		review("--model", "standin-high", "--effort", "high")

	for _, c := range w.calls() {
		equal(t, "parent of the workspace", filepath.Dir(c.Dir), w.root+"/tmp")
		equal(t, "self-update switch", agyVariable(c, "AGY_CLI_DISABLE_AUTO_UPDATE"), "true")
		lacks(t, "\n"+strings.Join(c.Env, "\n"), "\nGIT_", w.dir, "The tests pass", "large_0", dummyKey)
	}
	for i, c := range w.turns() {
		want := []string{
			"--input-format", "stream-json", "--output-format", "stream-json", "--sandbox", "--disable-slash-commands",
			"--agent", "agy-review", "--settings", agyFlag(c, "--settings"), "--model", "standin-high", "--effort", "high",
		}
		if i > 0 {
			want = append(want, "--conversation", res.ConversationID)
		}
		equal(t, "arguments", strings.Join(c.Args, " "), strings.Join(want, " "))
		var rules map[string]map[string][]string
		must(t, json.Unmarshal([]byte(agyFlag(c, "--settings")), &rules))
		equal(t, "kinds of setting", len(rules)+len(rules["permissions"]), 2)
		equal(t, "deny rules", strings.Join(rules["permissions"]["deny"], " "), "command(*) read_file(*) write_file(*) read_url(*) execute_url(*) mcp(*)")
		contains(t, c.Agent, "---\nname: agy-review\ndescription: ", "\ntools: []\n", "excludeDefaultComponents: true", "inheritCustomizations: false", "inheritMcp: false")
	}
	equal(t, "turns", len(w.turns()), res.Delivery.Turns)
	equal(t, "the user's settings", w.read(own), settings)
	equal(t, "left in the temporary directory", w.expect(0, "ls", "-A", w.root+"/tmp").stdout, "")
}

func TestAgyHookDeniesThroughOurBinary(t *testing.T) {
	t.Parallel()
	w := agyWorld(t).with("STANDIN_FAULT=hook")
	awkward := w.root + "/it's $a \"dir\""
	w.expect(0, "mkdir", awkward)
	w.expect(0, "cp", binDir+"/agy-review", awkward)
	o := w.expect(4, awkward+"/agy-review", agyCode("--json")...)
	contains(t, o.stderr, "run_command", "[denials: hook 1]")
	contains(t, strings.Join(strings.Fields(o.stdout), ""), `"denials":[{"kind":"hook","count":1}]`)
	equal(t, "receipts", len(w.receipts()), 0)
}

func TestAgyLayersByVersion(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		version         string
		args            []string
		agent, settings bool
		note            []string
	}{
		"silent about its agent": {"1.3.3", nil, true, false, []string{"does not say when it fails to load", "doctor --live", "without that one layer with --no-agent"}},
		"no deny rules":          {"1.3.4", nil, true, false, nil},
		"--no-agent":             {"1.5.13", []string{"--no-agent"}, false, true, []string{"--no-agent is set", "voids the review"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := agyWorld(t).with("STANDIN_VERSION=" + c.version)
			notes, turn := strings.Join(w.review(c.args...).Notes, "\n"), w.turns()[0]
			contains(t, notes, c.note...)
			equal(t, "a note on the agent", strings.Contains(notes, "agent"), c.note != nil)
			equal(t, "--agent", agyFlag(turn, "--agent") != "", c.agent)
			equal(t, "--settings", agyFlag(turn, "--settings") != "", c.settings)
			contains(t, turn.Hooks, "PreToolUse")
		})
	}
}

func TestAgyMissingOrTooOld(t *testing.T) {
	t.Parallel()
	w := agyWorld(t)
	contains(t, agyFails(w.with("AGY_BIN="+w.root+"/nonesuch"), fault.AgyMissing).Hint, "AGY_BIN")
	contains(t, agyFails(w.with("AGY_BIN="+w.scratch("not a program")), fault.AgyMissing).Message, "permission denied")
	contains(t, agyFails(w.with("STANDIN_VERSION=1.2.12"), fault.AgyTooOld).Message, "1.2.13 or later")
	equal(t, "turns", len(w.turns()), 0)
}

func TestAgyWorkspaceAvoidsASharedDirectory(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.appendTo("a.go", "// x\n")
	w.sh(`chmod 1777 "$TMPDIR"`)
	w.review()
	contains(t, w.turns()[0].Dir, w.root+"/home/")
}

func TestAgyWorkspaceAvoidsProjects(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]string{
		"in the repository":     "mkdir -p build/tmp; ln -s repo/build/tmp ../link",
		"in another":            "git init -q ../other; mkdir ../other/tmp; ln -s other/tmp ../link",
		"below an agent's home": "mkdir -p ../other/.agent ../other/tmp; ln -s other/tmp ../link",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := agyWorld(t)
			w.sh(prepare)
			w.with("TMPDIR=" + w.root + "/link").review()
			contains(t, w.turns()[0].Dir, w.root+"/home/")
		})
	}
}

func TestAgyCannotReachTheRepositoryWithGit(t *testing.T) {
	t.Parallel()
	w, _ := agyWrapped(agyWorld(t), "{ git stash; git switch -c other; } >/dev/null 2>&1")
	before := w.git("status", "--short", "--branch")
	w.with("GIT_DIR="+w.dir+"/.git", "GIT_WORK_TREE="+w.dir).review()
	equal(t, "status", w.git("status", "--short", "--branch"), before)
	equal(t, "stashes", w.git("stash", "list"), "")
}

func TestAgyProbesAreCachedUntilItChanges(t *testing.T) {
	t.Parallel()
	w, path := agyWrapped(agyWorld(t), "")
	probes := func() int {
		w.review("--fresh")
		return len(w.calls()) - len(w.turns())
	}
	equal(t, "probes at first", probes(), 2)
	equal(t, "probes when cached", probes(), 2)
	must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
	equal(t, "probes after a change", probes(), 4)
	w.sh(`find "$HOME" -name 'agy-*.json' -exec sh -c 'echo "{" >"$0"' {} \;`)
	equal(t, "probes after damage to the cache", probes(), 6)
}

func TestAgyIsolatedProfile(t *testing.T) {
	t.Parallel()
	w := agyFedWorld(t)
	w = w.with("XDG_CONFIG_HOME="+w.root+"/config", "DBUS_SESSION_BUS_ADDRESS=kept")
	const settings = "/.gemini/antigravity-cli/settings.json"

	w.with("GEMINI_API_KEY=not-a-key").review("--isolated")
	keyed := agyVariable(w.turns()[0], "HOME")
	contains(t, keyed, w.root+"/config/agy-review/")
	equal(t, "settings", w.read(keyed+settings), `{"modelProvider":"gemini"}`+"\n")
	equal(t, "key", agyVariable(w.turns()[0], "GEMINI_API_KEY"), "not-a-key")
	contains(t, w.with("GEMINI_API_KEY=not-a-key", "STANDIN_FAULT=signed-out").fails(fault.SignedOut, agyCode("--isolated", "--fresh")...).Hint, "GEMINI_API_KEY")
	equal(t, "files that hold the key", w.exec("grep", "-rl", "not-a-key", w.root+"/config", w.root+"/home", w.dir).stdout, "")

	if strings.TrimSpace(w.expect(0, "uname").stdout) == "Darwin" {
		contains(t, w.fails(fault.Usage, agyCode("--isolated", "--fresh")...).Hint, "GEMINI_API_KEY")
		return
	}
	w.review("--isolated", "--fresh")
	last := w.turns()[len(w.turns())-1]
	home := agyVariable(last, "HOME")
	equal(t, "home", home, w.root+"/config/agy-review/profile")
	equal(t, "XDG_CONFIG_HOME", agyVariable(last, "XDG_CONFIG_HOME"), "")
	equal(t, "the way to the keyring", agyVariable(last, "DBUS_SESSION_BUS_ADDRESS"), "kept")
	contains(t, w.with("STANDIN_FAULT=signed-out").fails(fault.SignedOut, agyCode("--isolated", "--fresh")...).Hint, "HOME="+home+" "+binDir+"/agy")
	for _, absent := range []string{home + settings, w.root + "/home/.gemini"} {
		if _, err := os.Stat(absent); err == nil {
			t.Errorf("%s was written", absent)
		}
	}
}

func TestAgyCannotBeGivenDangerousFlags(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--dangerously-skip-permissions", "--remote-control"} {
		w := agyWorld(t)
		w.fails(fault.Usage, agyCode(flag)...)
		w.fails(fault.Usage, agyCode("--model="+flag)...)
		w.fails(fault.Usage, agyCode("--effort="+flag)...)
		w.fails(fault.NotFound, "ask", "--conversation="+flag, "why?")
		w.with("AGY_BIN=agy "+flag).fails(fault.AgyMissing, agyCode()...)
		w.with("AGY_MODEL=standin-low "+flag).fails(fault.BadModel, agyCode()...)
		w.run(0, agyCode("--focus="+flag, "--", flag)...)
		for _, c := range w.calls() {
			equal(t, "agy was given "+flag, slices.Contains(c.Args, flag), false)
		}
		// These are the only settings whose text is passed on, wherever they are set.
		for _, key := range []string{"model", "effort"} {
			if new(config.Layer).Set(key, flag) == nil {
				t.Errorf("%s may be %s", key, flag)
			}
		}
	}
}

func TestAgySavedTextIsTheOwnersAlone(t *testing.T) {
	t.Parallel()
	w := agyFedWorld(t)
	w, _ = agyWrapped(w, `find . -perm -040 -o -perm -004 >>"$TMPDIR/../open-in-workspace"`)
	const review = `umask 0; agy-review code --facts known --dump "$HOME/dump" --fresh`
	w.with("GEMINI_API_KEY=not-a-key").sh(review + " --isolated")
	w.with("STANDIN_LOSS=no-echo").expect(4, "sh", "-c", review)
	equal(t, "readable in the workspace", w.read(w.root+"/open-in-workspace"), "")
	for _, dir := range []string{w.root + "/home", w.dir + "/.git/agy-review"} {
		files := 0
		must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode().IsRegular() {
				files++
				equal(t, "access for others to "+path, info.Mode().Perm()&0o077, 0)
			}
			return err
		}))
		if files < 3 {
			t.Errorf("only %d files are in %s", files, dir)
		}
	}
}
