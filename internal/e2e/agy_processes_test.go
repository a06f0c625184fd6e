//go:build unix

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
)

// agyAwait polls until something holds. Its bound only keeps a failure from hanging.
func agyAwait(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for limit := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// agyAwaitEnd waits for each process to be gone, or to be a zombie.
func agyAwaitEnd(t *testing.T, pids ...string) {
	t.Helper()
	for _, pid := range pids {
		agyAwait(t, "the end of process "+pid, func() bool {
			stat, err := os.ReadFile("/proc/" + pid + "/stat")
			return err != nil || bytes.Contains(stat, []byte(") Z "))
		})
	}
}

func agyNeedsLinux(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("processes outside agy's group are found only on Linux")
	}
}

// agyStart starts a review, and returns a function that waits for its result.
func agyStart(w *world, args ...string) (*exec.Cmd, func(exit int) result.Result) {
	w.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := w.command("agy-review", append(agyCode(args...), "--json")...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	must(w.t, cmd.Start())
	w.t.Cleanup(func() { _ = cmd.Process.Kill() })
	return cmd, func(exit int) result.Result {
		w.t.Helper()
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != exit {
			w.t.Fatalf("want exit %d, got %v:\n%s", exit, cmd.ProcessState, &stderr)
		}
		return decode[result.Result](w.t, resultSchema(), stdout.String())
	}
}

func TestAgyLeavesNoProcessBehind(t *testing.T) {
	t.Parallel()
	agyNeedsLinux(t)
	for _, c := range []struct {
		family string
		signal syscall.Signal // or none, for the timeout
	}{{"children", 0}, {"children", syscall.SIGINT}, {"children", syscall.SIGTERM}, {"grandchild", syscall.SIGTERM}, {"grandchild", syscall.SIGHUP}} {
		t.Run(fmt.Sprint(c.family, " ", c.signal), func(t *testing.T) {
			t.Parallel()
			w := agyWorld(t)
			ids := w.root + "/ids"
			w = w.with("STANDIN_FAULT=" + c.family + "=" + ids)
			there := func() bool {
				_, err := os.Stat(ids)
				return err == nil
			}
			if c.signal == 0 {
				// On a busy machine, a short timeout ends the run before agy has children.
				for seconds := 1; !there() && seconds < 60; seconds *= 2 {
					_ = agyFails(w.with(fmt.Sprintf("AGY_HARD_TIMEOUT=%ds", seconds)), fault.Timeout)
				}
			} else {
				cmd, wait := agyStart(w)
				agyAwait(t, "agy's children", there)
				must(t, cmd.Process.Signal(c.signal))
				equal(t, "code", wait(130).Error.Code, fault.Interrupted)
			}
			turns := w.turns()
			agyAwaitEnd(t, append(strings.Fields(w.read(ids)), strconv.Itoa(turns[len(turns)-1].PID))...)
			equal(t, "receipts", len(w.receipts()), 0)
			equal(t, "left in the temporary directory", w.expect(0, "ls", "-A", w.root+"/tmp").stdout, "")
		})
	}
}

func TestAgyOrphansEndWithTheTurn(t *testing.T) {
	t.Parallel()
	agyNeedsLinux(t)
	w := agyWorld(t)
	w.with("STANDIN_FAULT=orphan=" + w.root + "/id").review()
	agyAwaitEnd(t, w.read(w.root+"/id"))
}

func TestAgyEndsWhenWeAreKilled(t *testing.T) {
	t.Parallel()
	agyNeedsLinux(t)
	w := agyWorld(t)
	id := w.root + "/id"
	w, _ = agyWrapped(w, `case $1 in --input-format) echo $$ >"$ID.new"; mv "$ID.new" "$ID"; exec sleep 600; esac`)
	cmd, _ := agyStart(w.with("ID=" + id))
	agyAwait(t, "the turn", func() bool {
		_, err := os.Stat(id)
		return err == nil
	})
	must(t, cmd.Process.Kill())
	_ = cmd.Wait()
	agyAwaitEnd(t, strings.TrimSpace(w.read(id)))
}

func TestAgyEightReviewsAtOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	places := []*world{w}
	for i := range 3 {
		dir := fmt.Sprint(w.root, "/linked-", i)
		w.git("worktree", "add", "-q", dir)
		places = append(places, w.in(dir))
	}
	for i, place := range places {
		place.write("new.go", distinctLines(fmt.Sprint("place", i), 12000))
	}
	// No first turn ends until all eight have begun.
	release := w.root + "/release"
	var waits []func(int) result.Result
	for i := range 8 {
		_, wait := agyStart(places[i%len(places)].with("STANDIN_FAULT=until="+release), "--max-prompt-bytes", "10000", "--focus", fmt.Sprint("review ", i))
		waits = append(waits, wait)
	}
	agyAwait(t, "eight first turns", func() bool {
		log, _ := os.ReadFile(w.root + "/agy.log")
		return bytes.Count(log, []byte("--input-format")) == len(waits)
	})
	w.write(release, "")

	conversations := make(map[string]bool)
	for _, wait := range waits {
		res := wait(0)
		conversations[res.ConversationID] = true
		contains(t, w.read(res.Receipt.Path), res.Receipt.ID, "new.go")
		contains(t, w.run(0, "receipts", "show", res.Receipt.ID).stdout, "SHIP")
	}
	equal(t, "conversations", len(conversations), 8)
	equal(t, "receipts", len(w.receipts()), 8)
	for _, place := range places {
		place.gate(0, "--base", "main")
	}
}

func TestAgyProgressAndTokens(t *testing.T) {
	t.Parallel()
	w := agyFedWorld(t)
	o := w.run(0, agyCode("--json")...)
	// The stand-in charges a token for every four bytes, and reports running totals.
	input, cached, turns := 0, 0, w.turns()
	for i, c := range turns {
		contains(t, o.stderr, fmt.Sprintf("agy-review: turn %d of %d: %s\n", i+1, len(turns), text.Count(len(c.Message), "byte")))
		input, cached = input+len(c.Message)/4+1, cached+input
	}
	lacks(t, o.stderr, "\r", "\x1b")
	contains(t, o.stderr, fmt.Sprintf("tokens: %s in, %s cached", text.Number(input), text.Number(cached)))
	equal(t, "input tokens", decode[result.Result](t, resultSchema(), o.stdout).Usage.Input, input)

	asked := w.json(0, "ask", "Why?")
	equal(t, "input tokens of a follow-up", asked.Usage.Input, len(w.turns()[len(turns)].Message)/4+1)
}

func TestOnlyItsOwnClosedPipeStopsARun(t *testing.T) {
	t.Parallel()
	w := agyWorld(t)
	reader, writer, err := os.Pipe()
	must(t, err)
	must(t, reader.Close())
	defer writer.Close()
	cmd := w.command("agy-review", "code", "--facts", "x")
	cmd.Stderr = writer
	_ = cmd.Run()
	equal(t, "exit with nobody reading", cmd.ProcessState.ExitCode(), fault.ExitInterrupted)
	equal(t, "turns", len(w.turns()), 0)

	// This is what a write to a child that has ended does.
	w, _ = agyWrapped(w, `kill -PIPE $PPID`)
	equal(t, "verdict", w.review().Verdict, "SHIP")
}
