package cli

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/reviewer/choose"
	"github.com/agy-review/agy-review/internal/text"
)

// The annotations of a flag.
const (
	headingKey  = "heading"  // what it stands under in the help
	argumentKey = "argument" // the name of its value
	choicesKey  = "choices"  // its values, if they are a fixed set
)

// A flagGroup adds flags to a command, under one heading of its help. In a flag's
// help, a word in backquotes names its value.
type flagGroup struct {
	cmd     *cobra.Command
	heading string
}

func group(cmd *cobra.Command, heading string) flagGroup {
	cmd.Flags().SortFlags = false
	return flagGroup{cmd: cmd, heading: heading}
}

// annotate puts a flag that was just defined into the group.
func (g flagGroup) annotate(name string) *pflag.Flag {
	flag := g.cmd.Flags().Lookup(name)
	flag.Annotations = map[string][]string{headingKey: {g.heading}}
	if parts := strings.Split(flag.Usage, "`"); len(parts) == 3 {
		argument := strings.ToUpper(parts[1])
		flag.Usage = parts[0] + argument + parts[2]
		flag.Annotations[argumentKey] = []string{argument}
	}
	return flag
}

func (g flagGroup) boolean(into *bool, name, help string) {
	g.cmd.Flags().BoolVar(into, name, false, help)
	g.annotate(name)
}

// list adds a flag that may be repeated.
func (g flagGroup) list(into *[]string, name, help string) {
	g.cmd.Flags().StringArrayVar(into, name, nil, help+"; repeatable")
	g.annotate(name)
}

// parsed adds a flag whose value goes to set. An error says what is expected.
func (g flagGroup) parsed(set func(string) error, name, help string) *pflag.Flag {
	g.cmd.Flags().Func(name, help, set)
	return g.annotate(name)
}

// word adds a flag that must not be empty, as it is when a script's variable is unset.
func (g flagGroup) word(into *string, name, help string) {
	set := func(value string) error {
		if value == "" {
			return errors.New("it is empty")
		}
		*into = value
		return nil
	}
	g.parsed(set, name, help)
}

// revision adds a word for which the shell offers branches and tags.
func (g flagGroup) revision(into *string, name, help string) {
	g.word(into, name, help)
	g.complete(name, completeRefs)
}

func (g flagGroup) duration(into *time.Duration, name, help string) {
	set := func(value string) (err error) {
		*into, err = config.ParseDuration(value)
		return err
	}
	g.parsed(set, name, help)
}

// choice adds a flag that takes one of a fixed set of words.
func (g flagGroup) choice(into *string, name, help string, choices ...string) *pflag.Flag {
	set := func(value string) error {
		if !slices.Contains(choices, value) {
			return errors.New("want one of " + strings.Join(choices, ", "))
		}
		*into = value
		return nil
	}
	flag := g.parsed(set, name, help)
	g.offer(flag, choices)
	return flag
}

// settings adds the flag of each named row of [config.Options].
func (g flagGroup) settings(into *config.Layer, keys ...string) {
	for _, key := range keys {
		option := config.Options[slices.IndexFunc(config.Options, func(o config.Option) bool { return o.Key == key })]
		set := func(value string) error {
			return into.Add(config.Value{Key: key, Text: value, From: config.Origin{Command: fullName(g.cmd)}})
		}
		flag := g.parsed(set, option.Flag(), option.Help)
		if option.Kind == config.Bool {
			flag.NoOptDefVal = "true"
		}
		if choices := choose.Choices(key); len(choices) > 0 {
			g.offer(flag, choices)
		}
	}
}

// offer shows a flag's values in the help and in the shell.
func (g flagGroup) offer(flag *pflag.Flag, choices []string) {
	flag.Annotations[choicesKey] = choices
	g.complete(flag.Name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

func (g flagGroup) complete(name string, values cobra.CompletionFunc) {
	if err := g.cmd.RegisterFlagCompletionFunc(name, values); err != nil {
		panic(err) // every run builds every command, so any test would show it
	}
}

// checkValues refuses a flag that would swallow the next one as its value, as
// "--facts $UNSET --dry-run" would, and one whose optional value stands apart.
func checkValues(flags *pflag.FlagSet, args []string) error {
	lookup := func(arg string) *pflag.Flag {
		name, isFlag := strings.CutPrefix(arg, "--")
		if !isFlag {
			return nil
		}
		name, _, _ = strings.Cut(name, "=")
		return flags.Lookup(name)
	}
	for i := 0; i+1 < len(args) && args[i] != "--"; i++ {
		flag := lookup(args[i])
		next := args[i+1]
		switch {
		case flag == nil || strings.Contains(args[i], "="):
		case flag.NoOptDefVal == "" && (lookup(next) != nil || next == "--help"):
			return fault.New(fault.Usage, "%s has no value: %s follows it", args[i], next).Try("give it one; if that is the value, write %s=%s", args[i], text.Shell(next))
		case flag.NoOptDefVal != "" && slices.Contains(flag.Annotations[choicesKey], next):
			return fault.New(fault.Usage, "%s takes its value after an equals sign", args[i]).Try("write %s=%s", args[i], next)
		}
	}
	return nil
}
