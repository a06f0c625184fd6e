//go:build unix

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/hook"
)

// hookWorld is a gateWorld with the hook installed.
func hookWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	w := gateWorld(t)
	w.installHook(hook.Script)
	return w
}

func (w *world) installHook(script string) {
	w.t.Helper()
	w.write(".git/hooks/pre-push", script)
	must(w.t, os.Chmod(w.path(".git/hooks/pre-push"), 0o755))
}

// push returns all that git push printed.
func (w *world) push(exit int, args ...string) string {
	w.t.Helper()
	o := w.expect(exit, "git", append([]string{"push"}, args...)...)
	return o.stdout + o.stderr
}

// commitLine adds a line to a file, and commits it.
func (w *world) commitLine(name, line string) {
	w.t.Helper()
	w.sh("echo '" + line + "' >>" + name + "; git add " + name + "; git commit -qm edit")
}

// reviewBranch reviews all of the checked-out branch, and returns the receipt's id.
func (w *world) reviewBranch() string {
	w.t.Helper()
	return w.review("--base", "origin/main").Receipt.ID
}

// hookRemedy returns the command in the hook's hint.
func hookRemedy(t *testing.T, printed string) string {
	t.Helper()
	_, rest, found := strings.Cut(printed, "run: ")
	if !found {
		t.Fatalf("no remedy in:\n%s", printed)
	}
	remedy, _, _ := strings.Cut(rest, "\n")
	return remedy
}

func TestHookHintFollowsTheBranch(t *testing.T) {
	w := hookWorld(t)
	w.commitLine("a.go", "// faulty")
	remedy := hookRemedy(t, w.push(1, "origin", "HEAD"))
	lacks(t, remedy, w.git("rev-parse", "--short", "HEAD"))
	w.commitLine("a.go", "// mended")
	w.sh(remedy)
	contains(t, w.turns()[0].Message, "// mended")
	contains(t, w.push(0, "origin", "topic"), "pushed 1 receipt")
	w.gateClone("--branch", "topic").gate(0, "--fetch")

	// What is no branch can only be named by its id, and a tag does not hide a branch.
	w.commitLine("a.go", "// more")
	loose := w.git("commit-tree", "-p", "HEAD", "-m", "loose", "HEAD^{tree}")
	contains(t, hookRemedy(t, w.push(1, "origin", loose+":refs/heads/other")), loose)
	w.git("tag", "topic", "main")
	contains(t, hookRemedy(t, w.push(1, "origin", "refs/heads/topic")), "refs/heads/topic")
}

func TestHookPublishesOnlyThePushedWork(t *testing.T) {
	w := hookWorld(t)
	w.git("switch", "-qc", "same-file")
	w.commitLine("a.go", "// private")
	private := []string{w.reviewBranch(), w.saying(rework).review("--base", "origin/main", "--fresh").Receipt.ID}

	w.git("switch", "-q", "topic")
	w.gateEdit()
	w.commit("edit")
	own := w.reviewBranch()
	w.git("switch", "-qc", "on-top")
	w.commitLine("acquisition.go", "// private")
	private = append(private, w.reviewBranch())

	w.push(0, "origin", "topic")
	published := w.git("ls-remote", "origin")
	contains(t, published, own)
	lacks(t, published, private...)
	w.gateClone("--branch", "topic").gate(0, "--fetch")
}

func TestHookPublishesAllThatCINeeds(t *testing.T) {
	w := hookWorld(t)
	// A chain through a version that is never committed, with a stray file in it.
	w.gateEdit()
	w.write("test.log", "stray\n")
	w.review()
	w.sh("rm test.log; git commit -qam draft")
	w.appendTo("a.go", "// second\n")
	w.review()
	w.sh("git commit -qa --amend -m whole")
	w.push(0, "origin", "topic")
	w.gateClone("--branch", "topic").gate(0, "--fetch")

	// A gate on the push needs the last step, though the whole branch has a review too.
	before := w.git("rev-parse", "HEAD")
	w.appendTo("a.go", "// third\n")
	w.write("test.log", "stray\n")
	w.review()
	w.sh("rm test.log; git commit -qam third")
	w.reviewBranch()
	w.push(0, "origin", "topic")
	w.gateClone("--branch", "topic").gate(0, "--fetch", "--base", before)
}

func TestHookWarnsOfADraft(t *testing.T) {
	w := hookWorld(t)
	w.gateEdit()
	w.commit("draft")
	vetoing := w.saying(rework).reviewBranch()
	contains(t, w.push(1, "origin", "topic"), "agy-review.hook=warn")
	lacks(t, w.git("ls-remote", "origin"), "topic", vetoing)

	contains(t, w.expect(0, "git", "-c", "agy-review.hook=warn", "push", "origin", "topic").stderr, "warning: the gate failed")
	equal(t, "in CI", gateFailing(w.gateClone("--branch", "topic").gate(1, "--fetch")), "a.go vetoed")

	w.sh("git config branch.topic.agyReviewHook warn; git branch -m backup")
	w.push(0, "origin", "backup")
	w.push(1, "origin", "backup:main")
	w.git("config", "branch.backup.agyReviewHook", "sometimes")
	contains(t, w.push(1, "origin", "backup:again"), "set it to warn or refuse")
}

