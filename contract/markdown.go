package contract

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"

	"github.com/agy-review/agy-review/internal/text"
)

var (
	// tableRule stands below a table's header.
	tableRule = text.Pattern(`^[-: ]*\|[-:| ]*-[-:| ]*$`)
	// placeCells are a file and its line, in two cells. Two numbers in a row are counts.
	placeCells = text.Pattern("(\\w\\.[a-z]\\w*)([`*]*) *\\| *`?L?([1-9]\\d*(?:-\\d+)?)`?( *\\| *[^\\d +-]|$)")
	// countHeader heads a column of numbers that are no lines.
	countHeader = text.Pattern(`(?i)lines changed|changed lines|\b(?:added|count)\b`)
)

// readLines returns the lines of an answer that say something.
func readLines(answer string) []line {
	all := markBlocks(unfence(text.Trim(text.Unix(answer))))
	markTables(all)
	kept := all[:0]
	gap := true
	for _, l := range all {
		if l.form == blank || l.text == "" {
			gap = true
			continue
		}
		l.gap = gap
		gap = false
		kept = append(kept, l)
	}
	return kept
}

// markTables gives the rows of each table their form, and blanks its header and its
// rule. Goldmark's extension for tables would add a millisecond to every start.
func markTables(lines []line) {
	for i := 1; i < len(lines); i++ {
		if lines[i].form != prose || !tableRule().MatchString(lines[i].body) {
			continue
		}
		header := &lines[i-1]
		rows := lines[i+1:]
		if end := slices.IndexFunc(rows, line.endsTable); end >= 0 {
			rows = rows[:end]
		}
		hasCounts := countHeader().MatchString(header.body)
		// A header that cites a place, or has no rows below it, may be a finding.
		if len(rows) > 0 && !cites(header.body) {
			// A table that is only a detail of a finding is given whole, from its rows' text.
			rows[0].text = header.text + "\n" + lines[i].body + "\n" + rows[0].body
			*header = line{}
		}
		header.makeRow(1, hasCounts)
		for n := range rows {
			rows[n].makeRow(n+1, hasCounts)
		}
		lines[i] = line{}
		i += len(rows)
	}
}

func (l line) endsTable() bool { return !strings.Contains(l.body, "|") }

// makeRow joins the cells of a table's nth row, less one that only says n. A file
// and the number beside it become one place, unless the table has counts.
func (l *line) makeRow(n int, hasCounts bool) {
	cells := strings.Trim(l.body, "| ")
	if first, rest, _ := strings.Cut(cells, "|"); bare(first) == strconv.Itoa(n) {
		cells = strings.TrimSpace(rest)
	}
	if !hasCounts {
		cells = placeCells().ReplaceAllString(cells, "$1:$3$2$4")
	}
	l.body = strings.ReplaceAll(strings.ReplaceAll(cells, " | ", " - "), `\|`, "|")
	l.form = row
}

// unfence removes a fence that stands around the whole answer. An answer that only
// opens and ends with a code block would lose its sections by that.
func unfence(answer string) string {
	opening, inside, _ := strings.Cut(answer, "\n")
	closing := "\n" + strings.TrimRightFunc(opening, func(r rune) bool { return !strings.ContainsRune("`~", r) })
	inside, closed := strings.CutSuffix(inside, closing)
	if closed && fenceLine().MatchString(opening) && slices.ContainsFunc(markBlocks(inside), line.labelsBlocking) {
		return inside
	}
	return answer
}

// maxMarkers is how many bytes of list and quotation markers goldmark sees on one
// line. Its time grows with the square of their number.
const maxMarkers = 100

// markBlocks cuts a text into lines, and marks each from the Markdown tree.
func markBlocks(answer string) []line {
	lines := make([]line, 0, strings.Count(answer, "\n")+1)
	starts := make([]int, 0, cap(lines))
	source := make([]byte, 0, len(answer))
	for s := range strings.Lines(answer) {
		lines = append(lines, newLine(s))
		starts = append(starts, len(source))
		if markers := len(s) - len(strings.TrimLeft(s, "-*+>0123456789.) \t")); markers > maxMarkers {
			s = s[:maxMarkers] + "\n"
		}
		source = append(source, s...)
	}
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
	return lines
}

// mark records that l holds content of the block n.
func (l *line) mark(n ast.Node, content []byte) {
	switch n := n.(type) {
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		l.form = quoted
	case *ast.HTMLBlock:
		if n.HTMLBlockType <= ast.HTMLBlockType2 { // <pre>, <script> or a comment
			l.form = quoted
		}
	case *ast.Heading:
		// An underlined heading is as often a paragraph with a rule after it.
		if n.Parent().Kind() == ast.KindDocument && strings.HasPrefix(l.body, "#") {
			l.form = heading + form(6-n.Level)
			l.body = string(content)
		}
	}
}
