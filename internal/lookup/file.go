package lookup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/patch"
	"github.com/agy-review/agy-review/internal/text"
)

// file serves "file" and "old".
func (s Server) file(ctx context.Context, out *section, side capture.Side, rest string) error {
	verb, when := "file", "after"
	if side == capture.Old {
		verb, when = "old", "before"
	}
	path, want := splitSpan(s.withoutRemarkOnPath(ctx, rest))
	if renamed := s.Changed.Find(path); side == capture.Old && renamed != nil && renamed.OldPath != "" {
		path = renamed.OldPath
	}
	isDir, err := s.Trees.IsDir(ctx, side, path)
	if errors.Is(err, capture.ErrAbsent) {
		return fmt.Errorf("%w %s the change", about(path, err), when)
	}
	if err != nil {
		return about(path, err)
	}
	if isDir {
		return s.directory(ctx, out, side, verb, path, want)
	}
	body, err := s.Trees.Read(ctx, side, path)
	if err != nil {
		return about(path, err)
	}
	lines := slices.Collect(strings.Lines(body))
	if want, err = want.in(len(lines), "line"); err != nil {
		return err
	}
	out.say("  %s, lines %d-%d of %d, %s the change:", text.Path(path), want.from, want.to, len(lines), when)
	out.addLines(verb, path, lines, want)
	return nil
}

// withoutRemarkOnPath drops what looks like a remark, unless it is part of a file's name.
func (s Server) withoutRemarkOnPath(ctx context.Context, rest string) string {
	path, _ := splitSpan(rest)
	for _, side := range []capture.Side{capture.New, capture.Old} {
		if _, err := s.Trees.IsDir(ctx, side, path); !errors.Is(err, capture.ErrAbsent) {
			return rest
		}
	}
	return withoutRemark(rest)
}

func (s Server) directory(ctx context.Context, out *section, side capture.Side, verb, dir string, want span) error {
	names, err := s.Trees.List(ctx, side, dir)
	if err != nil {
		return about(dir, err)
	}
	if want, err = want.in(len(names), "name"); err != nil {
		return err
	}
	for i, name := range names {
		names[i] = text.Path(name)
	}
	out.say("A directory with %s:", text.Count(len(names), "name"))
	out.addLines(verb, dir, names, want)
	return nil
}

// in returns the part of a span that lies within a count of lines.
func (s span) in(count int, noun string) (span, error) {
	if s.to == 0 || s.to > count {
		s.to = count
	}
	if s.from > s.to {
		return s, fmt.Errorf("that range is empty; it has %s", text.Count(count, noun))
	}
	return s, nil
}

// diff serves the patch of a changed file, numbered by the lines of the new side.
func (s Server) diff(ctx context.Context, out *section, rest string) error {
	path, want := splitSpan(s.withoutRemarkOnPath(ctx, rest))
	f := s.Changed.Find(path)
	sent := s.Sent.Find(path)
	switch {
	case f == nil:
		return fmt.Errorf("%s is not a changed file", text.Path(path))
	case s.Trees.Withholds(f.Path, false) || f.OldPath != "" && s.Trees.Withholds(f.OldPath, false):
		return about(path, capture.ErrWithheld)
	case f.Omitted != "":
		return fmt.Errorf("%s is left out of the review (%s)", text.Path(path), f.Omitted)
	case sent != nil && len(sent.Patch) >= len(f.Patch):
		return fmt.Errorf("the diff of %s is in the change set that you have", text.Path(path))
	}
	out.add(line{text: fmt.Sprintf("  %s (%s):", text.Path(path), f.What()), path: path})
	for _, file := range patch.Parse(f.Patch) {
		for _, hunk := range file.Hunks {
			addHunk(out, *f, hunk, want)
		}
	}
	return nil
}

// addHunk numbers a removed line by the old side, and any other by the new.
func addHunk(out *section, f capture.File, hunk patch.Hunk, want span) {
	oldLine, newLine := hunk.Old, hunk.New
	for _, content := range hunk.Lines {
		wanted := newLine >= want.from && (want.to == 0 || newLine <= want.to)
		l := line{text: numbered(newLine, content), path: f.Path, next: fmt.Sprintf("diff %s:%d-", text.Path(f.Path), newLine)}
		switch content[0] {
		case '-':
			l.text = numbered(oldLine, content)
			if f.New.Mode == "" {
				l.next = fmt.Sprintf("old %s:%d-", text.Path(f.Path), oldLine)
			}
			oldLine++
		case '+':
			newLine++
		case ' ':
			oldLine++
			newLine++
		}
		if wanted {
			out.add(l)
		}
	}
}
