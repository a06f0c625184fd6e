// Package cite finds the place that a finding names, and checks it against what
// was reviewed. It reads only through the function that it is given.
package cite

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/patch"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
)

const (
	// margin is how far from a changed line a citation is still in the change. It
	// does not grow with the context, and is what a pull request's page shows.
	margin       = 3
	excerptLines = 6
	excerptWidth = 240
)

// A File is one file under review.
type File struct {
	Path, OldPath string
	Patch         string // empty if it was left out, or is a whole document
	Whole         bool   // every line of it is under review
	LeftOut       bool   // the model was not shown it, so no excerpt shows it either
}

// A Subject is what citations are checked against. No two of its files share a path.
type Subject struct {
	Files []File
	// Read returns a file's text, as it is after the change or was before its
	// deletion. If Read is nil, only the patches are known.
	Read func(path string) (body string, found bool)
	// FileLine, if it is set, returns the line of a file that holds a line of
	// the text that the model was shown for it.
	FileLine func(path string, line int) int
	// Open says that other files exist which cannot be checked, as for a plan.
	Open bool
}

// Locate fills in the place that a finding's text names. The first place that
// it gives with a line counts, even if it is invalid; failing that, the first
// file that it names, with any line that it gives apart.
func (s Subject) Locate(f result.Finding) result.Finding {
	f.Path, f.Line, f.EndLine, f.Excerpt, f.Citation = "", 0, 0, nil, result.None
	placed, bare := mentions(f.Text)
	for i, m := range slices.Concat(placed, bare) {
		name, file := s.resolve(m)
		if name == "" && (s.Open || !m.sure) {
			continue
		}
		if i >= len(placed) {
			m = m.withLoneLine(f.Text)
		}
		if f.Path, f.Line, f.EndLine = name, m.line, m.end; name == "" {
			f.Path, f.Citation = m.name, result.Invalid
		} else {
			s.check(&f, file)
		}
		return f
	}
	// With one file under review and no other named, "line 3" is a line of that file.
	m := mention{}.withLoneLine(f.Text)
	if m.line > 0 && len(s.Files) == 1 && !slices.ContainsFunc(bare, func(m mention) bool { return isSource(m.name) }) {
		f.Path, f.Line, f.EndLine = s.Files[0].Path, m.line, m.end
		s.check(&f, &s.Files[0])
	}
	return f
}

// resolve returns the path from the root that a mention stands for, or "", and
// the changed file that it is, if it is one.
func (s Subject) resolve(m mention) (string, *File) {
	names := slices.Concat(m.wider, []string{path.Clean(m.name), strings.Trim(m.name, "_")})
	if strings.HasPrefix(m.name, "a/") || strings.HasPrefix(m.name, "b/") {
		names = append(names, m.name[len("a/"):])
	}
	// An absolute path is some machine's root and then ours, so try each tail.
	for rest := path.Clean(m.name); path.IsAbs(m.name) && strings.Contains(rest, "/"); {
		_, rest, _ = strings.Cut(rest, "/")
		names = append(names, rest)
	}
	for _, name := range slices.Compact(names) {
		if file := s.changed(name); file != nil {
			return file.Path, file
		}
		if s.Read != nil && fs.ValidPath(name) {
			if _, found := s.Read(name); found {
				return name, nil
			}
		}
	}
	return "", nil
}

// changed returns the file under review that has a path, or had it, or is alone
// in ending with it. So a bare name means a changed file before an unchanged one.
func (s Subject) changed(name string) *File {
	end := "/" + name
	for _, is := range []func(File) bool{
		func(f File) bool { return f.Path == name },
		func(f File) bool { return f.OldPath == name },
		func(f File) bool { return strings.HasSuffix(f.Path, end) },
	} {
		if i := slices.IndexFunc(s.Files, is); name != "" && i >= 0 && !slices.ContainsFunc(s.Files[i+1:], is) {
			return &s.Files[i]
		}
	}
	return nil
}

// check sets the citation and the excerpt of a finding whose file exists.
func (s Subject) check(f *result.Finding, changed *File) {
	s.checkShown(f, changed)
	if s.FileLine == nil || f.Line == 0 || f.Citation == result.Invalid {
		return
	}
	f.Line = s.FileLine(f.Path, f.Line)
	f.EndLine = s.FileLine(f.Path, f.EndLine)
	for i, line := range f.Excerpt {
		f.Excerpt[i].Number = s.FileLine(f.Path, line.Number)
	}
}

// checkShown does so by the lines as the model was shown them.
func (s Subject) checkShown(f *result.Finding, changed *File) {
	if f.Citation = result.InFile; changed != nil && f.Line == 0 {
		f.Citation = result.InChange
	}
	if f.Line == 0 {
		return
	}
	lines, inChange, complete := make(map[int]string), false, false
	if changed != nil {
		inChange, complete = changed.inspect(f.Line, f.EndLine, lines)
	}
	if s.Read != nil {
		body, _ := s.Read(f.Path)
		n := 0
		for line := range strings.Lines(body) {
			if n++; f.Line <= n && n < f.Line+excerptLines || n == f.EndLine {
				lines[n] = line
			}
		}
		complete = true
	}
	if _, exists := lines[f.EndLine]; complete && !exists {
		f.Citation = result.Invalid
		return
	}
	if inChange {
		f.Citation = result.InChange
	}
	if changed != nil && changed.LeftOut {
		return
	}
	for n := f.Line; n <= min(f.EndLine, f.Line+excerptLines-1); n++ {
		if line, ok := lines[n]; ok {
			f.Excerpt = append(f.Excerpt, result.Line{Number: n, Text: text.Visible(text.Clip(strings.TrimRight(line, "\r\n"), excerptWidth))})
		}
	}
}

// inspect reports whether lines from..to touch the change, and whether the patch
// shows the whole file. It adds those of the lines that the patch shows.
func (f *File) inspect(from, to int, lines map[int]string) (inChange, complete bool) {
	for _, p := range patch.Parse(f.Patch) {
		complete = p.Path == "" || p.OldPath == ""
		for _, h := range p.Hunks {
			n, hidden := h.New, byte('-')
			if p.Path == "" { // a deleted file is cited by its old lines
				n, hidden, inChange = h.Old, '+', true
			}
			for _, line := range h.Lines {
				if line[0] == hidden || line[0] == '\\' {
					continue
				}
				if from <= n && n <= to {
					lines[n] = line[1:]
				}
				n++
			}
			inChange = inChange || slices.ContainsFunc(h.Edits(), func(e patch.Edit) bool { return from <= e.To+margin && e.From-margin <= to })
		}
	}
	return inChange || f.Whole, complete
}
