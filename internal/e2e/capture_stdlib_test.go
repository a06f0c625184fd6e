//go:build unix

package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/internal/secret"
	"github.com/agy-review/agy-review/internal/text"
)

// Go's standard library holds private keys, key vectors and logins, for its tests.
// Nothing else in it may be masked, but for one known line. Run with -v to see each mask.
func TestCaptureMasksNoOrdinaryCode(t *testing.T) {
	t.Parallel()
	out, err := exec.Command("go", "env", "GOROOT").Output()
	must(t, err)
	root := filepath.Join(strings.TrimSpace(string(out)), "src")
	if full() {
		captureCountMasks(t, root)
		return
	}
	for _, sample := range []string{"crypto/x509", "net/mail", "mime"} {
		captureCountMasks(t, filepath.Join(root, sample))
	}
}

var captureTestSecret = regexp.MustCompile(`(?:PrivateKey(?:Hex)?|Secret|_secret")\W+[0-9a-f]{64}|const hex\w+Key = "30[0-9a-f]{64}|"PRIVATE\+KEY\+|Basic [\w=]{24}|://[^/]+:[^/]+@`)

// captureFalseMask is the alphabet, given as a token of a JSON stream.
const captureFalseMask = `[]Token{String("abcdefghijklmnopqrstuvwxyz`

func captureCountMasks(t *testing.T, root string) {
	files, size, masks := 0, 0, 0
	must(t, filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		data, err := os.ReadFile(path)
		if !d.Type().IsRegular() || text.Binary(path, data) {
			return nil
		}
		_, hits := new(secret.Masker).Mask(string(data))
		files, size, masks = files+1, size+len(data), masks+len(hits)
		lines := strings.Split(string(data), "\n")
		for _, h := range hits {
			t.Logf("%s:%d: %s", path, h.Line, h.Kind)
			marker := strings.Join(lines[max(h.Line-5, 0):h.Line], "\n")
			isKey := h.Kind == "private key" && strings.Contains(marker, "-----BEGIN")
			if !isKey && !captureTestSecret.MatchString(lines[h.Line-1]) && !strings.Contains(lines[h.Line-1], captureFalseMask) {
				t.Errorf("%s:%d is no secret", path, h.Line)
			}
		}
		return err
	}))
	if files == 0 {
		t.Errorf("%s holds no text", root)
	}
	t.Logf("%s: %d masks in %d files of %d bytes", root, masks, files, size)
}
