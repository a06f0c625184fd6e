package capture

import (
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/secret"
	"github.com/agy-review/agy-review/internal/text"
)

// maxKeptBytes is how far into a change [Change.Render] keeps the modified files
// that it reads, which widening will ask for again.
const maxKeptBytes = 8 << 20

// A Side is one of the two trees of a change.
type Side int

// The sides.
const (
	New Side = iota
	Old
)

func (c *Change) tree(side Side) *git.Tree {
	if side == Old {
		return c.old
	}
	return c.new
}

// A Text is a file as the model is to see it: as UTF-8, with its secrets masked.
// For a symbolic link that is the target's name. A binary has no body, and of a
// file that is withheld only the line breaks remain.
type Text struct {
	Found, Binary, Withheld bool
	Body                    string
	Masks                   []secret.Hit

	encoding string    // if it was converted
	notebook *notebook // if Body holds only the cells of one
}

// Text returns a file from one side of the change.
func (c *Change) Text(ctx context.Context, side Side, name string) (Text, error) {
	name = path.Clean(name)
	t, err := c.text(ctx, c.tree(side), name)
	if t.Found && c.rules.withholds(name) && !c.chose(name) {
		lineBreaks := strings.Repeat("\n", text.Lines(t.Body))
		return Text{Found: true, Binary: t.Binary, Withheld: true, Body: lineBreaks}, err
	}
	return t, err
}

// FileLine returns the line of the file that holds a line of the body. They
// differ only in a notebook that has several lines of a cell on one of its own.
func (t Text) FileLine(line int) int {
	if t.notebook == nil {
		return line
	}
	return t.notebook.fileLine(line)
}

// chose reports whether the caller has put a file before the model: by attaching
// it, or as a part of the change that is not left out.
func (c *Change) chose(name string) bool {
	f := c.Files.Find(name)
	return f != nil && f.Omitted == "" || slices.Contains(c.rules.attached, name)
}

// Mask withholds the secrets in a text of the caller's. A secret that is in the
// change too gets the same number in both.
func (c *Change) Mask(s string) (string, []secret.Hit) { return c.masker.Mask(s) }

// text reads a file, whatever the exclusions say.
func (c *Change) text(ctx context.Context, tree *git.Tree, name string) (t Text, err error) {
	e, err := tree.Find(ctx, name)
	if t.Found = e.Mode != "" && e.Mode != git.ModeDir; !t.Found || e.Mode == git.ModeSubmodule {
		return t, err
	}
	err = c.repo.Objects(ctx, []string{e.ID}, func(_ int, o git.Object) (err error) {
		if o.ID == "" {
			return git.Missing(e.ID)
		}
		t, err = c.read(ctx, name, o)
		return err
	})
	return t, err
}

// read converts and masks a blob. Doing so before the diff is made keeps a
// secret out of context lines and hunk headers too.
func (c *Change) read(ctx context.Context, name string, o git.Object) (Text, error) {
	const sniffed = 1 << 20
	data, err := o.Head(sniffed)
	if err != nil {
		return Text{}, err
	}
	if o.Size > sniffed {
		// The head may end inside a character, so a wide encoding is told by its start.
		if _, wide := text.Widened(data[:512]); wide == "" && text.Binary(name, data) {
			return Text{Found: true, Binary: true}, nil
		}
		if o.Size > MaxFileBytes {
			return Text{}, tooLarge(name, o.Size)
		}
		data = slices.Grow(data, int(o.Size)-sniffed)[:o.Size]
		if _, err := io.ReadFull(o, data[sniffed:]); err != nil {
			return Text{}, err
		}
	}
	got := Text{Found: true}
	converted, encoding := text.Widened(data)
	switch {
	case encoding != "":
		got.encoding = encoding
		got.Body = withNarrowReading(name, data, converted)
	case o.Size <= sniffed && text.Binary(name, data):
		return Text{Found: true, Binary: true}, nil
	default:
		got.Body = string(data)
	}
	if IsNotebook(name) {
		got.Body, got.notebook = readNotebook(got.Body)
	}
	return c.maskUnlessStopped(ctx, got)
}

// maskUnlessStopped masks a text. On the largest files that can take seconds,
// which an interrupt does not wait for.
func (c *Change) maskUnlessStopped(ctx context.Context, t Text) (Text, error) {
	masked := make(chan Text, 1)
	go func() {
		t.Body, t.Masks = c.masker.Mask(t.Body)
		masked <- t
	}()
	select {
	case <-ctx.Done():
		return Text{}, ctx.Err()
	case done := <-masked:
		return done, nil
	}
}

// withNarrowReading returns a converted file, and after its last line whatever
// the conversion would hide.
func withNarrowReading(name string, raw, converted []byte) string {
	narrow := text.Narrow(name, raw, converted)
	if narrow == "" {
		return string(converted)
	}
	const heading = "\n(The file ends here. A program that reads it byte by byte, as a shell does, finds this in it:)\n"
	return strings.TrimSuffix(string(converted), "\n") + heading + strings.TrimSuffix(narrow, "\n") + "\n"
}
