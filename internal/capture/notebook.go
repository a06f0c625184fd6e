package capture

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/agy-review/agy-review/internal/patch"
	"github.com/agy-review/agy-review/internal/text"
)

// IsNotebook reports whether a file is named like a Jupyter notebook.
func IsNotebook(file string) bool { return strings.EqualFold(path.Ext(file), ".ipynb") }

// A notebook is shown as its cells' source. Each line of it keeps the number
// that it has in the file, so a citation needs no translation by whoever reads it.
type notebook struct {
	lines   []notebookLine // in order
	outputs []string       // the kinds of all its outputs
}

// A notebookLine is a line of source, or a heading.
type notebookLine struct {
	text   string
	inFile int
	number int // inFile, unless an earlier line has taken that
	cell   int // from 1; 0 outside the cells
}

// headingMark starts the lines that are ours, and no line of a cell.
const headingMark = "#--- "

// readNotebook returns the cells of a notebook, with an empty line for each line
// of the file that is not shown. What is no notebook comes back as it is.
func readNotebook(file string) (string, *notebook) {
	n, err := parseNotebook(strings.TrimPrefix(file, "\uFEFF"))
	if err != nil {
		return file, nil
	}
	var body strings.Builder
	written := 0
	for _, line := range n.lines {
		body.WriteString(strings.Repeat("\n", line.number-written-1) + line.text + "\n")
		written = line.number
	}
	body.WriteString(strings.Repeat("\n", max(strings.Count(file, "\n")-written, 0)))
	return body.String(), n
}

func (n *notebook) add(words string, inFile, cell int) {
	number := max(inFile, 1)
	if len(n.lines) > 0 {
		number = max(number, n.lines[len(n.lines)-1].number+1)
	}
	n.lines = append(n.lines, notebookLine{text: words, inFile: max(inFile, 1), number: number, cell: cell})
}

func (n *notebook) remark() string {
	remark := "a notebook, shown as its cells' source at the file's own line numbers"
	if n.outputs != nil {
		remark += "; its outputs are left out: " + text.Path(strings.Join(n.outputs, ", "))
	}
	return remark
}

// fileLine returns the line of the file that holds the line with a number.
func (n *notebook) fileLine(number int) int {
	i, found := slices.BinarySearchFunc(n.lines, number, func(line notebookLine, number int) int { return line.number - number })
	if !found {
		return number
	}
	return n.lines[i].inFile
}

// withoutGaps returns a body of [readNotebook] without the lines that stand for
// nothing. That is what git compares, so that a longer output is no edit.
func (n *notebook) withoutGaps(body string) string {
	all := strings.SplitAfter(body, "\n")
	var kept strings.Builder
	for _, line := range n.lines {
		kept.WriteString(all[line.number-1])
	}
	return kept.String()
}

// line returns the line at a position, from 1, of the text without gaps. A nil
// notebook is a side that is shown as it is.
func (n *notebook) line(position int) notebookLine {
	if n == nil || len(n.lines) == 0 {
		return notebookLine{number: position}
	}
	if position > len(n.lines) {
		return notebookLine{number: n.lines[len(n.lines)-1].number + 1}
	}
	return n.lines[position-1]
}

// atFileLines gives the hunks of a notebook's diff the numbers of the file's own
// lines. A hunk is parted wherever lines that are not shown stand between two of its own.
func atFileLines(diff string, before, after *notebook) string {
	var out strings.Builder
	for _, f := range patch.Parse(diff) {
		var hunks []patch.Hunk
		for _, h := range f.Hunks {
			hunks = append(hunks, partAtGaps(h, before, after)...)
		}
		f.Hunks = slices.DeleteFunc(hunks, func(h patch.Hunk) bool { return h.Edits() == nil })
		out.WriteString(f.String())
	}
	return out.String()
}

func partAtGaps(whole patch.Hunk, before, after *notebook) []patch.Hunk {
	var parts []patch.Hunk
	oldAt, newAt := whole.Old, whole.New // positions in the texts without gaps
	oldNext, newNext := 0, 0             // the numbers that would continue the last part
	for _, line := range whole.Lines {
		onOld := line[0] == ' ' || line[0] == '-'
		onNew := line[0] == ' ' || line[0] == '+'
		oldLine := before.line(oldAt)
		newLine := after.line(newAt)
		if parts == nil || onOld && oldLine.number != oldNext || onNew && newLine.number != newNext {
			cell := oldLine.cell
			if onNew {
				cell = newLine.cell
			}
			parts = append(parts, patch.Hunk{Old: oldLine.number, New: newLine.number, Section: cellSection(cell)})
			oldNext, newNext = oldLine.number, newLine.number
		}
		last := &parts[len(parts)-1]
		last.Lines = append(last.Lines, line)
		if onOld {
			oldAt++
			oldNext++
		}
		if onNew {
			newAt++
			newNext++
		}
	}
	return parts
}

func cellSection(cell int) string {
	if cell == 0 {
		return ""
	}
	return " cell " + strconv.Itoa(cell)
}
