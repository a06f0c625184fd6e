// Package sign makes and checks detached SSH signatures. It signs as git does, with
// user.signingKey and gpg.ssh.program, and always checks with ssh-keygen.
package sign

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/agy-review/agy-review/internal/fault"
)

const (
	// namespace keeps a signature made for anything else from passing for ours.
	namespace = "agy-review"
	keygen    = "ssh-keygen"
)

// Sign returns the armoured signature of data.
func (k Key) Sign(ctx context.Context, data []byte) ([]byte, error) {
	signature, err := k.sign(ctx, data, nil)
	if err != nil {
		return nil, fault.New(fault.Signing, "could not sign the receipt: %v", err).Try("unlock the key with ssh-add, and run the same command again")
	}
	return signature, nil
}

// sign hands the program a file, as git does, since some programs take nothing else.
func (k Key) sign(ctx context.Context, data []byte, env []string) ([]byte, error) {
	dir, err := tempDir(map[string][]byte{"key.pub": []byte(k.literal), "receipt": data})
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	key := cmp.Or(k.path, filepath.Join(dir, "key.pub"))
	signed := filepath.Join(dir, "receipt")
	cmd := exec.CommandContext(ctx, k.program, "-Y", "sign", "-n", namespace, "-f", key, signed)
	cmd.Dir = k.workDir
	cmd.Env = append(os.Environ(), env...)
	if _, err := output(cmd); err != nil {
		return nil, err
	}
	signature, err := os.ReadFile(signed + ".sig")
	if err != nil || len(signature) == 0 {
		return nil, errors.New("it wrote no signature")
	}
	return signature, nil
}

func errNoProgram() error {
	return fault.New(fault.Signing, "ssh-keygen is not on PATH").Try("install OpenSSH 8.2 or later")
}

// A complaint is what a program said when it ran, and failed.
type complaint string

func (c complaint) Error() string { return string(c) }

func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.Output()
	var exit *exec.ExitError
	if errors.As(err, &exit) {
		return "", complaint(cmp.Or(strings.TrimSpace(string(exit.Stderr)), err.Error()))
	}
	return string(out), err
}

// tempDir returns a new directory that holds the given files.
func tempDir(files map[string][]byte) (string, error) {
	temp, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(temp, "agy-review-sign-")
	if err != nil {
		return "", err
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			return "", errors.Join(err, os.RemoveAll(dir))
		}
	}
	return dir, nil
}
