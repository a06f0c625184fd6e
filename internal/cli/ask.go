package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agy-review/agy-review/internal/review"
	"github.com/agy-review/agy-review/internal/text"
)

type askOptions struct {
	review.Question
	out output
}

func askCommand(a *app) *cobra.Command {
	var o askOptions
	cmd := &cobra.Command{
		Use:   "ask [flags] TEXT...",
		Short: "Ask a follow-up question about an earlier review",
		Example: `
agy-review ask "Which input triggers the first finding?"`,
		Args: takes(1, many),
		RunE: func(cmd *cobra.Command, args []string) error { return a.runAsk(cmd.Context(), o, args) },
	}
	flags := group(cmd, "Flags")
	flags.word(&o.Conversation, "conversation", "the conversation `id` of an earlier review")
	flags.boolean(new(bool), "continue", "use this repository's latest review (the default)")
	flags.boolean(&o.NoRedact, "no-redact", noRedactHelp)
	flags.settings(&o.Flags, "lookups", "reviewer", "endpoint", "allow_http", "timeout", "no_agent", "no_sandbox")
	flags.json(&o.out.json)
	return cmd
}

func (a *app) runAsk(ctx context.Context, o askOptions, args []string) error {
	question, err := a.questionText(ctx, args)
	if err != nil {
		return err
	}
	o.Text = question
	return a.finish(review.Ask(ctx, o.Question, a.console), &o.out)
}

// questionText joins the words of a question. One that is only "-" or @FILE is read.
func (a *app) questionText(ctx context.Context, words []string) (string, error) {
	name, hasAt := strings.CutPrefix(words[0], "@")
	isFile := name == "-" || hasAt && !strings.Contains(name, " ")
	if len(words) == 1 && isFile {
		return a.read(ctx, "the question", name, text.Decode)
	}
	return strings.Join(words, " "), nil
}
