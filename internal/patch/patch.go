// Package patch reads and reshapes unified diffs: it widens hunks to their
// enclosing declarations, and cuts a file's diff into pieces. It is pure.
package patch

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// A File is the diff of one file.
type File struct {
	OldPath, Path string // each is empty on the side where the file is absent
	Header        string // all that comes before the first hunk
	Hunks         []Hunk
}

// A Hunk is a run of lines, each with its sign and its newline.
type Hunk struct {
	Old, New int    // the number that its first line has on each side
	Section  string // what follows the second "@@"
	Lines    []string
}

const (
	gitOpening = "diff --git "
	absent     = "/dev/null"
)

var hunkHeader = text.Pattern(`^@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@(.*)`)

// Parse reads a unified diff, as git or diff -u writes it. Text that is no part
// of one, such as a commit message, goes into the next file's header.
func Parse(diff string) []File {
	var files []File
	var f File
	opened := false          // f has had its "diff" line
	oldLeft, newLeft := 0, 0 // of the current hunk
	for line := range strings.Lines(diff) {
		if n := len(f.Hunks); n > 0 && (line[0] == '\\' || oldLeft+newLeft > 0 && strings.ContainsRune("+- \r\n", rune(line[0]))) {
			f.Hunks[n-1].Lines = append(f.Hunks[n-1].Lines, line)
			oldLeft, newLeft = max(oldLeft-onOld(line), 0), max(newLeft-onNew(line), 0)
			continue
		}
		if m := hunkHeader().FindStringSubmatch(line); m != nil {
			h := Hunk{Section: m[5]}
			h.Old, oldLeft = side(m[1], m[2])
			h.New, newLeft = side(m[3], m[4])
			f.Hunks = append(f.Hunks, h)
			continue
		}
		opens := strings.HasPrefix(line, "diff -")
		if len(f.Hunks) > 0 || opens && opened && f.isNamed() {
			files = append(files, f)
			f = File{}
			opened = false
		}
		opened = opened || opens
		f.readHeader(line)
	}
	if opened && f.isNamed() || len(f.Hunks) > 0 {
		files = append(files, f)
	}
	return files
}

// side reads "start,count". An empty side names the line before it.
func side(start, count string) (first, n int) {
	first, _ = strconv.Atoi(start) // the pattern admits only digits
	if n = 1; count != "" {
		n, _ = strconv.Atoi(count)
	}
	if n == 0 {
		first++
	}
	return first, n
}

// isNamed tells a file's header from a line of a message that starts with "diff".
func (f File) isNamed() bool { return f.Path != "" || f.OldPath != "" }

func (f *File) readHeader(line string) {
	f.Header += line
	keyword, rest, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
	moved := keyword == "rename" || keyword == "copy"
	switch {
	case keyword == "---":
		f.OldPath = name(rest, "a/")
	case keyword == "+++":
		f.Path = name(rest, "b/")
	case keyword == "diff" && strings.HasPrefix(rest, "--git "):
		// Without a rename the two names are equal, so the middle parts them.
		names := rest[len("--git "):]
		f.Path = name(names[min(len(names)/2+1, len(names)):], "b/")
		f.OldPath = f.Path
	case moved && strings.HasPrefix(rest, "from "):
		f.OldPath = name(rest[len("from "):], "")
	case moved && strings.HasPrefix(rest, "to "):
		f.Path = name(rest[len("to "):], "")
	case keyword == "new" && strings.HasPrefix(rest, "file mode"):
		f.OldPath = ""
	case keyword == "deleted" && strings.HasPrefix(rest, "file mode"):
		f.Path = ""
	}
}

func name(field, prefix string) string {
	field, _, _ = strings.Cut(field, "\t")
	if s, err := strconv.Unquote(field); err == nil && field[0] == '"' {
		field = s
	}
	if field == absent {
		return ""
	}
	return strings.TrimPrefix(field, prefix)
}

// onOld and onNew are 1 if a line of a hunk stands on that side, and else 0.
func onOld(line string) int { return count(line[0] != '+' && line[0] != '\\') }
func onNew(line string) int { return count(line[0] != '-' && line[0] != '\\') }

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Size returns how many lines h has on each side.
func (h Hunk) Size() (onOldSide, onNewSide int) {
	for _, line := range h.Lines {
		onOldSide, onNewSide = onOldSide+onOld(line), onNewSide+onNew(line)
	}
	return onOldSide, onNewSide
}

// Holds reports whether a line of the new side is in one of the file's hunks.
func (f File) Holds(line int) bool {
	for _, h := range f.Hunks {
		if _, size := h.Size(); h.New <= line && line < h.New+size {
			return true
		}
	}
	return false
}

// String returns f as a diff.
func (f File) String() string {
	pieces := []string{f.Header}
	for _, h := range f.Hunks {
		pieces = append(pieces, h.heading())
		pieces = append(pieces, h.Lines...)
	}
	return strings.Join(pieces, "")
}

// String returns h as git writes it.
func (h Hunk) String() string { return h.heading() + strings.Join(h.Lines, "") }

func (h Hunk) heading() string {
	span := func(first, n int) string {
		switch n {
		case 0:
			return fmt.Sprintf("%d,0", first-1)
		case 1:
			return strconv.Itoa(first)
		}
		return fmt.Sprintf("%d,%d", first, n)
	}
	oldLines, newLines := h.Size()
	return "@@ -" + span(h.Old, oldLines) + " +" + span(h.New, newLines) + " @@" + h.Section + "\n"
}

// An Edit is a run of changed lines, by the new side's numbers. A pure removal
// has To == From-1, and sits just before line From.
type Edit struct{ From, To int }

// Edits returns the runs of changed lines in h.
func (h Hunk) Edits() []Edit {
	var edits []Edit
	n, inside := h.New, false
	for _, line := range h.Lines {
		changed := line[0] == '+' || line[0] == '-' || line[0] == '\\' && inside
		if changed && !inside {
			edits = append(edits, Edit{n, n - 1})
		}
		if line[0] == '+' {
			edits[len(edits)-1].To = n
		}
		n, inside = n+onNew(line), changed
	}
	return edits
}
