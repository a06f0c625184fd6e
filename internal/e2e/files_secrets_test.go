//go:build unix

package e2e

import (
	"bufio"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"io"
	"strings"
	"syscall"
	"testing"
)

// madeUpSecret returns the canary and random letters and digits, n in all.
func madeUpSecret(n int) string {
	sum := sha512.Sum512([]byte{byte(n)})
	letters := strings.NewReplacer("+", "7", "/", "k").Replace(base64.StdEncoding.EncodeToString(sum[:]))
	return (captureCanary + letters)[:n]
}

func TestSecretsByKind(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	aws := madeUpSecret(40)
	forms := []struct{ kind, before, value, after string }{
		{"Google API key", "use ", "AQ." + madeUpSecret(50), " here"},
		{"Groq key", "use ", "gsk_" + madeUpSecret(52), ""},
		{"Slack token", "use ", "xoxc-1234567890-1234567890123-" + madeUpSecret(64), ""},
		{"password in a URL", "postgres://app:", madeUpSecret(14), "@host/db"},
		{"AWS secret key", "- name: AWS_SECRET_ACCESS_KEY\n  value: ", aws, ""},
		{"AWS secret key", `AWS_SECRET_ACCESS_KEY: str = "`, aws, `"`},
		{"AWS secret key", "key=${AWS_SECRET_ACCESS_KEY:-", aws, "}"},
		{"GitHub token", "\x1b[32m", captureToken(1), "\x1b[0m"},
		{"secret", `connect(api_key="`, madeUpSecret(32), `", retries=3)`},
	}
	for i, f := range forms {
		w.write(fmt.Sprint(i, ".txt"), f.before+f.value+f.after+"\n")
	}
	o := w.run(0, "code", "--facts", "The tests pass.")
	w.git("add", ".")
	captureNoLeak(w, o, w.fed(w.sh("git diff --staged").stdout).run(0, "diff", "-"))
	shown := strings.NewReplacer("\n", "\n+", "\x1b", "<U+001B>")
	for i, f := range forms {
		contains(t, o.stderr, fmt.Sprintf("masked: %d.txt:%d (%s)", i, strings.Count(f.before, "\n")+1, f.kind))
		contains(t, w.turns()[0].Message, "+"+shown.Replace(f.before)+"[masked "+f.kind+" #", "]"+shown.Replace(f.after)+"\n")
	}
}

func TestCredentialFilesByName(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	private := strings.Fields("terraform.tfvars infra/prod.auto.tfvars terraform.tfstate .npmrc .aws/credentials home/.docker/config.json .kube/config " +
		".env-prod .env_local .env~ .npmrc.bak Server.PEM id_rsa_work credentials.csv")
	for _, name := range private {
		w.write(name, captureCanary+"\n")
	}
	ordinary := strings.Fields("credentials docs/credentials config.json terraform.tfvars.example old.key/main.go " +
		".env-example .env_loader.py .ENV.js id_rsa_test.go id_rsa_work.pub credentials.go")
	w.write("id_rsa_rotate", "#!/bin/sh\nssh-keygen\n")
	for _, name := range ordinary {
		w.write(name, "in "+name+"\n")
	}
	o := w.run(0, "code", "--facts", "The tests pass.")
	captureNoLeak(w, o)
	for _, name := range private {
		contains(t, o.stderr, "left out: "+name+" (untracked credential file)")
	}
	contains(t, w.turns()[0].Message, "+ssh-keygen\n")
	for _, name := range ordinary {
		contains(t, w.turns()[0].Message, "+in "+name+"\n")
	}
}

func TestFileNamedAfterAKeyIsNoSecret(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("cassettes/token=9f00f43183269484edde.yaml", "x\n")
	equal(t, "attests", w.review().Receipt.Attests, true)
}

func TestMaskingCanBeInterrupted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("long.txt", strings.Repeat("://a:@", 2_000_000))
	cmd := w.command("agy-review", captureArgs()...)
	stderr, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	lines := bufio.NewReader(stderr)
	first, err := lines.ReadString('\n') // the range is told just before the files are read
	must(t, err)
	contains(t, first, "range: ")
	must(t, cmd.Process.Signal(syscall.SIGTERM))
	rest, err := io.ReadAll(lines)
	must(t, err)
	contains(t, string(rest), "interrupted")
	equal(t, "failed", cmd.Wait() != nil, true)
}

// In quadratic time this would take many minutes.
func TestLongLineOfTokenStarts(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("long.txt", strings.Repeat("eyJ-", 250_000)+"\n")
	res := w.json(0, captureArgs("--split", "--max-turns", "100")...)
	equal(t, "masks", len(res.Masked), 0)
}
