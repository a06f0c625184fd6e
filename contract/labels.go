package contract

import (
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

type sectionKind int

// The kinds from deliveryProof on are in the order of labelPattern's groups.
const (
	unknown sectionKind = iota // it was not asked for, or stands before the first label
	deliveryProof
	verdict
	blocking
	nonBlocking
	questions
	earlierFindings
	need
)

const (
	faults = `issue|finding|problem|concern|bug|defect`
	points = faults + `|blocker|question|nit|suggestion`
)

var (
	// labelPattern is the name of a section, any second name, and then the rest of the line.
	labelPattern = text.Pattern(`(?i)^[#【]*(?:\d+[.)] )?(?:(delivery proof)|((?:\w+ )?verdict)|(block(?:ing|ers?)|critical|must.fix|required changes)|` +
		`(non.?block(?:ing|ers?)|advisory|nits)|((?:open )?questions?)|((?:earlier|previous) findings)|(needs?))` +
		`(?: (?:` + faults + `|item|comment)s?| for the \w+)?(?: / (\w+(?:[ -]\w+)*))?(?: ?\([^)]*\))? ?(?:$|(?:[:：】–—]|-\B) ?(.*))`)
	// otherName is another name for Blocking, in the group, or for Non-blocking. It may
	// as well label a part of a finding.
	otherName = text.Pattern(`(?i)^(?:((?:\w+ )?block(?:ers|ing (?:` + faults + `)s[\w ]*))|non.?blocking \w+s|suggestions):?$`)
)

// readLabel returns the section that l names, if any, and what follows the name.
func readLabel(l line) (kind sectionKind, rest string) {
	if l.isNested() {
		return unknown, ""
	}
	m := labelPattern().FindStringSubmatch(plain(l.body))
	if m == nil {
		return unknown, ""
	}
	kind = deliveryProof + sectionKind(slices.IndexFunc(m[1:], func(name string) bool { return name != "" }))
	rest = m[len(m)-1]
	if secondName := m[len(m)-2]; secondName != "" && !mayAlsoName(secondName, kind) {
		return unknown, ""
	}
	// Give the rest as it was written, where it can be found.
	if _, raw, _ := strings.Cut(l.body, ":"); rest != "" && plain(raw) == rest {
		rest = strings.TrimSpace(strings.TrimPrefix(raw, "** "))
	}
	return kind, rest
}

// mayAlsoName reports whether the name after a slash leaves a label's kind as it is.
// "Nits / style" does. "Blocking / Minor issues" does not, as its nits would veto.
func mayAlsoName(name string, kind sectionKind) bool {
	named, _ := readLabel(line{body: name})
	return named == kind || named == unknown && kind != blocking
}

func (l line) labelsBlocking() bool {
	kind, _ := readLabel(l)
	return kind == blocking
}

// otherKind returns the section that l names in other words, if any.
func otherKind(l line) sectionKind {
	m := otherName().FindStringSubmatch(plain(l.body))
	switch {
	case m == nil || !l.standsFree() || reassuring().MatchString(l.body):
		return unknown
	case m[1] != "":
		return blocking
	}
	return nonBlocking
}
