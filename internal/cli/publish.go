package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agy-review/agy-review/internal/publish"
	"github.com/agy-review/agy-review/internal/report"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
)

type publishOptions struct {
	publish.Options
	json bool
}

func publishCommand(a *app) *cobra.Command {
	var o publishOptions
	cmd := &cobra.Command{
		Use:   "publish",
		Short: "Put the findings on the GitHub pull request or GitLab merge request",
		Example: `
agy-review publish --dry-run
agy-review publish --pr 123 --fetch --nits`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.runPublish(cmd.Context(), o) },
	}
	flags := group(cmd, "Flags")
	flags.request(&o.Number, "the request's `number` (default: the CI job's, else the branch's)")
	flags.boolean(&o.Nits, "nits", "put non-blocking findings on their lines too")
	flags.boolean(&o.DryRun, "dry-run", "print what would be posted, and change nothing")
	flags.revision(&o.Base, "base", "the `ref` that the change will merge into (default: the request's target)")
	flags.boolean(&o.Fetch, "fetch", "first fetch receipts from the remote")
	flags.word(&o.Remote, "remote", "the `remote` that has the request and the receipts (default origin)")
	flags.list(&o.Receipts, "receipts", "also read the receipts in and below `dir`")
	flags.json(&o.json)
	return cmd
}

// request adds --pr.
func (g flagGroup) request(into *int, help string) {
	set := func(value string) error {
		number, err := strconv.ParseInt(strings.TrimLeft(value, "#!"), 10, 32)
		if err != nil || number < 1 {
			return errors.New("want the number of a pull or merge request, such as 123")
		}
		*into = int(number)
		return nil
	}
	g.parsed(set, "pr", help)
}

func (a *app) runPublish(ctx context.Context, o publishOptions) error {
	res := publish.Run(ctx, o.Options)
	for _, n := range res.Notes {
		a.console.Note(n)
	}
	a.answered = true
	if o.json {
		return cmp.Or(failure(res.Error), report.WriteJSON(a.stdout, res))
	}
	return cmp.Or(failure(res.Error), a.print(text.Inert(describePublication(res))))
}

func describePublication(res result.Publication) string {
	var b strings.Builder
	for _, action := range res.Actions {
		fmt.Fprintln(&b, strings.TrimSpace(strings.ReplaceAll(string(action.Kind), "-", " ")+" "+action.Finding+" "+action.Place))
		if res.DryRun {
			fmt.Fprintf(&b, "\n    %s\n\n", strings.ReplaceAll(action.Body, "\n", "\n    "))
		}
	}
	switch {
	case res.Error != nil:
	case res.DryRun:
		fmt.Fprintf(&b, "Dry run: %s for %s. Nothing was changed.\n", text.Count(len(res.Actions), "change"), res.URL)
	case len(res.Actions) == 0:
		fmt.Fprintf(&b, "Nothing new: %s already shows %s.\n", res.URL, res.Verdict)
	default:
		fmt.Fprintf(&b, "Published %s on %s\n", res.Verdict, res.URL)
	}
	return b.String()
}