func TestHookFetchesBeforeAskingForAReview(t *testing.T) {
	w := hookWorld(t)
	w.commitLine("a.go", "// theirs")
	w.reviewBranch()
	w.push(0, "origin", "topic")

	mate := w.gateClone("--branch", "topic")
	mate.installHook(hook.Script)
	mate.commitLine("b.go", "// mine")
	mate.review("--commit", "HEAD")
	mate.sh(`git config remote.origin.pushurl "$(git remote get-url origin)"; git config remote.origin.url ../gone.git`)
	contains(t, mate.push(1, "origin", "topic"), "could not look for a teammate's receipts", "the gate failed")
	mate.sh(`git config remote.origin.url "$(git config remote.origin.pushurl)"`)
	mate.push(0, "origin", "topic")
	equal(t, "turns", len(w.turns()), 2)
}

func TestHookOnARemoteThatRefusesOurRefs(t *testing.T) {
	w := hookWorld(t)
	w.in("../remote.git").git("config", "receive.hideRefs", "refs/agy-review")
	w.commitLine("a.go", "// one")
	w.reviewBranch()
	contains(t, w.push(1, "origin", "topic"), "agy-review receipts export --base origin/main")
	w.run(0, "receipts", "export")
	w.push(1, "origin", "topic")
	w.commit("receipts")
	contains(t, w.push(0, "origin", "topic"), "committed are enough")
	w.gateClone("--branch", "topic").gate(0, "--fetch")

	w.commitLine("a.go", "// two")
	w.reviewBranch()
	contains(t, w.push(1, "origin", "topic"), "receipts export")
}

func TestHookOnAStackedBranch(t *testing.T) {
	w := hookWorld(t)
	w.commitLine("a.go", "// unreviewed")
	w.git("switch", "-qc", "second")
	w.commitLine("b.go", "// reviewed")
	w.review("--commit", "HEAD")
	contains(t, w.push(1, "origin", "second"), "agy-review hook base")
	w.with("AGY_REVIEW_BASE=topic").push(0, "origin", "second:once")

	for _, useless := range []string{"second", "HEAD~", "nowhere"} {
		w.run(2, "hook", "base", useless)
	}
	equal(t, "answer", w.run(0, "hook", "base", "topic").stdout, "second is gated against topic\n")
	w.git("branch", "-m", "part-2")
	w.push(0, "origin", "part-2")
	w.gate(0)
	w.push(1, "origin", "part-2:main")
	w.push(1, "origin", "HEAD:refs/for/main")
	w.gateOnGitHub("{}").gate(1)

	w.git("switch", "-q", "main")
	w.gate(0, "--head", "part-2")
	w.sh("git switch -q part-2; git branch -qD topic")
	lost := w.gate(2).Error
	equal(t, "code", lost.Code, fault.NoBase)
	contains(t, lost.Hint, "hook base --unset")
	w.run(0, "hook", "base", "--unset")
	w.gate(1)
}

func TestHookGatesARequestToMerge(t *testing.T) {
	w := hookWorld(t)
	w.commitLine("r.go", "// released")
	w.push(0, "--no-verify", "origin", "HEAD:refs/heads/release/1")
	w.commitLine("a.go", "// offered")
	contains(t, w.push(1, "origin", "HEAD:refs/for/release/1"), "a.go")
	w.review("--commit", "HEAD")
	contains(t, w.push(1, "origin", "HEAD:refs/for/main"), "r.go")
	w.push(0, "origin", "HEAD:refs/for/release/1%topic=x")
	w.push(0, "origin", "HEAD:refs/for/release/1/my-topic")
	contains(t, w.push(1, "origin", "HEAD:refs/for/unknown"), "lacks the remote's branch unknown")
}

func TestHookOnSeveralRefs(t *testing.T) {
	w := hookWorld(t)
	w.commitLine("a.go", "// good")
	good := w.reviewBranch()
	w.sh("git switch -qc one main; echo x >one.go; git add .; git commit -qm x; git tag v1")
	w.sh("git switch -qc two main; echo x >two.go; git add .; git commit -qm x")
	refused := w.push(1, "origin", "one", "topic", "two")
	contains(t, refused, "--head one", "--head two")
	w.push(0, "origin", "v1")
	lacks(t, w.git("ls-remote", "origin"), good, "topic")
}

func TestHookOnAPushByURL(t *testing.T) {
	w := hookWorld(t)
	url := w.git("remote", "get-url", "origin")
	w.git("switch", "-q", "main")
	w.commitLine("a.go", "// slipped in")
	w.push(1, url, "main")
	w.push(0, "--no-verify", url, "main")

	// origin/main is behind, but only what the remote lacks is gated.
	w.commitLine("b.go", "// reviewed")
	id := w.review("--commit", "HEAD").Receipt.ID
	w.push(0, url, "main")
	contains(t, w.git("ls-remote", "origin"), id)

	// With no remote at all, the base comes from the URL.
	w.git("remote", "remove", "origin")
	w.commitLine("b.go", "// unreviewed")
	contains(t, w.push(1, url, "main"), "the gate failed on 1 of 1 file")
}

