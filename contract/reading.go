package contract

import (
	"fmt"
	"slices"

	"github.com/agy-review/agy-review/internal/text"
)

// A reading is all that could be made of an answer. It goes on past a doubt, so
// that a restatement can be held to what was clear.
type reading struct {
	Review
	sections    []section
	unclear     error   // the first doubt
	unconfirmed error   // why a veto is worth a second asking
	claims      []claim // what is, or may be, a finding
}

var echoLine = text.Pattern(`(?i)^[\W_]*(?:seal|part \d+,? line) \d`)

func read(answer string, shape Shape) *reading {
	r := &reading{sections: split(answer)}
	if shape.Earlier > 0 {
		r.Earlier = make([]Outcome, shape.Earlier)
	}
	// The verdict comes first, as it decides how sure a blocker must be.
	for _, s := range r.sections {
		if s.kind == verdict {
			r.readVerdict(s.lines)
		}
	}
	if r.Stated == "" {
		r.doubt("the answer has no verdict")
	}
	whole := false
	for i, s := range r.sections {
		var next section
		if i+1 < len(r.sections) {
			next = r.sections[i+1]
		}
		r.readSection(s, next)
		// An empty section at the very end is one that was cut off.
		whole = whole || s.kind == blocking && (len(s.lines) > 0 || i+1 < len(r.sections))
	}
	if !whole {
		r.doubt("the answer has no Blocking section, so it may have been cut off")
	}
	for i, outcome := range r.Earlier {
		if outcome.Status == "" {
			r.doubt("the answer does not say whether earlier finding E%d is fixed, open or answered", i+1)
		}
	}
	r.checkReservation()
	r.Verdict = r.Stated.Beside(len(r.Blocking))
	return r
}

func (r *reading) readSection(s, next section) {
	switch s.kind {
	case preamble, deliveryProof:
		for _, it := range r.strayItems(s) {
			r.leftOver(it, it.isMarked())
		}
	case unknown:
		r.readUnknown(s, next)
	case blocking:
		r.Blocking = append(r.Blocking, r.readFindings(s)...)
	case nonBlocking:
		r.NonBlocking = append(r.NonBlocking, r.readFindings(s)...)
	case questions:
		r.Questions = append(r.Questions, r.readFindings(s)...)
	case earlierFindings:
		r.readStatuses(s.lines)
	case need:
		if len(s.requests()) > 0 {
			r.doubt("the answer asks for look-ups beside its review")
		}
	case verdict:
	}
}

// strayItems returns the items of a section that should hold none. Echoes, a greeting,
// a quoted verdict and a "none" hide no finding.
func (r *reading) strayItems(s section) []item {
	lines := slices.DeleteFunc(slices.Clone(s.lines), func(l line) bool {
		said := words(l.body)
		isBrief := isShort(l.body, 5)
		isGreeting := isBrief && len(said) > 0 && said[len(said)-1] == "review"
		quotesVerdict := l.form == quoted && isBrief && (namesVerdict(l.body) || slices.Contains(said, "verdict"))
		return echoLine().MatchString(l.body) || isGreeting || quotesVerdict || l.isFence()
	})
	return slices.DeleteFunc(r.items(lines), item.isNone)
}

// readUnknown doubts a section that was not asked for, unless it holds nothing.
func (r *reading) readUnknown(s, next section) {
	isAccount := narrative().MatchString(s.head.body)
	found := r.strayItems(s)
	// With nothing below it, a heading is a title for what follows, or is itself a finding.
	isTitle := next.head.level > s.head.level || next.kind == deliveryProof || next.kind == verdict
	harmless := isAccount || isTitle && isShort(s.head.body, 1)
	if cites(s.head.body) || len(s.lines) == 0 && !harmless {
		found = []item{newItem(append([]line{s.head}, s.lines...))}
		isAccount = isTitle && len(s.lines) == 0
	}
	for i, it := range found {
		r.doubt("the section %s was not asked for", quote(s.head.body))
		r.leftOver(it, (i == 0 || it.isMarked()) && !isAccount && !it.mayBeNone())
	}
}

func (r *reading) doubt(format string, args ...any) {
	if r.unclear == nil {
		r.unclear = fmt.Errorf(format, args...)
	}
}

// leftOver doubts an item that has no place in the review.
func (r *reading) leftOver(it item, isFinding bool) {
	r.doubt("%s has no clear place in the review", quote(it.text))
	r.claims = append(r.claims, claim{text: it.text, places: places(it.text, -1), isFinding: isFinding})
}
