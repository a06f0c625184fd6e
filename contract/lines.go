package contract

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agy-review/agy-review/internal/text"
)

// A form is the kind of block that a line opens.
type form int

// The order matters: a form from bullet on sets an item apart, and one from
// numberedTitle on is a title.
const (
	quoted form = iota // it is in a code block, a quotation or a comment
	prose
	runIn // "**A leak:** the file stays open"
	bullet
	row
	tagged // "(1)", "a)", "①" or "[High]"
	numbered
	numberedTitle // "**N1. A leak**"
	boldTitle     // "**A leak**"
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

// openings tell a line's form. The first that matches counts, and its group, if it
// has one, is a marker that is no part of the line's body.
var openings = []struct {
	form    form
	pattern func() *regexp.Regexp
}{
	{quoted, text.Pattern(`^>|` + fence)},
	{bullet, text.Pattern(`^([-*+•]\s+|・\s*)`)},
	{numbered, text.Pattern(`^(\p{Nd}+(?:[.)]\s+|[、．）]\s*))`)},
	{tagged, text.Pattern(`^((?:[(\[（#]\p{Nd}+[)\]）.:]?|\(?[a-zA-Z]\)|\p{No})\s*)|^` + tag)},
	{numberedTitle, titleNumber},
	{boldTitle, text.Pattern(`^\*\*[^*]*[^*:：]\*\*$|^(?:<details>)?<summary>`)},
	{runIn, text.Pattern(`^\*\*[^*]+\*\*.*\pL`)},
}

const (
	fence = "^~~~|^```+[^`]*$"
	tag   = `[*_]*[\[【][\pL\d ]{1,12}[\]】](?:[^(]|$)`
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
			l.body = strings.TrimPrefix(l.body, strings.Join(m[1:], ""))
			break
		}
	}
	return l
}

func (l line) isMarked() bool { return l.form >= bullet }

func (l line) isTitle() bool { return l.form >= numberedTitle }

func (l line) isListed() bool { return l.isMarked() && !l.isTitle() }

// isAsAsked reports whether l opens a finding as the prompt asks: with a number and a place.
func (l line) isAsAsked() bool {
	return l.form == numbered && opensWithPlace(l.body) && !strings.HasPrefix(l.body, "~~")
}

// isCaption reports whether l announces what follows it, as "Two problems:" does.
func (l line) isCaption() bool { return caption().MatchString(l.body) }

// isWrapped reports whether l only goes on with the sentence of the line before it.
func (l line) isWrapped() bool {
	first, _ := utf8.DecodeRuneInString(l.body)
	return l.form == prose && !l.gap && unicode.IsLower(first) && !opensWithPlace(l.body)
}
