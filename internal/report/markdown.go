package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
)

func markdown(r result.Result) string {
	if r.Verdict == "" {
		return safeMarkdown(r.Answer) + "\n"
	}
	var b strings.Builder
	b.WriteString("### Verdict\n" + string(r.Verdict))
	if r.Reason != "" {
		b.WriteString(" — " + safeLine(strings.ReplaceAll(plain(r.Reason), "\n", " ")))
	}
	b.WriteString("\n")
	for _, c := range caveats(r) {
		b.WriteString("\n" + c + "\n")
	}
	for _, s := range sections(r) {
		if b.WriteString("\n### " + s.title + "\n"); len(s.items) == 0 {
			b.WriteString("none\n")
		}
		for i, f := range s.items {
			marker := fmt.Sprintf("%d. ", i+1)
			b.WriteString(marker + strings.ReplaceAll(safeMarkdown(message(f)), "\n", "\n"+strings.Repeat(" ", len(marker))) + "\n")
		}
	}
	return b.String()
}

var (
	fence = text.Pattern("^\\s*(?:`{3,}[^`]*|~{3,}.*)$")
	// blockMark would open a heading, a quotation, a table's rule or an underline,
	// or be one of GitLab's quick actions.
	blockMark = text.Pattern(`^(?:[#>=~:/]|-[^ ]|-$)`)
	listStart = text.Pattern(`^(?:(?:[-*+]|\d+[.)])\s+)*`)
	// autolink is what a forge would make a link, a mention or a reference to an issue,
	// with no markup at all.
	autolink  = text.Pattern("(?i)[a-z0-9.+-]*(?:://|www\\.|@)(?:[^\\s*`]*[a-z0-9/])?|[\\w./-]*(?:[#!&]|(?:\\b|_)GH-)\\d[\\w-]*")
	backticks = text.Pattern("`+")
	active    = strings.NewReplacer(`\`, `\\`, "<", "&lt;", "`", "\\`", "[", `\[`, "|", `\|`, "&", "&amp;")
)

// safeMarkdown keeps a model's emphasis, lists and code, and makes all else
// literal: no HTML, link, image or heading survives. Every code span and fence
// is written anew, so that no reader can disagree on where one ends.
func safeMarkdown(s string) string {
	s = strings.TrimSpace(plain(s))
	bar := longerBar(s, "```")
	var lines []string
	inCode := false
	for line := range strings.SplitSeq(s, "\n") {
		switch {
		case fence().MatchString(line):
			line, inCode = bar, !inCode
		case !inCode:
			line = strings.TrimSpace(line)
			markers := listStart().FindString(line)
			rest := safeLine(line[len(markers):])
			if line = markers; blockMark().MatchString(rest) {
				line += `\`
			}
			line += rest
		}
		lines = append(lines, line)
	}
	if inCode {
		lines = append(lines, bar)
	}
	return strings.Join(lines, "\n")
}

// longerBar returns a run of backticks, least or longer, that s does not hold.
func longerBar(s, least string) string {
	for _, run := range backticks().FindAllString(s, -1) {
		if len(run) >= len(least) {
			least = run + "`"
		}
	}
	return least
}

func safeLine(line string) string {
	var w lineWriter
	runs, done := backticks().FindAllStringIndex(line, -1), 0
	for i, open := range runs {
		if open[0] < done {
			continue
		}
		// A span ends at the next run of backticks that is as long as its first.
		if n := slices.IndexFunc(runs[i+1:], func(r []int) bool { return r[1]-r[0] == open[1]-open[0] }); n >= 0 {
			end := runs[i+1+n]
			w.prose(line[done:open[0]])
			w.code(line[open[1]:end[0]])
			done = end[1]
		}
	}
	w.prose(line[done:])
	return w.String()
}

// A lineWriter builds one line of Markdown from text that is all literal.
type lineWriter struct{ strings.Builder }

// prose writes addresses as code, since no escape stops every reader from linking them.
func (w *lineWriter) prose(s string) {
	done := 0
	for _, m := range autolink().FindAllStringIndex(s, -1) {
		w.WriteString(active.Replace(s[done:m[0]]))
		w.code(s[m[0]:m[1]])
		done = m[1]
	}
	w.WriteString(active.Replace(s[done:]))
}

func (w *lineWriter) code(s string) {
	if strings.HasSuffix(w.String(), "`") {
		w.WriteByte(' ') // or the two runs would be one
	}
	bar := longerBar(s, "`")
	w.WriteString(bar + s + bar) // s has no backtick at either end
}
