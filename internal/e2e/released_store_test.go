//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/result"
)

// These tests open what the release stored. See testdata/released/README.md.

func releasedPath(name string) string {
	return filepath.Join(projectRoot, "testdata", "released", name)
}

// releasedClone returns a clone, with every branch and no store, of the remote that the release pushed to.
func releasedClone(t *testing.T) *world {
	t.Helper()
	w := emptyWorld(t)
	w.git("clone", "-q", "--mirror", releasedPath("remote.bundle"), "../remote.git")
	w.sh(`git remote add origin ../remote.git
		git fetch -q --update-head-ok origin 'refs/heads/*:refs/heads/*'
		git reset -q --hard`)
	return w
}

// releasedWorld returns the repository and the home as the release left them.
func releasedWorld(t *testing.T) *world {
	t.Helper()
	w := releasedClone(t)
	w.restoreReleased("store", ".git/agy-review")
	w.restoreReleased("standin", w.root+"/home/.gemini/standin")
	return w
}

// readReleased returns a recorded file, as if it had been recorded in this world.
func (w *world) readReleased(name string) string {
	w.t.Helper()
	return strings.ReplaceAll(w.read(releasedPath(name)), "$ROOT", w.root)
}

func (w *world) restoreReleased(from, to string) {
	w.t.Helper()
	err := fs.WalkDir(os.DirFS(releasedPath(from)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			w.write(filepath.Join(to, name), w.readReleased(filepath.Join(from, name)))
		}
		return err
	})
	must(w.t, err)
}

// releasedResult returns a result that the release printed.
func (w *world) releasedResult(name string) result.Result {
	w.t.Helper()
	var res result.Result
	must(w.t, json.Unmarshal([]byte(w.readReleased("printed/"+name+".json")), &res))
	return res
}

// printsAsReleased checks that JSON holds every value that the release printed,
// except under the keys that are only wording. It may hold more.
func (w *world) printsAsReleased(name, printed string, wording ...string) {
	w.t.Helper()
	got := jsonValues(w.t, printed)
	for path, want := range jsonValues(w.t, w.readReleased("printed/"+name+".json")) {
		key := path[strings.LastIndex(path, ".")+1:]
		key, _, _ = strings.Cut(key, "[")
		if got[path] != want && !slices.Contains(wording, key) {
			w.t.Errorf("%s: %s is %+v, and the release printed %+v", name, path, got[path], want)
		}
	}
}

// A jsonValue is a value's type and its text. An array's text is its length.
type jsonValue struct{ kind, text string }

// jsonValues returns every value of a document, by paths such as "files[0].path".
func jsonValues(t testing.TB, document string) map[string]jsonValue {
	t.Helper()
	var root any
	must(t, json.Unmarshal([]byte(document), &root))
	values := make(map[string]jsonValue)
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			values[path] = jsonValue{kind: "object"}
			for key, field := range value {
				walk(strings.TrimPrefix(path+"."+key, "."), field)
			}
		case []any:
			values[path] = jsonValue{kind: "array", text: fmt.Sprint(len(value))}
			for i, item := range value {
				walk(fmt.Sprintf("%s[%d]", path, i), item)
			}
		case string:
			values[path] = jsonValue{kind: "string", text: value}
		case float64:
			values[path] = jsonValue{kind: "number", text: fmt.Sprint(value)}
		case bool:
			values[path] = jsonValue{kind: "boolean", text: fmt.Sprint(value)}
		}
	}
	walk("", root)
	return values
}

// sentSoFar returns all the turns that the stand-in has been sent, as one text.
func (w *world) sentSoFar() string {
	var sent strings.Builder
	for _, turn := range w.turns() {
		sent.WriteString(turn.Message)
	}
	return sent.String()
}

func TestReleasedReviewsOpenWhole(t *testing.T) {
	t.Parallel()
	w := releasedWorld(t)
	list := w.run(0, "receipts", "list", "--json")
	w.printsAsReleased("list", list.stdout)
	equal(t, "remarks on the list", list.stderr, "")

	table := w.run(0, "receipts", "list").stdout
	receipts := w.receipts()
	equal(t, "receipts", len(receipts), 15)
	for _, path := range receipts {
		id := strings.TrimSuffix(filepath.Base(path), ".json")
		contains(t, table, id)
		w.printsAsReleased("show-"+id, w.run(0, "receipts", "show", id, "--json").stdout, "notes")
	}

	w.git("switch", "-q", "signed")
	equal(t, "the latest review", w.json(0, "receipts", "show").Receipt.ID, w.releasedResult("signed").Receipt.ID)
}

