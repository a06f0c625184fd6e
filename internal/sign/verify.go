package sign

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// A Verification says who made a signature, or else why it does not count.
type Verification struct {
	Signer  string
	Refusal string // set if Signer is not
}

// skipped stands for a blank line, which ssh-keygen would complain of.
const skipped = "#"

// lineComplaint is how ssh-keygen speaks of a line of the allowed-signers file.
var lineComplaint = text.Pattern(`(?m)^allowed:(\d+): ([^\r\n]+)`)

// Verify checks a signature over data against an OpenSSH allowed-signers file.
func Verify(ctx context.Context, allowed string, data, signature []byte) (Verification, error) {
	var lines []string
	for line := range strings.Lines(text.Unix(allowed)) {
		lines = append(lines, cmp.Or(strings.TrimSpace(line), skipped))
	}
	refusal := "its signer is not an allowed one, or it was altered after signing"
	for {
		signer, err := findSigner(ctx, strings.Join(lines, "\n")+"\n", data, signature)
		switch {
		case signer != "":
			return Verification{Signer: signer}, nil
		case errors.Is(err, exec.ErrNotFound):
			return Verification{}, errNoProgram()
		case err != nil && !errors.As(err, new(complaint)):
			return Verification{}, err
		}
		number, problem := blamedLine(err)
		if number < 1 || number > len(lines) || lines[number-1] == skipped {
			return Verification{Refusal: refusal}, ctx.Err()
		}
		if !strings.Contains(problem, "namespace") {
			refusal += fmt.Sprintf(" (line %d of the allowed signers: %s)", number, problem)
			return Verification{Refusal: refusal}, ctx.Err()
		}
		// ssh-keygen stops at the first line with the key, though a later one may allow it.
		lines[number-1] = skipped
		refusal = fmt.Sprintf("line %d of the allowed signers keeps its signer's key to other namespaces: add %s to namespaces= there", number, namespace)
	}
}

// blamedLine returns the line that ssh-keygen complained of, or zero. Of several, it
// prefers one that is kept to other namespaces.
func blamedLine(err error) (number int, problem string) {
	if err == nil {
		return 0, ""
	}
	for _, match := range lineComplaint().FindAllStringSubmatch(err.Error(), -1) {
		number, _ = strconv.Atoi(match[1]) // they are digits
		problem = match[2]
		if strings.Contains(problem, "namespace") {
			break
		}
	}
	return number, problem
}

// findSigner returns the first principal for whom the signature holds.
func findSigner(ctx context.Context, allowed string, data, signature []byte) (string, error) {
	dir, err := tempDir(map[string][]byte{"allowed": []byte(allowed), "signature": signature})
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	run := func(args ...string) (string, error) {
		cmd := exec.CommandContext(ctx, keygen, append(args, "-f", "allowed", "-s", "signature")...)
		cmd.Dir = dir
		cmd.Stdin = bytes.NewReader(data)
		return output(cmd)
	}
	principals, err := run("-Y", "find-principals")
	for line := range strings.Lines(principals) {
		principal := strings.TrimSpace(line)
		_, err = run("-Y", "verify", "-n", namespace, "-I", principal)
		if err == nil {
			return principal, nil
		}
	}
	return "", err
}
