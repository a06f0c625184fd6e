//go:build unix

// Command bench prints agy-review's time and peak memory beside git's own for the
// same change, as a Markdown table. Run it from the project's root:
//
//	go run ./tools/bench [-runs N] [-only TEXT] [-keep DIR]
//
// Git's part is "git add -A" into a copy of the index and an empty object store,
// then "git diff --cached". The three commands run in turn, after one warm-up,
// and each figure is a median. Peak memory is that of the largest process.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

const mb = 1_000_000

func main() {
	log.SetFlags(0)
	runs := flag.Int("runs", 7, "timed runs of each command")
	only := flag.String("only", "", "run the cases whose name holds this")
	keep := flag.String("keep", "", "make the repositories here and leave them, for profiling")
	flag.Parse()
	if err := run(*runs, *only, *keep); err != nil {
		log.Fatal(err)
	}
}

func run(runs int, only, root string) (err error) {
	if root == "" {
		if root, err = os.MkdirTemp("", "agy-review-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(root)
	}
	b := bench{root: root, binary: filepath.Join(root, "agy-review"), runs: runs}
	if out, err := exec.Command("go", "build", "-o", b.binary, "./cmd/agy-review").CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	fmt.Printf("%s/%s, %d cores, %s\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	fmt.Println("| Change | Diff | git | `--dry-run` | ratio | `--rehearse` | ratio | Peak memory: git | ours | Misses |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|--:|--:|---|")
	var rows []row
	for _, c := range cases {
		if !strings.Contains(c.name, only) {
			continue
		}
		r, err := b.measure(c)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		rows = append(rows, r)
		fmt.Println(r)
	}
	if n := len(rows); only == "" {
		small, large := rows[n-2], rows[n-1]
		fmt.Printf("\n%.1f times the input takes %.1f times as long with `--dry-run`, and %.1f with `--rehearse`.\n",
			float64(large.diff)/float64(small.diff), ratio(large.dry.time, small.dry.time), ratio(large.rehearse.time, small.rehearse.time))
	}
	var versions []sample
	for range 10 * runs {
		s, err := b.once(root, nil, b.binary, "--version")
		if versions = append(versions, s); err != nil {
			return err
		}
	}
	fmt.Printf("`--version` takes %.1f ms.\n", ratio(median(versions).time, time.Millisecond))
	return nil
}

type bench struct {
	root, binary string
	runs         int
}

type sample struct {
	time   time.Duration
	memory int64
	output int64 // bytes on stdout
}

type row struct {
	name               string
	diff               int64
	git, dry, rehearse sample
}

func (b bench) measure(c change) (r row, err error) {
	dir, err := c.make(b)
	if err != nil {
		return r, err
	}
	review := append([]string{"code", "--facts", "A benchmark."}, c.flags...)
	var samples [3][]sample
	for i := range b.runs + 1 {
		git, gitErr := b.git(dir)
		dry, dryErr := b.once(dir, nil, b.binary, append(review, "--dry-run")...)
		rehearse, rehearseErr := b.once(dir, nil, b.binary, append(review, "--rehearse")...)
		if err := cmp.Or(gitErr, dryErr, rehearseErr); err != nil {
			return r, err
		}
		if i > 0 {
			samples = [3][]sample{append(samples[0], git), append(samples[1], dry), append(samples[2], rehearse)}
		}
	}
	return row{c.name, samples[0][0].output, median(samples[0]), median(samples[1]), median(samples[2])}, nil
}

// git times git's own way to the same diff. Making the scratch index is not counted.
func (b bench) git(dir string) (sample, error) {
	scratch := filepath.Join(b.root, "scratch")
	defer os.RemoveAll(scratch)
	if err := os.MkdirAll(filepath.Join(scratch, "objects"), 0o700); err != nil {
		return sample{}, err
	}
	if _, err := b.once(dir, nil, "cp", "-p", ".git/index", scratch); err != nil {
		return sample{}, err
	}
	env := []string{
		"GIT_INDEX_FILE=" + scratch + "/index", "GIT_OBJECT_DIRECTORY=" + scratch + "/objects", "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + dir + "/.git/objects",
	}
	add, addErr := b.once(dir, env, "git", "add", "-A")
	diff, diffErr := b.once(dir, env, "git", "diff", "--cached")
	return sample{add.time + diff.time, max(add.memory, diff.memory), diff.output}, cmp.Or(addErr, diffErr)
}

type counter struct{ bytes int64 }

func (c *counter) Write(p []byte) (int, error) {
	c.bytes += int64(len(p))
	return len(p), nil
}

func (b bench) once(dir string, env []string, name string, args ...string) (sample, error) {
	var stdout counter
	var stderr strings.Builder
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = append(env, "PATH="+os.Getenv("PATH"), "HOME="+b.root, "GIT_CONFIG_NOSYSTEM=1")
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return sample{}, fmt.Errorf("%s %q: %w\n%s", name, args, err, stderr.String())
	}
	s := sample{time: time.Since(began), output: stdout.bytes}
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		if s.memory = usage.Maxrss; runtime.GOOS != "darwin" {
			s.memory *= 1024
		}
	}
	return s, nil
}

func median(samples []sample) sample {
	mid := len(samples) / 2
	memory := slices.SortedFunc(slices.Values(samples), func(a, b sample) int { return cmp.Compare(a.memory, b.memory) })[mid].memory
	s := slices.SortedFunc(slices.Values(samples), func(a, b sample) int { return cmp.Compare(a.time, b.time) })[mid]
	s.memory = memory
	return s
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

func (r row) String() string {
	memory := max(r.dry.memory, r.rehearse.memory)
	var misses []string
	if r.dry.time > 2*r.git.time+40*time.Millisecond {
		misses = append(misses, "dry run")
	}
	if r.rehearse.time > 4*r.git.time+60*time.Millisecond {
		misses = append(misses, "rehearsal")
	}
	if memory > 40*mb+4*r.diff {
		misses = append(misses, "memory")
	}
	size := fmt.Sprintf("%.1f MB", float64(r.diff)/mb)
	if r.diff < mb/2 {
		size = fmt.Sprintf("%.1f kB", float64(r.diff)/1000)
	}
	return fmt.Sprintf("| %s | %s | %d ms | %d ms | %.2f | %d ms | %.2f | %d MB | %d MB | %s |", r.name, size, r.git.time.Milliseconds(),
		r.dry.time.Milliseconds(), ratio(r.dry.time, r.git.time), r.rehearse.time.Milliseconds(), ratio(r.rehearse.time, r.git.time),
		r.git.memory/mb, memory/mb, cmp.Or(strings.Join(misses, ", "), "none"))
}
