package config

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
)

// Parse reads a config file. With the error for its first fault, it returns
// every value that it could still read.
func Parse(name string, data []byte, scope Scope) (Layer, error) {
	if len(data) > MaxBytes {
		return nil, fault.New(fault.BadConfig, "%s is larger than %s", name, text.Count(MaxBytes, "byte")).Try("check that it is the right file")
	}
	doc, err := text.Decode(data)
	if err != nil {
		return nil, fault.New(fault.BadConfig, "%s: %v", name, err).Try("save it as UTF-8")
	}
	r := reader{name: name, scope: scope, doc: []byte(text.Unix(doc)), defined: make(map[string]form)}
	r.read()
	if r.first != nil {
		return r.layer, r.first
	}
	return r.layer, nil
}

// A reader turns a file's expressions into a layer. It stands on go-toml's parser,
// as the decoder neither gives a value's line nor goes on after a fault.
type reader struct {
	name  string
	scope Scope
	doc   []byte

	start      int   // where in doc the parser started
	lineStarts []int // the offset of each line in doc
	defined    map[string]form
	rule       Layer // the open rule, which joins layer once it is whole

	layer Layer
	first *fault.Error
}

// A form is how a key was defined. TOML lets only two of them be repeated.
type form int

const (
	once        form = iota + 1 // key = value, or [key]
	dotted                      // key.inner = value
	arrayHeader                 // [[key]]
)

// read parses the document, and starts again after each line that is not TOML.
func (r *reader) read() {
	offset := 0
	for line := range bytes.Lines(r.doc) {
		r.lineStarts = append(r.lineStarts, offset)
		offset += len(line)
	}
	var parser unstable.Parser
	table := ""
	for r.start < len(r.doc) {
		parser.Reset(r.doc[r.start:])
		for parser.NextExpression() {
			if e := parser.Expression(); e.Kind == unstable.KeyValue {
				r.keyValue(table, e)
			} else {
				table = r.header(e)
			}
		}
		var broken *unstable.ParserError
		if !errors.As(parser.Error(), &broken) {
			break
		}
		r.skipLine(parser.Range(broken.Highlight), broken.Message)
	}
	r.closeRule()
}

// skipLine reports a syntax error, and moves the start past its line.
func (r *reader) skipLine(at unstable.Range, message string) {
	line := r.line(at)
	rest := r.doc[r.start+int(at.Offset):]
	// The parser's message names only the first byte of a pasted character.
	if c, size := utf8.DecodeRune(rest); size > 1 {
		r.fail(line, "type the line again, with plain spaces and straight quotes", "unexpected character %#U", c)
	} else {
		r.fail(line, "see docs/configuration.md for an example", "%s", message)
	}
	_, rest, _ = bytes.Cut(rest, []byte("\n"))
	r.start = len(r.doc) - len(rest)
}

func (r *reader) line(at unstable.Range) int {
	line, _ := slices.BinarySearch(r.lineStarts, r.start+int(at.Offset)+1)
	return line
}

func (r *reader) fail(line int, hint, format string, args ...any) {
	if r.first == nil {
		r.first = badLine(r.name, line, format, args...).Try("%s", hint)
	}
}

// key returns the dotted key of an expression, and its line.
func (r *reader) key(e *unstable.Node) (key string, line int) {
	var parts []string
	for it := e.Key(); it.Next(); {
		parts = append(parts, string(it.Node().Data))
		line = cmp.Or(line, r.line(it.Node().Raw))
	}
	return strings.Join(parts, "."), line
}

func isDotted(e *unstable.Node) bool {
	parts := e.Key()
	return parts.Next() && !parts.IsLast()
}

func (r *reader) define(key string, line int, as form) {
	if was := r.defined[key]; was == once || was != 0 && was != as {
		r.fail(line, "give each key once", "%s is given twice", text.Path(key))
	}
	r.defined[key] = as
}

// header opens a table, and returns the prefix of the keys in it.
func (r *reader) header(e *unstable.Node) (prefix string) {
	r.closeRule()
	key, line := r.key(e)
	switch {
	case key == "gate" && e.Kind == unstable.Table:
		r.define(key, line, once)
	case key == "rule" && e.Kind == unstable.ArrayTable:
		r.define(key, line, arrayHeader)
		r.openRule(line)
	default:
		r.fail(line, "the tables are [gate] and [[rule]]", "unknown table [%s]", text.Path(key))
	}
	return key + "."
}

