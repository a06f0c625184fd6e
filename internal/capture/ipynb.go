package capture

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agy-review/agy-review/internal/text"
)

// errNoNotebook is for any doubt about how Jupyter would read a file. Such a file
// is shown as the JSON that it is, so that nothing can hide in it.
var errNoNotebook = errors.New("not a notebook of format 4")

// An ipynb reads the JSON of a notebook, and knows the line that it has come to.
type ipynb struct {
	*json.Decoder
	file       string
	counted    int // how many bytes the line breaks have been counted in
	lineBreaks int
}

// A cell is what is shown of one cell.
type cell struct {
	kind                       string
	source                     []notebookLine
	sourceAt                   int // the line of the source's key
	tags, outputs, attachments []string
}

func parseNotebook(file string) (*notebook, error) {
	if !utf8.ValidString(file) || !json.Valid([]byte(file)) {
		return nil, errNoNotebook
	}
	in := &ipynb{Decoder: json.NewDecoder(strings.NewReader(file)), file: file}
	n := new(notebook)
	format := 0
	cells := 0
	err := in.object(func(key string) error {
		switch key {
		case "cells":
			return in.array(func() error {
				c, err := in.cell()
				cells++
				n.addCell(c, cells)
				return err
			})
		case "metadata":
			return in.only("kernelspec", func() error {
				return in.only("name", func() error {
					var name string
					err := in.Decode(&name)
					n.add(headingMark+"kernel "+text.Path(name), in.line(), 0)
					return err
				})
			})
		case "nbformat":
			return in.Decode(&format)
		case "nbformat_minor":
			return in.skip()
		}
		return errNoNotebook
	})
	if err != nil || format != 4 {
		return nil, errNoNotebook
	}
	return n, nil
}

func (n *notebook) addCell(c cell, index int) {
	heading := headingMark + text.Path(c.kind) + " cell" + listed("tags", c.tags) + listed("attachments", c.attachments) + listed("outputs", c.outputs)
	headingAt := c.sourceAt
	if len(c.source) > 0 {
		headingAt = c.source[0].inFile - 1
	}
	n.add(heading, headingAt, index)
	for _, line := range c.source {
		if strings.HasPrefix(line.text, headingMark) {
			line.text = "(in the cell:) " + line.text // or it could pass code off as prose
		}
		n.add(line.text, line.inFile, index)
	}
	for _, kind := range c.outputs {
		n.outputs = withKind(n.outputs, kind)
	}
}

func listed(what string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "; " + what + ": " + text.Path(strings.Join(names, ", "))
}

// withKind adds the kind of an output to a short list of distinct ones.
func withKind(kinds []string, kind string) []string {
	const most, longest = 12, 60
	kind = text.Clip(kind, longest)
	if len(kinds) == most || slices.Contains(kinds, kind) {
		return kinds
	}
	return append(kinds, kind)
}

func (in *ipynb) cell() (cell, error) {
	var c cell
	err := in.object(func(key string) error {
		switch key {
		case "cell_type":
			return in.Decode(&c.kind)
		case "source":
			return in.source(&c)
		case "outputs":
			return in.array(func() error { return in.output(&c) })
		case "metadata":
			return in.only("tags", func() error { return in.Decode(&c.tags) })
		case "attachments":
			var attachments map[string]json.RawMessage
			err := in.Decode(&attachments)
			c.attachments = slices.Sorted(maps.Keys(attachments))
			return err
		case "id", "execution_count":
			return in.skip()
		}
		return errNoNotebook
	})
	return c, err
}

// source reads a string, or a list of strings that are joined as they are.
func (in *ipynb) source(c *cell) error {
	c.sourceAt = in.line()
	var open strings.Builder // the line that has not yet ended
	openAt := 0
	end := func() {
		c.source = append(c.source, notebookLine{text: strings.TrimSuffix(open.String(), "\n"), inFile: openAt})
		open.Reset()
	}
	take := func() error {
		var s string
		err := in.Decode(&s)
		for piece := range strings.Lines(s) {
			if open.Len() == 0 {
				openAt = in.line()
			}
			open.WriteString(piece)
			if strings.HasSuffix(piece, "\n") {
				end()
			}
		}
		return err
	}
	var err error
	if value := strings.TrimLeft(in.file[in.InputOffset():], ": \t\r\n"); strings.HasPrefix(value, "[") {
		err = in.array(take)
	} else {
		err = take()
	}
	if open.Len() > 0 {
		end()
	}
	return err
}

// output names one output: a stream by its name, an error by its class, and data by its media types.
func (in *ipynb) output(c *cell) error {
	var output struct {
		Stream string                     `json:"name"`
		Error  string                     `json:"ename"`
		Data   map[string]json.RawMessage `json:"data"`
	}
	err := in.Decode(&output)
	for _, kind := range append(slices.Sorted(maps.Keys(output.Data)), output.Stream, output.Error) {
		if kind != "" {
			c.outputs = withKind(c.outputs, kind)
		}
	}
	return err
}

// line returns the line on which the latest token ends.
func (in *ipynb) line() int {
	offset := int(in.InputOffset())
	in.lineBreaks += strings.Count(in.file[in.counted:offset], "\n")
	in.counted = offset
	return in.lineBreaks + 1
}

// object calls member for each key, which must read the value. No key may come twice.
func (in *ipynb) object(member func(key string) error) error {
	seen := make(map[string]bool)
	return in.between('{', func() error {
		token, err := in.Token()
		key, _ := token.(string) // in valid JSON a key is a string
		if err != nil || seen[key] {
			return errNoNotebook
		}
		seen[key] = true
		return member(key)
	})
}

// only reads an object for the value of one key.
func (in *ipynb) only(wanted string, value func() error) error {
	return in.object(func(key string) error {
		if key == wanted {
			return value()
		}
		return in.skip()
	})
}

func (in *ipynb) array(element func() error) error { return in.between('[', element) }

func (in *ipynb) between(opening json.Delim, next func() error) error {
	token, err := in.Token()
	if err != nil || token != opening {
		return errNoNotebook
	}
	for in.More() {
		if err := next(); err != nil {
			return err
		}
	}
	_, err = in.Token()
	return err
}

func (in *ipynb) skip() error { return in.Decode(new(json.RawMessage)) }
