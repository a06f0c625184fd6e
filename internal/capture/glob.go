package capture

import (
	"path"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

var (
	// globPart matches an escaped character, a run of stars, or a class in brackets.
	globPart = text.Pattern(`\\.|\*+|\[[!^]?\]?(?:\[:[a-z]+:\]|\\.|[^\]])*\]`)
	// classMember matches a named class, a range or one character.
	classMember = text.Pattern(`(\[:[a-z]+:\])|\\?(.)(?:-\\?(.))?`)

	namedClasses = map[string]string{
		"[:alnum:]": "0-9A-Za-z", "[:alpha:]": "A-Za-z", "[:digit:]": "0-9", "[:xdigit:]": "0-9A-Fa-f",
		"[:lower:]": "a-z", "[:upper:]": "A-Z", "[:blank:]": " \t", "[:space:]": " \t\n\r",
		"[:cntrl:]": "\x00-\x1f\x7f", "[:graph:]": "!-~", "[:print:]": " -~", "[:punct:]": "!-.:-@[-`{-~",
	}
)

// IsGlob reports whether s is one pattern for files, such as "*.go" or "src/**".
func IsGlob(s string) bool {
	return strings.Contains(s, "*") && strings.ContainsAny(s, "./") && !strings.ContainsAny(s, " ,{(!:|")
}

// goGlob respells each name in a glob of git's for [path.Match].
func goGlob(glob string) string {
	names := strings.Split(glob, "/")
	for i, name := range names {
		if len(name) > 1 && strings.Trim(name, "*") == "" {
			names[i] = anyDirs
		} else {
			names[i] = nameGlob(name)
		}
	}
	return strings.Join(names, "/")
}

// nameGlob respells the glob for one name, in which several stars are as one.
func nameGlob(glob string) string {
	if !strings.Contains(glob, "[") && !strings.Contains(glob, "**") {
		return glob
	}
	return globPart().ReplaceAllStringFunc(glob, func(part string) string {
		switch part[0] {
		case '*':
			return "*"
		case '[':
			return goClass(part[1 : len(part)-1])
		}
		return part
	})
}

// goClass respells what stands between brackets. Go has no "!" and no named
// classes, and wants a "]" or a "-" escaped.
func goClass(members string) string {
	class := "["
	if strings.IndexAny(members, "!^") == 0 {
		class = "[^"
		members = members[1:]
	}
	for _, m := range classMember().FindAllStringSubmatch(members, -1) {
		named, from, to := m[1], m[2], m[3]
		switch {
		case named != "":
			class += namedClasses[named]
		case to != "":
			class += `\` + from + `-\` + to
		default:
			class += `\` + from
		}
	}
	return class + "]"
}

// matchesName reports whether a respelt glob matches. As in git, a malformed one matches nothing.
func matchesName(glob, name string) bool {
	matched, err := path.Match(glob, name)
	return matched && err == nil
}
