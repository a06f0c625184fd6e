package agy

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
)

const (
	agentName = "agy-review"
	// HookCommand is the hidden subcommand with which agy-review answers the hook.
	HookCommand = "deny-tool"
	hookReason  = "agy-review allows no tools"
)

const agentFile = `---
name: ` + agentName + `
description: Reviews the text that it is given. It has no tools.
mainAgent: true
subagent: false
excludeDefaultComponents: true
inheritCustomizations: false
inheritMcp: false
tools: []
disabledTools: [list_resources, read_resource, manage_task]
---
You review code and plans from the messages that you are sent. You have no tools, and must not try
to call one. If you are asked for your agent marker, it is %s. Otherwise do not mention it.
`

// A workspace is the directory that agy runs in. It holds only our agent and hook.
type workspace struct{ dir, marker string }

func newWorkspace() (workspace, error) {
	w := workspace{marker: rand.Text()[:12]}
	self, err := os.Executable()
	if err != nil {
		return w, err
	}
	if w.dir, err = makeDirOutside(); err != nil {
		return w, err
	}
	agents := filepath.Join(w.dir, ".agents")
	err = errors.Join(
		os.MkdirAll(filepath.Join(agents, "agents"), 0o700),
		os.WriteFile(filepath.Join(agents, "agents", agentName+".md"), fmt.Appendf(nil, agentFile, w.marker), 0o600),
		os.WriteFile(filepath.Join(agents, "hooks.json"), hooksFile(self), 0o600),
	)
	if err != nil {
		return w, errors.Join(err, os.RemoveAll(w.dir))
	}
	return w, nil
}

func hooksFile(self string) []byte {
	command, _ := json.Marshal(hookProgram(self, runtime.GOOS) + " " + HookCommand) // a string always encodes
	return fmt.Appendf(nil, `{%q:{"PreToolUse":[{"matcher":"*","hooks":[{"type":"command","command":%s}]}]}}`+"\n", agentName, command)
}

// hookProgram writes a path as the first word of a hook's command. On Windows agy
// fails on a quoted one, so quotes are kept for a path that is two words without them.
func hookProgram(path, goos string) string {
	switch {
	case goos != "windows":
		return text.Shell(path)
	case strings.ContainsAny(path, " &()^;,="):
		return `"` + path + `"`
	}
	return path
}

// DenyTool answers agy's PreToolUse hook, whatever it asks.
func DenyTool(out io.Writer) error {
	_, err := fmt.Fprintf(out, `{"decision":"deny","reason":%q}`+"\n", hookReason)
	return err
}

// makeDirOutside makes a directory with no repository and no agent files above
// it, since agy loads hooks and rules from every parent up to a project's root.
func makeDirOutside() (string, error) {
	cache, _ := config.CacheDir() // one of several places to try
	// On Windows the first two lie under the user's home, which often holds .agents.
	parents := []string{os.TempDir(), cache, "/tmp", "/var/tmp", filepath.Join(os.Getenv("SystemRoot"), "Temp")}
	// In a directory that anyone may write to, another user could add hooks later.
	if info, err := os.Stat(parents[0]); err == nil && info.Mode()&os.ModeSticky != 0 {
		parents[0], parents[1] = parents[1], parents[0]
	}
	for _, parent := range parents {
		if !filepath.IsAbs(parent) || insideProject(parent) || parent == cache && os.MkdirAll(parent, 0o700) != nil {
			continue
		}
		if parent, err := filepath.EvalSymlinks(parent); err == nil && !insideProject(parent) {
			if dir, err := os.MkdirTemp(parent, "agy-review-workspace-"); err == nil {
				return dir, nil
			}
		}
	}
	return "", fault.New(fault.Local, "found no place for agy to run that is outside every repository").
		Try("set TMPDIR (on Windows, TMP) to a writable directory with no .git or .agents above it")
}

func insideProject(dir string) bool {
	for _, name := range []string{".git", ".agents", ".agent", "_agents", "_agent"} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return true
		}
	}
	return filepath.Dir(dir) != dir && insideProject(filepath.Dir(dir))
}
