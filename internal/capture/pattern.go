package capture

import (
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/agy-review/agy-review/internal/text"
)

func matcher(patterns []string) gitignore.Matcher {
	parsed := make([]gitignore.Pattern, len(patterns))
	for i, p := range patterns {
		if rest, ok := strings.CutPrefix(p, "./"); ok {
			p = "/" + rest
		}
		// To go-git, "a/**" matches a file named "a" too.
		if p = goGlob(p); strings.HasSuffix(p, "/**") {
			p = strings.TrimSuffix(p, "*")
		}
		parsed[i] = gitignore.ParsePattern(p, nil)
	}
	return gitignore.NewMatcher(parsed)
}

var negatedClass, stars = text.Pattern(`(^|[^\\])\[!`), text.Pattern(`\*\*+`)

// goGlob respells a glob of git's for go-git, which writes [!a] as [^a], and
// matches nothing where "**" is only a part of a name.
func goGlob(pattern string) string {
	names := strings.Split(pattern, "/")
	for i, name := range names {
		if strings.Contains(name, "[!") {
			name = negatedClass().ReplaceAllString(name, "$1[^")
		}
		if strings.Contains(name, "**") && strings.TrimPrefix(name, "!") != "**" {
			name = stars().ReplaceAllString(name, "*")
		}
		names[i] = name
	}
	return strings.Join(names, "/")
}

// Matches reports whether gitignore patterns match a file.
func Matches(patterns []string, file string) bool {
	return matcher(patterns).Match(strings.Split(file, "/"), false)
}

// Matcher is [Matches] for many files.
func Matcher(patterns []string) func(file string) bool {
	parsed := matcher(patterns)
	return func(file string) bool { return parsed.Match(strings.Split(file, "/"), false) }
}

// singlesOut reports whether a pattern matches a file by its name, rather than
// along with all else in its directory.
func singlesOut(pattern, file string) bool {
	const noName = "\x00"
	return Matches([]string{pattern}, file) && !Matches([]string{pattern}, path.Join(path.Dir(file), noName))
}

// Literal returns the pattern that matches one path.
func Literal(file string) string {
	file = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(file)
	if rest, ok := strings.CutSuffix(file, " "); ok {
		file = rest + `\ `
	}
	return "/" + file
}
