package contract

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// A claim is a part of an answer that must outlast its restatement.
type claim struct {
	text      string
	places    []string    // as "path:line"
	isFinding bool        // it needs an item of its own, even if it cites no place
	section   sectionKind // where it was clearly read, or 0
}

// ParseRestated reads second, which restates the unclear answer first. Besides
// what [Parse] refuses, it refuses a restatement that softens a REWORK, closes an
// earlier finding that was open, or loses a finding or the place of one.
//
// Prose that may or may not have been a finding, and that the restatement leaves
// out, is quoted at the end of the Reason.
func ParseRestated(first, second string, shape Shape) (Review, error) {
	restated, err := Parse(second, shape)
	if err != nil {
		return Review{}, fmt.Errorf("the restatement is unclear too: %w", err)
	}
	original := read(first, shape)
	if original.saysRework() && restated.Verdict.Passes() {
		return Review{}, errors.New("the restatement turns REWORK into a pass")
	}
	for i, outcome := range original.Earlier {
		if now := restated.Earlier[i].Status; outcome.Status == Open && now != Open {
			return Review{}, fmt.Errorf("the restatement turns earlier finding E%d from open to %s", i+1, now)
		}
	}
	if err := checkPlaces(original.claims, restated); err != nil {
		return Review{}, err
	}
	if err := checkCounts(original.claims, restated); err != nil {
		return Review{}, err
	}
	if prose := leftOut(original.claims, second); prose != "" {
		restated.Reason = strings.TrimSpace(restated.Reason + ` (The first answer also said: "` + prose + `")`)
	}
	return restated, nil
}

var refuses = text.Pattern(`(?i)\brework\b|` + refusal)

// saysRework reports whether an answer gives REWORK anywhere, however unclear the rest is.
func (r *reading) saysRework() bool {
	for _, s := range r.sections {
		for i, l := range append([]line{s.head}, s.lines...) {
			if s.holdsFindings() || l.form == quoted && r.Stated != "" || echoLine().MatchString(l.body) {
				continue
			}
			// The word may follow a label in any language.
			_, afterLabel, _ := strings.Cut(strings.Replace(l.body, "：", ":", 1), ":")
			labelled, _ := statedVerdict(newLine(afterLabel))
			bare, _ := statedVerdict(newLine(l.body))
			inOtherWords := s.kind == verdict && i == 1 && bare == "" && refuses().MatchString(l.body)
			if labelled == Rework || bare == Rework || inOtherWords {
				return true
			}
		}
	}
	return false
}

// placesIn returns the places that some texts cite, without their directories.
func placesIn(texts ...string) map[string]bool {
	set := make(map[string]bool)
	for _, p := range places(strings.Join(texts, "\n"), -1) {
		set[path.Base(p)] = true
	}
	return set
}

func checkPlaces(claims []claim, restated Review) error {
	findings := slices.Concat(restated.Blocking, restated.NonBlocking, restated.Questions)
	for _, outcome := range restated.Earlier {
		findings = append(findings, outcome.Why)
	}
	inBlocking := placesIn(restated.Blocking...)
	inFindings := placesIn(findings...)
	inReason := placesIn(restated.Reason)
	for _, c := range claims {
		for i, p := range c.places {
			name := path.Base(p)
			isOwn := c.isFinding && i == 0
			switch {
			case !inFindings[name] && (isOwn || !inReason[name]):
				return fmt.Errorf("the restatement loses the finding at %s", text.Clip(p, 120))
			case isOwn && c.section == blocking && !inBlocking[name]:
				return fmt.Errorf("the restatement moves the finding at %s out of Blocking", text.Clip(p, 120))
			}
		}
	}
	return nil
}

// checkCounts finds the loss of a finding that has no place, or shares its place.
func checkCounts(claims []claim, restated Review) error {
	var sure, claimed []string
	blockers := 0
	for _, c := range claims {
		if c.isFinding {
			claimed = append(claimed, c.text)
		}
		if c.isFinding && c.section != 0 {
			sure = append(sure, c.text)
		}
		if c.isFinding && c.section == blocking {
			blockers++
		}
	}
	findings := len(sure)
	counted := placesIn(sure...)
	kept := slices.Concat(restated.Blocking, restated.NonBlocking, restated.Questions)
	inClaimed := placesIn(claimed...)
	inKept := make(map[string]bool)
	for _, finding := range kept {
		for _, first := range places(finding, 1) {
			inKept[path.Base(first)] = true
		}
	}
	for _, c := range claims {
		own := ""
		if len(c.places) > 0 {
			own = path.Base(c.places[0])
		}
		switch {
		case c.isFinding && c.section == 0 && !counted[own]:
			findings++
		case !c.isFinding && inKept[own] && !inClaimed[own]: // prose that became a finding fills no other's room
			inClaimed[own] = true
			findings++
		}
	}
	if len(restated.Blocking) < blockers {
		return fmt.Errorf("the restatement keeps %d of %s", len(restated.Blocking), text.Count(blockers, "blocking finding"))
	}
	if len(kept) < findings {
		return fmt.Errorf("the restatement keeps %d of %s", len(kept), text.Count(findings, "finding"))
	}
	return nil
}

// leftOut returns, on one line, the prose that second does not repeat. A word or two,
// as in "Keine" or "Ship it", describe no fault.
func leftOut(claims []claim, second string) string {
	repeated := make(map[string]bool)
	for _, sentence := range sentenceEnd().Split(second, -1) {
		repeated[strings.Join(words(sentence), " ")] = true
	}
	var lost []string
	for _, c := range claims {
		sentences := sentenceEnd().Split(c.text, -1)
		isLost := slices.ContainsFunc(sentences, func(sentence string) bool {
			return !repeated[strings.Join(words(sentence), " ")] && (len(sentence) > 15 || !isShort(sentence, 2))
		})
		if isLost && !c.isFinding {
			lost = append(lost, strings.Fields(c.text)...)
		}
	}
	return strings.Join(lost, " ")
}
