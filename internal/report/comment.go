package report

import (
	"strings"

	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/secret"
	"github.com/agy-review/agy-review/internal/text"
)

// Quote returns a model's words as a Markdown quotation for a forge's comment, of
// about limit bytes at most. As every line starts with ">", none can be a quick
// action or pass for one of ours, even in a code block.
func Quote(words string, limit int) string {
	words = secret.Scrub(words) // the review may have run with --no-redact
	for n := limit; ; n /= 2 {
		// The cut comes before the escapes, which close whatever it leaves open.
		quoted := "> " + strings.ReplaceAll(safeMarkdown(text.Clip(words, n)), "\n", "\n> ")
		if len(quoted) <= limit || n == 0 {
			return quoted
		}
	}
}

// Code returns a name as a code span.
func Code(name string) string {
	name = text.Inert(text.Path(text.Clip(secret.Scrub(name), 300)))
	if strings.Contains(name, "`") {
		name = " " + name + " "
	}
	bar := longerBar(name, "`")
	return bar + name + bar
}

// Place returns a finding's "path:line", or "" if it cites no real place.
func Place(f result.Finding) string {
	if !placed(f) {
		return ""
	}
	return place(f)
}
