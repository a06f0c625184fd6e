package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/receipt"
)

// fingerprint identifies a finding by the code that it cites, so that it
// survives moved lines and a model's change of wording. Without code, the words
// are all there is.
func fingerprint(f result.Finding) string {
	what := f.Text
	if len(f.Excerpt) > 0 {
		what = f.Excerpt[0].Text
	}
	return receipt.Digest(string(f.Severity), "\x00", f.Path, "\x00", strings.Join(strings.Fields(what), " "))[:32]
}

// identity is what a forge tracks a finding by. An older stored review has no ids.
func identity(f result.Finding) string { return cmp.Or(f.ID, fingerprint(f)) }

// numbered names each finding, and counts those of one name, since a forge would
// show only one of them.
func numbered(findings []result.Finding, name func(result.Finding) string) []string {
	seen := make(map[string]int)
	names := make([]string, len(findings))
	for i, f := range findings {
		base := name(f)
		seen[base]++
		names[i] = fmt.Sprintf("%s:%d", base, seen[base])
	}
	return names
}

// pinned returns a finding with a path and lines, for the formats that must have
// them. One with no place goes to the top of the first changed file.
func pinned(f result.Finding, files []result.File) result.Finding {
	if !placed(f) {
		f = result.Finding{Path: "."}
		if len(files) > 0 {
			f.Path = files[0].Path
		}
	}
	f.Line = max(f.Line, 1)
	f.EndLine = max(f.EndLine, f.Line)
	return f
}
