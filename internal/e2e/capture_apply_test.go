//go:build unix

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/agy-review/agy-review/internal/text"
)

func TestCaptureEveryKindOfEditApplies(t *testing.T) {
	t.Parallel()
	w := captureOddChange(t)
	w.write(w.root+"/outside", "CANARY\n")
	w.sh(`git add -A; git commit -qm odd; rm link empty; echo file >link; ln -sf ../outside a.go; mkdir empty; printf 'no newline' >empty/f
		printf 'crlf\r\n' >'tab	and
newline'; echo 'diff --git a/x b/x' >>dir/long.py; chmod +x dir/arrived.txt; git rm -qf sub; git add -A; git commit -qm odder`)
	for _, commit := range []string{"HEAD~1", "HEAD"} {
		_, sent := capturePlan(w, "--commit", commit)
		captureRebuilds(w, captureDiff(sent), commit+"~1", commit)
		lacks(t, sent, "CANARY")
	}
}

// Each change is the difference between a few related files of Go's source.
func TestCaptureRealChangesApply(t *testing.T) {
	t.Parallel()
	changes := 6
	if full() {
		changes = 200
	}
	pairs := realPairs(t)
	random := rand.New(rand.NewPCG(3, 3))
	w := newWorld(t)
	fed, files := 0, 0
	for range changes {
		w.layPairs(capturePick(random, pairs, 1+random.IntN(6)))
		w.commit("The newer version")
		res := w.review("--commit", "HEAD", "--max-total-bytes", "9000000", "--max-prompt-bytes", fmt.Sprint(20000+random.IntN(100000)), "--fresh")
		sent := w.sentSoFar()
		must(t, os.Remove(w.root+"/agy.log"))
		equal(t, "masks", len(res.Masked), 0)
		captureRebuilds(w, captureDiff(sent), "HEAD~1", "HEAD")
		files += len(res.Files)
		if res.Delivery.Mode == "fed" {
			fed++
		}
	}
	t.Logf("%d changes of %d files; %d were fed in parts", changes, files, fed)
}

// capturePick returns n pairs at random, of those that need no escape.
func capturePick(random *rand.Rand, pairs []filePair, n int) []filePair {
	var picked []filePair
	for _, i := range random.Perm(len(pairs)) {
		both := pairs[i].before + pairs[i].after
		if text.Visible(both) == both {
			picked = append(picked, pairs[i])
		}
		if len(picked) == n {
			break
		}
	}
	return picked
}
