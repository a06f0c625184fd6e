package config

import (
	"cmp"
	"fmt"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/secret"
	"github.com/agy-review/agy-review/internal/text"
)

// A Layer is the values that one source gives, each known to be valid.
type Layer []Value

// A Value is one option's value, or one element of it if it is a list.
type Value struct {
	Key, Text string
	From      Origin `json:",omitzero"`
}

// An Origin is where a value was given. The zero value is a flag.
type Origin struct {
	File     string // a config file,
	Line     int    // and the line in it
	Variable string // an environment variable
	Tool     bool   // an argument of an MCP tool
	Command  string // the command whose flag it was
}

// A source is one config file, or the environment. The zero value is the flags.
type source struct {
	file        string
	environment bool
}

func (o Origin) source() source { return source{file: o.File, environment: o.Variable != ""} }

// Add checks a value and adds it to the layer. An error says what is expected.
func (l *Layer) Add(v Value) error {
	o, ok := lookup(v.Key)
	if !ok {
		return fmt.Errorf("unknown setting %q", v.Key)
	}
	if err := o.set(new(Settings), v.Text); err != nil {
		return err
	}
	*l = append(*l, v)
	return nil
}

// Set is [Layer.Add] for the value of a flag.
func (l *Layer) Set(key, value string) error { return l.Add(Value{Key: key, Text: value}) }

// Refuse returns the error for a bad value, in the terms of where it was given.
func (v Value) Refuse(why error) *fault.Error {
	switch from := v.From; {
	case from.File != "":
		return badLine(from.File, from.Line, "%s = %q: %v", v.Key, v.Text, why).Try("correct the value")
	case from.Variable != "":
		return fault.New(fault.Usage, "%s=%s: %v", from.Variable, text.Path(v.Text), why).Try("correct or unset %s", from.Variable)
	case from.Tool:
		return fault.New(fault.Usage, "%s: %v", v.Key, why).Try("correct the argument")
	default:
		return fault.New(fault.Usage, `invalid argument %q for "--%s" flag: %v`, v.Text, flagName(v.Key), why).
			Try("see agy-review %s --help", cmp.Or(from.Command, "code"))
	}
}

func badLine(file string, line int, format string, args ...any) *fault.Error {
	return fault.New(fault.BadConfig, "%s:%d: %s", file, line, secret.Scrub(fmt.Sprintf(format, args...)))
}
