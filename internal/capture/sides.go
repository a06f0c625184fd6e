package capture

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/receipt"
)

// A place is a path on one side of the change.
type place struct {
	side Side
	path string
}

// A shownFile is what is known of one version of a file once it has been read.
type shownFile struct {
	blob     string // what git is given in its place, if it is not shown as it is
	lineEnds lineEnds
	legacy   bool // it is not UTF-8, and was not converted
	notebook *notebook
}

// sides holds the versions that have been read.
type sides map[place]shownFile

func (f *File) version(side Side) receipt.Version {
	if side == Old {
		return f.Old
	}
	return f.New
}

// readSides reads both sides of every file that is not yet left out.
func (d *Diff) readSides(ctx context.Context) (sides, error) {
	shown := make(sides)
	places, ids, err := d.toRead(shown)
	if err != nil {
		return nil, err
	}
	if err := d.repo.Prefetch(ctx, ids); err != nil {
		return nil, err
	}
	kept := 0
	return shown, d.repo.Objects(ctx, ids, func(i int, o git.Object) error {
		at := places[i]
		f := d.Files.Find(at.path)
		if o.ID == "" {
			return git.Missing(ids[i])
		}
		if f.Omitted != "" { // its new side is binary
			return nil
		}
		got, err := d.read(ctx, f.Path, o)
		if err != nil {
			return err
		}
		kept += len(got.Body)
		if at.side == New && f.Old.Mode != "" && kept <= maxKeptBytes {
			d.texts[f.Path] = got
		}
		switch {
		case got.Binary && (at.side == New || f.New.Mode == ""):
			f.Omitted = Binary
			return nil
		case got.Binary: // text that replaces a binary is still text
			got.Body = fmt.Sprintf("(%d bytes of binary data)\n", o.Size)
		}
		f.describe(at.side, got)
		if f.Bulk == "" && d.rules.mayLeaveOut(f.Path) {
			f.Bulk = bulkPattern(f.Path, got.Body)
		}
		shown[at], err = d.show(got)
		return err
	})
}

// toRead lists the versions whose content is needed, each file's new side first.
func (d *Diff) toRead(shown sides) (places []place, ids []string, err error) {
	for _, f := range d.Files {
		onlyMode := f.Old.Blob == f.New.Blob && f.Old.Mode != git.ModeSymlink && f.New.Mode != git.ModeSymlink
		for _, side := range []Side{New, Old} {
			at := place{side, f.Path}
			switch v := f.version(side); {
			case f.Omitted != "" || v.Mode == "" || v.Mode == git.ModeSubmodule:
			case onlyMode: // git would load the blob, however large, to print none of it
				empty, err := d.repo.Write("blob", nil)
				if err != nil {
					return nil, nil, err
				}
				shown[at] = shownFile{blob: empty}
			default:
				places = append(places, at)
				ids = append(ids, v.Blob)
			}
		}
	}
	return places, ids, nil
}

// describe adds the masks of one side of a file, and what its patch will not show.
func (f *File) describe(side Side, t Text) {
	f.Masks = append(f.Masks, t.Masks...)
	when := "now"
	if side == Old {
		when = "before"
	}
	switch {
	case t.Binary:
		f.Remarks = append(f.Remarks, "binary before")
	case t.encoding != "":
		f.Remarks = append(f.Remarks, t.encoding+" "+when+", shown as UTF-8")
	case side == New && strings.HasPrefix(t.Body, "version https://git-lfs.github.com/spec/"):
		f.Remarks = append(f.Remarks, "a Git LFS pointer; the content is not in the diff")
	}
	if side == New && strings.Count(t.Body, "\r") > strings.Count(t.Body, "\r\n") {
		f.Remarks = append(f.Remarks, "it has lone carriage returns, which many compilers take for line ends")
	}
	if t.notebook != nil && (side == New || f.New.Mode == "") {
		f.Remarks = append(f.Remarks, t.notebook.remark())
	}
}

// show stores the blob that stands in for a text, if it needs one.
func (d *Diff) show(t Text) (shownFile, error) {
	body := t.Body
	if t.notebook != nil {
		body = t.notebook.withoutGaps(body)
	}
	shown := shownFile{lineEnds: countLineEnds(body), legacy: !utf8.ValidString(body), notebook: t.notebook}
	var err error
	if t.Binary || t.encoding != "" || t.Masks != nil || t.notebook != nil {
		shown.blob, err = d.repo.Write("blob", []byte(body))
	}
	return shown, err
}

// compare has git compare the files that are shown.
func (d *Diff) compare(ctx context.Context, shown sides, contextLines int) ([]git.Delta, error) {
	entries := make(map[Side][]git.Entry)
	kept := 0
	standIns := false
	for _, f := range d.Files {
		if f.Omitted != "" {
			continue
		}
		kept++
		for _, side := range []Side{Old, New} {
			standIn := shown[place{side, f.Path}].blob
			standIns = standIns || standIn != ""
			if v := f.version(side); v.Mode != "" {
				entries[side] = append(entries[side], git.Entry{Name: f.Path, Mode: v.Mode, ID: cmp.Or(standIn, v.Blob)})
			}
		}
	}
	if kept == d.differing && !standIns {
		// The change's own trees differ in just the same way, and are written already.
		return d.repo.Diff(ctx, d.Trees.Old, d.Trees.New, contextLines, MaxDiffBytes)
	}
	oldTree, err := d.repo.WriteTree(entries[Old])
	if err != nil {
		return nil, err
	}
	newTree, err := d.repo.WriteTree(entries[New])
	if err != nil {
		return nil, err
	}
	return d.repo.Diff(ctx, oldTree, newTree, contextLines, MaxDiffBytes)
}
