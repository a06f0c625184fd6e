package contract

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// An item is one entry of a section: a list item, a row, a paragraph, or a title
// with the blocks below it.
type item struct {
	text string
	form form
}

// isMarked reports whether the item's form sets it apart, as a paragraph's does not.
func (it item) isMarked() bool { return it.form > prose && it.form != runIn }

// isAsAsked reports whether the item has a number and opens with a place, and does
// not go on to withdraw itself.
func (it item) isAsAsked() bool {
	return it.form == numbered && opensWithPlace(it.text) && !strings.HasPrefix(it.text, "~~") && !allClear().MatchString(it.text)
}

// leadIn says no more than that findings follow.
var leadIn = text.Pattern(`(?i)^\W*(?:there are \w+|(?:\w+ ){0,4}` + faults + `(?: \w+){0,4})\W*$`)

// items cuts a section into items. The first sets the form of the rest, and a block
// of a lesser form is a detail of the item before it. A caption above them all is no
// item, and is left over if it may say something of its own.
func (r *reading) items(lines []line) []item {
	if len(lines) > 1 && lines[0].isCaption() && lines[1].form > prose && !cites(lines[0].body) {
		switch caption := lines[0]; {
		case leadIn().MatchString(caption.body) && !negative().MatchString(caption.body) && !namesCode().MatchString(caption.body):
			lines = lines[1:]
		case caption.form == prose:
			r.leftOver(item{text: caption.body}, false)
			lines = lines[1:]
		}
	}
	var all []item
	var lead line
	start := 0
	for i, l := range lines {
		if i == start && (lead.form <= prose || l.form == heading) {
			lead = l
		}
		if i+1 == len(lines) || lines[i+1].opensItem(lead, l) {
			all = append(all, newItem(lines[start:i+1]))
			start = i + 1
		}
	}
	return all
}

// opensItem reports whether l starts an item, among items of the form of lead.
func (l line) opensItem(lead, previous line) bool {
	switch {
	case l.form == quoted || l.margin > lead.margin+1:
		return false
	case l.form == heading:
		return lead.form != heading || l.level <= lead.level
	case l.form == lead.form:
		return l.gap || l.form != prose && l.form != runIn || opensWithPlace(l.body)
	case lead.isListed():
		// Bullets are details of a numbered item, unless its details are indented.
		besideDetails := l.form == bullet && previous.margin > l.margin
		return besideDetails || l.form == numberedTitle || l.gap && opensWithPlace(l.body)
	case lead.form == prose && cites(text.Head(lead.body, 200)):
		return opensWithPlace(l.body)
	}
	return l.form > lead.form
}

func newItem(lines []line) item {
	first := lines[0]
	indent := len(first.text) - len(first.body)
	if first.form == heading {
		first.body = newLine(first.body).body // without its number
	}
	all := []string{first.body}
	for _, l := range lines[1:] {
		if l.gap {
			all = append(all, "")
		}
		spaces := len(l.text) - len(strings.TrimLeft(l.text, " "))
		all = append(all, l.text[min(indent, spaces):])
	}
	return item{text: strings.Join(all, "\n"), form: first.form}
}

// readFindings returns the findings, or the questions, of a section.
func (r *reading) readFindings(s section) []string {
	if (s.kind != blocking || r.Stated != Rework) && givesReasonsForNone(s.lines) {
		said := newItem(s.lines).text
		r.doubt("%s may open findings, or may mean \"none\"", quote(said))
		r.claims = append(r.claims, claim{text: said})
		return nil
	}
	all := r.items(s.lines)
	found := slices.DeleteFunc(slices.Clone(all), item.isNone)
	if len(found) == 0 {
		return nil
	}
	afterNone := all[0].isNone()
	if i := r.firstDoubtful(s.kind, found, afterNone); i >= 0 {
		r.doubt("%s may be a finding, or may mean \"none\"", quote(found[i].text))
		for _, it := range found {
			r.claims = append(r.claims, it.doubtfulClaim(s.kind, afterNone))
		}
		return nil
	}
	if s.kind == blocking && r.Stated.Passes() && (afterNone || !slices.ContainsFunc(found, item.isAsAsked)) {
		r.unconfirmed = fmt.Errorf("the verdict is %s, but %s stands under Blocking", r.Stated, quote(found[0].text))
	}
	texts := make([]string, 0, len(found))
	r.claims = slices.Grow(r.claims, len(found))
	for i, it := range found {
		texts = append(texts, it.text)
		r.claims = append(r.claims, claim{
			text:      it.text,
			places:    append(places(it.text, 1), openingPlaces(it.text)...),
			isFinding: i == 0 || it.isMarked() || opensWithPlace(it.text),
			section:   s.kind,
		})
	}
	return texts
}

// firstDoubtful returns the index of the first item that may be no finding, or -1.
func (r *reading) firstDoubtful(kind sectionKind, found []item, afterNone bool) int {
	switch {
	case afterNone:
		return slices.IndexFunc(found, func(it item) bool { return kind != blocking || !it.isMarked() || !opensWithPlace(it.text) })
	case kind == blocking && r.Stated != Rework:
		// Beside a passing verdict a blocker is a veto, so each has to be sure.
		return slices.IndexFunc(found, func(it item) bool { return !it.isFault() })
	case found[0].mayBeNone() && (len(found) == 1 || !found[0].isMarked()):
		return 0
	}
	return -1
}
