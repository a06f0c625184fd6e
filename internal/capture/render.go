package capture

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/patch"
	"github.com/agy-review/agy-review/internal/text"
)

// A Diff is a change as the model is to see it.
type Diff struct {
	*Change
	Files  Files    // with their patches
	Advice []string // what the caller could do for a better review of these files

	texts map[string]Text // some of the new side, by path
}

// Render leaves out the binaries, pairs up renames, and gives every other file
// its patch.
//
// Git is shown a pair of trees that holds only those files, converted and
// masked. So a left-out file is never read, and nothing can be renamed out of
// one without being shown whole.
func (c *Change) Render(ctx context.Context, contextLines int) (*Diff, error) {
	for _, f := range c.Files {
		if c.masker != nil && f.Old.Mode != "" && holdsSecret(f.Path) {
			return nil, secretName(f.Path).Try("the name is committed already, so revoke the secret, and pass --no-redact to send it")
		}
	}
	d := &Diff{Change: c, Files: slices.Clone(c.Files), texts: make(map[string]Text)}
	shown, err := d.readSides(ctx)
	if err != nil {
		return nil, err
	}
	deltas, err := d.compare(ctx, shown, contextLines)
	if err != nil {
		return nil, err
	}
	// Only now is it known which old file each new one is compared with.
	aligned, err := d.alignLineEnds(ctx, shown, deltas)
	if err != nil {
		return nil, err
	}
	if aligned {
		deltas, err = d.compare(ctx, shown, contextLines)
		if err != nil {
			return nil, err
		}
	}
	d.takePatches(shown, deltas)
	d.Advice = d.advice(shown)
	return d, nil
}

// takePatches gives each file its patch, and makes one file of a rename's two.
func (d *Diff) takePatches(shown sides, deltas []git.Delta) {
	renamed := make(map[string]bool)
	for _, delta := range deltas {
		f := d.Files.Find(cmp.Or(delta.New.Name, delta.Old.Name))
		f.Patch = text.Visible(delta.Patch)
		before := shown[place{Old, delta.Old.Name}].notebook
		after := shown[place{New, delta.New.Name}].notebook
		if before != nil || after != nil {
			f.Patch = atFileLines(f.Patch, before, after)
		}
		if source := d.Files.Find(delta.Old.Name); source != nil && source != f {
			f.OldPath = source.Path
			f.Old = source.Old
			f.Masks = append(f.Masks, source.Masks...)
			renamed[source.Path] = true
		}
	}
	d.Files = slices.DeleteFunc(d.Files, func(f File) bool { return renamed[f.Path] })
}

// advice returns the notes on files that could be shown better, or left out.
func (d *Diff) advice(shown sides) []string {
	var legacy, garbled, unread, bulk []string
	for _, f := range d.Files {
		if f.Omitted == Binary && f.New.Mode != "" && (text.SeemsText(f.Path) || d.rules.include.match(f.Path)) {
			garbled = append(garbled, f.Path)
		}
		if f.Omitted != "" {
			continue
		}
		after, wasRead := shown[place{New, f.Path}]
		if wasRead && f.Old.Blob != f.New.Blob && IsNotebook(f.Path) && after.notebook == nil {
			unread = append(unread, f.Path)
		}
		if after.legacy {
			legacy = append(legacy, f.Path)
		}
		if f.Bulk != "" {
			bulk = append(bulk, f.Path)
		}
	}
	var notes []string
	if legacy != nil {
		notes = append(notes, LegacyNote(legacy))
	}
	if garbled != nil {
		notes = append(notes, "left out as binary, which --include cannot undo: "+text.Paths(garbled)+"; if it is text, save it as UTF-8")
	}
	if unread != nil {
		notes = append(notes, "sent whole, as it is not the strict JSON of a notebook in format 4: "+text.Paths(unread)+"; save it again in Jupyter")
	}
	if bulk != nil {
		notes = append(notes, "sent, though it seems bundled, vendored, generated or a snapshot: "+text.Paths(bulk)+"; "+d.BulkHint())
	}
	return notes
}

// LegacyNote says what becomes of files that are in a legacy encoding, and how to
// have them read. For no files it is empty.
func LegacyNote(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	return fmt.Sprintf("not UTF-8, so the model sees escapes such as <0xE9>: %s; name the encoding in .gitattributes, "+
		"as in \"%s working-tree-encoding=GBK\", and run git add --renormalize on the file", text.Paths(paths), text.Path(path.Base(paths[0])))
}

// Widen returns the patch of one of the diff's files, with each hunk grown to the
// declarations around it.
func (d *Diff) Widen(ctx context.Context, path string) (string, error) {
	f := d.Files.Find(path)
	if f.Old.Mode == "" || f.New.Mode == "" || !strings.Contains(f.Patch, "\n@@ ") {
		return f.Patch, nil
	}
	after, kept := d.texts[path]
	if !kept {
		var err error
		if after, err = d.text(ctx, d.new, path); err != nil {
			return "", err
		}
	}
	if after.notebook != nil || IsNotebook(cmp.Or(f.OldPath, f.Path)) {
		return f.Patch, nil // the lines between its cells are not shown
	}
	return patch.Widen(f.Patch, text.Visible(after.Body)), nil
}

// What says in a few words what happened to the file.
func (f File) What() string {
	what := "modified"
	switch {
	case f.OldPath != "":
		what = "renamed from " + text.Path(f.OldPath)
	case f.Old.Mode == "":
		what = "added"
	case f.New.Mode == "":
		what = "deleted"
	}
	switch mode := cmp.Or(f.New.Mode, f.Old.Mode); {
	case f.Old.Mode != "" && f.Old.Mode != mode:
		what += ", mode " + f.Old.Mode + " to " + mode
	case mode == git.ModeSymlink:
		what += ", symbolic link"
	case mode == git.ModeSubmodule:
		what += ", submodule"
	}
	return strings.Join(append([]string{what}, f.Remarks...), "; ")
}
