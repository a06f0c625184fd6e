package cli

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/internal/version"
)

// newRoot returns every command, in the order that help lists them.
func newRoot(a *app) *cobra.Command {
	root := withCommands("agy-review", "",
		codeCommand(a),
		planCommand(a),
		diffCommand(a),
		askCommand(a),
		waitCommand(a),
		gateCommand(a),
		publishCommand(a),
		withCommands("receipts", "Work with stored receipts",
			listCommand(a),
			showCommand(a),
			pushCommand(a),
			fetchCommand(a),
			exportCommand(a),
			pruneCommand(a),
		),
		withCommands("hook", "Gate a push",
			prePushCommand(a),
			baseCommand(a),
		),
		doctorCommand(a),
		initCommand(a),
		mcpCommand(),
		completionCommand(a),
		detachedCommand(a),
		denyToolCommand(a),
	)
	root.Flags().Bool("version", false, "print the version")
	return root
}

func init() {
	cobra.EnableCommandSorting = false
	cobra.MousetrapHelpText = "" // or every start on Windows lists the running processes
}

// dispatch runs the command that args name.
func (a *app) dispatch(ctx context.Context, args []string) error {
	if len(args) == 0 {
		a.console.write(help(newRoot(a)))
		return fault.New(fault.Usage, "no command was given").Try(`to review your uncommitted work: agy-review code --facts "what you have verified"`)
	}
	switch first, _, _ := strings.Cut(args[0], "="); {
	case first == "version" || first == "--version":
		return a.print("agy-review " + version.String() + "\n")
	case first == "--continue" || first == "--conversation":
		args = slices.Concat([]string{"ask"}, args)
	case first == "help" || isHelpFlag(first):
		return a.printHelp(args[1:])
	case strings.HasPrefix(first, "-") && slices.ContainsFunc(args, isHelpFlag):
		return a.printHelp(nil)
	case strings.HasPrefix(first, "-"): // cobra would guess which word is its value
		return fault.New(fault.Usage, "%s stands before any command", text.Path(args[0])).Try("put the command first, and flags after it: agy-review gate --json")
	}
	return a.execute(ctx, newRoot(a), args)
}

// execute runs cobra, and leaves the printing of errors to [Main].
func (a *app) execute(ctx context.Context, root *cobra.Command, args []string) error {
	cmd, rest, err := root.Find(args)
	if err != nil {
		return err
	}
	if err := checkValues(cmd.Flags(), rest); err != nil {
		return err
	}
	var helpErr error
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) { helpErr = a.print(help(cmd)) })
	root.SetFlagErrorFunc(flagError)
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SetOut(a.stdout)
	root.SetErr(a.console.w)
	root.SetArgs(args)
	err = root.ExecuteContext(ctx)
	return cmp.Or(err, helpErr)
}

func isHelpFlag(arg string) bool { return arg == "--help" || arg == "-h" }

func flagError(cmd *cobra.Command, err error) error {
	if cmd.Flags().Changed("help") {
		return pflag.ErrHelp
	}
	return fault.New(fault.Usage, "%v", err).Try("see %s --help", cmd.CommandPath())
}

// withCommands returns a command that only holds others. It runs if none of them is named.
func withCommands(name, summary string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:                name,
		Short:              summary,
		Args:               cobra.ArbitraryArgs,
		DisableFlagParsing: true,
		RunE:               noCommand,
	}
	cmd.InitDefaultHelpFlag()
	cmd.AddCommand(children...)
	return cmd
}

func noCommand(parent *cobra.Command, args []string) error {
	if slices.ContainsFunc(args, isHelpFlag) {
		return pflag.ErrHelp
	}
	var names []string
	for _, cmd := range visible(parent) {
		names = append(names, cmd.Name())
	}
	choices := strings.Join(names, ", ")
	if parent.HasParent() {
		return fault.New(fault.Usage, "%s needs one of: %s", parent.Name(), choices).Try("see %s --help", parent.CommandPath())
	}
	return fault.New(fault.Usage, "%s is not a command", text.Path(args[0])).Try("start with one of: %s", choices)
}

// visible returns those of a parent's commands that are for people.
func visible(parent *cobra.Command) []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(parent.Commands()), func(cmd *cobra.Command) bool { return !cmd.IsAvailableCommand() })
}

// fullName returns the words that name a command, such as "receipts list".
func fullName(cmd *cobra.Command) string {
	_, name, _ := strings.Cut(cmd.CommandPath(), " ")
	return name
}

// many is no limit on the number of arguments.
const many = math.MaxInt

// takes accepts from least to most arguments.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fault.New(fault.Usage, "usage: %s", cmd.UseLine()).Try("see %s --help", cmd.CommandPath())
		}
		return nil
	}
}
