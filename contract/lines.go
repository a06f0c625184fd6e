package contract

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"

	"github.com/agy-review/agy-review/internal/text"
)

// A form is the kind of block that a line opens. From runIn on, a block may hold
// those of the forms before it.
type form int

const (
	quoted form = iota // it is in a code block, a quotation or a comment
	prose
	row
	bullet
	tagged // "(1)", "a)", "①" or "[High]"
	numbered
	runIn         // "**A leak:** the file stays open"
	boldTitle     // "**A leak**"
	numberedTitle // "**N1. A leak**"
	heading
)

// A line is one line of an answer. Models write labels and lists more loosely than
// Markdown allows, so those are found among the lines that goldmark does not quote.
type line struct {
	text   string
	body   string // the text without its margin and its list or heading marker
	margin int    // how far it is indented
	form   form
	level  int  // of a heading
	gap    bool // a blank line or a rule stands before it
}

var (
	// listMarker's groups are a plain number, and any other way to count.
	listMarker  = text.Pattern(`^(?:[-*+•]\s+|・\s*|(\p{Nd}+)(?:[.)]\s+|[、．）]\s*)|((?:[(\[]\d+[)\]]|#\d+[.:]?|\(?[a-zA-Z]\))\s+|(?:（\p{Nd}+）|[①-⑳])\s*))`)
	tag         = text.Pattern(`^[*_]*[\[【][\pL\d ]{1,12}[\]】](?:[^(]|$)`)
	fileName    = text.Pattern(`^\W*?([\w./-]+\.[A-Za-z]\w*)\W*$`)
	titleNumber = text.Pattern(`^[*_]*(?:[A-Z]{1,2}-?|Finding |Issue )?\d+[.):]\s`)
)

func newLine(s string) line {
	l := line{text: strings.TrimRight(s, " \t\n"), form: prose}
	l.body = strings.TrimLeft(l.text, " \t")
	l.margin = len(strings.ReplaceAll(strings.TrimSuffix(l.text, l.body), "\t", "    "))
	marker := listMarker().FindStringSubmatch(l.body)
	switch {
	case strings.HasPrefix(l.body, ">") || l.isFence():
		l.form = quoted
	case marker != nil:
		l.body = l.body[len(marker[0]):]
		switch {
		case marker[1] != "":
			l.form = numbered
		case marker[2] != "":
			l.form = tagged
		default:
			l.form = bullet
		}
	case titleNumber().MatchString(l.body):
		l.form = numberedTitle
	case strings.HasPrefix(l.body, "**"):
		l.form = runIn
		if _, after, _ := strings.Cut(l.body[2:], "**"); after == "" && !l.isCaption() {
			l.form = boldTitle
		}
	case tag().MatchString(l.body):
		l.form = tagged
	}
	return l
}

// isFence reports whether l opens or closes a code block.
func (l line) isFence() bool {
	return strings.HasPrefix(l.body, "~~~") || strings.HasPrefix(l.body, "```") && !strings.Contains(strings.TrimLeft(l.body, "`"), "`")
}

// isFiller reports whether l only sets other lines apart.
func (l line) isFiller() bool {
	return l.text == "" || l.form != quoted && (strings.Trim(l.text, "-*_= ") == "" || strings.Trim(l.body, "</>") == "details")
}

func (l line) isListed() bool { return bullet <= l.form && l.form <= numbered }

// isWrapped reports whether l only goes on with the sentence of the line before it.
func (l line) isWrapped(before string) bool {
	first, _ := utf8.DecodeRuneInString(l.body)
	return l.form == prose && !l.gap && unicode.IsLower(first) && !strings.HasSuffix(before, ".") && !opensWithPlace(l.body)
}

// groupsByFile reports whether l only names the file that the listed line next cites.
func (l line) groupsByFile(next line) bool {
	if !next.isListed() || l.margin > 0 || l.form == quoted {
		return false
	}
	m := fileName().FindStringSubmatch(l.body)
	return m != nil && strings.Contains(next.body, m[1])
}

// isCaption reports whether l announces what follows it, as "Two problems:" does.
func (l line) isCaption() bool {
	s := strings.TrimRight(l.body, "*_")
	return (l.form == prose || l.form == runIn) && strings.TrimRight(s, ":：") != s
}

// readLines returns the lines of an answer that say something.
func readLines(answer string) []line {
	all := markBlocks(unfence(text.Trim(text.Unix(answer))))
	kept := all[:0]
	gap := true
	inTable := false
	for _, l := range all {
		// Goldmark's extension for tables would add a millisecond to every start.
		hasCells := l.form != quoted && !l.isListed() && strings.Contains(l.body, "|")
		inTable = inTable && hasCells
		switch {
		case l.isFiller():
			gap = true
			continue
		case hasCells && !gap && strings.Trim(l.body, "|-: ") == "":
			if header := kept[len(kept)-1].body; !inTable && strings.Contains(header, "|") && !cites(header) {
				kept = kept[:len(kept)-1]
			}
			inTable = true
			gap = true
			continue
		case inTable:
			l.form = row
			l.body = rowText(l.body)
		case len(kept) > 0 && kept[len(kept)-1].groupsByFile(l):
			kept = kept[:len(kept)-1]
		}
		l.gap = gap
		gap = false
		kept = append(kept, l)
	}
	return kept
}

// rowText joins the cells of a table's row, less the row's own number.
func rowText(s string) string {
	s = strings.Trim(s, "| ")
	if first, others, found := strings.Cut(s, "|"); found && strings.Trim(first, "#0123456789. ") == "" {
		s = strings.TrimSpace(others)
	}
	return strings.ReplaceAll(strings.ReplaceAll(s, " | ", " - "), `\|`, "|")
}

// unfence removes a fence that stands around the whole answer. An answer that only
// opens and ends with a code block would lose its sections by that.
func unfence(answer string) string {
	opening, inside, _ := strings.Cut(answer, "\n")
	closing := "\n" + strings.TrimRightFunc(opening, func(r rune) bool { return r != '`' && r != '~' })
	inside, closed := strings.CutSuffix(inside, closing)
	if !closed || !newLine(opening).isFence() {
		return answer
	}
	for _, l := range markBlocks(inside) {
		if kind, _ := readLabel(l); kind == blocking || kind == need {
			return inside
		}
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
			l.form = heading
			l.level = n.Level
			l.body = string(content)
		}
	}
}
