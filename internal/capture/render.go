package capture

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/patch"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/receipt"
)

// A Diff is a change as the model is to see it.
type Diff struct {
	*Change
	Files Files // with their patches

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
	shown, err := d.readBlobs(ctx)
	if err != nil {
		return nil, err
	}
	oldTree, newTree, err := d.shownTrees(shown)
	if err != nil {
		return nil, err
	}
	deltas, err := c.repo.Diff(ctx, oldTree, newTree, contextLines, MaxDiffBytes)
	if err != nil {
		return nil, err
	}
	renamed := make(map[string]bool)
	for _, delta := range deltas {
		f := d.Files.Find(cmp.Or(delta.New.Name, delta.Old.Name))
		f.Patch = text.Visible(delta.Patch)
		if source := d.Files.Find(delta.Old.Name); source != nil && source != f {
			f.OldPath = source.Path
			f.Old = source.Old
			f.Masks = append(f.Masks, source.Masks...)
			renamed[source.Path] = true
		}
	}
	d.Files = slices.DeleteFunc(d.Files, func(f File) bool { return renamed[f.Path] })
	return d, nil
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
	return patch.Widen(f.Patch, text.Visible(after.Body)), nil
}

// shownTrees returns the pair of trees that git is to compare.
func (d *Diff) shownTrees(shown map[*receipt.Version]string) (oldTree, newTree string, err error) {
	var oldFiles, newFiles []git.Entry
	kept := 0
	for i := range d.Files {
		f := &d.Files[i]
		if f.Omitted != "" {
			continue
		}
		if kept++; f.Old.Mode != "" {
			oldFiles = append(oldFiles, git.Entry{Name: f.Path, Mode: f.Old.Mode, ID: cmp.Or(shown[&f.Old], f.Old.Blob)})
		}
		if f.New.Mode != "" {
			newFiles = append(newFiles, git.Entry{Name: f.Path, Mode: f.New.Mode, ID: cmp.Or(shown[&f.New], f.New.Blob)})
		}
	}
	if kept == d.differing && len(shown) == 0 {
		return d.Trees.Old, d.Trees.New, nil // they differ in just the same way, and are written already
	}
	if oldTree, err = d.repo.WriteTree(oldFiles); err == nil {
		newTree, err = d.repo.WriteTree(newFiles)
	}
	return oldTree, newTree, err
}

// readBlobs reads both sides of every file that is not yet left out. It returns
// the id of a stand-in blob for each side that is not to be shown as it is.
func (d *Diff) readBlobs(ctx context.Context) (map[*receipt.Version]string, error) {
	type side struct {
		file    *File
		version *receipt.Version
	}
	var sides []side
	var ids []string
	shown := make(map[*receipt.Version]string)
	for i := range d.Files {
		f := &d.Files[i]
		onlyMode := f.Old.Blob == f.New.Blob && f.Old.Mode != git.ModeSymlink && f.New.Mode != git.ModeSymlink
		for _, v := range []*receipt.Version{&f.New, &f.Old} {
			switch {
			case f.Omitted != "" || v.Mode == "" || v.Mode == git.ModeSubmodule:
			case onlyMode: // git would load the blob, however large, to print none of it
				empty, err := d.repo.Write("blob", nil)
				if shown[v] = empty; err != nil {
					return nil, err
				}
			default:
				sides, ids = append(sides, side{f, v}), append(ids, v.Blob)
			}
		}
	}
	if err := d.repo.Prefetch(ctx, ids); err != nil {
		return nil, err
	}
	kept := 0
	return shown, d.repo.Objects(ctx, ids, func(i int, o git.Object) error {
		f, v := sides[i].file, sides[i].version
		if o.ID == "" {
			return git.Missing(v.Blob)
		}
		if f.Omitted != "" {
			return nil
		}
		got, err := d.read(f.Path, o)
		if err != nil {
			return err
		}
		if kept += len(got.Body); v == &f.New && f.Old.Mode != "" && kept <= maxKeptBytes {
			d.texts[f.Path] = got
		}
		which := "now"
		if v == &f.Old {
			which = "before"
		}
		switch {
		case got.Binary && (v == &f.New || f.New.Mode == ""):
			f.Omitted = Binary
			return nil
		case got.Binary: // text that replaces a binary is still text
			got.Body = fmt.Sprintf("(%d bytes of binary data)\n", o.Size)
			f.Remarks = append(f.Remarks, "binary before")
		case got.encoding != "":
			f.Remarks = append(f.Remarks, got.encoding+" "+which+", shown as UTF-8")
		case v == &f.New && strings.HasPrefix(got.Body, "version https://git-lfs.github.com/spec/"):
			f.Remarks = append(f.Remarks, "a Git LFS pointer; the content is not in the diff")
		}
		if f.Masks = append(f.Masks, got.Masks...); got.Binary || got.encoding != "" || got.Masks != nil {
			shown[v], err = d.repo.Write("blob", []byte(got.Body))
		}
		return err
	})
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
