//go:build unix

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/ledger"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/receipt"
)

const (
	recordsDir = ".git/agy-review/records/"
	sharing    = "share_findings = true\n"
)

// recordsMade returns a world whose store has only a receipt of its committed change,
// with both records. If it blocks, it is a REWORK with one blocker.
func recordsMade(t *testing.T, config string, blocks bool) (*world, store.Stored) {
	t.Helper()
	w := gateWorld(t, ".agy-review.toml", config)
	w.gateEdit()
	r := w.gateReviewed()
	w.sh("rm -r .git/agy-review; git commit -qam edit; git push -q origin topic")
	var l ledger.Ledger
	if blocks {
		r.Verdict = "REWORK"
		l.Blockers = []ledger.Blocker{{ID: "0123456789ab", File: r.Files[0], Line: 7}}
	}
	return w, w.recordsSave(r, l)
}

// recordsSave stores a receipt with a ledger, and with findings.
func (w *world) recordsSave(r receipt.Receipt, l ledger.Ledger) store.Stored {
	w.t.Helper()
	finding := result.Finding{Severity: result.Blocking, Text: "the words of a finding", Citation: result.None}
	ledgerFile, findingsFile, err := ledger.Write(l, ledger.Findings{Findings: []result.Finding{finding}})
	must(w.t, err)
	return w.recordsBind(store.Stored{Receipt: r, Ledger: ledgerFile, Findings: findingsFile})
}

func (w *world) recordsBind(s store.Stored) store.Stored {
	w.t.Helper()
	var err error
	s.Digests.Answer = receipt.Digest(string(s.Ledger))
	s.Data, err = json.Marshal(s.Receipt)
	must(w.t, err)
	must(w.t, store.In(w.path(".git")).Save(s))
	return s
}

// recordsOnRemote lists the files of a receipt's ref, with ID for its id.
func (w *world) recordsOnRemote(remote, id string) string {
	w.t.Helper()
	names := w.git("-C", filepath.Join(w.root, remote), "ls-tree", "--name-only", "refs/agy-review/"+id)
	return strings.Join(strings.Fields(strings.ReplaceAll(names, id, "ID")), " ")
}

// recordsIn lists the files of a directory, with ID for an id.
func (w *world) recordsIn(dir, id string) string {
	entries, _ := os.ReadDir(w.path(dir)) // it need not exist
	var names []string
	for _, e := range entries {
		names = append(names, strings.ReplaceAll(e.Name(), id, "ID"))
	}
	return strings.Join(names, " ")
}

// recordsReplace makes a receipt's ref hold other files.
func (w *world) recordsReplace(s store.Stored) {
	w.t.Helper()
	dir := w.t.TempDir()
	must(w.t, s.WriteInto(dir))
	w.in(dir).sh("git init -q; git add .; git commit -qm x; git push -qf " + w.root + "/remote.git HEAD:refs/agy-review/" + s.ID)
}

func TestRecordsLeaveOnlyAsAllowed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		config  string
		blocks  bool
		records string
	}{
		"a pass":          {},
		"a REWORK":        {blocks: true, records: " ID.json.ledger"},
		"a shared pass":   {config: sharing, records: " ID.json.findings ID.json.ledger"},
		"a shared REWORK": {config: sharing, blocks: true, records: " ID.json.findings ID.json.ledger"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, s := recordsMade(t, c.config, c.blocks)
			contains(t, w.run(0, "receipts", "push").stdout, "pushed 1 receipt")
			contains(t, w.run(0, "receipts", "push").stdout, "pushed 0 receipts")
			equal(t, "on the remote", w.recordsOnRemote("remote.git", s.ID), "ID.json"+c.records)

			clone := w.gateClone()
			contains(t, clone.run(0, "receipts", "fetch").stdout, "fetched 1 receipt")
			contains(t, clone.run(0, "receipts", "fetch").stdout, "fetched 0 receipts")
			equal(t, "fetched", clone.recordsIn(recordsDir, s.ID), strings.TrimSpace(c.records))

			w.run(0, "receipts", "export")
			equal(t, "exported", w.recordsIn(store.ExportDir, s.ID), "ID.json"+c.records)
			w.sh("rm -r .git/agy-review; git add .; git commit -qm receipts")
			exit := 0
			if c.blocks {
				exit = 1
			}
			g := w.gate(exit)
			equal(t, "files in the change", len(g.Files), 1)
			lacks(t, gateSaid(g), "skipped")
		})
	}
}

