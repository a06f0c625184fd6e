//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"
)

const forgeToken = "dummy-forge-token"

// A person is an account on a fake forge.
type person struct {
	id     int
	login  string
	access string // "write", "read", or "" for one who is no member
}

var (
	forgeBot        = person{id: 1, login: "github-actions", access: "write"}
	forgeMaintainer = person{id: 2, login: "maintainer", access: "write"}
	forgeReader     = person{id: 3, login: "reader", access: "read"}
	forgeStranger   = person{id: 4, login: "stranger"}
	forgePeople     = []person{forgeBot, forgeMaintainer, forgeReader, forgeStranger}
)

type forgeNote struct {
	id     int
	author person
	body   string
}

type forgeThread struct {
	place    string // "PATH:OLD:NEW", with 0 for a side that was not given; "" if on no line
	notes    []*forgeNote
	resolved bool
}

// A fakeForge is GitHub or GitLab on loopback, with one request: number 7, of the
// remote's branch topic into main. Its pages are tiny, so that every list has several.
type fakeForge struct {
	w      *world
	gitHub bool
	url    string

	mu          sync.Mutex
	viewer      person // whose the token is
	description string
	threads     []*forgeThread
	lastID      int
	writes      int
	// intercept may answer a call itself. If it calls serve, the call takes effect too.
	intercept func(w http.ResponseWriter, r *http.Request, body string, serve func()) bool
}

const forgePage = 2

// onBothForges runs a test against each forge, in a world that shares its findings.
func onBothForges(t *testing.T, test func(t *testing.T, w *world, f *fakeForge), files ...string) {
	t.Parallel()
	for _, name := range []string{"GitHub", "GitLab"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config := []string{".agy-review.toml", "share_findings = true\nfacts = ['facts.md']\n", "facts.md", "The tests pass.\n"}
			w := gateWorld(t, slices.Concat(config, files)...)
			f := &fakeForge{w: w, gitHub: name == "GitHub", viewer: forgeBot, lastID: 3_000_000_000}
			server := httptest.NewServer(f)
			t.Cleanup(server.Close)
			f.url = server.URL
			test(t, w.with(f.env()...), f)
		})
	}
}

func (f *fakeForge) env() []string {
	if f.gitHub {
		return []string{"GITHUB_API_URL=" + f.url + "/api/v3", "GITHUB_REPOSITORY=acme/widgets", "GITHUB_TOKEN=" + forgeToken}
	}
	return []string{"CI_API_V4_URL=" + f.url + "/api/v4", "CI_PROJECT_PATH=acme/widgets", "GITLAB_TOKEN=" + forgeToken}
}

func (f *fakeForge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	body, _ := io.ReadAll(r.Body) // a short one fails the checks below
	if r.Header.Get("Authorization") != "Bearer "+forgeToken {
		http.Error(w, `{"message":"Bad credentials"}`, http.StatusUnauthorized)
		return
	}
	reply := httptest.NewRecorder()
	serve := func() {
		routes := f.gitLabRoutes()
		if f.gitHub {
			routes = f.gitHubRoutes()
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		routes.ServeHTTP(reply, r)
		if err := checkDescribed(r, body, reply); err != nil {
			f.w.t.Errorf("%s %s: %v", r.Method, r.URL, err)
		}
	}
	if f.intercept != nil && f.intercept(w, r, string(body), serve) {
		return
	}
	serve()
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w)
}

// An object is any JSON object of a reply.
type object = map[string]any

func answer(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}

func received[T any](r *http.Request) (value T) {
	_ = json.NewDecoder(r.Body).Decode(&value) // the zero value is refused
	return value
}

// commitOf returns a commit of the remote.
func (f *fakeForge) commitOf(args ...string) string {
	return strings.TrimSpace(f.w.in(f.w.root+"/remote.git").exec("git", args...).stdout)
}

