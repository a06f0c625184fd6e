package contract

import (
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

type sectionKind int

// The kinds from deliveryProof on are in the order of labelPattern's groups.
const (
	preamble sectionKind = iota
	unknown
	deliveryProof
	verdict
	blocking
	nonBlocking
	questions
	earlierFindings
	need
)

type section struct {
	kind  sectionKind
	head  line // the line that opens it
	lines []line
}

const faults = `(?:issues|findings|problems)`

var (
	// labelPattern is the name of a section, and then the rest of the line.
	labelPattern = text.Pattern(`(?i)^(?:\d+[.)] )?(?:(delivery proof)|((?:\w+ )?verdict)|(block(?:ing|ers))|(non.?blocking)|((?:open )?questions)|(earlier findings)|(needs?))` +
		`(?: ` + faults + `)?(?: ?\([^)]*\))? ?(?:$|[:：–—] ?(.*)|- (.*))`)
	// looseHeading is another name for Blocking, in the group, or for Non-blocking.
	looseHeading = text.Pattern(`(?i)^(?:(blocking ` + faults + ` .*|critical)|non.?blocking \w+s|advisory|nits|suggestions)$`)
	// narrative is a heading that announces an account, and not findings.
	narrative = text.Pattern(`(?i)^\W*(?:\w+ )?(?:summary|overview|conclusion|analysis|review)(?: of .*)?\W*$`)
)

// readLabel returns the section that l names, if any, and what follows the name.
func readLabel(l line) (kind sectionKind, rest string) {
	if l.form == quoted || l.margin > 1 {
		return unknown, ""
	}
	m := labelPattern().FindStringSubmatch(plain(l.body))
	if m == nil {
		return unknown, ""
	}
	kind = deliveryProof + sectionKind(slices.IndexFunc(m[1:], func(name string) bool { return name != "" }))
	rest = m[len(m)-2] + m[len(m)-1]
	// Give the rest as it was written, where it can be found.
	if _, raw, _ := strings.Cut(l.body, ":"); rest != "" && plain(raw) == rest {
		rest = strings.TrimSpace(strings.TrimPrefix(raw, "** "))
	}
	return kind, rest
}

// split cuts an answer into sections.
func split(answer string) []section {
	lines := readLines(answer)
	sections := []section{{kind: preamble}}
	for i, l := range lines {
		var next line
		if i+1 < len(lines) {
			next = lines[i+1]
		}
		if kind, rest, ends := sections[len(sections)-1].endsAt(l, next); ends {
			sections = append(sections, section{kind: kind, head: l})
			if rest == "" {
				continue
			}
			lines[i] = newLine(rest)
		}
		current := &sections[len(sections)-1]
		current.lines = lines[i-len(current.lines) : i+1]
	}
	return sections
}

func (s section) holdsFindings() bool {
	return s.kind == blocking || s.kind == nonBlocking || s.kind == questions
}

// endsAt reports whether l opens another section. If so, it returns that one's kind,
// and the part of l that belongs to its content.
func (s section) endsAt(l, next line) (kind sectionKind, rest string, ends bool) {
	kind, rest = readLabel(l)
	bare, _ := statedVerdict(l)
	switch {
	case kind == verdict && (!s.holdsFindings() || namesVerdict(rest)):
		return kind, rest, true
	case bare != "" && s.kind <= deliveryProof:
		return verdict, l.body, true
	case kind != unknown && l.isListed(): // a finding, unless the labels are written as a list
		return kind, rest, s.head.isListed() || s.kind == preamble
	case kind != unknown && l.form != heading && s.head.form == heading && s.holdsFindings():
		return unknown, rest, true // it may as well be a part of a finding
	case kind != unknown:
		return kind, rest, true
	case l.form != heading, s.holdsFindings() && s.head.form == heading && l.level > s.head.level:
		return unknown, "", s.breaksAt(l, next)
	}
	switch m := looseHeading().FindStringSubmatch(plain(l.body)); {
	case m == nil:
		return unknown, "", !s.takesTitle(l, next)
	case m[1] != "":
		return blocking, "", true
	}
	return nonBlocking, "", true
}

// breaksAt reports whether l, which is less than a section's heading, may still head
// findings of another weight. Its form tells, whatever it says.
func (s section) breaksAt(l, next line) bool {
	isTitle := l.form == heading || l.form == boldTitle
	if !s.holdsFindings() || l.margin > 0 || !isTitle && !l.isCaption() {
		return false
	}
	headsGroup := next.form == numbered && opensWithPlace(next.body) || next.isListed() && fileName().MatchString(l.body)
	lines := s.afterCaption()
	switch {
	case isTitle && headsGroup && !cites(l.body) && !titleNumber().MatchString(l.body):
		return true
	case len(lines) == 0 || lines[0].form >= boldTitle: // its findings have titles
		return false
	case isTitle && (s.kind != blocking || l.form == boldTitle && s.head.form == boldTitle):
		return true
	}
	return lines[0].isListed() && next.opensFindings()
}

// afterCaption returns the section's lines, less one that announces the others.
func (s section) afterCaption() []line {
	if len(s.lines) > 0 && s.lines[0].isCaption() {
		return s.lines[1:]
	}
	return s.lines
}

// opensFindings reports whether l starts a list as findings are asked to.
func (l line) opensFindings() bool {
	return l.form == numbered || l.isListed() && opensWithPlace(l.body)
}

// takesTitle reports whether the heading l, which is not below the section's own,
// is still the title of one of its findings.
func (s section) takesTitle(l, next line) bool {
	lines := s.afterCaption()
	switch {
	case s.kind == verdict:
		return len(lines) == 0
	case s.kind == unknown:
		return l.level > s.head.level && next.form != heading && !narrative().MatchString(text.Head(s.head.body, 200))
	case !s.holdsFindings() || l.level < s.head.level || narrative().MatchString(l.body):
		return false
	case titleNumber().MatchString(l.body):
		return true
	case s.kind != blocking && l.level <= max(s.head.level, 3) && !opensWithPlace(l.body):
		return false // it may as well head something graver
	}
	titled := len(lines) == 0 || lines[0].form == heading && lines[0].level <= l.level
	return titled && (cites(l.body) || !next.opensFindings())
}