func (r *reader) keyValue(prefix string, e *unstable.Node) {
	key, line := r.key(e)
	key = prefix + key
	table, _ := splitKey(key)
	if table == "rule" && r.rule == nil {
		r.wrongKind("rule", line, Tables)
		return
	}
	if prefix == "" && table != "" && isDotted(e) {
		r.define(table, line, dotted)
	}
	r.define(key, line, once)

	value := e.Value()
	if key == "gate" && value.Kind == unstable.InlineTable {
		r.inlineTable("gate.", value)
	} else if o, ok := r.option(key, line); ok {
		r.value(o, line, value)
	}
}

func (r *reader) inlineTable(prefix string, table *unstable.Node) {
	for it := table.Children(); it.Next(); {
		r.keyValue(prefix, it.Node())
	}
}

// option returns the option for a key, if this file may hold it.
func (r *reader) option(key string, line int) (Option, bool) {
	o, known := lookup(key)
	switch {
	case known && o.Scope&r.scope != 0:
		return o, true
	case r.first != nil: // a suggestion is costly, and only the first fault is told
	case !known:
		r.fail(line, suggest(key), "unknown key %s", text.Path(key))
	case r.scope == Repo:
		r.fail(line, "move it to your own config file", "a repository may not set %s", key)
	default:
		r.fail(line, "move it to the repository's "+FileName, "%s belongs to a repository", key)
	}
	return Option{}, false
}

// tomlKinds gives the TOML types that each kind may be written as.
var tomlKinds = map[Kind][]unstable.Kind{
	String: {unstable.String},
	Int:    {unstable.Integer},
	Bool:   {unstable.Bool},
	List:   {unstable.Array},
	Texts:  {unstable.String, unstable.Array},
	Tables: {unstable.Array},
}

func (r *reader) value(o Option, line int, n *unstable.Node) {
	if !slices.Contains(tomlKinds[o.Kind], n.Kind) {
		r.wrongKind(o.Key, line, o.Kind)
		return
	}
	if n.Kind != unstable.Array {
		r.add(o.Key, line, n)
		return
	}
	for it := n.Children(); it.Next(); {
		switch item := it.Node(); {
		case o.Kind == Tables && item.Kind == unstable.InlineTable:
			r.openRule(r.line(item.Raw))
			r.inlineTable("rule.", item)
			r.closeRule()
		case o.Kind != Tables && item.Kind == unstable.String:
			r.add(o.Key, r.line(item.Raw), item)
		default:
			r.wrongKind(o.Key, line, o.Kind)
		}
	}
}

func (r *reader) wrongKind(key string, line int, want Kind) {
	r.fail(line, "correct the value", "%s must be %s", key, want)
}

func (r *reader) add(key string, line int, n *unstable.Node) {
	value := Value{Key: key, Text: string(n.Data), From: Origin{File: r.name, Line: line}}
	if n.Kind == unstable.Integer {
		// One that overflows stays as written, and its option refuses it.
		if number, err := strconv.ParseInt(value.Text, 0, 64); err == nil {
			value.Text = strconv.FormatInt(number, 10)
		}
	}
	layer := &r.layer
	if r.rule != nil {
		layer = &r.rule
	}
	if err := layer.Add(value); err != nil && r.first == nil {
		r.first = value.Refuse(err)
	}
}

func (r *reader) openRule(line int) {
	if _, ok := r.option("rule", line); ok {
		r.rule = Layer{{Key: "rule", From: Origin{File: r.name, Line: line}}}
	}
}

// closeRule keeps the open rule, if there is one and it is whole.
func (r *reader) closeRule() {
	if r.rule == nil {
		return
	}
	line := r.rule[0].From.Line
	switch rule := Resolve(r.rule).Rules[0]; {
	case len(rule.Paths) == 0:
		r.fail(line, `say which files it is for, as in paths = ["db/"]`, "this rule has no paths")
	case len(rule.Facts)+len(rule.Focus)+len(rule.Guides) == 0:
		r.fail(line, "give it facts, focus or guides", "this rule has nothing but paths")
	default:
		r.layer = append(r.layer, r.rule...)
	}
	for _, o := range ruleOptions {
		if o.Kind != Tables {
			delete(r.defined, o.Key) // the next rule has keys of its own
		}
	}
	r.rule = nil
}
