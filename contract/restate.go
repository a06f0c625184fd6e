package contract

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

var digits = text.Pattern(`\d+`)

// ParseRestated reads second, which restates the unclear answer first. Besides
// what [Parse] refuses, it refuses a restatement that softens a REWORK, closes an
// earlier finding that was open, or loses a finding or the place of one.
//
// Prose that may or may not have been a finding, and that the restatement leaves
// out, is quoted at the end of the Reason. So is an item that [Shape.Restate] gave a
// label, if the restatement lists that label as left out.
func ParseRestated(first, second string, shape Shape) (Review, error) {
	second, isLeftOut := cutLeftOut(second)
	restated, err := Parse(second, shape)
	if err != nil {
		return Review{}, fmt.Errorf("the restatement is unclear too: %w", err)
	}
	c := claimsOf(split(first))
	if c.rework && restated.Verdict.Passes() {
		return Review{}, errors.New("the restatement turns REWORK into a pass")
	}
	for i, outcome := range restated.Earlier {
		if slices.Contains(c.open, strconv.Itoa(i+1)) && outcome.Status != Open {
			return Review{}, fmt.Errorf("the restatement turns earlier finding E%d from open to %s", i+1, outcome.Status)
		}
	}
	// What is known by these is no match for a finding that cites no place.
	taken := placesIn(first)
	maps.Copy(taken, sentencesIn(c.prose...))
	c.findings = append(c.findings, c.strays...)
	var noFindings []string
	for i, said := range c.unsure {
		if isLeftOut[i+1] {
			noFindings = append(noFindings, said)
		} else {
			c.findings = append(c.findings, said)
		}
	}
	all := restated.allFindings()
	if lost, ok := firstLost(c.findings, all, taken); ok {
		return Review{}, fmt.Errorf("the restatement loses the finding %s", lost)
	}
	if lost, ok := firstLost(c.blockers, restated.Blocking, taken); ok {
		return Review{}, fmt.Errorf("the restatement moves the finding %s out of Blocking", lost)
	}
	kept := keptPlaces(second)
	isLost := func(place string) bool { return !kept[place] }
	if i := slices.IndexFunc(c.places, isLost); i >= 0 {
		return Review{}, fmt.Errorf("the restatement loses the finding at %s", text.Clip(c.places[i], 120))
	}
	for _, said := range c.evidence {
		if slices.ContainsFunc(places(said), isLost) {
			c.prose = append(c.prose, said)
		}
	}
	c.prose = slices.Concat(c.prose, c.overlaps, untraced(c.findings, all))
	if lost := append(unrepeated(c.prose, second), noFindings...); len(lost) > 0 {
		said := oneLine(strings.Join(lost, " "))
		restated.Reason = strings.TrimSpace(restated.Reason + ` (The first answer also said: "` + said + `")`)
	}
	return restated, nil
}

// keptPlaces returns the places that a restatement cites. A line with no file may come
// back as "a.go:3-9", so each number counts as one, unless it only numbers a list.
func keptPlaces(second string) map[string]bool {
	kept := placesIn(second)
	for s := range strings.Lines(second) {
		for _, number := range digits().FindAllString(newLine(s).body, -1) {
			kept["line "+number] = true
		}
	}
	return kept
}

// firstLost names the first of some findings that has no match among the restated
// ones. A finding is known by its first place, or else by its gist. Failing both, it
// needs a match whose first place and gist are not taken.
func firstLost(findings, restated []string, taken map[string]bool) (name string, lost bool) {
	placeless := make(map[string]int)
	for _, finding := range findings {
		if !cites(finding) {
			placeless[gist(finding)]++
		}
	}
	matches := make(map[string]int)
	for _, finding := range restated {
		said := gist(finding)
		if placeless[said] > 0 {
			placeless[said]--
			matches[""]++
			continue
		}
		for p := range placesIn(finding) {
			matches[p]++
		}
		if !taken[firstPlace(finding)] && !taken[said] {
			matches[""]++
		}
	}
	for _, finding := range findings {
		key := firstPlace(finding)
		if matches[key] == 0 {
			return quote(finding), true
		}
		matches[key]--
	}
	return "", false
}

// gist returns the bare words of a finding's first sentence, less its places.
func gist(finding string) string { return bare(place().ReplaceAllString(firstSentence(finding), "")) }

// untraced returns the findings that cannot be told among the restated ones by their
// first place or, if they cite none, by their gist. They may be merged, or only reworded.
// Most of a finding's words must come back too, as another may have taken its place.
func untraced(findings, restated []string) []string {
	known := make(map[string]bool)
	repeated := make(map[string]bool)
	for _, finding := range restated {
		known[firstPlace(finding)] = true
		known[gist(finding)] = true
		for _, word := range longWords(finding) {
			repeated[word] = true
		}
	}
	isTraced := func(finding string) bool {
		all := longWords(finding)
		missing := slices.DeleteFunc(slices.Clone(all), func(word string) bool { return repeated[word] })
		return known[cmp.Or(firstPlace(finding), gist(finding))] && 2*len(missing) < len(all)
	}
	return slices.DeleteFunc(slices.Clone(findings), isTraced)
}

// longWords returns the words of s, less its places and such words as any two texts share.
func longWords(s string) []string {
	all := words(place().ReplaceAllString(s, " "))
	return slices.DeleteFunc(all, func(word string) bool { return len(word) <= len("the") })
}

// unrepeated returns the prose that second does not repeat. Each text is given once.
func unrepeated(prose []string, second string) []string {
	repeated := sentencesIn(second)
	isLost := func(sentence string) bool {
		return !repeated[bare(sentence)] && isTelling(sentence)
	}
	var lost []string
	for _, said := range prose {
		if slices.ContainsFunc(sentenceEnd().Split(said, -1), isLost) {
			lost = append(lost, said)
			maps.Copy(repeated, sentencesIn(said))
		}
	}
	return lost
}

// sentencesIn returns the bare words of each telling sentence of some texts.
func sentencesIn(texts ...string) map[string]bool {
	set := make(map[string]bool)
	for _, sentence := range sentenceEnd().Split(strings.Join(texts, "\n"), -1) {
		set[bare(sentence)] = isTelling(sentence)
	}
	return set
}

// isTelling reports whether a sentence is long enough to describe a fault, as "Keine"
// and "Ship it" are not.
func isTelling(sentence string) bool { return len(sentence) > 15 || len(words(sentence)) > 2 }
