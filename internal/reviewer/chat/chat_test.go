package chat

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/reviewer"
)

// The replies here are written for these tests, in the shapes that were captured
// from servers or reported of them.

const dummyKey = "dummy-4f9c2a71e8b3"

func provider(name string) Provider {
	all := Providers()
	return all[slices.IndexFunc(all, func(p Provider) bool { return p.Name == name })]
}

// open starts a conversation with a server on loopback.
func open(t *testing.T, name string, handle http.HandlerFunc) reviewer.Session {
	t.Helper()
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return connect(t, provider(name), Options{Endpoint: server.URL}).Open(reviewer.State{})
}

func connect(t *testing.T, p Provider, options Options) reviewer.Connection {
	t.Helper()
	options.Model = "m"
	chosen, err := New(p, options)
	if err != nil {
		t.Fatal(err)
	}
	connection, err := chosen.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(connection.Close)
	return connection
}

func replying(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func stream(content string, promptTokens int) string {
	quoted, _ := json.Marshal(content) // a string always encodes
	return fmt.Sprintf(`data: {"choices":[{"delta":{"content":%s},"finish_reason":"stop"}],"usage":{"prompt_tokens":%d}}`+"\n\ndata: [DONE]\n\n", quoted, promptTokens)
}

// expect fails the test unless err has a code, a next step, and some words.
func expect(t *testing.T, err error, code fault.Code, says string) {
	t.Helper()
	if err == nil {
		t.Fatalf("want %s, got no error", code)
	}
	e := fault.From(t.Context(), err)
	all := e.Message + "\n" + e.Hint
	if e.Code != code || e.Hint == "" || !strings.Contains(all, says) || strings.Contains(all, dummyKey) {
		t.Errorf("want %s with %q and no key, got %+v", code, says, *e)
	}
}

func TestEachFailureHasItsCodeAndNextStep(t *testing.T) {
	t.Setenv(KeyVariable, dummyKey)
	const piece = `data: {"choices":[{"delta":{"content":"SHIP"}}]}` + "\n\n"
	ending := func(reason string) string {
		return piece + `data: {"choices":[{"delta":{},"finish_reason":"` + reason + `"}]}` + "\n\n"
	}
	for name, c := range map[string]struct {
		status int
		body   string
		code   fault.Code
		says   string
	}{
		"a key, repeated":        {401, `{"error":{"message":"Incorrect API key: ` + dummyKey + `"}}`, fault.SignedOut, "check the key in " + KeyVariable},
		"a key, as a 400":        {400, `[{"error":{"code":400,"message":"Please pass a valid API key"}}]`, fault.SignedOut, "Please pass"},
		"no credit, as a 429":    {429, `{"error":{"message":"check your plan","code":"insufficient_quota"}}`, fault.Quota, "add credit"},
		"no credit, in a 200":    {200, `{"error":{"code":402,"message":"Insufficient credits"}}`, fault.Quota, "add credit"},
		"a model, by its code":   {404, `{"error":{"message":"no","code":"model_not_found"}}`, fault.BadModel, "doctor"},
		"a wrong path":           {404, "404 page not found", fault.Rejected, "/v1"},
		"an unknown field":       {400, `{"object":"error","message":"Unknown name \"x\""}`, fault.Rejected, `Unknown name "x"`},
		"a rate limit":           {429, "slow down", fault.RateLimited, "after 8 attempts"},
		"a gateway's page":       {502, "<html>\n\x1b[31mBad Gateway</html>", fault.Unavailable, "<html> <U+001B>[31mBad"},
		"overflow, llama.cpp":    {400, `{"error":{"code":400,"message":"request (8000 tokens) exceeds the available context size (4000 tokens), try increasing it"}}`, fault.ContextOverflow, "--max-total-bytes 15000,"},
		"overflow, vLLM":         {400, `{"message":"This model's maximum context length is 4000 tokens. However, you requested 8000 tokens (7000 in the messages, 1000 in the completion)."}`, fault.ContextOverflow, "--max-total-bytes 15000,"},
		"overflow, Gemini":       {400, `[{"error":{"message":"The input token count (8000) exceeds the maximum number of tokens allowed (4000)."}}]`, fault.ContextOverflow, "--max-total-bytes 15000,"},
		"overflow, Anthropic":    {400, `{"error":{"message":"prompt is too long: 8,000 tokens > 4,000 maximum"}}`, fault.ContextOverflow, "--max-total-bytes 15000,"},
		"overflow, one number":   {400, `{"error":"gpt-2024 has a maximum context length of 4000 tokens"}`, fault.ContextOverflow, "--max-total-bytes 9000,"},
		"too little memory":      {500, `{"error":"model requires more system memory"}`, fault.Unavailable, "(HTTP 500)\npass --max-total-bytes 20000,"},
		"overflow, no number":    {413, "", fault.ContextOverflow, "--max-total-bytes 20000,"},
		"overflow, xAI":          {400, `{"code":"invalid argument","error":"This model's maximum prompt length is 4000 but the request contains 8000 tokens."}`, fault.ContextOverflow, "--max-total-bytes 15000,"},
		"overflow, a decoder":    {400, `{"error":{"message":"The decoder prompt (length 8000) is longer than the maximum model length of 4000."}}`, fault.ContextOverflow, "--max-total-bytes 15000,"},
		"overflow, LM Studio":    {400, `{"error":"Trying to keep the first 8000 tokens. However, the model is loaded with context length of only 4000 tokens"}`, fault.ContextOverflow, "--max-total-bytes 15000,"},
		"over a minute's rate":   {429, `{"error":{"message":"Request too large for gpt-4.1-2025-04-14 on tokens per min (TPM): Limit 4000, Requested 8000."}}`, fault.ContextOverflow, "(HTTP 429)\npass --max-total-bytes 15000,"},
		"a minute's rate, used":  {429, `{"error":{"message":"Rate limit reached on tokens per min (TPM): Limit 30000, Used 29937, Requested 385."}}`, fault.RateLimited, "after 8 attempts"},
		"a filtered prompt":      {400, `{"error":{"message":"no","param":"prompt","code":"content_filter"}}`, fault.AnswerFiltered, "--exclude"},
		"a flagged prompt":       {403, `{"error":{"code":403,"message":"m requires moderation. Your input was flagged for violence","metadata":{"flagged_input":"credit balance"}}}`, fault.AnswerFiltered, "--exclude"},
		"an error in a stream":   {200, piece + `data: {"error":{"code":502,"message":"upstream"},"choices":[]}` + "\n\n", fault.Unavailable, "upstream"},
		"an error in a choice":   {200, `data: {"choices":[{"error":{"message":"broke"},"finish_reason":"stop"}]}`, fault.AgyFailed, "broke"},
		"an error after the end": {200, ending("stop") + `data: {"error":"broke"}` + "\n\n", fault.AgyFailed, "broke"},
		"an error in an array":   {200, "[{\n\"error\": {\"code\": 503,\n\"message\": \"busy\"}\n}]", fault.Unavailable, "busy"},
		"a cut answer":           {200, ending("length"), fault.AnswerCut, "--max-total-bytes"},
		"a cut, then a stop":     {200, ending("length") + `data: {"choices":[{"finish_reason":"stop"}]}`, fault.AnswerCut, "cut off"},
		"a function call":        {200, ending("function_call"), fault.ToolUsed, "tool"},
		"a refusal":              {200, `data: {"choices":[{"delta":{"refusal":"I decline"},"finish_reason":"stop"}]}`, fault.AnswerFiltered, "I decline"},
		"no ending":              {200, piece + "data: [DONE]\n\n", fault.AgyStopped, "stopped"},
		"half an event":          {200, piece + `data: {"choices":[{"del`, fault.AgyStopped, "stopped"},
		"nothing":                {200, "", fault.AgyStopped, "stopped"},
		"text after the end":     {200, ending("stop") + piece, fault.BadOutput, "after its end"},
		"two answers":            {200, `data: {"choices":[{"index":1,"delta":{"content":"x"}}]}`, fault.BadOutput, "more than one"},
		"an endless line":        {200, "data: " + strings.Repeat("x", maxEventBytes), fault.BadOutput, "far more"},
		"only reasoning":         {200, `data: {"choices":[{"delta":{"reasoning_content":"SHIP","reasoning":"SHIP"},"finish_reason":"stop"}]}`, fault.EmptyAnswer, "reasoning"},
		"unclosed reasoning":     {200, stream("<think>### Verdict\nSHIP", 0), fault.EmptyAnswer, "reasoning"},
		"too few tokens":         {200, stream("SHIP", 2000), fault.ContextLost, "2,000 tokens in 40,000 bytes"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := open(t, "openai", replying(c.status, c.body)).Send(t.Context(), strings.Repeat("0123456789", 4000))
			expect(t, err, c.code, c.says)
		})
	}
}

