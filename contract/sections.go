package contract

import (
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

type sectionKind int

// The kinds from deliveryProof on are in the order of labelPattern's groups.
const (
	unlabelled sectionKind = iota // what comes before the first heading
	unknown
	deliveryProof
	verdict
	blocking
	nonBlocking
	questions
	earlierFindings
	need
)

func (k sectionKind) holdsFindings() bool {
	return k == blocking || k == nonBlocking || k == questions
}

type section struct {
	kind  sectionKind
	head  line // the line that opens it
	lines []line
}

// A label is a line that names a section.
type label struct {
	kind     sectionKind
	rest     string // what follows the name, as in "Verdict: SHIP"
	strength int    // a heading counts for more than a plain line, and our name for more than a synonym
}

const (
	ourNameStrength = 1
	headingStrength = 2

	nouns = `(?:issues?|findings?|items?|comments?|concerns?|problems?)`
)

var (
	labelPattern = text.Pattern(`(?i)^(?:\d+[.)] )?(?:(delivery proof)|((?:(?:final|overall|review|my|revised|updated|corrected|new|second|actual) )?verdict)|` +
		`((?:(?:more|further|other|additional|new) )?block(?:ing|ers?)|critical|must[ -]fix|required changes)|` +
		`(non[\s\p{Pd}]?block(?:ing|ers?)|advisory|nits|suggestions)|((?:open )?questions?)|((?:earlier|previous) findings)|(needs?))` +
		`(?: ` + nouns + `| for the author)?(?: / [\pL ]+)?(?:\s*[(（][^)）]*[)）])?\s*(?:$|(?:[:：–—]|- )\s*(.*))`)
	// longHeading has more words than a label, and still cannot be a finding's
	// title, as "Blocking I/O on the main thread" is.
	longHeading = text.Pattern(`(?i)^(?:(?:(?:more|further|other|additional|new) )?(blockers|blocking ` + nouns + `)\b|` +
		`non[\s\p{Pd}]?blocking (?:` + nouns + `\b|(?:\pL+ (?:and|&) )?\pL{4,}s$))`)
	// numberedTitle opens a finding that is no list item: "**N1. ...**".
	numberedTitle = text.Pattern(`^[*_]*(?:[A-Z]{1,2}-?|(?:Finding|Issue) )?\d+[.):]\s`)
)

const ourNames wordSet = " delivery verdict blocking non questions earlier need "

// readLabel returns the label that l would be, wherever it stood.
func readLabel(l line) label {
	if l.quoted || l.margin > 1 && l.heading == 0 {
		return label{}
	}
	s := plain(strings.Trim(l.body, "# "))
	var found label
	if m := labelPattern().FindStringSubmatch(s); m != nil {
		names := m[1 : len(m)-1]
		found.kind = deliveryProof + sectionKind(slices.IndexFunc(names, func(name string) bool { return name != "" }))
		found.rest = asWritten(m[len(m)-1], l.body)
	} else if m := longHeading().FindStringSubmatch(s); m != nil && l.heading > 0 {
		found.kind = nonBlocking
		if m[1] != "" {
			found.kind = blocking
		}
	} else {
		return label{}
	}
	if ourNames.opens(s) {
		found.strength += ourNameStrength
	}
	if l.heading > 0 {
		found.strength += headingStrength
	}
	return found
}

// asWritten gives the rest of a label's line its Markdown back, where it can be found.
func asWritten(rest, body string) string {
	_, raw, _ := strings.Cut(strings.Replace(body, "：", ": ", 1), ":")
	if rest == "" || plain(raw) != rest {
		return rest
	}
	raw = strings.TrimSpace(raw)
	if head, _, _ := strings.Cut(body, ":"); strings.Count(head, "**") == 1 {
		raw = strings.TrimPrefix(raw, "** ")
	}
	return strings.TrimSpace(raw)
}

// A splitter cuts an answer into sections.
type splitter struct {
	lines      []line
	labels     []label // of each line
	outranked  []bool  // of each line: a stronger label of its kind comes later
	nextNumber []int   // of each line: the number of the next list item at the margin
	lastNumber int     // the number of the current section's last item
	bulleted   bool    // the labels themselves are written as a list
	sections   []section
}

func split(answer string) []section {
	s := splitter{lines: readLines(answer), sections: []section{{kind: unlabelled}}}
	s.lookAhead()
	for i := range s.lines {
		switch {
		case s.opensSection(i):
			s.open(s.labels[i], i)
		case s.opensUnknownSection(i):
			s.open(label{kind: unknown}, i)
		default:
			s.add(i)
		}
	}
	return s.sections
}

func (s *splitter) lookAhead() {
	s.labels = make([]label, len(s.lines))
	s.outranked = make([]bool, len(s.lines))
	s.nextNumber = make([]int, len(s.lines))
	var strongest [need + 1]int
	number := 0
	for i, l := range slices.Backward(s.lines) {
		found := readLabel(l)
		s.labels[i] = found
		s.outranked[i] = strongest[found.kind] > found.strength
		s.nextNumber[i] = number
		if !l.listed {
			strongest[found.kind] = max(strongest[found.kind], found.strength)
		}
		if l.number > 0 && l.margin == 0 && !l.quoted {
			number = l.number
		}
	}
}

func (s *splitter) current() *section { return &s.sections[len(s.sections)-1] }

// open starts a section at line i. What follows the label there is its first line.
func (s *splitter) open(name label, i int) {
	head := s.lines[i]
	s.bulleted = s.bulleted || head.listed && s.beforeReview()
	s.sections = append(s.sections, section{kind: name.kind, head: head})
	s.lastNumber = 0
	if name.rest != "" {
		s.lines[i] = newLine(name.rest)
		s.add(i)
	}
}

// add extends the current section to line i.
func (s *splitter) add(i int) {
	current := s.current()
	current.lines = s.lines[i-len(current.lines) : i+1]
	l := s.lines[i]
	if l.number > 0 && l.margin == 0 && !l.quoted {
		s.lastNumber = l.number
	}
}

func (s *splitter) beforeReview() bool { return s.current().kind <= deliveryProof }

// opensSection reports whether line i is a label, and no part of a finding.
func (s *splitter) opensSection(i int) bool {
	l := s.lines[i]
	name := s.labels[i]
	current := s.current()
	switch {
	case name.kind == unlabelled:
		return false
	case name.kind == verdict && verdictWord().MatchString(plain(name.rest)):
		return true
	case l.listed:
		return s.bulleted || s.beforeReview()
	case !current.kind.holdsFindings():
		return true
	case l.heading > 0:
		// "Suggestions" one level below Blocking is a part of it.
		below := current.head.heading > 0 && l.heading > current.head.heading
		return !below || current.kind != blocking || name.strength > headingStrength
	case name.kind == need:
		return name.rest == ""
	case name.kind == blocking || len(current.lines) == 0 || isNone(current.lines[0].body):
		return true
	}
	// A plain label belongs to a finding if the real one is still to come, or if
	// the section's numbers go on after what it labels.
	labelsNextItem := name.rest == "" && i+1 < len(s.lines) && s.lines[i+1].number > 0
	numbersGoOn := s.lastNumber > 0 && s.nextNumber[i] == s.lastNumber+1 && !labelsNextItem
	return !s.outranked[i] && (!numbersGoOn || name.strength == ourNameStrength)
}

// opensUnknownSection reports whether line i, which is no label, is a heading and
// not the title of a finding.
func (s *splitter) opensUnknownSection(i int) bool {
	l := s.lines[i]
	current := s.current()
	var next line
	if i+1 < len(s.lines) {
		next = s.lines[i+1]
	}
	if l.heading == 0 {
		// In bold, after one list and before another list of findings.
		return current.kind > blocking && len(current.lines) > 0 && current.lines[0].listed &&
			!l.listed && l.margin == 0 && isBold(l.body) && next.listed && opensWithPlace(next.body)
	}
	switch {
	case current.kind == verdict:
		return len(current.lines) > 0
	case current.kind == earlierFindings:
		return !statusLabel().MatchString(plain(l.body))
	case current.kind == unknown:
		return l.heading <= current.head.heading || next.heading > 0 || isNarrative(current.head.body)
	case !current.kind.holdsFindings():
		return true
	case numberedTitle().MatchString(l.body), current.head.heading > 0 && l.heading > current.head.heading:
		return false
	case l.heading < current.head.heading, isNarrative(l.body):
		return true
	}
	headsList := next.number > 0 || next.listed && opensWithPlace(next.body)
	return !current.takesTitle(l.heading) || headsList && !cites(l.body)
}

// takesTitle reports whether the section's findings have headings of a level for
// titles, or still may.
func (s *section) takesTitle(level int) bool {
	lines := s.lines
	if len(lines) > 0 && lines[0].heading == 0 && !lines[0].listed && endsWithColon(lines[0].body) {
		lines = lines[1:]
	}
	return len(lines) == 0 || 0 < lines[0].heading && lines[0].heading <= level
}

// isNarrative reports whether a heading announces an account, and not findings.
func isNarrative(heading string) bool {
	const narrative wordSet = " analysis assessment code conclusion overall overview reasoning review strengths summary "
	return narrative.covers(heading)
}
