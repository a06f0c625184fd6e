package capture

import (
	"path"
	"slices"
	"strings"
)

// anyDirs stands for any number of names in a pattern.
const anyDirs = "**"

// A pattern is one line in gitignore syntax.
type pattern struct {
	globs    []string // one for each name of a path from the root
	negated  bool
	dirsOnly bool
	// The last name must have these at its ends, which rules most out quickly.
	start, end string
}

// patterns are in their order, in which a later one overrules an earlier.
type patterns []pattern

func parsePatterns(lines []string) patterns {
	parsed := make(patterns, len(lines))
	for i, line := range lines {
		parsed[i] = parsePattern(line).withEnds()
	}
	return parsed
}

func parsePattern(line string) pattern {
	var p pattern
	line, p.negated = strings.CutPrefix(line, "!")
	if rest, ok := strings.CutPrefix(line, "./"); ok {
		line = "/" + rest
	}
	trimmed := strings.TrimRight(line, " ")
	if backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`)); backslashes%2 == 1 && trimmed != line {
		trimmed += " "
	}
	line, p.dirsOnly = strings.CutSuffix(trimmed, "/")
	if !strings.Contains(line, "/") {
		p.globs = []string{anyDirs, nameGlob(line)}
		return p
	}
	p.globs = strings.FieldsFunc(goGlob(line), func(r rune) bool { return r == '/' })
	if last := len(p.globs) - 1; last >= 0 && p.globs[last] == anyDirs {
		p.globs = append(p.globs, "*") // what is inside, and not the directory itself
		// Git passes over the files directly in "a/**/", but configs rely on their matching.
		p.dirsOnly = p.dirsOnly && (p.negated || last == 0)
	}
	return p
}

// withEnds notes the plain text on either side of the last glob's special characters.
func (p pattern) withEnds() pattern {
	const special = `*?[]\`
	if len(p.globs) == 0 {
		return p
	}
	glob := p.globs[len(p.globs)-1]
	p.end = glob[strings.LastIndexAny(glob, special)+1:]
	if first := strings.IndexAny(glob, special); first >= 0 {
		p.start = glob[:first]
	}
	return p
}

// matches reports whether the pattern matches a whole path, given as its names.
func (p pattern) matches(names []string, isDir bool) bool {
	last := len(p.globs) - 1
	base := names[len(names)-1]
	if last < 0 || p.dirsOnly && !isDir || !strings.HasSuffix(base, p.end) || !strings.HasPrefix(base, p.start) {
		return false
	}
	glob, name := 0, 0
	afterStars, starsEnd := -1, 0 // of the latest "**": the glob after it, and the name after those it took
	for name < len(names) {
		switch {
		case glob <= last && p.globs[glob] == anyDirs:
			glob++
			afterStars, starsEnd = glob, name
		case glob <= last && matchesName(p.globs[glob], names[name]):
			glob++
			name++
		case afterStars >= 0: // let it take one more
			starsEnd++
			glob, name = afterStars, starsEnd
		default:
			return false
		}
	}
	return glob > last
}

// match reports whether a file is matched.
func (all patterns) match(file string) bool { return all.matchPath(file, false) }

// matchPath goes by the last pattern that matches a path or a directory above it.
// So, unlike in git, "!" reaches into a matched directory.
func (all patterns) matchPath(name string, isDir bool) bool {
	names := strings.Split(name, "/")
	for _, p := range slices.Backward(all) {
		for depth := 1; depth <= len(names); depth++ {
			if p.matches(names[:depth], isDir || depth < len(names)) {
				return !p.negated
			}
		}
	}
	return false
}

// Matches reports whether gitignore patterns match a file.
func Matches(patterns []string, file string) bool { return parsePatterns(patterns).match(file) }

// Matcher is [Matches] for many files.
func Matcher(patterns []string) func(file string) bool { return parsePatterns(patterns).match }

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
