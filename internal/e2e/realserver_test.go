//go:build unix

package e2e

import (
	"net"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/agy-review/agy-review/internal/fault"
)

// These tests start real servers on loopback, with a model that can only say "OK".
// It echoes no seal, so a review that reaches it whole ends in proof-failed.

// realProgram returns the program that a variable names, or skips the test.
func realProgram(t *testing.T, variable string) string {
	t.Helper()
	program := os.Getenv(variable)
	if program == "" {
		t.Skipf("set %s to the program's path to run this test", variable)
	}
	return program
}

func freePort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// serve runs a program until the test ends, and returns once a URL answers.
func (w *world) serve(ready, program string, args ...string) {
	w.t.Helper()
	log, err := os.Create(w.scratch(""))
	must(w.t, err)
	defer log.Close()
	server := w.command(program, args...)
	server.Stdout = log
	server.Stderr = log
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(w.t, server.Start())
	w.t.Cleanup(func() {
		_ = syscall.Kill(-server.Process.Pid, syscall.SIGKILL) // it may have ended
		_ = server.Wait()
	})
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		response, err := http.Get(ready)
		if err != nil {
			continue
		}
		response.Body.Close()
		if response.StatusCode == http.StatusOK {
			return
		}
	}
	w.t.Fatalf("%s did not start:\n%s", program, w.read(log.Name()))
}

// changeOf makes a change whose prompt has about so many bytes.
func (w *world) changeOf(size int) {
	w.t.Helper()
	w.write("c.go", "\n")
	w.write("c.go", distinctLines("c", max(size-len(w.prompt()[0]), 1)))
}

// expectWhole checks that the server counts a token for each byte of a prompt. Its
// template adds a few of its own, which must not depend on the prompt.
func (w *world) expectWhole(sizes ...int) {
	w.t.Helper()
	var added []int
	for _, size := range sizes {
		w.changeOf(size)
		sent := len(w.prompt()[0])
		res := w.json(fault.ExitUnproven, agyCode()...)
		if res.Error.Code != fault.ProofFailed || res.Usage == nil {
			w.t.Fatalf("want an answer with no echoes, and a count of tokens, got %+v", res.Error)
		}
		counted := res.Usage.Input + res.Usage.CacheRead
		w.t.Logf("sent %d bytes, and the server counted %d tokens", sent, counted)
		added = append(added, counted-sent)
	}
	if slices.Min(added) != slices.Max(added) || added[0] < 0 || added[0] > 100 {
		w.t.Errorf("the server's counts differ from the bytes sent by %d", added)
	}
}

var budgetHint = regexp.MustCompile(`--max-total-bytes (\d+)`)

// expectOverflow checks that a change is refused, and that the budget in the hint fits.
func (w *world) expectOverflow(size int) {
	w.t.Helper()
	w.changeOf(size)
	hint := w.fails(fault.ContextOverflow, agyCode()...).Hint
	w.t.Log(hint)
	budget := budgetHint.FindStringSubmatch(hint)[1]
	res := w.json(fault.ExitUnproven, agyCode("--split", "--max-total-bytes", budget, "--lookups", "0")...)
	equal(w.t, "there are batches", len(res.Batches) > 1, true)
	for _, batch := range res.Batches {
		equal(w.t, "what came of a batch", batch.Error.Code, fault.ProofFailed)
	}
}

func TestRealServerOllama(t *testing.T) {
	program := realProgram(t, "AGY_REVIEW_TEST_OLLAMA")
	host := "127.0.0.1:" + freePort(t)
	w := newWorld(t).with("OLLAMA_HOST="+host, "OLLAMA_NO_CLOUD=1", "OLLAMA_CONTEXT_LENGTH=4096")
	w.serve("http://"+host+"/api/version", program, "serve")
	w.expect(0, program, "create", "tiny", "-f", w.scratch("FROM "+w.scratch(string(tinyModel(false)))))
	w = w.with("AGY_MODEL=tiny", "AGY_REVIEW_ENDPOINT=http://"+host+"/v1")

	native := w.with("AGY_REVIEW_REVIEWER=ollama")
	contains(t, native.run(0, "doctor").stdout, "ok      model          ollama/tiny")
	native.expectWhole(0, 5500, 5500) // the last is cached
	native.fails(fault.BadModel, agyCode("--model", "nonesuch")...)
	native.expectOverflow(9000)

	compatible := w.with("AGY_REVIEW_REVIEWER=openai")
	compatible.changeOf(5500)
	lost := compatible.fails(fault.ContextLost, agyCode()...)
	contains(t, lost.Message+lost.Hint, "4,096 tokens", "--reviewer ollama")
	compatible.fails(fault.BadModel, agyCode("--model", "nonesuch")...)
	equal(t, "receipts", len(w.receipts()), 0)
}

func startLlama(t *testing.T, endless bool, flags ...string) *world {
	t.Helper()
	program := realProgram(t, "AGY_REVIEW_TEST_LLAMA_SERVER")
	port := freePort(t)
	w := newWorld(t)
	w.serve("http://127.0.0.1:"+port+"/health", program, slices.Concat(flags, []string{
		"--host", "127.0.0.1", "--port", port, "--offline", "--api-key", dummyKey, "--threads", "1",
		"--model", w.scratch(string(tinyModel(endless))), "--ctx-size", strconv.Itoa(tinyWindow), "--parallel", "1",
	})...)
	return w.with("AGY_REVIEW_REVIEWER=openai", "AGY_REVIEW_ENDPOINT=http://127.0.0.1:"+port+"/v1", "AGY_MODEL=tiny", "AGY_REVIEW_API_KEY="+dummyKey)
}

func TestRealServerLlama(t *testing.T) {
	w := startLlama(t, false)
	contains(t, w.run(0, "doctor").stdout, "tiny is not listed")
	w.expectWhole(0, 5500, 5500) // the last is cached
	w.with("AGY_REVIEW_API_KEY=another").fails(fault.SignedOut, agyCode()...)
	w.expectOverflow(9000)
}

func TestRealServerLlamaWithAnAnswerThatFillsItsContext(t *testing.T) {
	for code, flags := range map[fault.Code][]string{
		fault.AnswerCut:   nil,
		fault.ContextLost: {"--context-shift", "--predict", "600"},
	} {
		w := startLlama(t, true, flags...)
		w.changeOf(7800)
		t.Log(w.fails(code, agyCode()...).Message)
	}
}
