//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
)

// post sends a conversation whose messages alternate between user and model. It
// returns once the reply has begun, which is after the turn is written.
func post(t *testing.T, b *bridge, messages ...string) *http.Response {
	request := chatRequest{Model: "outside"}
	for i, m := range messages {
		request.Messages = append(request.Messages, chatMessage{Role: []string{"user", "assistant"}[i%2], Content: m})
	}
	body, err := json.Marshal(request)
	must(t, err)
	response, err := http.Post(b.url+"/v1/chat/completions", "application/json", bytes.NewReader(body))
	must(t, err)
	t.Cleanup(func() { response.Body.Close() })
	return response
}

func stream(t *testing.T, response *http.Response) string {
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return string(body)
}

// background runs a command that waits, and yields what it printed and its error.
func (w *world) background(name string, args ...string) <-chan string {
	done := make(chan string, 1)
	go func() {
		var out strings.Builder
		if err := dispatch(w.t.Context(), w.command(name, args...), &out); err != nil {
			out.WriteString(err.Error())
		}
		done <- out.String()
	}()
	return done
}

func TestTheBridgeCarriesAConversation(t *testing.T) {
	w := &world{t: t, root: t.TempDir()}
	dir := w.path("x")
	b, err := openBridge(dir, func() {})
	must(t, err)

	post(t, b, "first").Body.Close() // a request that is dropped, and sent again
	reply := post(t, b, "first")
	contains(t, w.eval("waiting", w.root), dir)
	contains(t, w.eval("next", dir), turnPath(dir, 1))
	w.write("x/answer-1.md", "")
	contains(t, w.fails("next", dir), "is empty")
	w.write("x/answer-1.md", "half")
	if other := post(t, b, "another conversation"); other.StatusCode != http.StatusBadRequest {
		t.Errorf("another conversation got %s", other.Status)
	}
	w.write("x/answer-1.md", "half and half")
	next := w.background("next", dir)
	contains(t, stream(t, reply), `"content":"half and half"`, `"finish_reason":"stop"`, `"prompt_tokens":2,`, "data: [DONE]")

	reply = post(t, b, "first", "half and half", "second")
	contains(t, <-next, turnPath(dir, 2), answerPath(dir, 2))
	if got := read(t, turnPath(dir, 2)); got != "second" {
		t.Errorf("the second turn is %q", got)
	}
	w.write("x/answer-2.md", "done")
	next = w.background("next", dir)
	contains(t, stream(t, reply), `"content":"done"`, `"prompt_tokens":8,`)
	must(t, b.close())
	contains(t, <-next, "The conversation is over.")
	contains(t, w.eval("next", dir), "The conversation is over.")
	lacks(t, w.eval("waiting", w.root), dir)
}

func TestARestartClosesWhatAKilledRunLeft(t *testing.T) {
	w := &world{t: t, root: t.TempDir()}
	r := runner{results: w.path("results"), exchange: w.path("exchange")}
	w.write("results/scratch/ours/HEAD", "")
	w.write("exchange/ours/turn-1.txt", "first")
	w.write("exchange/theirs/turn-1.txt", "first")
	must(t, r.closeAbandoned())
	if got := w.eval("waiting", r.exchange); got != w.path("exchange/theirs")+"\n" {
		t.Errorf("still waiting: %q", got)
	}
}
