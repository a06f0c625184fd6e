//go:build unix

package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/internal/secret"
	"github.com/agy-review/agy-review/internal/text"
)

// Go's standard library holds real private keys, for its tests. Nothing else
// in it may be masked. Run with -v to see each mask.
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
			if marker := strings.Join(lines[max(h.Line-5, 0):h.Line], "\n"); h.Kind != "private key" || !strings.Contains(marker, "-----BEGIN") {
				t.Errorf("%s:%d is no private key", path, h.Line)
			}
		}
		return err
	}))
	if files == 0 {
		t.Errorf("%s holds no text", root)
	}
	t.Logf("%s: %d masks in %d files of %d bytes", root, masks, files, size)
}