func TestReleasedReviewsShowInEveryFormat(t *testing.T) {
	t.Parallel()
	w := releasedWorld(t)
	for _, name := range []string{"inline", "rework", "plan"} {
		stored := w.releasedResult(name)
		if len(stored.Findings) == 0 {
			t.Fatalf("the review %s has no findings to show", name)
		}
		for _, format := range []string{"text", "markdown", "json", "sarif", "rdjson", "github"} {
			shown := w.run(0, "receipts", "show", stored.Receipt.ID, "--format", format).stdout
			for _, finding := range stored.Findings {
				_, afterPlace, _ := strings.Cut(finding.Text, " ")
				contains(t, shown, finding.Path, afterPlace)
			}
		}
	}
}

func TestReleasedReviewOutsideARepositoryOpens(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t).in("..")
	// A new review shows where this system keeps the user's store.
	fresh := w.fed("A plan.").json(0, "plan", "-", "--facts", "It is new.")
	store := filepath.Dir(filepath.Dir(fresh.Receipt.Path))
	equal(t, "the store", strings.HasSuffix(store, "/agy-review/store"), true)
	must(t, os.RemoveAll(store))
	w.restoreReleased("user-store", store)
	w.printsAsReleased("outside", w.run(0, "receipts", "show", "--json").stdout, "notes", "path")
}

// gatesAsReleased checks that the gate judges a branch as the release did.
func (w *world) gatesAsReleased(exit int, base, head string, flags ...string) {
	w.t.Helper()
	args := slices.Concat([]string{"gate", "--json", "--base", base, "--head", head}, flags)
	w.printsAsReleased("gate-"+head, w.run(exit, args...).stdout, "range", "why", "remedy", "notes", "message", "hint")
}

func TestReleasedReceiptsGateAlike(t *testing.T) {
	t.Parallel()
	w := releasedWorld(t)
	for _, head := range []string{"inline", "fed", "split", "rounds", "detached", "exported"} {
		w.gatesAsReleased(0, "main", head)
	}
	for _, head := range []string{"rework", "ungrounded", "probe", "failed"} {
		w.gatesAsReleased(1, "main", head)
	}
	w.gatesAsReleased(0, "later", "rebased")
}

func TestReleasedSignatureHolds(t *testing.T) {
	t.Parallel()
	gateKey(t, "nobody") // skips without ssh-keygen
	w := releasedWorld(t)
	w.gatesAsReleased(0, "strict", "signed")
	must(t, os.Remove(w.releasedResult("signed").Receipt.Path+".sig"))
	w.gate(1, "--base", "strict", "--head", "signed")

	releasedClone(t).gatesAsReleased(0, "strict", "signed", "--fetch")
}

func TestReleasedReceiptsTravel(t *testing.T) {
	t.Parallel()
	w := releasedClone(t)
	w.gatesAsReleased(0, "main", "exported")
	w.gate(1, "--base", "main", "--head", "split")
	w.gatesAsReleased(0, "main", "split", "--receipts", releasedPath("store/receipts"))

	w.run(0, "receipts", "fetch")
	fetched := w.receipts()
	equal(t, "fetched receipts", len(fetched), 11)
	for _, path := range fetched {
		equal(t, "a fetched receipt", w.read(path), w.readReleased("store/receipts/"+filepath.Base(path)))
	}
	w.gatesAsReleased(0, "main", "split")
	w.gatesAsReleased(0, "main", "rounds")
	w.gatesAsReleased(1, "main", "rework")
	equal(t, "the verdict of a receipt alone", w.json(0, "receipts", "show", w.releasedResult("rework").Receipt.ID).Verdict, contract.Rework)
}

