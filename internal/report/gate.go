package report

import (
	"fmt"
	"strings"

	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
)

// mostFilesListed is how many files in one state get a line each. More are counted.
const mostFilesListed = 5

// Gate describes the gate's outcome for people. A failure leads with the open
// findings, and with the command that mends it.
func Gate(g result.Gate, s Style) string {
	var b strings.Builder
	line := func(format string, args ...any) { b.WriteString(text.Inert(fmt.Sprintf(format, args...)) + "\n") }
	if g.Remedy != "" {
		b.WriteString(openFindings(g.Findings))
		line("Next, run: %s", g.Remedy)
		if strings.Contains(g.Remedy, " --decided ") {
			line("Give your own reason after --decided, or fix the code and leave that flag out.")
		}
		line("")
	}
	byState := make(map[result.FileState][]result.GateFile)
	for _, f := range g.Files {
		byState[f.State] = append(byState[f.State], f)
	}
	for _, state := range []result.FileState{result.Vetoed, result.ChangedSince, result.NeverReviewed, result.LeftOut} {
		for _, entry := range fileLines(byState[state]) {
			line("%s: %s", strings.ReplaceAll(string(state), "-", " "), entry)
		}
	}
	if g.Status != result.GatePassed {
		return b.String()
	}
	covered := len(byState[result.Covered])
	for _, r := range g.Receipts {
		signed := "no signature asked for"
		if r.Signer != "" {
			signed = "signed by " + r.Signer
		}
		line("receipt %s: %s, model %s, %s, %s", r.ID, r.Verdict, text.Path(r.Model), r.Time, signed)
		if !r.Verdict.Passes() {
			line("  none of its blockers vetoes this change")
		}
		for _, f := range r.LeftOut {
			line("  left out of its review: %s (%s)", text.Path(f.Path), text.Path(f.Omitted))
		}
		for _, path := range r.Gone {
			line("  reviewed, and no longer in the change: %s", text.Path(path))
		}
	}
	summary := fmt.Sprintf("%s covered, %d left out", text.Count(covered, "file"), len(g.Files)-covered)
	if len(g.Files) == 0 {
		summary = "the change is empty"
	}
	return b.String() + s.paint(green, "The gate passed") + ": " + summary + ".\n"
}

// fileLines names some files that share a state, or counts them if they are many.
func fileLines(files []result.GateFile) []string {
	var lines []string
	for _, f := range files {
		if f.Why == "" {
			lines = append(lines, text.Path(f.Path))
		} else {
			lines = append(lines, text.Path(f.Path)+" ("+f.Why+")")
		}
	}
	if len(files) <= mostFilesListed {
		return lines
	}
	return []string{text.Count(len(files), "file") + ", such as " + lines[0] + "; --json lists them all"}
}

// openFindings lists the blockers in full, and counts the smaller points.
func openFindings(findings []result.Finding) string {
	var b strings.Builder
	lesser := 0
	for _, f := range findings {
		if f.Severity != result.Blocking {
			lesser++
			continue
		}
		heading := "Open blocker " + f.ID
		if f.Path != "" {
			heading += ", at " + place(f)
		}
		b.WriteString(text.Inert(heading) + "\n  " + strings.ReplaceAll(plain(f.Text), "\n", "\n  ") + "\n\n")
	}
	if lesser > 0 {
		b.WriteString(text.Count(lesser, "non-blocking finding") + " open; --json lists them.\n\n")
	}
	return b.String()
}
