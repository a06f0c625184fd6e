//go:build unix

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/agy-review/agy-review/internal/reviewer/standin"
)

// dummyKey has no provider's prefix, so nothing masks it but the code that holds it.
const dummyKey = "dummy-4f9c2a71e8b3"

// A chatServer puts the stand-in behind both HTTP APIs, on loopback. Its replies
// are written for these tests, in the shapes that real servers were seen to use.
type chatServer struct {
	*httptest.Server

	mu       sync.Mutex
	script   script
	requests []chatRequest
}

// A script says how a stand-in behaves.
type script struct {
	loss   standin.Loss
	review string // the sections after the echoes
	first  string // the sections of a conversation's first answer alone
	need   string // the look-ups to ask for, in one round
	fault  string // a key of [failures]

	// serve, if set, answers in the server's place, unless it returns false.
	serve func(w http.ResponseWriter, r chatRequest) bool
}

type chatMessage struct{ Role, Content string }

type chatRequest struct {
	Model    string
	Messages []chatMessage
	Options  struct {
		Window int `json:"num_ctx"`
	}

	path, key     string
	body          string
	done          <-chan struct{}
	tokens        int // what the server is to report of the prompt
	native        bool
	usual, finish string // the answer that the stand-in gives, and how it is to end
}

func (r chatRequest) last() string { return r.Messages[len(r.Messages)-1].Content }

func newChatServer(t testing.TB) *chatServer {
	s := new(chatServer)
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

func (s *chatServer) play(script script) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

func (s *chatServer) received() []chatRequest {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *chatServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/v1/models":
		fmt.Fprint(w, `{"data":[{"id":"standin-high"},{"id":"standin-low"}]}`)
	case "/api/tags":
		fmt.Fprint(w, `{"models":[{"name":"standin-high:latest"},{"name":"standin-low:latest"}]}`)
	case "/v1/chat/completions", "/api/chat":
		s.chat(w, r)
	default:
		http.NotFound(w, r)
	}
}

func (s *chatServer) chat(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // what is cut short fails to decode
	request := chatRequest{
		path: r.URL.Path, key: strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), body: string(body),
		done: r.Context().Done(), native: r.URL.Path == "/api/chat", finish: "stop",
	}
	if err := json.Unmarshal(body, &request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	s.requests = append(s.requests, request)
	script := s.script
	s.mu.Unlock()

	memory := standin.Memory{Loss: script.loss, Review: script.review}
	if len(request.Messages) == 1 {
		memory.Review = cmp.Or(script.first, script.review)
	}
	if script.need != "" {
		memory.Needs = []string{script.need}
	}
	for _, m := range request.Messages {
		request.tokens += len(m.Content)/4 + 1
		if m.Role == "user" {
			request.usual = memory.Hear(m.Content)
		}
	}
	switch {
	case script.fault != "":
		failures[script.fault].server(w, request)
	case script.serve == nil || !script.serve(w, request):
		request.answer(w, request.usual)
	}
}

// answer streams a whole reply.
func (r chatRequest) answer(w io.Writer, answer string) {
	for line := range strings.Lines(answer) {
		r.piece(w, `"content":`+jsonString(line))
	}
	r.end(w)
}

// piece streams some fields of the assistant's message.
func (r chatRequest) piece(w io.Writer, fields string) {
	if r.native {
		fmt.Fprintf(w, `{"message":{"role":"assistant",%s},"done":false}`+"\n", fields)
	} else {
		fmt.Fprintf(w, `data: {"choices":[{"index":0,"delta":{%s},"finish_reason":null}]}`+"\n\n", fields)
	}
}

func (r chatRequest) end(w io.Writer) {
	if r.native {
		fmt.Fprintf(w, `{"message":{"content":""},"done":true,"done_reason":%q,"prompt_eval_count":%d,"eval_count":50}`+"\n", r.finish, r.tokens)
		return
	}
	fmt.Fprintf(w, `data: {"choices":[{"index":0,"delta":{},"finish_reason":%q}]}`+"\n\n", r.finish)
	fmt.Fprintf(w, `data: {"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":50}}`+"\n\ndata: [DONE]\n\n", r.tokens)
}

// refuse answers with an error, in the shape of the request's API.
func (r chatRequest) refuse(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	if r.native {
		fmt.Fprintf(w, `{"error":%s}`, jsonString(message))
	} else {
		fmt.Fprintf(w, `{"error":{"message":%s,"code":%d}}`, jsonString(message), status)
	}
}

func jsonString(s string) string {
	data, _ := json.Marshal(s) // a string always encodes
	return string(data)
}
