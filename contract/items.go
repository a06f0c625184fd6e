package contract

import (
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// An item is one entry of a section: a list item, a row, a paragraph, or a title
// with the blocks below it. It has at least one line.
type item []line

var (
	fileName      = text.Pattern(`^\W*[\w./-]+\.[A-Za-z]\w*\W*$`)
	placeField    = text.Pattern(`^\PL*\pL{1,12}[*_]*[:：]\PL*$`)
	severalPoints = text.Pattern(`(?i)\b(?:` + points + `)s\b`)
)

// withoutLeadIn returns some lines, less a first that only announces the others. Such a
// line speaks of several points or stands before a whole one, and says nothing about the code.
func withoutLeadIn(lines []line) []line {
	if len(lines) < 2 || lines[0].form != prose || !lines[0].isCaption() || !lines[1].isMarked() {
		return lines
	}
	said := lines[0].body
	if namesCode().MatchString(said) || reassuring().MatchString(said) {
		return lines
	}
	next := lines[1].body
	if severalPoints().MatchString(said) || cites(next) && bare(afterPlace(next)) != "" {
		return lines[1:]
	}
	return lines
}

// items cuts a section into items.
func (s section) items() []item {
	all := cut(withoutLeadIn(s.lines), item.endsAt)
	if !s.last || s.kind == blocking || len(all) == 0 {
		return all
	}
	end := len(all) - 1
	return append(all[:end], cut(all[end], item.endsAtAfterword)...)
}

// endsAtAfterword reports whether l is a paragraph after the list item that ends an
// answer. It may be about the whole review, and graver than that item.
func (it item) endsAtAfterword(l line) bool { return it[0].isListed() && l.gap && l.standsFree() }

// cut groups lines into items, each of which goes on until endsAt says otherwise.
func cut(lines []line, endsAt func(item, line) bool) []item {
	var all []item
	for i, l := range lines {
		if i == 0 || endsAt(all[len(all)-1], l) {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], l)
	}
	return all
}

// endsAt reports whether l starts another item: it opens a block, and is neither
// indented under this item nor of a lower form.
func (it item) endsAt(l line) bool {
	opensBlock := l.opensBlock() || it[0].form == placed && opensWithPlace(l.body)
	if !opensBlock || l.margin > it[0].margin+1 {
		return false
	}
	// A bullet that steps back out of an item's indented details is no detail.
	stepsOut := it[0].isListed() && l.form == bullet && l.margin < it[len(it)-1].margin
	return l.form >= it[0].form || stepsOut
}

// mayBeSeveral reports whether an item may hold findings of its own, or heads what
// follows it.
func (it item) mayBeSeveral() bool {
	isPlaced := cites(it[0].body)
	count := 0
	for _, l := range it[1:] {
		switch {
		case l.form == quoted || !opensWithPlace(l.body):
		case l.margin <= it[0].margin && (isPlaced || l.form == numbered):
			return true
		case !isPlaced && it[0].form != numbered:
			count++
		}
	}
	return count > 1 || it.namesFile() || it.isPlaceField() || it[len(it)-1].isUnfinished()
}

// namesFile reports whether an item is the name of a file, above several lines about it.
func (it item) namesFile() bool { return len(it) > 2 && fileName().MatchString(it[0].body) }

// points returns the entries of a list below the name of a file, or else the item itself.
// Entries such as "**Fix:** close it" are the fields of one finding.
func (it item) points() []item {
	if it.namesFile() && it[1].isListed() && !fieldName().MatchString(it[1].body) {
		return cut(it[1:], item.endsAt)
	}
	return []item{it}
}

// isPlaceField reports whether a bullet is no more than "File: a.go:3". The items around
// it are then the other fields of one finding.
func (it item) isPlaceField() bool {
	return it[0].form == bullet && cites(it[0].body) && placeField().MatchString(place().ReplaceAllString(it.text(), ""))
}

// isUnfinished reports whether l cannot end an item: it announces more, or it stands in
// a code block that was never closed, and that has swallowed the rest of the answer.
func (l line) isUnfinished() bool {
	inOpenBlock := l.form == quoted && newLine(l.text).form != quoted
	return l.margin == 0 && (l.isCaption() || inOpenBlock)
}

// text returns the item as Markdown, without the marker that opens it.
func (it item) text() string {
	first := it[0]
	indent := len(first.text) - len(first.body)
	if first.isHeading() {
		indent = 0                            // nothing is indented to match a heading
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