func TestAConnectionThatBreaksIsNoAnswer(t *testing.T) {
	session := open(t, "openai", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "1000")
		fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"SHIP"},"finish_reason":"stop"}]}`+"\n\n")
	})
	_, err := session.Send(t.Context(), "hello")
	expect(t, err, fault.AgyStopped, "stopped")
}

func TestEveryFormOfAReplyIsRead(t *testing.T) {
	plain := stream("é\nb", 5)
	for name, body := range map[string]string{
		"plain":            plain,
		"CRLF and a BOM":   "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"comments":         ": keep-alive\n\nevent: chunk\nid: 1\n" + strings.ReplaceAll(plain, "data: ", "data:"),
		"data over lines":  strings.Replace(plain, `"usage"`, "\ndata: \"usage\"", 1),
		"no closing event": strings.TrimSuffix(plain, "\n\ndata: [DONE]\n\n"),
		"empty fields":     `data: {"error":null,"choices":[{"delta":{"content":null,"tool_calls":[ ],"function_call":null,"refusal":null}}],"usage":null}` + "\n\n" + plain,
		"no stream at all": "{\n\"choices\": [{\"message\": {\"content\": \"é\\nb\"},\n\n\"finish_reason\": \"stop\"}]}",
	} {
		answer, err := open(t, "openai", replying(200, body)).Send(t.Context(), "hello")
		if answer != "é\nb" || err != nil {
			t.Errorf("%s: got %q, %v", name, answer, err)
		}
	}
}

func TestRequestsHoldTheConversationAndLittleElse(t *testing.T) {
	const messages = `"messages":[{"role":"user","content":"a<b"},{"role":"assistant","content":"OK"},{"role":"user","content":"c"}],"stream":true,`
	const usage = `"stream_options":{"include_usage":true}`
	for name, want := range map[string]string{
		"openai": usage, "gemini": usage, "anthropic": usage,
		"openrouter": usage + `,"plugins":[{"id":"context-compression","enabled":false}]`,
		"ollama":     `"truncate":false,"shift":false,"options":{"num_ctx":16384}`,
	} {
		var latest atomic.Pointer[string]
		session := open(t, name, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body) // it is compared below
			latest.Store(new(string(body)))
			if name == "ollama" {
				fmt.Fprintln(w, `{"message":{"content":"OK","thinking":"hm"},"done":true,"done_reason":"stop","prompt_eval_count":7}`)
				return
			}
			fmt.Fprint(w, stream("<think>hm</think>OK", 7))
		})
		for _, message := range []string{"a<b", "c"} {
			if _, err := session.Send(t.Context(), message); err != nil {
				t.Fatal(err)
			}
		}
		if got := *latest.Load(); got != `{"model":"m",`+messages+want+"}\n" {
			t.Errorf("%s was sent %s", name, got)
		}
		if got := session.State().Usage; got != (result.Usage{Input: 14, Total: 14}) {
			t.Errorf("%s: the usage is %+v", name, got)
		}
	}
}

func TestRetries(t *testing.T) {
	var requests atomic.Int32
	session := open(t, "openai", func(w http.ResponseWriter, r *http.Request) {
		switch requests.Add(1) {
		case 1:
			replying(429, "")(w, r)
		case 2:
			w.WriteHeader(503)
		case 3:
			fmt.Fprint(w, stream("OK", 0))
		default:
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(429)
		}
	})
	if answer, err := session.Send(t.Context(), "hello"); answer != "OK" || err != nil {
		t.Fatalf("got %q, %v", answer, err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_, err := session.Send(ctx, "again")
	expect(t, err, fault.RateLimited, "a wait of 1h0m0s")
	if requests.Load() != 4 {
		t.Errorf("%d requests were made, though the last wait passes the timeout", requests.Load())
	}
}

func TestAnErrorInsideA200IsRetriedUntilTheAnswerBegins(t *testing.T) {
	const busy = `{"error":{"code":503,"message":"busy"}}`
	answers := map[string]string{"openai": stream("OK", 0), "ollama": `{"message":{"content":"OK"},"done":true,"done_reason":"stop"}`}
	for _, c := range []struct {
		provider, first string
		retried         bool
	}{
		{"openai", `{"error":{"code":429,"message":"slow down"}}`, true},
		{"openai", ": waiting\n\n" + `data: {"choices":[{"delta":{"role":"assistant","content":""}}]}` + "\n\ndata: " + busy, true},
		{"openai", `data: {"error":{"type":"overloaded_error","message":"Overloaded"}}`, true},
		{"openai", `data: {"choices":[{"delta":{"content":"SH"}}]}` + "\n\ndata: " + busy, false},
		{"openai", `{"error":{"code":400,"message":"no"}}`, false},
		{"ollama", busy, true},
		{"ollama", `{"message":{"content":"SH"}}` + "\n" + busy, false},
	} {
		var requests atomic.Int32
		session := open(t, c.provider, func(w http.ResponseWriter, r *http.Request) {
			replying(200, []string{c.first, answers[c.provider]}[requests.Add(1)-1])(w, r)
		})
		answer, err := session.Send(t.Context(), "hello")
		if (answer == "OK") != c.retried || (requests.Load() == 2) != c.retried {
			t.Errorf("%s: got %q, %v after %d requests", c.first, answer, err, requests.Load())
		}
	}
}

func TestTheWaitIsTheOneAskedFor(t *testing.T) {
	for _, c := range []struct {
		header http.Header
		body   string
		want   time.Duration // or -1 for none
	}{
		{http.Header{"Retry-After-Ms": {"1500"}, "Retry-After": {"9"}}, "", 1500 * time.Millisecond},
		{http.Header{"Retry-After": {"9"}}, "", 9 * time.Second},
		{http.Header{"Retry-After": {"Wed, 21 Oct 2015 07:28:00 GMT"}}, "", 0},
		{http.Header{"Retry-After": {"1e99"}}, "", 1e9 * time.Second},
		{nil, `{"details":[{"retryDelay": "2.5s"}]}`, 2500 * time.Millisecond},
		{http.Header{"Retry-After": {"-1"}}, "", -1},
		{http.Header{"Retry-After": {"NaN"}}, "", -1},
	} {
		if got, said := askedWait(c.header, c.body); said != (c.want >= 0) || said && got != c.want {
			t.Errorf("%v %s: got %v, %t", c.header, c.body, got, said)
		}
	}
}

// The counts are those that a real Ollama gave when it dropped the first message.
func TestADroppedMessageIsSeenThoughTheCountRises(t *testing.T) {
	for second, lost := range map[int]bool{3252: true, 3054: true, 6100: false, 4600: false} {
		var requests atomic.Int32
		session := open(t, "openai", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, stream("OK", []int{3054, second}[requests.Add(1)-1]))
		})
		message := strings.Repeat("abc", 1000)
		if _, err := session.Send(t.Context(), message); err != nil {
			t.Fatal(err)
		}
		_, err := session.Send(t.Context(), message)
		if lost {
			expect(t, err, fault.ContextLost, "from 3,054 to")
		} else if err != nil {
			t.Errorf("a count of %d: %v", second, err)
		}
	}
}

func TestARoundCountIsNoLossByItself(t *testing.T) {
	var requests atomic.Int32
	session := open(t, "openai", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `data: {"system_fingerprint":"fp_ollama"}`+"\n\n"+stream("OK", 4086+10*int(requests.Add(1))))
	})
	if _, err := session.Send(t.Context(), "hello"+strings.Repeat(" ", 200_000)); err != nil || requests.Load() != 2 {
		t.Errorf("got %v after %d requests", err, requests.Load())
	}
}

func TestOllamaIsAskedForMoreContextUntilItFits(t *testing.T) {
	var windows []int
	session := open(t, "ollama", func(w http.ResponseWriter, r *http.Request) {
		var request ollamaRequest
		if json.NewDecoder(r.Body).Decode(&request) != nil || r.URL.Path == "/api/show" {
			fmt.Fprint(w, `{"model_info":{"general.architecture":"x","x.context_length":262144}}`)
			return
		}
		windows = append(windows, request.Options.Window)
		switch len(windows) {
		case 1:
			replying(400, `{"error":"the input length exceeds the context length"}`)(w, r)
		case 2:
			fmt.Fprintln(w, `{"message":{"content":"O"},"done":true,"done_reason":"length","prompt_eval_count":65000}`)
		default:
			fmt.Fprintln(w, `{"message":{"content":"OK"},"done":true,"done_reason":"stop","prompt_eval_count":65000}`)
		}
	})
	answer, err := session.Send(t.Context(), strings.Repeat("ab", 32_500))
	if answer != "OK" || err != nil || !slices.Equal(windows, []int{32768, 65536, 131072}) {
		t.Errorf("got %q, %v, with contexts of %d", answer, err, windows)
	}
}

func TestOllamaMakesRoomForALongAnswerOnce(t *testing.T) {
	var windows []int
	session := open(t, "ollama", func(w http.ResponseWriter, r *http.Request) {
		var request ollamaRequest
		if json.NewDecoder(r.Body).Decode(&request) != nil || r.URL.Path == "/api/show" {
			fmt.Fprint(w, `{}`)
			return
		}
		windows = append(windows, request.Options.Window)
		fmt.Fprintf(w, `{"message":{"content":"O"},"done":true,"done_reason":"length","prompt_eval_count":1000,"eval_count":%d}`, request.Options.Window-1000)
	})
	_, err := session.Send(t.Context(), strings.Repeat("ab", 2000))
	expect(t, err, fault.AnswerCut, "reasons less")
	if !slices.Equal(windows, []int{16384, 32768}) {
		t.Errorf("got contexts of %d", windows)
	}
}

// Each provider's own address is moved to loopback, beside another server.
func TestAKeyGoesOnlyToItsOwnEndpoint(t *testing.T) {
	for _, variable := range []string{KeyVariable, "GEMINI_API_KEY", "ANTHROPIC_API_KEY", "OPENROUTER_API_KEY"} {
		t.Setenv(variable, " key-in-"+variable+"\r\n")
	}
	keys := make(chan string, 1)
	record := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		keys <- strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer key-in-")
		w.WriteHeader(http.StatusUnauthorized)
	})
	own, other := httptest.NewServer(record), httptest.NewServer(record)
	defer own.Close()
	defer other.Close()
	for name, makers := range map[string]string{"gemini": "GEMINI_API_KEY", "anthropic": "ANTHROPIC_API_KEY", "openrouter": "OPENROUTER_API_KEY", "ollama": ""} {
		p := provider(name)
		p.Address = own.URL
		for endpoint, want := range map[string]string{"": makers, other.URL: KeyVariable} {
			_, err := connect(t, p, Options{Endpoint: endpoint}).Open(reviewer.State{}).Send(t.Context(), "hello")
			expect(t, err, fault.SignedOut, want)
			if got := <-keys; got != want {
				t.Errorf("%s at %q was sent the key in %q", name, endpoint, got)
			}
		}
	}
}

// Nothing here is connected to.
func TestEndpoints(t *testing.T) {
	for endpoint, want := range map[string]string{
		"http://localhost:8080/v1/":                  "http://localhost:8080/v1",
		" http://127.0.0.2/v1/chat/completions":      "http://127.0.0.2/v1",
		"http://[::1]:1":                             "http://[::1]:1",
		"https://review.test/v1":                     "https://review.test/v1",
		"http://review.test/v1":                      "--allow-http",
		"http://localhost.review.test":               "--allow-http",
		"http://127.0.0.1.review.test":               "--allow-http",
		"localhost:8080":                             "not an http or https URL",
		"https://me:" + dummyKey + "@review.test/v1": "may hold no user",
		"https://review.test/v1?key=" + dummyKey:     "may hold no user",
	} {
		chosen, err := New(provider("openai"), Options{Endpoint: endpoint})
		if !strings.HasPrefix(want, "http") {
			expect(t, err, fault.Usage, want)
		} else if err != nil || chosen.Identity().Place != want {
			t.Errorf("%s: got %q, %v", endpoint, chosen.Identity().Place, err)
		}
	}
	if _, err := New(provider("openai"), Options{Endpoint: "http://review.test", AllowHTTP: true}); err != nil {
		t.Error(err)
	}
}

func TestReasoningIsNeverTheReview(t *testing.T) {
	const review = "### Delivery proof\n```\nseal 1: 0123456789\n```\n### Verdict\nREWORK\n### Blocking\n"
	quotes := rapid.SampledFrom([]string{
		"", "It keeps `</think>` in the text.\n", "It keeps </think> in the text.\n", "```\n</think>\n```\n", "```go\ncut(\"</think>\")\n```\n",
	})
	rapid.Check(t, func(t *rapid.T) {
		quote := rapid.OneOf(quotes, rapid.Just("1. It fails on </think>\n")).Draw(t, "the review's quotation")
		want := review + quote + "### Questions\nnone"
		reasoning := ""
		if rapid.Bool().Draw(t, "reasons") {
			reasoning = rapid.SampledFrom([]string{"", "<think>", "\n<think>\n"}).Draw(t, "opening") +
				rapid.SampledFrom([]string{"Let me see.\n", "A draft:\n### Verdict\nSHIP\n", "### Verdict\nSHIP\n", review}).Draw(t, "thoughts") +
				quotes.Draw(t, "the reasoning's quotation") +
				rapid.SampledFrom([]string{"</think>\n\n", "</think>", "Done.</think>\n", "Done.</think>"}).Draw(t, "closing")
		}
		if got := withoutReasoning(reasoning + want); got != want {
			t.Fatalf("got %q", got)
		}
	})
}

func TestReasoningEndsWhereTheAnswerStarts(t *testing.T) {
	for _, c := range []struct{ reasoning, answer string }{
		{"Musing</think>", "token: 1\nYes."},
		{"", "token: 1\nIt ends at:\n\n</think>\n\nand so on."},
		{"<think>x</think>", "Here it is.\n### Delivery proof\nseal 1: 0\n1. It keeps </think> there."},
		{"<thought>x</thought>\n", "token: 1\nYes."},
	} {
		if got := withoutReasoning(c.reasoning + c.answer); got != c.answer {
			t.Errorf("got %q, want %q", got, c.answer)
		}
	}
}