func TestReleasedReworkHasANextRound(t *testing.T) {
	t.Parallel()
	for _, by := range []string{"id", "last"} {
		t.Run(by, func(t *testing.T) {
			t.Parallel()
			w := releasedWorld(t)
			earlier := w.releasedResult("rework")
			after := "last"
			if by == "id" {
				after = earlier.Receipt.ID
			}
			w.git("switch", "-q", "rework")
			w.write("rework.go", strings.Replace(w.read("rework.go"), "wrong1", "right1", 1))
			w.commit("Mend it")

			next := w.json(0, "code", "--after", after)
			equal(t, "verdict", next.Verdict, contract.Ship)
			equal(t, "files", captureFiles(next), "rework.go")
			if len(next.Resolved) != len(earlier.Findings) {
				t.Fatalf("want %+v resolved, got %+v", earlier.Findings, next.Resolved)
			}
			for i, finding := range earlier.Findings {
				equal(t, "a resolved finding", next.Resolved[i].Text, finding.Text)
				contains(t, w.sentSoFar(), finding.Text)
			}
			// The facts, the decision, the focus and the attached file are all kept.
			contains(t, w.sentSoFar(), "The tests pass.", "The format is settled.", "overflow", "var helper30 =")
			w.gate(0, "--base", "main")
		})
	}
}

func TestReleasedRoundsGoOn(t *testing.T) {
	t.Parallel()
	w := releasedWorld(t)
	w.git("switch", "-q", "rounds")
	w.appendTo("rounds.go", "var third = 3\n")
	equal(t, "files", captureFiles(w.json(0, "code", "--after", "last")), "rounds.go")
	contains(t, w.sentSoFar(), "The tests pass.", "It stays a variable.", "+var wrong1 =")
	lacks(t, w.sentSoFar(), "The format is settled.")
}

func TestReleasedConversationsGoOn(t *testing.T) {
	t.Parallel()
	w := releasedWorld(t)
	w.git("switch", "-q", "signed")
	equal(t, "the latest conversation", w.json(0, "ask", "Why?").ConversationID, w.releasedResult("signed").ConversationID)

	w.git("switch", "-q", "inline")
	id := w.releasedResult("inline").ConversationID
	answer := w.json(0, "ask", "--conversation", id, "And why that?")
	equal(t, "conversation", answer.ConversationID, id)
	contains(t, answer.Answer, "has no opinion")
	contains(t, strings.Join(w.turns()[1].Args, " "), id, "standin-high", "--effort high")

	w.fails(fault.ConversationRetired, "ask", "--conversation", w.releasedResult("fed").ConversationID, "Why?")
}

func TestReleasedJobsGiveTheirResults(t *testing.T) {
	t.Parallel()
	w := releasedWorld(t)
	w.printsAsReleased("detached", w.run(0, "wait", w.releasedResult("detached").ID, "--json").stdout, "notes")

	failed := w.releasedResult("failed")
	w.printsAsReleased("failed", w.run(4, "wait", failed.ID, "--json").stdout, "notes")
	_, answer, _ := strings.Cut(failed.Error.Hint, "the answer is in ")
	contains(t, w.read(answer), "var failed1 =")
}

func TestReleasedRepositoryConfigApplies(t *testing.T) {
	t.Parallel()
	w := releasedClone(t)
	w.git("switch", "-q", "signed")
	equal(t, "the committed config", w.read(".agy-review.toml"), w.readReleased("repository.toml"))
	res := w.json(0, "code", "--base", "strict", "--sign=false")
	equal(t, "files", captureFiles(res), captureFiles(w.releasedResult("signed")))
	contains(t, w.sentSoFar(), "Every caller holds the lock.")
	contains(t, w.read(res.Receipt.Path), `"model":"standin-high"`, `"effort":"high"`)
}

func TestReleasedUserConfigApplies(t *testing.T) {
	t.Parallel()
	w := gateWorld(t)
	w = w.with("XDG_CONFIG_HOME=" + w.root + "/config")
	w.write(w.root+"/config/agy-review/config.toml", w.readReleased("user.toml"))
	w.write("long.go", distinctLines("long", 30_000))
	w.write("notes.draft", "Not for the model.\n")
	res := w.review()
	equal(t, "delivery", res.Delivery.Mode, "fed")
	lacks(t, w.sentSoFar(), "Not for the model.")
	contains(t, w.read(res.Receipt.Path), `"model":"standin-low"`, `"effort":"low"`, `"seal_bytes":4096`)
	w.run(0, "receipts", "push")
	contains(t, w.git("ls-remote", "origin"), "refs/mine/agy-receipts/"+res.Receipt.ID)
}
