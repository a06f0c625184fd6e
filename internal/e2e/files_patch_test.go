//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/internal/patch"
)

// patchWorld has a commit with every kind of file header.
func patchWorld(t *testing.T) *world {
	t.Helper()
	w := newWorld(t)
	for _, name := range []string{"b/in b.txt", "w/é.txt", "gone.txt", "old name.txt", "mode.sh"} {
		w.write(name, distinctLines(name, 300))
	}
	w.write("dos.txt", "one\r\ntwo\r\n")
	w.commit("before")
	w.sh(`echo more >>'b/in b.txt'; echo 'space ' >>w/é.txt; rm gone.txt; mv 'old name.txt' 'b/new name.txt'; echo x >>'b/new name.txt'
		chmod +x mode.sh; : >empty; printf 'three\r\n' >>dos.txt; echo '// x' >>a.go`)
	w.write("logo.png", captureImage)
	w.git("add", "-A")
	return w
}

func TestPatchAsGitUsersMakeIt(t *testing.T) {
	t.Parallel()
	w := patchWorld(t)
	made := func(args string) string { return w.sh("git " + args + " --staged").stdout }
	plain := made("diff")
	want := captureDocument(w.fed(plain), "diff", "-")
	contains(t, want, plain)
	for name, patch := range map[string]string{
		"mnemonic":      made("-c diff.mnemonicPrefix=true diff"),
		"no prefix":     made("diff --no-prefix"),
		"own prefixes":  made("diff --src-prefix=before/ --dst-prefix=after/"),
		"deep prefixes": made("diff --src-prefix=x/old/ --dst-prefix=y/new/"),
		"as a URL":      made("diff --src-prefix=src:// --dst-prefix=dst://"),
		"colour":        made("diff --color --color-moved --ws-error-highlight=all"),
		"CRLF":          captureCRLF(plain),
		"all at once":   captureUTF16(captureCRLF(made("-c diff.mnemonicPrefix=true diff --color"))),
	} {
		equal(t, name, captureDocument(w.fed(patch), "diff", "-"), want)
	}

	w.git("commit", "-qm", "Change it all\n\ndiff -u is what the old script ran.\n--- and more")
	for _, command := range []string{"format-patch -1 --stdout", "format-patch -1 --stdout --no-prefix", "show --color"} {
		mail := w.fed(w.sh("git " + command).stdout)
		equal(t, command, captureFiles(mail.json(0, "diff", "-", "--dry-run")), captureFiles(w.fed(plain).json(0, "diff", "-", "--dry-run")))
		contains(t, captureDocument(mail, "diff", "-"), "Change it all", "diff --git a/a.go b/a.go\n")
	}
}

func TestPatchKeepsColourThatIsContent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.appendTo("a.go", "// \x1b[31mred\n")
	contains(t, captureDocument(w.fed(w.sh("git diff").stdout), "diff", "-"), "+// <U+001B>[31mred\n")
	w.write("a.go", strings.Replace(w.read("b.go"), "B()", "A()", 1))
	contains(t, captureDocument(w.fed(w.sh("git diff --color-words").stdout), "diff", "-"), "<U+001B>[31m1")
}

func TestPatchWithOneLatin1File(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.appendTo("a.go", "// caf\xE9\n")
	w.appendTo("b.go", "// café\n")
	res := w.fed(w.sh("git diff").stdout).json(0, "diff", "-")
	contains(t, w.turns()[0].Message, "+// caf<0xE9>\n", "+// café\n")
	contains(t, captureNotes(res), "<0xE9>: a.go; name the encoding")
}

func TestASeriesOfPatchesIsReviewedWhole(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`echo '// one' >>a.go; git commit -qam one; echo '// two' >>b.go; git commit -qam two
		git format-patch -1 --stdout HEAD^ >../1.patch; git format-patch -1 --stdout --no-prefix | sed 's/$/\r/' >../2.patch`)
	o := w.run(0, "diff", "../1.patch", "../2.patch", "a.go")
	inOrder(t, w.lastTurn(), "## Focus", "- a.go\n", "+// one\n", "+++ b/b.go\n", "+// two\n")
	contains(t, o.stderr, "2 patches", "a.go is taken as a topic")
	contains(t, w.run(0, "plan", "a.go", "../2.patch").stderr, "2.patch is taken as a topic")
}

func TestPatchWithAMargin(t *testing.T) {
	t.Parallel()
	w := patchWorld(t)
	w.sh(`git commit -qm all; git checkout -qb side HEAD~; git show main >quoted.patch; git add quoted.patch; git commit -qm side
		git checkout -qb third HEAD~; echo '| x' >>b.go; git commit -qam third; git checkout -q main; git merge -q --no-edit side`)
	hunks := func(command string) string {
		var all []string
		for _, f := range patch.Parse(patch.Plain(w.sh(command).stdout)) {
			all = append(all, fmt.Sprint(f.OldPath, f.Path, f.Hunks))
		}
		return strings.Join(all, "\n")
	}
	const log = "git log -p --all --topo-order"
	for _, form := range []string{" --graph", " --graph --stat --oneline", " --line-prefix='> '", " | sed 's/^/    /'"} {
		equal(t, form, hunks(log+form), hunks(log))
	}
	equal(t, "in colour", hunks(log+" --graph --color"), hunks(log+" --color"))
	files := func(command string) string {
		return captureFiles(w.fed(w.sh(command).stdout).json(0, "diff", "-", "--dry-run"))
	}
	equal(t, "files", files(log+" --graph"), files(log))
}

func TestWordDiffSendsNoKey(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("c.yml", "- API_KEY: \""+madeUpSecret(32)+"\"\n")
	w.commit("a key")
	w.write("c.yml", "- API_KEY: \""+madeUpSecret(33)+"\"\n")
	for _, flag := range []string{"--word-diff", "--word-diff --color", "--word-diff=porcelain", "--color-words", "--color-words=."} {
		sent := captureDocument(w.fed(w.sh("git diff "+flag).stdout), "diff", "-")
		contains(t, sent, "API_KEY", "[masked secret #2]")
		lacks(t, sent, captureCanary, madeUpSecret(32)[26:], madeUpSecret(33)[27:])
	}
}
