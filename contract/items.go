package contract

import (
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// An item is one entry of a section: a list item, a row, a paragraph, or a title
// with the blocks below it. It has at least one line.
type item []line

var fileName = text.Pattern(`^\W*[\w./-]+\.[A-Za-z]\w*\W*$`)

// withoutLeadIn returns some lines, less a first that only announces the others. Such a
// line names no code, and speaks of faults or stands before a place.
func withoutLeadIn(lines []line) []line {
	if len(lines) < 2 || lines[0].form != prose || !lines[0].isCaption() || !lines[1].isMarked() {
		return lines
	}
	said := lines[0].body
	if cites(said) || namesCode().MatchString(said) || reassuring().MatchString(said) {
		return lines
	}
	if alarming().MatchString(said) || cites(lines[1].body) {
		return lines[1:]
	}
	return lines
}

// items cuts a section into items.
func (s section) items() []item {
	var all []item
	var lead line // opens the first item that is marked, or else the last one
	for _, l := range withoutLeadIn(s.lines) {
		if len(all) == 0 || all[len(all)-1].endsAt(l, lead) {
			all = append(all, nil)
			if !lead.isMarked() {
				lead = l
			}
		}
		all[len(all)-1] = append(all[len(all)-1], l)
	}
	return all
}

// endsAt reports whether l starts another item. The items of a section have the form
// of its lead, and a line of a lesser form is a detail of the item before it.
func (it item) endsAt(l, lead line) bool {
	switch {
	case l.form == quoted || l.margin > lead.margin+1:
		return false
	case l.isMarked() && l.form == lead.form:
		return l.level <= lead.level
	case lead.isTitle():
		return l.form > lead.form
	case l.isTitle(), opensWithPlace(l.body) && it.isPlaced():
		return true
	case lead.isListed():
		// A bullet that steps back out of an item's indented details is no detail.
		return l.form == bullet && l.margin < it[len(it)-1].margin
	case lead.form == runIn:
		return l.gap && l.form == runIn
	}
	return l.isMarked() || l.gap && (cites(l.body) || !it.isPlaced())
}

// isPlaced reports whether an item cites a place early in its first line.
func (it item) isPlaced() bool { return cites(text.Head(it[0].body, 300)) }

// mayBeSeveral reports whether an item may hold findings of its own, or heads those
// that follow it.
func (it item) mayBeSeveral() bool {
	namesFile := fileName().MatchString(it[0].body)
	placed := 0
	for _, l := range it[1:] {
		if l.isAsAsked() && it[0].form != numbered {
			return true
		}
		if l.isListed() && (namesFile || opensWithPlace(l.body)) {
			placed++
		}
	}
	last := it[len(it)-1]
	return placed > 1 && !it.isPlaced() || last.isCaption() && last.form == prose && last.margin == 0
}

// text returns the item as Markdown, without the marker that opens it.
func (it item) text() string {
	first := it[0]
	indent := len(first.text) - len(first.body)
	if first.form == heading {
		first.body = newLine(first.body).body // without its number
	}
	all := []string{first.body}
	for _, l := range it[1:] {
		if l.gap {
			all = append(all, "")
		}
		spaces := len(l.text) - len(strings.TrimLeft(l.text, " "))
		all = append(all, l.text[min(indent, spaces):])
	}
	return strings.Join(all, "\n")
}
