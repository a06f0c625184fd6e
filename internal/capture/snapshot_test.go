//go:build unix

package capture

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/internal/git"
)

// randomEdit returns a command that puts something else at one of a few paths,
// which are often one another's parents, or that moves the index or HEAD.
func randomEdit(random *rand.Rand) string {
	paths := []string{"a", "b", "a/a", "a/b", "a/a/a", "b/a", "a.x", "a/i.log"}
	path := paths[random.IntN(len(paths))]
	content := random.IntN(3)
	edits := []string{
		"room P; echo N >P", "room P; echo N >P", "room P; echo N >P; chmod +x P", "room P; : >P", "room P; ln -s b P", "room P; ln -s nowhereN P",
		"room P; mkdir P", "room P", "git add -A", "git add -f P", "git add -N P", "git rm -rqf --cached P", "git commit -qm x", "git add -A; git commit -qm x",
	}
	return strings.NewReplacer("P", path, "-N", "-N", "N", fmt.Sprint(content)).Replace(edits[random.IntN(len(edits))])
}

// room clears a path, and makes real directories of its parents.
const room = `room() { d=.; for n in $(dirname $1 | tr / ' '); do d=$d/$n; if [ -L $d ] || [ ! -d $d ]; then rm -f $d; mkdir $d; fi; done; rm -rf $1; }
`

func TestSnapshotEqualsGitAdd(t *testing.T) {
	for _, v := range os.Environ() {
		if name, _, _ := strings.Cut(v, "="); strings.HasPrefix(name, "GIT_") {
			t.Setenv(name, "") // so that it is restored
			os.Unsetenv(name)
		}
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	rounds := 40
	if os.Getenv("AGY_REVIEW_TEST_FULL") != "" {
		rounds = 1500
	}
	dir, random := t.TempDir(), rand.New(rand.NewPCG(3, 4))
	sh := func(script string) string {
		cmd := exec.Command("sh", "-c", room+script)
		cmd.Dir = dir
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%v in:\n%s", err, script)
		}
		return strings.TrimSpace(string(out))
	}
	sh("git init -q; git config user.name test; git config user.email test@example.com; git config gc.auto 0; echo '*.log' >.gitignore")
	for round := range rounds {
		var script string
		for range 1 + random.IntN(5) {
			script += randomEdit(random) + "\n" // some cannot apply, and fail
		}
		sh(script + "true")
		repo, err := git.Open(t.Context(), dir)
		if err != nil {
			t.Fatal(err)
		}
		c, err := Capture(t.Context(), repo, Options{})
		if err == nil {
			_, err = c.Render(t.Context(), 3)
		}
		repo.Close()
		want := sh("rm -f .git/copy; cp -p .git/index .git/copy; export GIT_INDEX_FILE=.git/copy; git add -A && git write-tree")
		if err != nil || c.Trees.New != want {
			t.Fatalf("round %d: %v; git add gives another tree after:\n%s\n%s", round, err, script, sh("git status --porcelain=v2 -uall; find . -name .git -prune -o -ls"))
		}
	}
}
