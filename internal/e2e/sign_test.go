//go:build unix

package e2e

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/agy-review/agy-review/internal/fault"
)

// signingWorld returns an edited branch whose base asks for a signature.
func signingWorld(t *testing.T, signers, key string) *world {
	t.Helper()
	w := gateWorld(t, ".agy-review.toml", "[gate]\nallowed_signers = 'signers'\n", "signers", signers)
	w.git("config", "user.signingKey", key)
	w.gateEdit()
	return w
}

func (w *world) executable(script string) string {
	w.t.Helper()
	path := w.scratch("#!/bin/sh\n" + script + "\n")
	must(w.t, os.Chmod(path, 0o755))
	return path
}

func TestAllowedSignersAsSaved(t *testing.T) {
	t.Parallel()
	key, line := gateKey(t, "me@example.com")
	with := func(option string) string { return strings.Replace(line, " ", " "+option+" ", 1) }
	for _, c := range []struct{ name, signers, refusal string }{
		{"a Latin-1 comment", "# J\xfcrgen\r\n" + line, ""},
		{"both namespaces", with(`namespaces="git,agy-review"`), ""},
		{"a line for git, then one for us", "other." + with(`namespaces="git"`) + line, ""},
		{"only git", "# team\n" + with(`namespaces="git"`), "line 2 of the allowed signers keeps its signer's key to other namespaces: add agy-review"},
		{"expired", with(`valid-before="20200101"`), "line 1 of the allowed signers: key has expired"},
		{"no principal", strings.TrimPrefix(line, "me@example.com "), "(line 1 of the allowed signers: "},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := signingWorld(t, c.signers, key)
			w.review("--sign")
			if c.refusal == "" {
				equal(t, "signer", w.gate(0).Receipts[0].Signer, "me@example.com")
				return
			}
			contains(t, gateSaid(w.gate(1)), c.refusal)
		})
	}
}

func TestSignUsesGitsProgram(t *testing.T) {
	t.Parallel()
	key, line := gateKey(t, "me@example.com")
	w := signingWorld(t, line, "key::"+strings.TrimPrefix(line, "me@example.com "))
	// Like a password manager, it alone has the private key, and it signs only files.
	w.git("config", "gpg.ssh.program", w.executable(`exec ssh-keygen -Y sign -n "$4" -f '`+key+`' "$7"`))
	w.review("--sign")
	equal(t, "signer", w.gate(0).Receipts[0].Signer, "me@example.com")
}

func TestSignRefusesBeforeAnyTurn(t *testing.T) {
	t.Parallel()
	key, line := gateKey(t, "me@example.com")
	for _, c := range []struct{ name, setup, says string }{
		{"a missing program", "git config gpg.ssh.program /no/such/signer", "gpg.ssh.program"},
		{"a program that fails", "git config gpg.ssh.program false", "gpg.ssh.program"},
		{"a program that does nothing", "git config gpg.ssh.program true", "wrote no signature"},
		{"a public key alone", "cp " + key + ".pub ../k.pub; git config user.signingKey ../k.pub", "no SSH agent holds"},
		{"a literal key and no agent", `git config user.signingKey "$(cat ` + key + `.pub)"`, "no SSH agent holds"},
		{"no key at all", "git config user.signingKey a.go", "cannot sign"},
		{"a passphrase and no terminal", "ssh-keygen -q -t ed25519 -a 1 -N secret -f ../k; git config user.signingKey ../k", "needs a passphrase"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := signingWorld(t, line, key)
			w.sh(c.setup)
			cmd := w.command("agy-review", "code", "--facts", "x", "--sign")
			cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from any terminal
			said, _ := cmd.CombinedOutput()
			equal(t, "exit", cmd.ProcessState.ExitCode(), fault.Signing.Exit())
			contains(t, string(said), c.says)
			equal(t, "turns", len(w.turns()), 0)
		})
	}
}

func TestSignAsksOnceForAPassphrase(t *testing.T) {
	t.Parallel()
	key, line := gateKey(t, "me@example.com")
	w := signingWorld(t, line, key)
	w.expect(0, "ssh-keygen", "-p", "-a", "1", "-N", "secret", "-f", key)
	askpass := w.executable("echo asked >>'" + w.root + "/asked'; echo secret")
	w.with("SSH_ASKPASS="+askpass, "SSH_ASKPASS_REQUIRE=force").review("--sign")
	equal(t, "prompts", w.read("../asked"), "asked\n")
	w.gate(0)
}

func TestSignWithAKeyInAnAgent(t *testing.T) {
	t.Parallel()
	key, line := gateKey(t, "me@example.com")
	w := signingWorld(t, line, "key::"+strings.TrimPrefix(line, "me@example.com "))
	// The agent ends with the command. Its socket needs a short path.
	w.expect(0, "env", "-u", "TMPDIR", "ssh-agent", "sh", "-ec", "ssh-add '"+key+"'; agy-review code --facts x --sign")
	w.gate(0)
}