// pageOf returns the page that starts at an index, and where the next starts, or 0.
func pageOf[T any](all []T, from int) (page []T, next int) {
	if from+forgePage < len(all) {
		return all[from : from+forgePage], from + forgePage
	}
	return all[min(from, len(all)):], 0
}

func number(s string) int {
	n, _ := strconv.Atoi(s) // an absent one is 0
	return n
}

func (f *fakeForge) newNote(author person, body string) *forgeNote {
	f.lastID++
	return &forgeNote{id: f.lastID, author: author, body: strings.TrimSpace(body)}
}

// fits refuses a body as GitHub does. GitLab's limit is higher.
func fits(w http.ResponseWriter, body string) bool {
	if body == "" || utf8.RuneCountInString(body) > 65536 {
		answer(w, http.StatusUnprocessableEntity, object{"message": "Validation Failed"})
		return false
	}
	return true
}

func (f *fakeForge) start(w http.ResponseWriter, place, body string) {
	if fits(w, body) {
		f.writes++
		f.threads = append(f.threads, &forgeThread{place: place, notes: []*forgeNote{f.newNote(f.viewer, body)}})
		answer(w, http.StatusCreated, object{})
	}
}

// edit changes a comment, among the threads that are of the right kind. Here GitHub
// lets the viewer edit another's and GitLab does not, so that both answers are met.
func (f *fakeForge) edit(w http.ResponseWriter, r *http.Request, among []*forgeThread) {
	body := received[struct{ Body string }](r).Body
	for _, t := range among {
		note := t.notes[0]
		if note.id == number(r.PathValue("id")) && note.author != f.viewer && !f.gitHub {
			answer(w, http.StatusForbidden, object{"message": "403 Forbidden"})
			return
		}
		if note.id == number(r.PathValue("id")) && fits(w, body) {
			f.writes++
			note.body = strings.TrimSpace(body)
			answer(w, http.StatusOK, object{"id": note.id})
			return
		}
	}
	answer(w, http.StatusNotFound, object{"message": "Not Found"})
}

func (f *fakeForge) selected(keep func(*forgeThread) bool) []*forgeThread {
	return slices.DeleteFunc(slices.Clone(f.threads), func(t *forgeThread) bool { return !keep(t) })
}

// The rest is for the tests, between runs.

func (f *fakeForge) locked(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

// comment starts a thread as someone else.
func (f *fakeForge) comment(author person, place, body string) *forgeThread {
	f.mu.Lock()
	defer f.mu.Unlock()
	t := &forgeThread{place: place, notes: []*forgeNote{f.newNote(author, body)}}
	f.threads = append(f.threads, t)
	return t
}

// reply answers a thread. On GitHub, a comment on no line has no thread to join.
func (f *fakeForge) reply(t *forgeThread, author person, body string) {
	if f.gitHub && t.place == "" {
		f.comment(author, "", body)
		return
	}
	f.locked(func() { t.notes = append(t.notes, f.newNote(author, body)) })
}

// ours returns the threads that the bot started on lines.
func (f *fakeForge) ours() []*forgeThread {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.selected(func(t *forgeThread) bool { return t.place != "" && t.notes[0].author == forgeBot })
}

// standing lists the bot's threads as "PATH:OLD:NEW open" or "... resolved".
func (f *fakeForge) standing() string {
	var all []string
	for _, t := range f.ours() {
		all = append(all, t.place+map[bool]string{false: " open", true: " resolved"}[t.resolved])
	}
	return strings.Join(all, ", ")
}

// summary returns the bot's one comment on no line.
func (f *fakeForge) summary() *forgeThread {
	f.w.t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	found := f.selected(func(t *forgeThread) bool { return t.place == "" && t.notes[0].author == forgeBot })
	if len(found) != 1 {
		f.w.t.Fatalf("%d summaries", len(found))
	}
	return found[0]
}

func (f *fakeForge) written() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.writes
}

func (t *forgeThread) body() string { return t.notes[0].body }
