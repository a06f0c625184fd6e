package contract

import (
	"slices"
	"strings"
)

// An item is one entry of a section.
type item struct {
	text     string
	marked   bool // it has a bullet, a number or a title, or is a table's row
	numbered bool
}

// A title is the form of a line that heads a finding. The zero title is none.
type title struct {
	heading   int
	bold      bool // it starts in bold
	wholeLine bool // and is bold to its end
	colon     bool // its bold words end with a colon
	definite  bool // it has a number or a place, so it cannot be a label such as "Fix:"
}

func isBold(s string) bool {
	inner, found := strings.CutPrefix(s, "**")
	_, after, closed := strings.Cut(inner, "**")
	return found && closed && strings.Trim(after, ":：") == ""
}

func titleOf(l line) title {
	if l.quoted || l.listed || l.margin > 1 && l.heading == 0 {
		return title{}
	}
	t := title{heading: l.heading, definite: numberedTitle().MatchString(l.body)}
	if inner, found := strings.CutPrefix(l.body, "**"); found {
		boldWords, after, _ := strings.Cut(inner, "**")
		t.bold = true
		t.wholeLine = isBold(l.body)
		t.colon = endsWithColon(boldWords) || strings.HasPrefix(after, ":") || strings.HasPrefix(after, "：")
		t.definite = t.definite || cites(boldWords)
	}
	return t
}

// follows reports whether t is the title of the next finding, in a section whose
// first title was first.
func (t title) follows(first title) bool {
	if first.heading > 0 {
		return t.heading > 0 && (t.heading <= first.heading || t.definite)
	}
	return t == first || t.heading > 0 || t.definite && (t.wholeLine || !first.wholeLine)
}

// A cutter cuts a section into items. The first item sets the form of the rest,
// and whatever has another form is a detail of the item before it.
type cutter struct {
	firstTitle    title
	firstListed   *line
	bulletDetails bool // bullets stand between the numbered items
	paragraphCite bool // the last item is a paragraph that cites a place
}

func (c *cutter) opensItem(l, previous line) bool {
	t := titleOf(l)
	switch {
	case l.quoted:
		return false
	case c.firstTitle != title{}:
		return t.follows(c.firstTitle)
	case c.firstListed != nil && l.listed:
		if c.firstListed.number > 0 && l.number == 0 && !previous.listed && previous.margin == 0 && endsWithColon(previous.body) {
			c.bulletDetails = true
		}
		return l.margin <= c.firstListed.margin && (l.number > 0 || !c.bulletDetails)
	case c.firstListed != nil:
		return t.heading > 0 || t.definite
	case l.listed:
		return l.number > 0 || !c.paragraphCite || opensWithPlace(l.body)
	}
	return l.gap || l.cells != nil || t.heading > 0 || t.definite
}

// note records the form of a line that opened an item.
func (c *cutter) note(l line) {
	c.paragraphCite = !l.listed && cites(l.body)
	if l.listed && c.firstListed == nil {
		c.firstListed = &l
	}
	if c.firstTitle == (title{}) && l.cells == nil && (c.firstListed == nil || l.heading > 0) {
		c.firstTitle = titleOf(l)
	}
}

// items cuts a section into its list items, titled blocks, rows or paragraphs.
func items(lines []line) []item {
	if opensWithLeadIn(lines) {
		lines = lines[1:]
	}
	c := cutter{bulletDetails: hasBulletsBetweenNumbers(lines)}
	var groups [][]line
	var previous line
	start := 0 // of the last group
	for i, l := range lines {
		switch {
		case l.header && c.firstListed == nil && c.firstTitle == title{}:
			continue
		case len(groups) == 0 || c.opensItem(l, previous):
			c.note(l)
			start = i
			groups = append(groups, lines[i:i+1])
		default:
			groups[len(groups)-1] = lines[start : i+1]
		}
		previous = l
	}
	all := make([]item, len(groups))
	for i, group := range groups {
		all[i] = newItem(group)
	}
	return all
}

// opensWithLeadIn reports whether the first line only announces the items after
// it, as "Two problems:" does.
func opensWithLeadIn(lines []line) bool {
	if len(lines) < 2 {
		return false
	}
	first := lines[0]
	next := lines[1]
	t := titleOf(first)
	if first.listed || first.quoted || t.heading > 0 || t.definite || !endsWithColon(first.body) || cites(first.body) {
		return false
	}
	if t.bold && (next.number == 0 || slices.ContainsFunc(lines[1:], func(l line) bool { return titleOf(l) == t })) {
		return false
	}
	isShort := len(words(first.body)) <= 3 && len(first.body) <= 40
	if !isShort && !faults.occursIn(first.body) {
		return false // it may be a finding, with its details after it
	}
	return next.listed || next.header || titleOf(next) != title{}
}

func hasBulletsBetweenNumbers(lines []line) bool {
	numbered := false
	bullet := false
	for _, l := range lines {
		switch {
		case !l.listed || l.quoted || l.margin > 0:
		case l.number == 0:
			bullet = numbered
		case bullet && l.number > 1:
			return true
		default:
			numbered = true
		}
	}
	return false
}

func newItem(lines []line) item {
	first := lines[0]
	var b strings.Builder
	if first.cells != nil {
		// A row's own number, and its empty cells, say nothing.
		said := slices.Clone(first.cells)
		if strings.Trim(said[0], "0123456789.#") == "" {
			said = said[1:]
		}
		b.WriteString(strings.Join(slices.DeleteFunc(said, func(cell string) bool { return cell == "" }), " - "))
	} else if first.heading > 0 {
		b.WriteString(newLine(first.body).body) // without its number
	} else {
		b.WriteString(first.body)
	}
	indent := len(first.text) - len(first.body)
	for _, l := range lines[1:] {
		if l.gap {
			b.WriteByte('\n')
		}
		spaces := len(l.text) - len(strings.TrimLeft(l.text, " "))
		b.WriteByte('\n')
		b.WriteString(l.text[min(indent, spaces):])
	}
	t := titleOf(first)
	return item{
		text:     b.String(),
		marked:   first.listed || first.cells != nil || t.heading > 0 || t.definite || t.wholeLine && len(lines) > 1,
		numbered: first.number > 0,
	}
}

func texts(items []item) []string {
	var all []string
	for _, it := range items {
		all = append(all, it.text)
	}
	return all
}
