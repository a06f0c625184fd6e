package cli

import (
	"github.com/spf13/cobra"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/text"
)

func completionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "completion [flags] SHELL",
		Short: "Print the completions for bash, zsh or fish",
		Example: `
source <(agy-review completion bash)
agy-review completion zsh > "${fpath[1]}/_agy-review"
agy-review completion fish > ~/.config/fish/completions/agy-review.fish`,
		Args:      takes(1, 1),
		ValidArgs: []string{"bash", "zsh", "fish"},
		RunE:      func(cmd *cobra.Command, args []string) error { return a.runCompletion(cmd.Root(), args[0]) },
	}
}

func (a *app) runCompletion(root *cobra.Command, shell string) error {
	switch shell {
	case "bash":
		if err := root.GenBashCompletionV2(a.stdout, true); err != nil {
			return err
		}
		return a.print(plainBash)
	case "zsh":
		return root.GenZshCompletion(a.stdout)
	case "fish":
		return root.GenFishCompletion(a.stdout, true)
	}
	return fault.New(fault.Usage, "there are no completions for %s", text.Path(shell)).Try("name one of: bash zsh fish")
}

// plainBash replaces the one function of cobra's script that would fail without
// the bash-completion package.
const plainBash = `
# Bash splits --format=json into three words: join those with no space between.
__agy-review_init_completion() {
    local word line=" $COMP_LINE"
    words=()
    cword=-1
    for word in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
        [[ $line == [[:space:]]* ]] && cword=$((cword + 1))
        words[cword]=${words[cword]-}$word
        line=${line#*"$word"}
    done
    cur=${words[cword]}
}
`

func completeRefs(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	names, _ := git.RefNames(cmd.Context()) // outside a repository, there is nothing to offer
	return names, cobra.ShellCompDirectiveNoFileComp
}
