// Package report renders results. Whatever a model wrote, and whatever a file is
// named, stays text in every format: no terminal escape, workflow command or raw
// HTML of theirs takes effect.
package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
)

// A Format is a way to render a review.
type Format string

// The formats.
const (
	Text     Format = "text"
	Markdown Format = "markdown"
	JSON     Format = "json"
	SARIF    Format = "sarif"
	RDJSON   Format = "rdjson"
	GitHub   Format = "github"
	GitLab   Format = "gitlab"
)

// Formats returns the name of every format.
func Formats() []string {
	return []string{string(Text), string(Markdown), string(JSON), string(SARIF), string(RDJSON), string(GitHub), string(GitLab)}
}

// A Style is what the text format may do.
type Style struct {
	Colour bool
	Width  int // to wrap at, or 0 not to
}

// Write renders a result. A failure has no verdict, so the formats for people
// print nothing for it, and the others say only that it failed.
func Write(w io.Writer, r result.Result, f Format, s Style) error {
	var out string
	switch {
	case f == JSON:
		return WriteJSON(w, r)
	case f == SARIF:
		return WriteJSON(w, sarif(r))
	case f == RDJSON:
		return WriteJSON(w, rdjson(r))
	case f == GitLab:
		return WriteJSON(w, codeQuality(r))
	case f == GitHub:
		out = annotations(r)
	case r.Status != result.Reviewed:
		out = text.Inert(status(r))
	case f == Text:
		out = terminal(r, s)
	default:
		out = markdown(r)
	}
	_, err := io.WriteString(w, out)
	return err
}

// status describes a run that has no review to show.
func status(r result.Result) string {
	var b strings.Builder
	switch r.Status {
	case result.Empty:
		b.WriteString("Nothing to review.\n")
	case result.Failed:
		if r.Answer != "" {
			b.WriteString("This review has no receipt, so it does not count:\n\n" + r.Answer + "\n")
		}
	case result.Running:
		b.WriteString(r.ID + "\n")
	case result.Planned:
		for _, f := range r.Files {
			size := text.Number(f.Bytes)
			if f.Omitted != "" {
				size = "-"
			}
			fmt.Fprintf(&b, "%11s  %s\n", size, fileLine(f))
		}
		for _, batch := range r.Batches {
			fmt.Fprintf(&b, "batch %d: %s: %s\n", batch.Index, delivery(batch.Delivery), text.Paths(batch.Files))
		}
		fmt.Fprintf(&b, "Dry run: %s, %s. Nothing was sent.\n", text.Count(len(r.Files), "file"), delivery(*r.Delivery))
		if r.Price != nil {
			fmt.Fprintf(&b, "Price: %s.\n", r.Price)
		}
	case result.Rehearsed:
		if r.Answer != "" {
			b.WriteString("The stand-in echoed, from what reached it:\n")
		}
		for line := range strings.SplitSeq(r.Answer, "\n") {
			if strings.Contains(line, ": ") {
				b.WriteString("  " + line + "\n")
			}
		}
		fmt.Fprintf(&b, "Rehearsal: %s; %s.\nNo model was consulted, so there is no verdict and no receipt.\n", delivery(*r.Delivery), Proven(*r.Delivery))
	}
	return b.String()
}

func fileLine(f result.File) string {
	line := text.Path(f.Path)
	if f.OldPath != "" {
		line += " (from " + text.Path(f.OldPath) + ")"
	}
	if f.Omitted != "" {
		line += " (left out: " + f.Omitted + ")"
	}
	return line
}

func delivery(d result.Delivery) string {
	how := d.Mode
	if d.Parts > 0 {
		how += " in " + text.Count(d.Parts, "part")
	}
	return fmt.Sprintf("%s, %s, %s", text.Count(d.Bytes, "byte"), how, text.Count(d.Turns, "turn"))
}

// Proven says what a delivery's proof came to.
func Proven(d result.Delivery) string {
	switch {
	case d.Seals == 0:
		return "no seals, so no echo was asked for"
	case d.LineEchoes == 0:
		return "delivery proven by " + text.Count(d.Seals, "seal")
	}
	return "delivery proven by " + text.Count(d.Seals, "seal") + " and " + text.Count(d.LineEchoes, "echoed line")
}

