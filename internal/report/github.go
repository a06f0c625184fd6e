package report

import (
	"fmt"
	"strings"

	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
)

// The escapes that the runner undoes in a command's message and properties.
var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

const (
	// GitHub shows this many annotations of each level for a step, and drops the rest in silence.
	maxAnnotations = 10
	// It drops a step's whole summary if that passes 1 MiB. Other commands may add to it too.
	maxSummaryBytes = 900_000
)

// annotations returns a workflow command for each finding that GitHub has room for,
// and one for the verdict. The other findings are plain lines of the log.
func annotations(r result.Result) string {
	var b strings.Builder
	room := map[string]int{"error": maxAnnotations, "warning": maxAnnotations}
	verdictLevel := "notice"
	if r.Error != nil {
		verdictLevel = "error"
		room["error"]--
	}
	beyond := 0
	for _, f := range r.Findings {
		level := "warning"
		if f.Severity == result.Blocking {
			level = "error"
		}
		if room[level] == 0 {
			beyond++
			b.WriteString(plain(string(f.Severity)+": "+message(f)) + "\n")
			continue
		}
		room[level]--
		b.WriteString(workflowCommand(level, annotationProperties(f), message(f)))
	}
	lines := append([]string{headline(r)}, caveats(r)...)
	if beyond > 0 {
		lines = append(lines, "GitHub has no room to annotate "+text.Count(beyond, "more finding")+": see the job's summary.")
	}
	return b.String() + workflowCommand(verdictLevel, "title=agy-review", strings.Join(lines, "\n"))
}

func workflowCommand(level, properties, words string) string {
	return fmt.Sprintf("::%s %s::%s\n", level, properties, commandData.Replace(plain(words)))
}

func annotationProperties(f result.Finding) string {
	properties := "title=agy-review (" + string(f.Severity) + ")"
	if !placed(f) {
		return properties
	}
	properties += ",file=" + commandProperty.Replace(text.Inert(f.Path))
	if f.Line > 0 {
		properties += fmt.Sprintf(",line=%d,endLine=%d", f.Line, max(f.EndLine, f.Line))
	}
	return properties
}

// Summary returns a whole Markdown page for a result, whatever its status.
func Summary(r result.Result) string {
	const title = "## agy-review\n\n"
	if r.Status != result.Reviewed {
		return title + safeMarkdown(headline(r)) + "\n"
	}
	page := markdown(r)
	if len(page) <= maxSummaryBytes {
		return title + page
	}
	// A cut inside a line could open a code span, and bring its text to life.
	page = page[:strings.LastIndexByte(page[:maxSummaryBytes], '\n')+1]
	return title + "This page is cut short. `agy-review receipts show` prints all of it.\n\n" + page
}
