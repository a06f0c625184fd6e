//go:build unix

package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/agy-review/agy-review/receipt"
)

// BenchmarkGate times a passing gate on a committed change of 50 files, in turn with
// git diff on the same change, and reports the median of each, by the clock and in
// CPU time. Every other stored receipt lists five of those files, in other versions,
// and one in ten is a REWORK. With "rebased", every file matches by its hunk key
// alone, and with "unindexed" the store's index is missing too. With "fetch", the
// store starts empty, as in CI, and the receipts come from a remote on this disk;
// with "fetch-unindexed", that remote has no index.
func BenchmarkGate(b *testing.B) {
	for _, stored := range []int{100, 10000} {
		b.Run(fmt.Sprint("receipts=", stored), func(b *testing.B) {
			w := gateWithReceipts(b, stored)
			b.Run("exact", func(b *testing.B) { gateBesideGit(b, w, "") })
			w.gateAdvance(`for f in f*.go; do sed 1d "$f" >new; mv new "$f"; done`)
			w.git("rebase", "-q", "main")
			b.Run("rebased", func(b *testing.B) { gateBesideGit(b, w, "") })
			b.Run("unindexed", func(b *testing.B) { gateBesideGit(b, w, "rm -f .git/agy-review/catalog") })
			if stored > 100 && !full() {
				b.Log("pushing them all takes a minute; set AGY_REVIEW_TEST_FULL=1 to time fetching")
				return
			}
			w.sh("agy-review receipts push; git -C ../remote.git gc -q")
			b.Run("fetch", func(b *testing.B) { gateBesideGit(b, w, "rm -r .git/agy-review", "--fetch") })
			w.git("-C", "../remote.git", "update-ref", "-d", w.remoteIndex())
			b.Run("fetch-unindexed", func(b *testing.B) { gateBesideGit(b, w, "rm -r .git/agy-review", "--fetch") })
		})
	}
}

func gateWithReceipts(b *testing.B, stored int) *world {
	var files []string
	for i := range 50 {
		files = append(files, fmt.Sprintf("f%02d.go", i), distinctLines(fmt.Sprint("f", i), 10000))
	}
	w := gateWorld(b, files...)
	for pair := range slices.Chunk(files, 2) {
		w.appendTo(pair[0], distinctLines("added", 500))
	}
	r := w.gateReviewed()
	w.commit("change")
	for i := range stored - 1 {
		other := r
		if other.Files = slices.Clone(r.Files[i%46:][:5]); i%10 == 0 {
			other.Verdict = "REWORK"
		}
		for j := range other.Files {
			f, digest := &other.Files[j], receipt.Digest(fmt.Sprint(i, j))
			f.Old.Blob, f.New.Blob, f.Key = digest[:40], digest[24:], digest
		}
		w.gateCopy(other, gateStore, r.Time.Add(-time.Duration(i+1)*time.Minute))
	}
	return w
}

// timings are the milliseconds that each run of a command took.
type timings struct{ wall, cpu []float64 }

func (t *timings) run(w *world, name string, args ...string) {
	cmd := w.command(name, args...)
	start := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		w.t.Fatalf("%v: %.4000s", err, out)
	}
	t.wall = append(t.wall, time.Since(start).Seconds()*1000)
	t.cpu = append(t.cpu, (cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()).Seconds()*1000)
}

func (t *timings) report(b *testing.B, name string) {
	median := func(all []float64) float64 { return slices.Sorted(slices.Values(all))[len(all)/2] }
	b.ReportMetric(median(t.wall), name+"-ms")
	b.ReportMetric(median(t.cpu), name+"-cpu-ms")
}

func gateBesideGit(b *testing.B, w *world, prepare string, flags ...string) {
	own := *w
	own.t = b
	var ours, theirs timings
	for b.Loop() {
		own.sh(prepare)
		theirs.run(&own, "git", "diff", "--merge-base", "origin/main")
		ours.run(&own, "agy-review", append([]string{"gate"}, flags...)...)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(own.receipts())), "stored")
	ours.report(b, "gate")
	theirs.report(b, "git-diff")
}