func TestRecordsAreMadeUpLater(t *testing.T) {
	t.Parallel()
	w, s := recordsMade(t, "", true)
	w.run(0, "receipts", "push")
	teammate := w.gateClone()
	teammate.write(gateStore+"/"+s.FileName(), string(s.Data)) // as an older program fetches
	contains(t, teammate.run(0, "receipts", "push").stdout, "pushed 0 receipts")

	w.write(".agy-review.toml", sharing)
	w.commit("share")
	contains(t, w.run(0, "receipts", "push").stdout, "pushed 1 receipt")
	const whole = "ID.json ID.json.findings ID.json.ledger"
	equal(t, "once shared", w.recordsOnRemote("remote.git", s.ID), whole)

	// A new signature, from a clone that has no records, leaves them there.
	teammate.write(gateStore+"/"+s.FileName()+".sig", "signature")
	teammate.write(".git/agy-review/reviews/"+s.FileName(), "{}")
	contains(t, teammate.run(0, "receipts", "push").stdout, "pushed 1 receipt")
	contains(t, teammate.run(0, "receipts", "push").stdout, "pushed 0 receipts")
	contains(t, w.run(0, "receipts", "push").stdout, "pushed 0 receipts")
	equal(t, "once signed", w.recordsOnRemote("remote.git", s.ID), whole+" ID.json.sig")

	contains(t, teammate.run(0, "receipts", "fetch").stdout, "fetched 1 receipt")
	equal(t, "findings", teammate.read(recordsDir+s.FileName()+".findings"), string(s.Findings))
	w.git("init", "-q", "--bare", "../public.git")
	teammate.run(0, "receipts", "push", "--remote", w.root+"/public.git")
	equal(t, "from a clone that does not share", w.recordsOnRemote("public.git", s.ID), "ID.json ID.json.ledger ID.json.sig")
}

func TestRecordsThatWereAlteredAreRefused(t *testing.T) {
	t.Parallel()
	for suffix, c := range map[string]struct {
		alter func(*store.Stored)
		kept  string
	}{
		".ledger":   {alter: func(s *store.Stored) { s.Ledger = []byte(`{"schema":1}`) }},
		".findings": {alter: func(s *store.Stored) { s.Findings = []byte(`{"schema":1}`) }, kept: "ID.json.ledger"},
	} {
		t.Run(suffix, func(t *testing.T) {
			t.Parallel()
			w, good := recordsMade(t, sharing, true)
			bad := good
			c.alter(&bad)
			w.recordsReplace(bad)
			note := good.FileName() + suffix + ": it is not the one that its receipt names"

			ci := w.gateClone("-b", "topic")
			g := ci.gate(1, "--fetch", "--base", "origin/main")
			equal(t, "failing", gateFailing(g), "a.go vetoed")
			contains(t, gateSaid(g), note)
			equal(t, "stored", ci.recordsIn(recordsDir, good.ID), c.kept)

			contains(t, w.run(0, "receipts", "fetch").stderr, note)
			equal(t, "the good ledger", w.read(recordsDir+good.FileName()+".ledger"), string(good.Ledger))
			equal(t, "the good findings", w.read(recordsDir+good.FileName()+".findings"), string(good.Findings))
			contains(t, w.run(0, "receipts", "push").stdout, "pushed 1 receipt")
			lacks(t, gateSaid(ci.gate(1, "--fetch", "--base", "origin/main")), note)

			must(t, bad.WriteInto(w.path(store.ExportDir)))
			w.sh("rm -r .git/agy-review; git add .; git commit -qm receipts")
			g = w.gate(1)
			contains(t, gateFailing(g), good.FileName()+suffix+" never-reviewed", "a.go vetoed")
			contains(t, gateSaid(g), note)
		})
	}
}

func TestRecordsWithNoReceiptArePartOfTheChange(t *testing.T) {
	t.Parallel()
	w, s := recordsMade(t, sharing, false)
	w.run(0, "receipts", "export")
	w.sh("rm " + store.ExportDir + "/*.json")
	path := store.ExportDir + "/" + s.FileName()
	equal(t, "failing", gateFailing(w.gate(1)), path+".findings never-reviewed, "+path+".ledger never-reviewed")

	// Deleting all three is no change.
	w.run(0, "receipts", "export")
	w.sh("git add .; git commit -qm receipts; git push -q origin topic:main; git rm -qr .agy-review")
	equal(t, "files in the change", len(w.gate(0).Files), 0)
}

func TestGateFailsOnWhatIsTooNew(t *testing.T) {
	t.Parallel()
	for name, renew := range map[string]func(*store.Stored){
		".json":        func(s *store.Stored) { s.Schema = 2 },
		".json.ledger": func(s *store.Stored) { s.Ledger = []byte(`{"schema":2}`) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, s := recordsMade(t, "", false)
			w.run(0, "receipts", "push")
			w.write("../artifacts/other.json", `{"schema":2}`)
			w.gate(0, "--receipts", "../artifacts")
			s = store.Stored{Receipt: s.Receipt}
			s.ID = store.NewID()
			renew(&s)
			elsewhere := w.gateClone("-b", "topic")
			s = elsewhere.recordsBind(s)
			fails := func(w *world, args ...string) {
				t.Helper()
				e := w.gate(1, append(args, "--base", "origin/main")...).Error
				equal(t, "code", e.Code, fault.GateFailed)
				contains(t, e.Message, s.ID+name)
				contains(t, e.Hint, "upgrade")
			}
			fails(elsewhere)

			must(t, s.WriteInto(w.path("../artifacts")))
			fails(w, "--receipts", "../artifacts")
			must(t, s.WriteInto(w.path(store.ExportDir)))
			fails(w)
			w.sh("rm -r .agy-review")

			w.recordsReplace(s)
			fails(w.gateClone("-b", "topic"), "--fetch")
			w.run(0, "receipts", "fetch")
			fails(w)
			contains(t, w.run(0, "receipts", "prune", "--older-than", "1ms").stdout, "pruned 2 receipts")
			equal(t, "left", w.recordsIn(gateStore, s.ID)+w.recordsIn(recordsDir, s.ID), "")
		})
	}
}

