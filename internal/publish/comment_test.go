package publish

import (
	"flag"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	source "github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/receipt"
)

func init() { _ = flag.Set("rapid.seed", "1") } // -rapid.seed=0 tries new cases

var hostile = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"\n", "\n\n", "\r", " ", "    ", "\t", "`", "```", "~~~", "```suggestion\n", "\\", "*", "- ", "1. ", ">", ">>>", "word", "&#64;", "<", "(", ")",
	"@octocat", "@acme/team", "/merge", "/close\n", "Closes #12", "fixes acme/widgets#3", "GH-4", "!5",
	"![x](https://example.com/x.png)", "<img src=x>", "<!--", "-->", summaryMarker, "<!-- agy-review finding abc blocking resolved -->", "decided: yes",
}), 1, 12), func(parts []string) string { return strings.Join(parts, "") })

// live returns what a forge would act on in a comment, or "".
func live(body string) string {
	if line := regexp.MustCompile(`(?m)^/.*`).FindString(body); line != "" {
		return "the quick action " + line
	}
	_, body, _ = strings.Cut(body, "-->\n") // our marker
	found := ""
	prose := ""
	page := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(source.NewReader([]byte(body)))
	_ = ast.Walk(page, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		switch n := n.(type) {
		case *ast.RawHTML, *ast.HTMLBlock, *ast.Link, *ast.AutoLink, *ast.Image:
			found = n.Kind().String()
		case *ast.FencedCodeBlock:
			if n.Info != nil {
				found = "a code block with a language"
			}
		case *ast.Text:
			if entering {
				prose += string(n.Value([]byte(body)))
			}
			return ast.WalkContinue, nil
		}
		prose += " "
		if n.Kind() == ast.KindCodeSpan {
			return ast.WalkSkipChildren, nil
		}
		return ast.WalkContinue, nil
	})
	return found + regexp.MustCompile(`@\w|[#!]\d|\bGH-\d`).FindString(prose)
}

func TestModelTextStaysText(t *testing.T) {
	t.Parallel()
	for _, body := range []string{"/merge", "-->\n@octocat", "-->\nCloses #1", "-->\n![x](y)", "-->\n<b>"} {
		if live(body) == "" {
			t.Errorf("the check misses %q", body)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		words := hostile.Draw(t, "words")
		name := hostile.Draw(t, "name")
		f := result.Finding{ID: "abc", Severity: result.Blocking, Text: words, Path: name, Line: 1, Citation: result.InChange, Round: "fixed", Update: words}
		r := outcome{
			gate:     result.Gate{Findings: []result.Finding{f}, Questions: []string{words}, Files: []result.GateFile{{Path: name, State: result.LeftOut, Why: name}}},
			receipts: []store.Stored{{Receipt: receipt.Receipt{ID: "r", Model: name}}},
		}
		comment := newFindingComment(f)
		for _, body := range []string{comment.String(), comment.closed(f).String(), summary(r, "abc", nil)} {
			if what := live(body); what != "" {
				t.Fatalf("%s takes effect in:\n%s", what, body)
			}
		}
		for _, c := range []findingComment{comment, comment.closed(f)} {
			if back, ok := parseFindingComment(strings.ReplaceAll(c.String(), "\n", "\r\n")); !ok || back != c {
				t.Fatalf("%#v came back as %#v", c, back)
			}
		}
	})
}

func TestDecidedReplies(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]string{
		"decided: it is fine":                    "|it is fine",
		"  Decided:it is\r\n\r\nfine\n":          "|it is fine",
		"**Decided:** it is fine":                "|it is fine",
		"`decided:` it is fine":                  "|it is fine",
		"decided:`Parse` rejects it":             "|`Parse` rejects it",
		"> a.go:4\n> > leaks\n\ndecided: it may": "a.go:4 leaks|it may",
		"decided:":                               "",
		"undecided: maybe":                       "",
		"We have not\ndecided: anything":         "",
		"> decided: it is fine\n\nNo, it is not": "",
	} {
		got := ""
		if quoted, reason, ok := parseDecided(body); ok {
			got = quoted + "|" + reason
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}