func TestHookPublishesToEachPushURL(t *testing.T) {
	w := hookWorld(t)
	w.sh(`git clone -q --bare ../remote.git ../mirror.git
		git remote set-url --add --push origin ../remote.git; git remote set-url --add --push origin ../mirror.git`)
	w.commitLine("a.go", "// x")
	id := w.reviewBranch()
	w.push(0, "origin", "topic")
	contains(t, w.git("ls-remote", "../remote.git"), id)
	contains(t, w.git("ls-remote", "../mirror.git"), id)
}

func TestHookUnderPreCommit(t *testing.T) {
	w := hookWorld(t)
	w.commitLine("a.go", "// x")
	told := w.with("PRE_COMMIT_REMOTE_NAME=origin", "PRE_COMMIT_LOCAL_BRANCH=refs/heads/topic",
		"PRE_COMMIT_REMOTE_BRANCH=refs/heads/topic", "PRE_COMMIT_TO_REF="+w.git("rev-parse", "HEAD"))
	_, entry, _ := strings.Cut(w.read(projectRoot+"/.pre-commit-hooks.yaml"), "entry: ")
	entry, _, _ = strings.Cut(entry, "\n")
	contains(t, told.expect(1, "sh", "-c", entry).stderr, "--head topic")
	w.expect(1, "sh", "-c", entry)
	id := w.reviewBranch()
	told.sh(entry)
	contains(t, w.git("ls-remote", "origin"), id)
}

func TestHookOfTheFirstReleaseStillWorks(t *testing.T) {
	w := hookWorld(t)
	w.installHook(w.read(projectRoot + "/testdata/released/pre-push"))
	w.commitLine("a.go", "// unreviewed")
	w.git("branch", "parent")
	w.commitLine("b.go", "// reviewed")
	id := w.review("--commit", "HEAD").Receipt.ID
	w.push(1, "origin", "topic")
	w.with("AGY_REVIEW_BASE=parent").push(0, "origin", "topic")
	contains(t, w.git("ls-remote", "origin"), id)
	contains(t, w.run(0, "init", "--hook").stderr, "delete it and run agy-review init --hook")
}

func TestDoctorChecksTheHook(t *testing.T) {
	t.Parallel()
	const install = "agy-review init --hook; "
	const other = "mkdir -p .git/hooks; echo '%s' >.git/hooks/pre-push; chmod +x .git/hooks/pre-push; "
	with := func(line string) string { return strings.Replace(other, "%s", line, 1) }
	for _, c := range []doctorCase{
		{name: "missing", state: "note", says: "init --hook"},
		{name: "installed", setup: install, state: "ok"},
		{name: "in another hooks directory", setup: install + "git config core.hooksPath elsewhere", state: "note", says: "there is none"},
		{name: "not executable", setup: install + "chmod -x .git/hooks/pre-push", state: "note", says: "chmod +x"},
		{name: "commented out", setup: with("# agy-review hook pre-push"), state: "note", says: "add this to it"},
		{name: "pre-commit", setup: with("exec pre-commit hook-impl") + "echo '- id: agy-review-gate' >.pre-commit-config.yaml", state: "ok"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.check = "pre-push hook"
			c.run(t)
		})
	}
}

func TestGateInAGitLabFork(t *testing.T) {
	t.Parallel()
	w := gateWorld(t)
	start := w.git("rev-parse", "main")
	w.commitLine("a.go", "// offered")
	w.sh("git init -q --bare -b main ../fork.git; git push -q ../fork.git HEAD:refs/heads/main; git clone -q ../fork.git ../job")
	job := w.in("../job").with("GITLAB_CI=true", "CI_DEFAULT_BRANCH=main", "CI_PROJECT_ID=2",
		"CI_MERGE_REQUEST_PROJECT_ID=1", "CI_MERGE_REQUEST_PROJECT_URL="+w.root+"/remote.git",
		"CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main", "CI_MERGE_REQUEST_DIFF_BASE_SHA="+start)
	refused := job.gate(2).Error
	equal(t, "code", refused.Code, fault.NoBase)
	job.sh(strings.TrimPrefix(refused.Hint, "fetch it first: "))
	equal(t, "failing", gateFailing(job.gate(1)), "a.go never-reviewed")
}

func TestAnotherBranchsReworkOfTheSameFileStaysHome(t *testing.T) {
	w := hookWorld(t)
	w.sh("git switch -qc experiment; echo '// secret' >>a.go")
	private := w.blocking("a.go:6 is secret.").uncovered("--facts", "x").Receipt.ID
	w.sh("git stash -q; git switch -qc public main")
	w.commitLine("a.go", "// public")
	public := w.uncovered("--facts", "x").Receipt.ID
	w.push(0, "origin", "public")
	w.run(0, "receipts", "export")
	for _, published := range []string{w.git("ls-remote", "origin"), w.sh("ls .agy-review/receipts").stdout} {
		contains(t, published, public)
		lacks(t, published, private)
	}
}
