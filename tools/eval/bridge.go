//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"strconv"
	"sync"
)

const dummyKey = "not-a-key"

// A bridge is a loopback chat-completions server for one conversation. It writes
// each turn to a file, and replies with the answer that "eval next" posts to it.
// Nothing polls, so a conversation that waits costs no CPU.
type bridge struct {
	dir     string
	url     string
	server  *http.Server
	waiting func() // called when a turn has been written
	over    chan struct{}

	mu    sync.Mutex
	turns []*turn
}

// A turn is one message and, once answered is closed, its answer.
type turn struct {
	message  string
	answer   string
	answered chan struct{}
	followed chan struct{} // closed when the next turn has been written
}

// openBridge starts a bridge. Its directory appears with the first turn.
func openBridge(dir string, waiting func()) (*bridge, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	// The name in the path keeps a killed run's callers from a new bridge on the same port.
	prefix := "/" + filepath.Base(dir)
	mux := http.NewServeMux()
	b := &bridge{
		dir:     dir,
		url:     "http://" + listener.Addr().String() + prefix,
		server:  &http.Server{Handler: mux},
		waiting: waiting,
		over:    make(chan struct{}),
	}
	mux.HandleFunc("POST "+prefix+"/v1/chat/completions", b.serveChat)
	mux.HandleFunc("POST "+prefix+"/answers/{number}", b.serveAnswer)
	go func() { _ = b.server.Serve(listener) }() // it returns when the bridge is closed
	return b, nil
}

// reviewFlags points the binary at the bridge.
func (b *bridge) reviewFlags() []string {
	return []string{"--reviewer", "openai", "--endpoint", b.url + "/v1", "--model", "outside", "--timeout", "24h"}
}

// close ends the conversation.
func (b *bridge) close() error {
	var err error
	if exists(b.dir) {
		err = markOver(b.dir)
	}
	close(b.over)
	return errors.Join(err, b.server.Shutdown(context.Background()))
}

func (b *bridge) serveChat(w http.ResponseWriter, r *http.Request) {
	var request chatRequest
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	t, err := b.ask(request.latest())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	b.waiting()
	w.Header().Set("Content-Type", "text/event-stream")
	request.send(w, chatChoice{Delta: chatMessage{Role: "assistant"}}, nil)
	if err := http.NewResponseController(w).Flush(); err != nil {
		return
	}
	select {
	case <-t.answered:
		request.send(w, chatChoice{Delta: chatMessage{Content: t.answer}}, nil)
		request.send(w, chatChoice{FinishReason: "stop"}, request.usage(t.answer))
		fmt.Fprint(w, "data: [DONE]\n\n")
	case <-r.Context().Done():
	case <-b.over:
	}
}

// ask writes a new turn. A request that is sent again gets the turn that it got before.
func (b *bridge) ask(number int, message string) (*turn, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if number <= len(b.turns) && b.turns[number-1].message == message {
		return b.turns[number-1], nil
	}
	if number != len(b.turns)+1 {
		return nil, errors.New("the bridge carries one conversation, and this request does not continue it")
	}
	if err := save(filepath.Join(b.dir, addressFile), []byte(b.url)); err != nil {
		return nil, err
	}
	if err := save(turnPath(b.dir, number), []byte(message)); err != nil {
		return nil, err
	}
	if number > 1 {
		close(b.turns[number-2].followed)
	}
	t := &turn{message: message, answered: make(chan struct{}), followed: make(chan struct{})}
	b.turns = append(b.turns, t)
	return t, nil
}

// serveAnswer takes an answer, and returns when there is a next turn or the conversation is over.
func (b *bridge) serveAnswer(w http.ResponseWriter, r *http.Request) {
	answer, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	t, err := b.answer(r.PathValue("number"), string(answer))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	select {
	case <-t.followed:
	case <-r.Context().Done():
	case <-b.over:
	}
}

// answer gives a turn its answer. The first one stands.
func (b *bridge) answer(number, answer string) (*turn, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	n, err := strconv.Atoi(number)
	if err != nil || n < 1 || n > len(b.turns) {
		return nil, fmt.Errorf("there is no turn %s", number)
	}
	t := b.turns[n-1]
	select {
	case <-t.answered:
	default:
		t.answer = answer
		close(t.answered)
	}
	return t, nil
}
