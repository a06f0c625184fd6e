package contract

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agy-review/agy-review/internal/text"
)

// A form is the kind of block that a line opens. Forms are ranked: a line is a detail
// of the nearest line above it that has a higher form.
type form int

// A form from bullet on is marked, and one from numberedTitle on is a title.
const (
	blank  form = iota // it only sets other lines apart
	quoted             // it is in a code block, a quotation or a comment
	prose
	placed // prose that cites a place
	bullet
	row
	tagged // "(1)", "a)", "①", "[High]" or "**A leak.** It ..."
	numbered
	numberedTitle // "**N1. A leak**"
	boldTitle     // "**A leak**"
	heading       // "###### A leak"; each mark fewer is one rank higher

	sectionHeading = heading + 3 // "### Blocking"
	topHeading     = heading + 5 // "# Review"
)

// A line is one line of an answer. Models write labels and lists more loosely than
// Markdown allows, so those are found among the lines that goldmark does not quote.
type line struct {
	text   string
	body   string // the text without its margin and its list or heading marker
	margin int    // how far it is indented
	form   form
	gap    bool // a blank line or a rule stands before it
}

// openings tell a line's form. The first that matches counts, and its group, if it
// has one, is a marker that is no part of the line's body.
var openings = []struct {
	form    form
	pattern func() *regexp.Regexp
}{
	{blank, text.Pattern(`^(?:[-*_= ]*|</?details>)$`)},
	{quoted, text.Pattern(`^>|` + fence)},
	{bullet, text.Pattern(`^([-*+•]\s|・)`)},
	{numbered, text.Pattern(`^(\p{Nd}+[.)、．）])\PN`)},
	{tagged, text.Pattern(`^((?:[(\[（#]\p{Nd}+[)\]）.:]?|\(?[a-zA-Z]\)|\p{No}))|^` + tag)},
	{numberedTitle, titleNumber},
	{tagged, text.Pattern(`^\*\*[^*]+[.。]\*\*.`)},
	{boldTitle, text.Pattern(`^\*\*[^*]*[^*:：]\*\*$|^(?:<details>)?<summary>`)},
}

const (
	fence = "^~~~|^```+[^`]*$"
	tag   = `[*_]*[\[【][\pL\d -]{1,12}[\]】](?:[^(]|$)`
)

var (
	titleNumber = text.Pattern(`^[*_]*(?:[A-Z][a-z]*[ -]?)?\d+[.):][*_]*\s`)
	fenceLine   = text.Pattern(fence)
	caption     = text.Pattern(`[:：][*_]*$`)
)

func newLine(s string) line {
	l := line{text: strings.TrimRight(s, " \t\n"), form: prose}
	l.body = strings.TrimLeft(l.text, " \t")
	l.margin = len(strings.ReplaceAll(strings.TrimSuffix(l.text, l.body), "\t", "    "))
	for _, opening := range openings {
		if m := opening.pattern().FindStringSubmatch(l.body); m != nil {
			l.form = opening.form
			l.body = strings.TrimSpace(strings.TrimPrefix(l.body, strings.Join(m[1:], "")))
			return l
		}
	}
	if cites(text.Head(l.body, 300)) {
		l.form = placed
	}
	return l
}

func (l line) isMarked() bool { return l.form >= bullet }

func (l line) isTitle() bool { return l.form >= numberedTitle }

func (l line) isHeading() bool { return l.form >= heading }

func (l line) isListed() bool { return l.isMarked() && !l.isTitle() }

// isNested reports whether l is indented, or in a code block or a quotation.
func (l line) isNested() bool { return l.margin > 1 || l.form == quoted }

// standsFree reports whether l is in no list, code block or quotation.
func (l line) standsFree() bool { return !l.isNested() && !l.isListed() }

// isAsAsked reports whether l opens a finding as the prompt asks: with a number and a place.
func (l line) isAsAsked() bool {
	return l.form == numbered && opensWithPlace(l.body) && !l.isStruck()
}

// isStruck reports whether l opens with something that is struck through.
func (l line) isStruck() bool { return strings.HasPrefix(l.body, "~~") }

// isCaption reports whether l announces what follows it, as "Two problems:" does.
func (l line) isCaption() bool { return caption().MatchString(l.body) }

// opensBlock reports whether l is marked, or set apart from the line before it.
func (l line) opensBlock() bool { return l.isMarked() || l.gap }

// isWrapped reports whether l only goes on with the sentence of the line before it.
func (l line) isWrapped() bool {
	first, _ := utf8.DecodeRuneInString(l.body)
	return !l.opensBlock() && unicode.IsLower(first) && !opensWithPlace(l.body)
}

// endsReason reports whether l, below a verdict or a status, is no part of its reason.
// That takes two of three signs: the reason is given already, l stands apart from it,
// and l may raise a finding.
func (l line) endsReason(hasReason, standsApart, mayRaise bool) bool {
	twoSigns := hasReason && standsApart || mayRaise && (hasReason || standsApart)
	return twoSigns && !l.isWrapped()
}
