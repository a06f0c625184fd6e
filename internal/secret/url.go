package secret

import (
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

const (
	schemeEnd        = "://"
	escapedSchemeEnd = `:\/\/` // as some JSON writers have it
	driverAddress    = "@tcp(" // as in user:password@tcp(host)/database

	// People do not always escape the symbols in a password.
	passwordSymbols = "-._~%!$*+=^#?&@/:,"
	maxUserInfo     = 512
)

// urlSecrets returns the secrets before the "@" of an address that is announced at s[i:].
func urlSecrets(s string, i, floor int) []find {
	switch {
	case strings.HasPrefix(s[i:], schemeEnd):
		return userInfo(s, i+len(schemeEnd))
	case strings.HasPrefix(s[i:], escapedSchemeEnd):
		return userInfo(s, i+len(escapedSchemeEnd))
	case strings.HasPrefix(s[i:], driverAddress):
		from := i
		for from > floor && s[from-1] != ':' && (alphanumeric(s[from-1]) || oneOf(passwordSymbols, s[from-1])) {
			from--
		}
		if from > 0 && s[from-1] == ':' {
			return urlPassword(s, span{from, i})
		}
	}
	return nil
}

// userInfo returns the secrets in the "user:password@" or "token@" at s[from:].
func userInfo(s string, from int) []find {
	s = s[:min(len(s), from+maxUserInfo)]
	if !strings.Contains(s[from:], "@") {
		return nil
	}
	word := span{from, runEnd(s, from, "-_")}
	if s[word.to] == '@' {
		if found := urlToken(s, word); found != nil {
			return found
		}
	}
	// The user's name may be a variable, or an e-mail address.
	user := span{from, runEnd(s, from, "-._~%+@${}")}
	if !strings.HasPrefix(s[user.to:], ":") {
		return nil
	}
	start := user.to + 1
	rest := s[start:runEnd(s, start, passwordSymbols)]
	end := hostSign(rest)
	if end < 0 || portAndPath().MatchString(rest) {
		return nil // a host and its port
	}
	return append(urlToken(s, user), urlPassword(s, span{start, start + end})...)
}

// urlToken returns the user of an address, if that is a token and not a name.
func urlToken(s string, user span) []find {
	const shortest = 20
	word := s[user.from:user.to]
	if HasToken(word) || len(word) >= shortest && !strings.ContainsAny(word, ".@$") && looksRandom(word) {
		return narrowed("token in a URL", s, user)
	}
	return nil
}

// hostSign returns the index of the first "@" that a host's name follows, or -1.
func hostSign(s string) int {
	for i := range len(s) {
		if s[i] != '@' || strings.HasPrefix(s[i:], "@sha256:") { // an image's tag and digest
			continue
		}
		end := runEnd(s, i+1, "-._:$%")
		if end == len(s) || !oneOf("@#!*^+=~", s[end]) {
			return i
		}
	}
	return -1
}

var (
	portAndPath = text.Pattern(`^(?:\d*|\$\w+|%[sdv])[/?#,]`)
	// notAPassword matches a variable, a format's verb or a blanked-out value.
	notAPassword = text.Pattern(`^(?:\$\w+|%[a-z]|%\w+%|[*xX.]*)$`)

	examplePasswords = []string{"pass", "passwd", "password", "pwd", "secret", "token", "x-oauth-basic"}
)

func urlPassword(s string, at span) []find {
	const shortest = 4
	password := s[at.from:at.to]
	switch {
	case len(password) < shortest, notAPassword().MatchString(password), slices.Contains(examplePasswords, password):
		return nil
	case strings.Count(password, "&") > 1: // a shell would run what stands between two
		return nil
	}
	return narrowed("password in a URL", s, at)
}
