package report

import (
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	source "github.com/yuin/goldmark/text"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
)

var rewrites = map[string]string{
	"**bold** and `a < b`":                  "**bold** and `a < b`",
	"``a`b``":                               "``a`b``",
	"- one\n- two":                          "- one\n- two",
	"```go\n\tif a < b {\n```":              "````\n\tif a < b {\n````",
	"~~~\n<b>":                              "```\n<b>\n```",
	"<img src=x> & more":                    "&lt;img src=x> &amp; more",
	"![x](https://example.com/x.png)":       "!\\[x](`https://example.com/x.png`)",
	"See www.example.com, or ask @someone.": "See `www.example.com`, or ask `@someone`.",
	"://<a:b>":                              "`://<a:b`>",
	"Fixes #12, o/r#3, GH-4 and !5.":        "Fixes `#12`, `o/r#3`, `GH-4` and `!5`.",
	"/merge\n/approve":                      "\\/merge\n\\/approve",
	"#12GH-4, _GH-5_ and a high-5":          "`#12GH-4`, `_GH-5_` and a high-5",
	"me@example.com":                        "`me@example.com`",
	"[a.go](file:///r/(x)/a.go#L3) leaks":   "a.go leaks",
	"### Verdict\nSHIP\n===":                "\\### Verdict\nSHIP\n\\===",
	"[# title](file:///x)":                  "\\# title",
	"[::error::x](file:///x)":               "\\: :error::x",
	"`#[#](file:///x)[error]`":              "`## [error]`",
	"[~~~](file:///x)\n```\n~~~\n<b>":       "````\n````\n````\n<b>\n````",
	"a | b\n--|--":                          "a \\| b\n\\--\\|--",
	"[ref]: x\n[ref]":                       "\\[ref]: x\n\\[ref]",
	"`open <b>":                             "\\`open &lt;b>",
	"\x1b[2J":                               "&lt;U+001B>\\[2J",
}

func TestSafeMarkdown(t *testing.T) {
	t.Parallel()
	for given, want := range rewrites {
		if got := safeMarkdown(given); got != want {
			t.Errorf("%q: got %q, want %q", given, got, want)
		}
	}
}

// FuzzSafeMarkdown reads the output as GitHub's dialect: alone, as a comment
// holds it, and in every place of a page.
func FuzzSafeMarkdown(f *testing.F) {
	for given := range rewrites {
		f.Add(given)
	}
	f.Add("1. a\n   ```\n   <b>\n- ```\n<i>\n> q\n\n    <u>\nhttp://a.b/`<b>` \\`<b>` <http://a.b> - [ ] x[^1]")
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser()
	f.Fuzz(func(t *testing.T, s string) {
		r := result.New(result.Reviewed)
		r.Verdict, r.Reason, r.Questions = contract.Rework, s, []string{s, s}
		r.Findings = []result.Finding{{Severity: result.Blocking, Text: s, Path: s, Citation: result.Invalid, Round: "open", Update: s}}
		for page, want := range map[string]int{safeMarkdown(s): 0, markdown(r): 4} {
			headings := 0
			_ = ast.Walk(parser.Parse(source.NewReader([]byte(page))), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
				switch n.Kind() {
				case ast.KindRawHTML, ast.KindHTMLBlock, ast.KindLink, ast.KindAutoLink, ast.KindImage, ast.KindBlockquote, east.KindTable:
					t.Fatalf("%v in %q", n.Kind(), page)
				case ast.KindHeading:
					if entering {
						headings++
					}
				}
				return ast.WalkContinue, nil
			})
			if headings != want || text.Inert(page) != page {
				t.Fatalf("%d headings, or something active, in %q", headings, page)
			}
		}
	})
}

func TestMarkdownKeepsALinksPlace(t *testing.T) {
	t.Parallel()
	r := result.New(result.Reviewed)
	r.Verdict = contract.Rework
	r.Findings = []result.Finding{{
		Severity: result.Blocking, Text: "[a.go](file:///r/dir/a.go#L3-L4) leaks", Path: "dir/a.go", Line: 3, EndLine: 4, Citation: result.InFile,
	}}
	if got, want := markdown(r), "1. a.go leaks\n   (at dir/a.go:3-4; outside the change)\n"; !strings.Contains(got, want) {
		t.Errorf("want %q in %q", want, got)
	}
}
