package sign

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/text"
)

const setUp = "set one up with: git config gpg.format ssh && git config user.signingKey ~/.ssh/id_ed25519"

// noPrompt makes OpenSSH fail where it would ask for a passphrase.
var noPrompt = []string{"SSH_ASKPASS_REQUIRE=force", "SSH_ASKPASS=false"}

// A Key is what git signs with.
type Key struct {
	path    string // of a private or a public key
	literal string // a public key, if there is no path
	program string
	workDir string
}

// FindKey returns git's signing key, once it has seen that it can sign. It asks for
// no passphrase.
func FindKey(ctx context.Context, repo *git.Repo) (Key, error) {
	key, err := ConfiguredKey(ctx, repo)
	if err != nil {
		return Key{}, err
	}
	if key.program == keygen {
		return key, key.checkPrivateHalf(ctx)
	}
	return key, key.checkProgram(ctx)
}

// ConfiguredKey returns the key that git's config names. It runs no signing program.
func ConfiguredKey(ctx context.Context, repo *git.Repo) (Key, error) {
	if repo == nil {
		return Key{}, fault.New(fault.Usage, "--sign needs a git repository, for its signing key").Try("run it inside one")
	}
	key := Key{program: cmp.Or(repo.Config(ctx, "gpg.ssh.program"), keygen), workDir: repo.Root}
	if _, err := exec.LookPath(keygen); err != nil && key.program == keygen {
		return Key{}, errNoProgram()
	}
	value := repo.Config(ctx, "user.signingKey")
	if value == "" {
		return Key{}, fault.New(fault.Signing, "git has no signing key").Try(setUp)
	}
	if strings.HasPrefix(value, "key::") || strings.HasPrefix(value, "ssh-") && strings.Contains(value, " ") {
		key.literal = strings.TrimPrefix(value, "key::")
		return key, nil
	}
	key.path = value
	if !filepath.IsAbs(value) {
		key.path = filepath.Join(repo.Root, value)
	}
	if _, err := os.Stat(key.path); err != nil {
		return Key{}, fault.New(fault.Signing, "git's user.signingKey is not an SSH key: %v", err).Try(setUp)
	}
	return key, nil
}

// checkProgram signs a sample, as only gpg.ssh.program knows where its keys are.
func (k Key) checkProgram(ctx context.Context) error {
	_, err := k.sign(ctx, []byte("a trial\n"), noPrompt)
	switch {
	case err == nil:
		return nil
	case needsPassphrase(err):
		return checkCanAsk()
	}
	return fault.New(fault.Signing, "git's gpg.ssh.program, %s, cannot sign in the namespace %s: %v", text.Path(k.program), namespace, err).
		Try("mend it, or sign with OpenSSH here: git config gpg.ssh.program ssh-keygen")
}

// checkPrivateHalf looks where ssh-keygen will: in the agent, and then on the disk.
// It signs nothing, as a hardware key or an agent may want a touch for each signature.
func (k Key) checkPrivateHalf(ctx context.Context) error {
	if k.mayBeInAgent(ctx) {
		return nil
	}
	if k.path == "" {
		return fault.New(fault.Signing, "git's user.signingKey is a public key that no SSH agent holds").Try("add its private key with ssh-add")
	}
	_, err := output(exec.CommandContext(ctx, keygen, "-y", "-P", "", "-f", strings.TrimSuffix(k.path, ".pub")))
	switch {
	case err == nil:
		return nil
	case needsPassphrase(err):
		return checkCanAsk()
	}
	return fault.New(fault.Signing, "git's user.signingKey cannot sign, and no SSH agent holds it: %v", err).
		Try("add its private key with ssh-add, or %s", setUp)
}

// mayBeInAgent is true unless the agent is known to lack the key.
func (k Key) mayBeInAgent(ctx context.Context) bool {
	held, err := output(exec.CommandContext(ctx, "ssh-add", "-l"))
	if err != nil {
		return !errors.As(err, new(complaint))
	}
	cmd := exec.CommandContext(ctx, keygen, "-l", "-f", cmp.Or(k.path, "-"))
	cmd.Stdin = strings.NewReader(k.literal)
	described, _ := output(cmd)         // what is no key has no fingerprint
	fields := strings.Fields(described) // the size, the fingerprint, a comment
	return len(fields) > 1 && strings.Contains(held, fields[1])
}

func needsPassphrase(err error) bool { return strings.Contains(err.Error(), "incorrect passphrase") }

// checkCanAsk fails if OpenSSH will have no way to ask for a passphrase.
func checkCanAsk() error {
	hasDialog := os.Getenv("SSH_ASKPASS")+os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != ""
	if hasDialog || runtime.GOOS == "windows" {
		return nil
	}
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return fault.New(fault.Signing, "git's signing key needs a passphrase, and there is no terminal to ask at").Try("unlock the key with ssh-add")
	}
	return terminal.Close()
}
