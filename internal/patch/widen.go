package patch

import (
	"slices"
	"strings"
)

// maxWidth is the most context that [Widen] puts on either side of an edit.
const maxWidth = 60

// Widen returns one file's diff with each hunk grown to the declarations that
// enclose its edits. After is the file's new text. The result is a valid patch
// with the same edits; hunks that come to touch are joined.
func Widen(diff, after string) string {
	files := Parse(diff)
	if len(files) != 1 || files[0].OldPath == "" || files[0].Path == "" {
		return diff
	}
	f := files[0]
	if isProse(f.Path) || after == "" || len(f.Hunks) == 0 {
		return diff
	}
	lines := slices.AppendSeq(make([]string, 0, strings.Count(after, "\n")+1), strings.Lines(after))
	final := f.Hunks[len(f.Hunks)-1]
	shape := shapeOf(f.Path, after, lines, final.New+len(final.Lines))
	context := func(from, to int) (out []string) { // lines from..to-1, counted from 1
		out = make([]string, 0, max(to-from, 0))
		for n := from; n < to; n++ {
			if line := lines[n-1]; strings.HasSuffix(line, "\n") {
				out = append(out, " "+line)
			} else {
				out = append(out, " "+line+"\n", "\\ No newline at end of file\n")
			}
		}
		return out
	}

	var wide []Hunk
	end, reach := 1, 0 // the line after the last wide hunk, and the line it should grow to
	finish := func() {
		if len(wide) > 0 {
			wide[len(wide)-1].Lines = append(wide[len(wide)-1].Lines, context(end, reach)...)
		}
	}
	for _, h := range f.Hunks {
		_, size := h.Size()
		if h.New < end || h.New+size > len(lines)+1 {
			return diff // after is not the text that the diff leads to
		}
		from, to := h.New, h.New+size
		for _, e := range h.Edits() {
			first, last := shape.enclosing(e)
			from = min(from, max(first, e.From-maxWidth))
			to = max(to, min(last, e.To+maxWidth)+1)
		}
		if len(wide) > 0 && from <= reach {
			last := &wide[len(wide)-1]
			last.Lines = slices.Concat(last.Lines, context(end, h.New), h.Lines)
		} else {
			finish()
			grown := Hunk{h.Old - (h.New - from), from, h.Section, slices.Concat(context(from, h.New), h.Lines)}
			names := func(line string) bool { return strings.HasPrefix(line, strings.TrimSpace(h.Section)) }
			if slices.ContainsFunc(lines[from-1:h.New-1], names) {
				grown.Section = "" // git's guess at the enclosing line is now in view
			}
			wide = append(wide, grown)
		}
		end, reach = h.New+size, max(reach, to)
	}
	finish()
	f.Hunks = wide
	return f.String()
}
