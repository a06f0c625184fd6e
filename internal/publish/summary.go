package publish

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/agy-review/agy-review/internal/report"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/receipt"
)

const (
	summaryMarker = "<!-- agy-review summary -->"
	summaryFooter = "A model wrote the quoted text. To answer a finding that has no thread, someone with write access can quote it in a reply, and add `decided:` and the reason."

	// The room of each list. Together they leave a tenth of a comment for the rest.
	blockersBytes  = maxCommentBytes * 5 / 10
	nitsBytes      = maxCommentBytes * 2 / 10
	shortListBytes = maxCommentBytes * 2 / 10 / 3

	briefBytes = 200 // of a finding whose whole text is elsewhere
)

// summary returns the comment that tells the whole outcome. The same review and head
// give the same bytes.
func summary(r outcome, head string, onLines map[string]bool) string {
	var blockers, nits []result.Finding
	for _, f := range r.gate.Findings {
		if f.Severity == result.Blocking {
			blockers = append(blockers, f)
		} else {
			nits = append(nits, f)
		}
	}
	var questions []string
	for _, q := range r.gate.Questions {
		questions = append(questions, report.Quote(q, maxUpdateBytes)+"\n")
	}
	return tidy(strings.Join([]string{
		summaryMarker + "\n## agy-review: " + string(r.verdict()) + "\n\n",
		overview(r, head),
		section("Blocking", findingItems(blockers, onLines, blockersBytes), blockersBytes),
		section("Non-blocking", findingItems(nits, onLines, nitsBytes), nitsBytes),
		section("Questions", questions, shortListBytes),
		section("What was proven", provenItems(r.receipts), shortListBytes),
		section("Left out", leftOutItems(r), shortListBytes),
		summaryFooter,
	}, ""))
}

func overview(r outcome, head string) string {
	reviewed := len(r.gate.Files) - len(leftOutItems(r))
	line := fmt.Sprintf("At %s: %s reviewed", report.Code(text.Head(head, 10)), text.Count(reviewed, "file"))
	if n := len(r.gate.Resolved); n > 0 {
		line += ", and " + text.Count(n, "earlier finding") + " closed"
	}
	if !r.verdict().Passes() && len(r.gate.Findings) == 0 {
		return line + ". The findings are unavailable where this was published.\n\n"
	}
	return line + ".\n\n"
}

// section lists the items that fit in room, and counts the rest.
func section(title string, items []string, room int) string {
	if len(items) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString("### " + title + "\n\n")
	for i, item := range items {
		if b.Len()+len(item) > room {
			fmt.Fprintf(&b, "\nAnd %s more, which `agy-review gate --json` lists.\n", text.Number(len(items)-i))
			break
		}
		b.WriteString(item + "\n")
	}
	return tidy(b.String()) + "\n\n"
}

// findingItems shares the room among findings, so that a long one does not crowd out the rest.
func findingItems(findings []result.Finding, onLines map[string]bool, room int) []string {
	var items []string
	for _, f := range findings {
		heading := "No place in the change"
		if place := report.Place(f); place != "" {
			heading = report.Code(place)
		}
		share := min(max(room/len(findings)-len(heading)-40, briefBytes), maxWordsBytes)
		if onLines[f.ID] {
			heading += ", which has a thread"
			share = briefBytes
		}
		items = append(items, heading+"\n\n"+report.Quote(f.Text, share)+"\n")
	}
	return items
}

func provenItems(receipts []store.Stored) []string {
	var items []string
	for _, stored := range receipts {
		proven := report.Proven(result.Delivery{Seals: stored.Delivery.Seals, LineEchoes: stored.Delivery.LineEchoes})
		items = append(items, fmt.Sprintf("- Receipt %s, %s from the model %s: %s.", report.Code(stored.ID), stored.Verdict, report.Code(cmp.Or(stored.Model, "unknown")), proven))
	}
	return items
}

// leftOutItems names each file of the change that no model read.
func leftOutItems(r outcome) []string {
	binary := make(map[string]bool)
	for _, used := range r.gate.Receipts {
		for _, f := range used.LeftOut {
			binary[f.Path] = binary[f.Path] || f.Omitted == receipt.Binary
		}
	}
	var items []string
	for _, f := range r.gate.Files {
		switch {
		case f.State == result.LeftOut:
			items = append(items, "- "+report.Code(f.Path)+": "+report.Code(f.Why))
		case binary[f.Path]:
			items = append(items, "- "+report.Code(f.Path)+": "+report.Code(receipt.Binary))
		}
	}
	return items
}