func TestRecordsStayAsLongAsTheirReceipt(t *testing.T) {
	t.Parallel()
	w, s := recordsMade(t, "", true)
	w.write(".git/agy-review/lines/old.json", "{}")
	w.sh("find .git/agy-review -type f -exec touch -t 200101010000 {} +")
	w.write(".git/agy-review/lines/new.json", "{}")
	old := s.Receipt
	old.ID = store.NewID()
	old.Time = time.Now().AddDate(-1, 0, 0)
	w.recordsSave(old, ledger.Ledger{})
	contains(t, w.run(0, "receipts", "prune").stdout, "pruned 1 receipt")
	equal(t, "records", w.recordsIn(recordsDir, s.ID), "ID.json.findings ID.json.ledger")
	equal(t, "lines", w.recordsIn(".git/agy-review/lines", s.ID), "new.json")
}

func TestReceiptsPruneLeavesARunningReview(t *testing.T) {
	t.Parallel()
	w := gateWorld(t)
	w.gateEdit()
	held, release := detachHeld(w)
	id := strings.TrimSpace(held.run(0, "code", "--facts", "The tests pass.", "--detach").stdout)
	detachTurn(w, 1)
	w.sh("find .git/agy-review -type f -exec touch -t 200101010000 {} +")
	w.run(0, "receipts", "prune", "--older-than", "1s")
	w.run(fault.ExitRunning, "wait", id, "--for", "0s")
	release()
	w.json(0, "wait", id)
	w.gate(0)
}

func TestReceiptsGoToEveryPushURL(t *testing.T) {
	t.Parallel()
	w, s := recordsMade(t, "", false)
	w.run(0, "receipts", "push")
	w.sh(`git init -q --bare ../mirror.git
		for name in remote missing mirror; do git remote set-url --add --push origin "$(cd ..; pwd)/$name.git"; done`)
	contains(t, w.run(fault.ExitLocal, "receipts", "push").stderr, "missing.git")
	equal(t, "on the mirror", w.recordsOnRemote("mirror.git", s.ID), "ID.json")

	w.git("remote", "set-url", "--delete", "--push", "origin", "missing")
	contains(t, w.run(0, "receipts", "prune", "--older-than", "1ms", "--remote", "origin").stdout, "pruned 1 receipt on origin")
	lacks(t, w.git("ls-remote", "../mirror.git")+w.git("ls-remote", "origin"), s.ID)
}

func TestReceiptsExportPrintsACommandThatCommitsIgnoredFiles(t *testing.T) {
	t.Parallel()
	w := gateWorld(t, ".gitignore", "*.json\n")
	w.gateEdit()
	w.review()
	w.commit("edit")
	_, command, _ := strings.Cut(w.run(0, "receipts", "export").stderr, "commit them with: ")
	w.sh(command + "rm -r .git/agy-review")
	w.gate(0, "--head", "HEAD")
}

func TestReceiptsExportFollowsBlockersAndLeavesOtherWork(t *testing.T) {
	t.Parallel()
	w := gateWorld(t)
	review := func(script string) receipt.Receipt {
		w.sh("git checkout -q .; " + script)
		return w.gateReviewed()
	}
	private := review("echo private >>a.go; echo private >>b.go")
	first := review("echo wrong >>a.go")
	second := review("echo mended >>b.go")
	last := review("echo right >>a.go")
	first.Verdict = "REWORK"
	w.recordsSave(first, ledger.Ledger{Blockers: []ledger.Blocker{{ID: "1", File: first.Files[0]}}})
	w.recordsSave(second, ledger.Ledger{Closed: []ledger.Closing{{ID: "1", Of: []string{first.ID}}}})

	w.run(0, "receipts", "export")
	exported := w.recordsIn(store.ExportDir, "none")
	contains(t, exported, first.ID+".json.ledger", second.ID+".json.ledger", last.ID)
	lacks(t, exported, private.ID)
}

func TestInitSharesFindingsAndSaysSo(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	contains(t, w.run(0, "init").stderr, "share_findings", "anyone who can read the repository")
	contains(t, w.read(".agy-review.toml"), "\n"+sharing)
}
