package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const introduction = `agy-review gets a read-only second opinion on a git change from a model, and
proves that the model was given all of it.

`

const closing = `
Examples:
  agy-review code --uncovered --facts "The tests pass"  review a branch
  agy-review code --uncovered                           after a fix, review what changed
  agy-review code --facts @notes.md                     review uncommitted work
  agy-review code --ungrounded --rehearse               try it with no account
  agy-review gate                                       is the branch reviewed?

Flags win over the environment (AGY_MODEL, AGY_BIN, AGY_MAX_PROMPT_BYTES,
AGY_REVIEW_MAX_TOTAL_BYTES, AGY_HARD_TIMEOUT, AGY_PROBE), then .agy-review.toml,
then your own config. "agy-review COMMAND --help" lists a command's flags.
`

// printHelp prints the page of the command that words name, or else the overview.
func (a *app) printHelp(words []string) error {
	cmd, _, err := newRoot(a).Find(words)
	if err != nil {
		return err
	}
	return a.print(help(cmd))
}

// help returns the page that --help prints for a command.
func help(cmd *cobra.Command) string {
	switch {
	case !cmd.HasParent():
		return introduction + "Commands:\n" + commandList(cmd.Root()) + closing
	case cmd.HasSubCommands():
		return "Commands:\n" + commandList(cmd)
	}
	page := cmd.Short + ".\n\nUsage:\n  " + cmd.UseLine() + "\n"
	if cmd.Example != "" {
		page += "\nExamples:" + strings.ReplaceAll(cmd.Example, "\n", "\n  ") + "\n"
	}
	return page + flagList(cmd.Flags())
}

func commandList(parent *cobra.Command) string {
	var list strings.Builder
	for _, cmd := range visible(parent) {
		if cmd.HasSubCommands() {
			list.WriteString(commandList(cmd))
		} else {
			fmt.Fprintf(&list, "  %-16s %s\n", fullName(cmd), cmd.Short)
		}
	}
	return list.String()
}

// flagList lists flags under their headings, both in the order that they were added.
func flagList(flags *pflag.FlagSet) string {
	var headings []string
	entries := make(map[string]string)
	flags.VisitAll(func(flag *pflag.Flag) {
		for _, heading := range flag.Annotations[headingKey] {
			if entries[heading] == "" {
				headings = append(headings, heading)
			}
			entries[heading] += flagEntry(flag)
		}
	})
	var list strings.Builder
	for _, heading := range headings {
		fmt.Fprintf(&list, "\n%s:\n%s", heading, entries[heading])
	}
	return list.String()
}

func flagEntry(flag *pflag.Flag) string {
	name := "--" + flag.Name
	for _, argument := range flag.Annotations[argumentKey] {
		if flag.NoOptDefVal == "" {
			name += " " + argument
		} else {
			name += "[=" + argument + "]"
		}
	}
	usage := flag.Usage
	if choices := flag.Annotations[choicesKey]; choices != nil {
		usage += ": " + strings.Join(choices, ", ")
	}

	const column, width = 28, 100
	var entry strings.Builder
	line := fmt.Sprintf("  %-*s", column-3, name)
	for word := range strings.FieldsSeq(usage) {
		if len(line)+len(word) >= width {
			entry.WriteString(line + "\n")
			line = strings.Repeat(" ", column-1)
		}
		line += " " + word
	}
	return entry.String() + line + "\n"
}
