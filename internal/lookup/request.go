package lookup

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/text"
)

const maxRequestBytes = 500

func splitVerb(request string) (verb, rest string) {
	verb, rest, _ = strings.Cut(strings.TrimSpace(request), " ")
	return strings.ToLower(strings.TrimSuffix(verb, ":")), strings.TrimSpace(rest)
}

var remark = text.Pattern(`\s+(?:(?:#|//|--?|[–—])\s.*|\([^()]* [^()]*\))$`)

// withoutRemark drops the reason that a model may give after a request, as in
// "def f # why" or "file a.go (to see why)".
func withoutRemark(rest string) string { return remark().ReplaceAllString(rest, "") }

// unquote removes the quotes or backticks around the whole of s.
func unquote(s string) string {
	if len(s) < 2 || s[0] != s[len(s)-1] || !strings.ContainsRune("\"'`", rune(s[0])) {
		return s
	}
	if plain, err := strconv.Unquote(s); err == nil && !strings.ContainsFunc(plain, func(r rune) bool { return r < ' ' }) {
		return plain
	}
	return s[1 : len(s)-1] // "\n" is asked for as it stands in the source
}

// cleanPath forgives the ways to write a path from the root. It resolves nothing,
// so a path with ".." in it, or an absolute one, stays one that no tree has.
func cleanPath(s string) string {
	s = strings.TrimPrefix(unquote(s), "./")
	if s == "" {
		return "."
	}
	if s == "/" {
		return s
	}
	return strings.TrimSuffix(s, "/")
}

// splitScope parts "TEXT in PATH". Code has the word "in" too, so what follows it
// is a path only if the repository has it, or if it can be nothing else.
func (s Server) splitScope(ctx context.Context, rest string) (what, scope string) {
	at := strings.LastIndex(rest, " in ")
	if at < 0 {
		return unquote(rest), "."
	}
	what = strings.TrimSpace(rest[:at])
	scope = cleanPath(strings.TrimSpace(rest[at+len(" in "):]))
	_, err := s.Trees.IsDir(ctx, capture.New, scope)
	likePath := strings.Contains(scope, "/") && !strings.Contains(scope, "//") || capture.IsGlob(scope)
	if !errors.Is(err, capture.ErrAbsent) || unquote(what) != what || unquote(rest) == rest && likePath {
		return unquote(what), scope
	}
	return unquote(rest), "."
}

// withoutRemarkOnScope is [Server.withoutRemarkOnPath] for "TEXT in PATH".
func (s Server) withoutRemarkOnScope(ctx context.Context, rest string) string {
	bare := withoutRemark(rest)
	if at := strings.LastIndex(bare, " in "); at >= 0 {
		at += len(" in ")
		return rest[:at] + s.withoutRemarkOnPath(ctx, rest[at:])
	}
	return bare
}

func inScope(path, scope string) bool {
	return scope == "." || strings.HasPrefix(path+"/", scope+"/") || capture.IsGlob(scope) && capture.Matches([]string{scope}, path)
}

// A span is the lines from..to of a file. To is 0 for all the rest.
type span struct{ from, to int }

var lineRange = text.Pattern(`^(.+?)(?::|#)L?(\d{1,8})(?:(\s*[-–]\s*)L?(\d{1,8})?)?$`)

// lineMargin is how many lines on each side go with a single line that is asked for.
const lineMargin = 20

// splitSpan parts "PATH:FROM-TO".
func splitSpan(rest string) (path string, lines span) {
	m := lineRange().FindStringSubmatch(unquote(rest))
	if m == nil {
		return cleanPath(rest), span{from: 1}
	}
	from, _ := strconv.Atoi(m[2]) // the pattern admits only digits
	to, _ := strconv.Atoi(m[4])
	if m[3] == "" {
		return cleanPath(m[1]), span{from: max(from-lineMargin, 1), to: from + lineMargin}
	}
	return cleanPath(m[1]), span{from: max(from, 1), to: to}
}

// quote writes a text so that a request gives it back unchanged.
func quote(s string) string {
	if strings.ContainsAny(s, " \"'`") {
		return strconv.Quote(s)
	}
	return s
}
