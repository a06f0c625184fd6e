package contract

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// A doubtful item that cites no line may be a finding, or only praise. The request to
// restate gives it a label, and the model keeps it or lists that label as left out.

const (
	unsureLead = `The program cannot tell whether these are findings. Keep each that names a fault or asks a question, as a
numbered item of its own, without its label. Leave out the others, such as praise, a title or a summary,
and list each of their labels in one extra line above the review, like this: Left out: R1, R2`
	unsureReminder = "\nAbove these sections, write the line \"Left out:\" with the labels that you leave out, if there are any.\n"
)

var (
	leftOutLine = text.Pattern("(?i)^[-#` ]*left out[:：](.*)")
	// labelRange is "R1", or "R1-R3".
	labelRange = text.Pattern(`\bR(\d\d?)\b(?: ?\p{Pd} ?R?(\d\d?)\b)?`)
	// labelRemark says what a label stands for: "R1 (praise)", or "R1 - a title".
	labelRemark = text.Pattern(`\([\pL\d ]*\)| \p{Pd} [\pL ]+\.?$|\band\b`)
)

// labelled quotes the start of each unsure item, after its label.
func labelled(unsure []string) []string {
	var entries []string
	for i, said := range unsure {
		entries = append(entries, fmt.Sprintf("R%d: %s", i+1, quote(said)))
	}
	return entries
}

// cutLeftOut returns a restatement without its "Left out" lines, and the numbers of the
// labels that they list. A line that says more than that stays in the restatement.
func cutLeftOut(second string) (review string, numbers map[int]bool) {
	numbers = make(map[int]bool)
	var kept strings.Builder
	for s := range strings.Lines(second) {
		list, ok := leftOutList(s)
		if !ok {
			kept.WriteString(s)
			continue
		}
		for _, labels := range labelRange().FindAllStringSubmatch(list, -1) {
			// Each is a few digits. A single label has no last one, which gives 0.
			first, _ := strconv.Atoi(labels[1])
			last, _ := strconv.Atoi(labels[2])
			for n := first; n <= max(first, last); n++ {
				numbers[n] = true
			}
		}
	}
	return kept.String(), numbers
}

// leftOutList returns what the line s lists as left out, less any remarks. It reports
// whether s is a "Left out" line that only gives some labels, or "none".
func leftOutList(s string) (list string, ok bool) {
	m := leftOutLine().FindStringSubmatch(plain(s))
	if m == nil {
		return "", false
	}
	list = labelRemark().ReplaceAllString(m[1], "")
	rest := labelRange().ReplaceAllString(list, "")
	return list, len(words(rest)) == 0 || isNone(m[1])
}
