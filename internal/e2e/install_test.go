//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// withGo returns the same world with the toolchain's own caches, and no network.
func (w *world) withGo() *world {
	w.t.Helper()
	own := *w
	own.env = os.Environ()
	env := strings.Fields(own.expect(0, "go", "env", "GOCACHE", "GOMODCACHE").stdout)
	return w.with("GOCACHE="+env[0], "GOMODCACHE="+env[1], "GOPROXY=off", "GOTOOLCHAIN=local", "GOBIN="+w.root+"/bin")
}

// projectClone returns a shallow clone of this project's files as they are on
// disk. Its history is made here, with fixed times, so that all clones are alike.
func projectClone(t *testing.T, name string) *world {
	w := projectCopy(t)
	w.git("clone", "-q", "--depth", "1", "file://"+w.dir, "../"+name)
	w = w.in("../" + name)
	equal(t, "the clone is shallow", w.git("rev-parse", "--is-shallow-repository"), "true")
	return w
}

// projectCopy returns a new repository whose second commit holds this project's files.
func projectCopy(t *testing.T) *world {
	w := emptyWorld(t).withGo()
	dated := w.with("GIT_AUTHOR_DATE=2026-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2026-01-01T00:00:00Z")
	dated.git("commit", "-qm", "Start", "--allow-empty")
	dated.git("--work-tree", projectRoot, "add", "-A")
	dated.git("commit", "-qm", "Add the project")
	return w
}

// TestTheREADME runs its commands: the first block in a shallow clone, and the
// others, with the binary that the first installed, on a branch of another repository.
func TestTheREADME(t *testing.T) {
	t.Parallel()
	clone := projectClone(t, "clone")
	var blocks [][]string
	for _, m := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(clone.read("README.md"), -1) {
		blocks = append(blocks, regexp.MustCompile(`(?m)^[^#\n].*`).FindAllString(m[1], -1))
	}
	if !slices.EqualFunc(blocks, []int{2, 3, 5, 3}, func(lines []string, n int) bool { return len(lines) == n }) {
		t.Fatalf("the README's commands are now %q", blocks)
	}
	install := blocks[0]
	clone.sh(install[0])
	equal(t, "the command that is running now", install[1], "go test ./...")
	branch := func() *world {
		w := newWorld(t).with("PATH=" + clone.root + "/bin:" + binDir + ":" + os.Getenv("PATH"))
		w.sh("git clone -q --bare . ../origin && git remote add origin ../origin && git fetch -q && git switch -qc topic && echo // >> a.go")
		return w
	}

	w := branch()
	contains(t, w.sh("agy-review --version").stdout, clone.git("rev-parse", "--short=12", "HEAD"))
	withAgy := blocks[1]
	contains(t, w.saying(rework).sh(withAgy[0]).stdout, "### Verdict\nREWORK")
	w.gate(1)
	contains(t, w.sh(withAgy[1]).stdout, "### Verdict\nSHIP", "### Earlier findings")
	contains(t, w.sh(withAgy[2]).stdout, "The gate passed")

	rest := blocks[3]
	contains(t, w.with("AGY_BIN=/no/such/agy").sh(rest[0]).stdout, "No model was consulted")
	contains(t, w.sh(rest[1]).stdout, "pushed 2 receipts")
	contains(t, w.sh(rest[2]).stdout, "wrote .git/hooks/pre-push")

	withKey := blocks[2]
	server := newChatServer(t)
	endpoint := regexp.MustCompile(`https://\S+`)
	exports := endpoint.ReplaceAllLiteralString(withKey[0], server.URL+"/v1") + "\n"
	exports += strings.NewReplacer("=KEY", "="+dummyKey, "=MODEL", "=tiny").Replace(withKey[1]) + "\n"
	w = branch().with("AGY_BIN=/no/such/agy")
	server.play(script{review: rework})
	contains(t, w.sh(exports+withKey[2]).stdout, "### Verdict\nREWORK")
	w.appendTo("a.go", "// fixed\n")
	server.play(script{})
	contains(t, w.sh(exports+withKey[3]).stdout, "### Verdict\nSHIP", "### Earlier findings")
	contains(t, w.sh(exports+withKey[4]).stdout, "The gate passed", "openai/tiny")
}

// worksInstalled checks that a binary outside the checkout knows its version,
// and runs a review and the gate.
func worksInstalled(t *testing.T, binary, version string) {
	t.Helper()
	w := newWorld(t)
	w.appendTo("a.go", "// x\n")
	equal(t, "version", w.expect(0, binary, "--version").stdout, "agy-review "+version+"\n")
	w.expect(1, binary, "gate", "--base", "main")
	w.expect(0, binary, "code", "--facts", "The tests pass.")
	w.expect(0, binary, "gate", "--base", "main")
	contains(t, w.read(w.receipts()[0]), `"agy_review":"`+version+`"`)
}

func TestGoInstallFromAGitURL(t *testing.T) {
	t.Parallel()
	if !full() {
		t.Skip("this compiles every dependency afresh; set AGY_REVIEW_TEST_FULL=1")
	}
	const module = "github.com/agy-review/agy-review"
	w := projectCopy(t)
	w.git("tag", "v0.9.9")
	w.git("config", "--global", "url.file://"+w.dir+".insteadOf", "https://"+module)
	cached := strings.TrimSpace(w.expect(0, "go", "env", "GOMODCACHE").stdout)
	w.in(w.root).with("GOPRIVATE="+module, "GOPROXY=file://"+cached+"/cache/download", "GOSUMDB=off", "GOMODCACHE="+w.root+"/modules", "GOFLAGS=-modcacherw").
		expect(0, "go", "install", module+"/cmd/agy-review@v0.9.9")
	worksInstalled(t, w.root+"/bin/agy-review", "v0.9.9")
}

func TestAReleaseIsReproducible(t *testing.T) {
	t.Parallel()
	if !full() {
		t.Skip("this makes twelve builds; set AGY_REVIEW_TEST_FULL=1")
	}
	one, other := projectClone(t, "one"), projectClone(t, "another-place")
	sums := one.sh("scripts/release v0.9.9").stdout
	equal(t, "binaries", strings.Count(sums, "\n"), 6)
	equal(t, "checksums from elsewhere", other.with("GOFLAGS=-gcflags=-N", "CGO_ENABLED=1").sh("scripts/release v0.9.9").stdout, sums)
	worksInstalled(t, filepath.Join(one.dir, "dist", "agy-review_v0.9.9_"+runtime.GOOS+"_"+runtime.GOARCH), "v0.9.9")
}
