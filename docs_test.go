package agyreview_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/assemble"
	"github.com/agy-review/agy-review/contract"
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func groups(pattern, s string) (all []string) {
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(s, -1) {
		all = append(all, m[1])
	}
	return all
}

func TestTheContractQuotesTheCode(t *testing.T) {
	page := read(t, "REVIEW_CONTRACT.md")
	_, ungrounded, _ := strings.Cut(contract.Brief{}.Opening(), "## Grounded facts\n\n")
	for name, want := range map[string]string{
		"opening":    contract.Brief{Mode: contract.Code, Facts: "FACTS", Decided: "DECISIONS", Focus: []string{"FOCUS"}}.Opening(),
		"ungrounded": ungrounded,
		"part":       contract.Part(2, 3, "BODY\n"),
		"review":     contract.Shape{Addresses: []contract.Address{{Part: 2, Line: 7}, {Seal: 1}, {Seal: 2}}, Method: true, Lookups: 2}.AfterParts(),
	} {
		if os.Getenv("AGY_REVIEW_TEST_UPDATE") != "" {
			page = regexp.MustCompile("(?s)```text "+name+"\n.*?\n```").ReplaceAllLiteralString(page, "```text "+name+"\n"+strings.TrimSpace(want)+"\n```")
			if err := os.WriteFile("REVIEW_CONTRACT.md", []byte(page), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got := groups("(?s)```text "+name+"\n(.*?)\n```", page); len(got) != 1 || got[0] != strings.TrimSpace(want) {
			t.Errorf("the block %q should be:\n%s", name, want)
		}
	}

	set := assemble.Code(contract.Brief{}, assemble.Change{
		Files: []assemble.File{{Path: "a", Omitted: "x"}}, Whole: "x", Earlier: []string{"x"},
		Questions: []string{"x"}, Edits: []assemble.Reference{{Path: "a", Text: "x"}},
		References: []assemble.Reference{{Path: "PATH"}}, Declared: "x", Claims: "x", Messages: "x", Map: "x",
	}).Artifact
	if got, want := groups("(?m)^- `(=== .* ===)`", page), groups("(?m)^(=== .* ===)$", set); !slices.Equal(got, want) {
		t.Errorf("the page has the banners %q, and the code %q", got, want)
	}
}

func anchors(page string) []string {
	headings := groups(`(?m)^#+ (.*)`, strings.ToLower(page))
	for i, heading := range headings {
		headings[i] = strings.ReplaceAll(heading, " ", "-")
	}
	return headings
}

func TestEveryPageIsListedAndEveryLinkHolds(t *testing.T) {
	docs, _ := filepath.Glob("docs/*.md")
	top, _ := filepath.Glob("*.md")
	for _, page := range docs {
		if !strings.Contains(read(t, "README.md"), "| ["+page+"]("+page+")") {
			t.Errorf("the README's table lacks %s", page)
		}
	}
	for _, page := range append(docs, top...) {
		prose := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`").ReplaceAllString(read(t, page), "")
		for _, link := range groups(`\]\(([^):]+)\)`, prose) {
			file, anchor, _ := strings.Cut(link, "#")
			target := filepath.Join(filepath.Dir(page), file)
			if file == "" {
				target = page
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(read(t, target)), anchor) {
				t.Errorf("%s: there is no heading for %s", page, link)
			}
		}
	}
}