// caveats returns what a reader must know beside the verdict.
func caveats(r result.Result) (all []string) {
	if r.Overruled != "" {
		all = append(all, "This is "+r.Overruled+".")
	}
	if len(r.Batches) > 0 {
		all = append(all, "This is the worst verdict of "+text.Count(len(r.Batches), "batch")+". No one conversation saw everything.")
	}
	if r.Restated {
		all = append(all, "The first answer was unclear, so the model restated it.")
	}
	if r.Reused {
		all = append(all, "This is a stored review of the same prompt, reused.")
	}
	return all
}

// place returns a finding's "path:line", or "".
func place(f result.Finding) string {
	s := text.Path(f.Path)
	if f.Line > 0 {
		s += ":" + strconv.Itoa(f.Line)
	}
	if f.EndLine > f.Line {
		s += "-" + strconv.Itoa(f.EndLine)
	}
	return s
}

// remarks returns what we add to a finding's own words, or "".
func remarks(f result.Finding) string {
	var all []string
	switch f.Round {
	case "":
	case result.Fresh:
		all = append(all, "new")
	default:
		all = append(all, strings.TrimSuffix(strings.Replace(string(f.Round), "open", "still open", 1)+": "+f.Update, ": "))
	}
	switch f.Citation {
	case result.Invalid:
		all = append(all, "invalid citation: "+place(f)+" was not found")
	case result.InFile:
		all = append(all, "outside the change")
	case result.InChange, result.None:
	}
	return strings.Join(all, "; ")
}

var fileLink = text.Pattern(`\[((?:[^\[\]\n]|\[[^\[\]\n]*\])*)\]\(file://(?:[^()\n]|\([^()\n]*\))*\)`)

// plain returns a model's words, inert, with each link to a file on some machine
// cut down to its label. The cut comes first, as it can bring a command together.
func plain(s string) string { return text.Inert(fileLink().ReplaceAllString(s, "$1")) }

// message returns a finding's words with our remarks.
func message(f result.Finding) string {
	r := remarks(f)
	if words := fileLink().ReplaceAllString(f.Text, "$1"); placed(f) && words != f.Text && !strings.Contains(words, place(f)) {
		r = strings.TrimSuffix("at "+place(f)+"; "+r, "; ") // it was in a link's target
	}
	if r != "" {
		return f.Text + "\n(" + r + ")"
	}
	return f.Text
}

// placed reports whether a finding can be pinned to a file.
func placed(f result.Finding) bool {
	return f.Citation == result.InChange || f.Citation == result.InFile
}

// A section is one of the lists of a review.
type section struct {
	title string
	items []result.Finding
}

func sections(r result.Result) []section {
	all := []section{{title: "Blocking"}, {title: "Non-blocking"}, {title: "Questions"}}
	for _, f := range r.Findings {
		if f.Severity == result.Blocking {
			all[0].items = append(all[0].items, f)
		} else {
			all[1].items = append(all[1].items, f)
		}
	}
	for _, q := range r.Questions {
		all[2].items = append(all[2].items, result.Finding{Text: q})
	}
	if r.FindingsUnavailable { // so an empty list is unknown, and not "none"
		return slices.DeleteFunc(all, func(s section) bool { return len(s.items) == 0 })
	}
	if len(r.Resolved) > 0 {
		settled := section{title: "Earlier findings"}
		for _, f := range r.Resolved {
			settled.items = append(settled.items, result.Finding{Text: f.Text, Round: f.Round, Update: f.Update})
		}
		all = append(all, settled)
	}
	return all
}

// headline returns the verdict and its reason on one line.
func headline(r result.Result) string {
	if r.Error != nil {
		return fmt.Sprintf("the review failed (%s): %s", r.Error.Code, r.Error.Message)
	}
	return strings.TrimSuffix(cmp.Or(string(r.Verdict), string(r.Status))+": "+r.Reason, ": ")
}
