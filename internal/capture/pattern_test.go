package capture

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var oddPaths = []string{
	"vendor", "gen", "a.js", "b.js", "!.js", "src/a.js", "src/a.min.js", "src/deep/b.js", "src/vendor/c.go",
	"lib/gen/x/y.go", "docs/keep.md", "docs/drop.md", "[!a].txt", "star*.txt", "ends ", `back\slash`, "#hash",
}

// gitIgnores returns a function that asks git which paths some lines of .gitignore match.
func gitIgnores(t *testing.T) func(lines string, paths []string) []string {
	t.Helper()
	dir := t.TempDir()
	git := func(stdin string, args ...string) string {
		cmd := exec.Command("git", append([]string{"-c", "core.excludesFile=" + os.DevNull, "-c", "core.ignoreCase=false"}, args...)...)
		cmd.Dir, cmd.Stdin = dir, strings.NewReader(stdin)
		cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") })
		out, err := cmd.Output()
		if err != nil && cmd.ProcessState.ExitCode() != 1 {
			t.Fatal(err)
		}
		return string(out)
	}
	git("", "init", "-q", "--template=")
	return func(lines string, paths []string) []string {
		if err := os.WriteFile(filepath.Join(dir, ".gitignore"), []byte(lines+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		return strings.Split(git(strings.Join(paths, "\x00"), "check-ignore", "--no-index", "-z", "--stdin"), "\x00")
	}
}

func TestRandomPatternsMatchAsGitDoes(t *testing.T) {
	t.Parallel()
	ask := gitIgnores(t)
	random := rand.New(rand.NewPCG(12, 17))
	draw := func(most int, names ...string) string {
		drawn := make([]string, 1+random.IntN(most))
		for i := range drawn {
			drawn[i] = names[random.IntN(len(names))]
		}
		return strings.Join(drawn, "/")
	}
	for range 500 {
		paths := make([]string, 200)
		for i := range paths {
			paths[i] = draw(6, "a", "a", "b", "b", "ab", "B", "1", "-", "]", "a ")
		}
		lines := make([]string, 1+random.IntN(3))
		for i := range lines {
			glob := draw(4, "a", "a", "b", "b", "**", "**", "**", "***", "*", "?", "a*", "**b", "[!a]", "[^b]", "[a-b]", "[]a]", "[b-]",
				"[[:digit:]]", "[![:lower:]]", "[[:punct:]1]", `\a`, `a\ `)
			lines[i] = draw(1, "", "", "", "!") + draw(1, "", "", "/") + glob
			if !strings.HasSuffix(glob, "**") {
				lines[i] += draw(1, "", "", "/", "  ")
			}
		}
		ignored := ask(strings.Join(lines, "\n"), paths)
		parsed := parsePatterns(lines)
		var brought patterns
		for _, p := range parsed {
			if p.negated {
				p.negated = false
				brought = append(brought, p)
			}
		}
		for _, path := range paths {
			want := slices.Contains(ignored, path)
			matched := parsed.match(path)
			// Git lets "!" bring back nothing in a directory that it ignores.
			broughtBack := !matched && brought.match(path)
			if matched != want && !broughtBack {
				t.Fatalf("%q on %q: git says %v", lines, path, want)
			}
		}
	}
}

func TestWherePatternsPartFromGit(t *testing.T) {
	t.Parallel()
	if Matches([]string{"vendor/", "!vendor/ours/"}, "vendor/ours/a.go") {
		t.Error("a file that is brought back is left out")
	}
	if !Matches([]string{"gen/**/"}, "gen/a.go") || !Matches([]string{"?.go"}, "é.go") {
		t.Error("a file that earlier versions left out needs a review")
	}
}

func TestPatternsMatchAsGitDoes(t *testing.T) {
	t.Parallel()
	ask := gitIgnores(t)
	for _, patterns := range []string{
		"*.js", "/*.js", "vendor/", "vendor", "/vendor", "gen/**", "**/gen/**", "**/b.js", "src/**/b.js", "src/*", "src/**.js", "src/**/*.js",
		"[!a].js", "[a-b].js", "?.js", "**", "/**", "*.js\n!a.js", "docs/*\n!docs/keep.md", `\#hash`, `\!.js`, "*.md  ",
	} {
		ignored := ask(patterns, oddPaths)
		for _, path := range oddPaths {
			if got := Matches(strings.Split(patterns, "\n"), path); got != slices.Contains(ignored, path) {
				t.Errorf("%q on %q: got %v, unlike git", patterns, path, got)
			}
		}
	}
}

func TestLiteralMatchesOnePath(t *testing.T) {
	t.Parallel()
	for _, a := range oddPaths {
		for _, b := range oddPaths {
			if got := Matches([]string{Literal(a)}, b); got != (a == b) {
				t.Errorf("%q on %q: got %v", Literal(a), b, got)
			}
		}
	}
}
