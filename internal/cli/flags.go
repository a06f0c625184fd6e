package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/reviewer/choose"
	"github.com/agy-review/agy-review/internal/text"
)

// flags are one command's flags.
type flags struct {
	*pflag.FlagSet
	settings config.Layer        // those that are settings too, as they were given
	choices  map[string][]string // of each flag that has a fixed set
}

func newFlags(command string) *flags {
	f := &flags{FlagSet: pflag.NewFlagSet(command, pflag.ContinueOnError), choices: make(map[string][]string)}
	f.SortFlags, f.Usage = false, func() {}
	f.SetOutput(io.Discard)
	return f
}

// setting adds the flag of each of the named settings.
func (f *flags) setting(keys ...string) {
	for _, key := range keys {
		o := config.Options[slices.IndexFunc(config.Options, func(o config.Option) bool { return o.Key == key })]
		set := func(value string) error {
			return f.settings.Add(config.Value{Key: key, Text: value, From: config.Origin{Command: f.Name()}})
		}
		if f.choices[o.Flag()] = choose.Choices(key); o.Kind == config.Bool {
			f.BoolFunc(o.Flag(), o.Help, set)
		} else {
			f.Func(o.Flag(), o.Help, set)
		}
	}
}

// choice adds a flag that takes one of a fixed set of words.
func (f *flags) choice(into *string, name, help string, choices ...string) {
	f.choices[name] = choices
	f.Func(name, help, func(value string) error {
		if *into = value; !slices.Contains(choices, value) {
			return errors.New("want one of " + strings.Join(choices, ", "))
		}
		return nil
	})
}

// word adds a flag that must not be empty, as it is when a script's variable is unset.
func (f *flags) word(into *string, name, help string) {
	f.Func(name, help, func(value string) error {
		if *into = value; value == "" {
			return errors.New("it is empty")
		}
		return nil
	})
}

// checkValues refuses a flag that would swallow the next one as its value, as
// "--facts $UNSET --dry-run" would, and one whose optional value stands apart.
func (f *flags) checkValues(args []string) error {
	lookup := func(arg string) *pflag.Flag {
		name, isFlag := strings.CutPrefix(arg, "--")
		if name, _, _ = strings.Cut(name, "="); !isFlag {
			return nil
		}
		return f.Lookup(name)
	}
	for i := 0; i+1 < len(args) && args[i] != "--"; i++ {
		switch flag, next := lookup(args[i]), args[i+1]; {
		case flag == nil || strings.Contains(args[i], "="):
		case flag.NoOptDefVal == "" && (lookup(next) != nil || next == "--help"):
			return fault.New(fault.Usage, "%s has no value: %s follows it", args[i], next).Try("give it one; if that is the value, write %s=%s", args[i], text.Shell(next))
		case flag.NoOptDefVal != "" && slices.Contains(f.choices[flag.Name], next):
			return fault.New(fault.Usage, "%s takes its value after an equals sign", args[i]).Try("write %s=%s", args[i], next)
		}
	}
	return nil
}

// each visits every flag, with the name of its argument ("" if it needs none).
func (f *flags) each(visit func(flag *pflag.Flag, argument, help string)) {
	f.VisitAll(func(flag *pflag.Flag) {
		argument, _ := pflag.UnquoteUsage(flag)
		help := strings.Replace(flag.Usage, "`"+argument+"`", strings.ToUpper(argument), 1)
		if flag.NoOptDefVal != "" {
			argument = ""
		}
		visit(flag, strings.ToUpper(argument), help)
	})
}

func (f *flags) usages() string {
	var b strings.Builder
	f.each(func(flag *pflag.Flag, argument, help string) {
		name := strings.TrimSpace("--" + flag.Name + " " + argument)
		if choices := f.choices[flag.Name]; choices != nil {
			if argument == "" {
				name += "[=LOSS]"
			}
			help += ": " + strings.Join(choices, ", ")
		}
		const column, width = 28, 100
		line := fmt.Sprintf("  %-*s", column-3, name)
		for word := range strings.FieldsSeq(help) {
			if len(line)+len(word) >= width {
				b.WriteString(line + "\n")
				line = strings.Repeat(" ", column-1)
			}
			line += " " + word
		}
		b.WriteString(line + "\n")
	})
	return b.String()
}
