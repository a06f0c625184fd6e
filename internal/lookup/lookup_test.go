package lookup_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/lookup"
)

const round = 32000

// goSource commits the source of the Go toolchain, which has over 10,000 files, and
// returns a server of it, with a function that runs git there.
func goSource(b *testing.B) (lookup.Server, func(args ...string)) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	dir := b.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))); err != nil {
		b.Fatal(err)
	}
	run := func(args ...string) {
		settings := []string{"-C", dir, "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"}
		if out, err := exec.Command("git", append(settings, args...)...).CombinedOutput(); err != nil {
			b.Fatalf("git %v: %v\n%s", args, err, out)
		}
	}
	run("init", "-q")
	run("add", "-A")
	run("commit", "-qm", "source")
	run("repack", "-qad", "--window=0")
	repo, err := git.Open(b.Context(), dir)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(repo.Close)
	change, err := capture.Capture(b.Context(), repo, capture.Options{})
	if err != nil {
		b.Fatal(err)
	}
	return lookup.Server{Trees: change.Browser(nil)}, run
}

func BenchmarkLookups(b *testing.B) {
	server, run := goSource(b)
	serve := func(b *testing.B, requests ...string) {
		reply, _, err := server.Serve(b.Context(), requests, round)
		if err != nil || strings.Contains(reply, "Not served") {
			b.Fatalf("%v\n%s", err, reply)
		}
	}

	// Nearly every line holds an "e". Sys never falls, so it is the peak, if this runs first.
	b.Run("everywhere", func(b *testing.B) {
		debug.FreeOSMemory()
		for b.Loop() {
			serve(b, "uses e")
		}
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
	})

	// Ten requests are timed in turn with git grep for the same ten texts.
	b.Run("ten", func(b *testing.B) {
		requests := []string{
			"def ParseDuration", "def NewReader", "def mallocgc", "def ReadFull", "def Unmarshal",
			"uses ErrUnexpectedEOF", "uses WithTimeout", "uses sync.Mutex", "uses MaxHeaderBytes", "uses EvalSymlinks",
		}
		var ours, theirs []float64
		for b.Loop() {
			start := time.Now()
			for _, request := range requests {
				run("grep", "-nF", "-e", strings.Fields(request)[1], "HEAD")
			}
			theirs = append(theirs, time.Since(start).Seconds()*1000)
			start = time.Now()
			serve(b, requests...)
			ours = append(ours, time.Since(start).Seconds()*1000)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(slices.Sorted(slices.Values(ours))[len(ours)/2], "lookups-ms")
		b.ReportMetric(slices.Sorted(slices.Values(theirs))[len(theirs)/2], "git-grep-ms")
	})
}
