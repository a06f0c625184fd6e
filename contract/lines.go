package contract

import (
	"sort"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"

	"github.com/agy-review/agy-review/internal/text"
)

// A line is one line of an answer, with the kind of Markdown block that holds it.
// Models write lists and labels more loosely than Markdown allows, so those are
// found by line, among the lines that Markdown leaves as prose.
type line struct {
	text    string
	body    string   // the text without its margin and its list or heading marker
	margin  int      // how far it is indented
	gap     bool     // a blank line or a rule stands before it
	quoted  bool     // it is in a code block, a quotation or a comment
	heading int      // its level, if it is a heading
	listed  bool     // it has a bullet or a number
	number  int      // that number
	cells   []string // its cells, if it is a table's row
	header  bool     // it is a table's header, or the rule below that
}

var (
	listMarker = text.Pattern(`^(?:[-*+•]\s+|(\d{1,9})(?:[.)]\s+|[、．）]\s*))`)
	wholeFence = text.Pattern("(?i)^(`{3,}|~{3,})[ \t]*(?:markdown|md|text)?[ \t]*\n")
)

func newLine(s string) line {
	l := line{text: strings.TrimRight(s, " \t\n")}
	l.body = strings.TrimLeft(l.text, " \t")
	l.margin = len(strings.ReplaceAll(l.text[:len(l.text)-len(l.body)], "\t", "    "))
	l.quoted = strings.HasPrefix(l.body, ">") || l.isFence()
	if marker := listMarker().FindStringSubmatch(l.body); marker != nil {
		l.body = l.body[len(marker[0]):]
		l.listed = true
		l.number, _ = strconv.Atoi(marker[1]) // 0 for a bullet
	}
	return l
}

// isFence reports whether l opens or closes a code block.
func (l line) isFence() bool {
	return strings.HasPrefix(l.body, "~~~") || strings.HasPrefix(l.body, "```") && !strings.Contains(strings.TrimLeft(l.body, "`"), "`")
}

// isEmpty reports whether l is blank, or only sets other lines apart.
func (l line) isEmpty() bool {
	s := strings.TrimSpace(l.text)
	isRule := len(s) >= 3 && strings.Trim(s, "-*_= ") == ""
	return s == "" || !l.quoted && (isRule || s == "<details>" || s == "</details>")
}

// readLines returns the lines of an answer that say something.
func readLines(answer string) []line {
	answer = unfence(strings.Trim(text.Unix(answer), "\uFEFF \t\n"))
	all := markBlocks(answer)
	kept := all[:0]
	gap := true
	for _, l := range all {
		if l.isEmpty() {
			gap = true
			continue
		}
		l.gap = gap
		gap = false
		kept = append(kept, l)
	}
	return kept
}

// unfence removes one fence that stands around the whole answer.
func unfence(answer string) string {
	opening := wholeFence().FindStringSubmatch(answer)
	if opening == nil {
		return answer
	}
	fence := opening[1]
	inside, closed := strings.CutSuffix(answer[len(opening[0]):], "\n"+fence)
	if !closed {
		return answer
	}
	// An answer that only opens and ends with a code block has a label between
	// its first two inner fences.
	fences := 0
	for s := range strings.Lines(inside) {
		l := newLine(s)
		if l.isFence() {
			fences++
		}
		if fences > 1 || l.isFence() && l.body != fence {
			break
		}
		if fences == 1 && readLabel(l).kind != unlabelled {
			return answer
		}
	}
	return inside
}

// markBlocks cuts a text into lines, and marks each from the Markdown tree.
func markBlocks(answer string) []line {
	lines := make([]line, 0, strings.Count(answer, "\n")+1)
	starts := make([]int, 0, cap(lines))
	offset := 0
	for s := range strings.Lines(answer) {
		lines = append(lines, newLine(s))
		starts = append(starts, offset)
		offset += len(s)
	}
	source := []byte(answer)
	doc := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(mdtext.NewReader(source))

	// The walker returns no error of its own.
	_ = ast.Walk(doc, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering || n.Type() != ast.TypeBlock {
			return ast.WalkContinue, nil
		}
		for i := range n.Lines().Len() {
			segment := n.Lines().At(i)
			at := sort.SearchInts(starts, segment.Start+1) - 1
			lines[at].mark(n, segment.Value(source))
		}
		return ast.WalkContinue, nil
	})
	markTables(lines)
	return lines
}

// mark records that l holds content of the block n.
func (l *line) mark(n ast.Node, content []byte) {
	switch n := n.(type) {
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		l.quoted = true
	case *ast.HTMLBlock:
		l.quoted = l.quoted || n.HTMLBlockType <= ast.HTMLBlockType2 // <pre>, <script> or a comment
	case *ast.Heading:
		// An underlined heading is as often a paragraph with a rule after it.
		if n.Parent().Kind() == ast.KindDocument && strings.HasPrefix(l.body, "#") {
			l.heading = n.Level
			l.body = string(content)
		}
	}
}

// markTables marks each header with a rule below it, and the rows after those.
// Goldmark's extension for tables would add over a millisecond to every start.
func markTables(lines []line) {
	inTable := false
	for i := range lines {
		l := &lines[i]
		switch {
		case l.quoted || l.listed || l.heading > 0 || !strings.Contains(l.body, "|"):
			inTable = false
		case i > 0 && strings.Contains(l.body, "-") && strings.Trim(l.body, "|-: ") == "":
			inTable = true
			l.header = true
			if above := &lines[i-1]; strings.Contains(above.body, "|") {
				above.cells = cells(above.body)
				above.header = !cites(above.body)
			}
		case inTable:
			l.cells = cells(l.body)
		}
	}
}

// cells cuts a table's row at each "|" that is not written "\|".
func cells(row string) []string {
	const escapedBar = "\r" // no line holds one
	all := strings.Split(strings.Trim(strings.ReplaceAll(row, `\|`, escapedBar), "|"), "|")
	for i, cell := range all {
		all[i] = strings.ReplaceAll(strings.TrimSpace(cell), escapedBar, "|")
	}
	return all
}
