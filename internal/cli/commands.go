package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/job"
	"github.com/agy-review/agy-review/internal/reviewer/agy"
	"github.com/agy-review/agy-review/internal/transport"
)

func commands() []command {
	return []command{
		{"code", "[FOCUS WORD]...", "Review a git change, and write a receipt", `
agy-review code --facts "Go 1.26; the tests pass; only the CLI calls Parse"
agy-review code --base origin/main --facts @notes.md concurrency
agy-review code --after last --decided "The lock is held by every caller"
agy-review code --base origin/main --facts @notes.md --split --dry-run
agy-review code --commit HEAD --ungrounded --rehearse=elide`, defineReview(contract.Code)},
		{"plan", "FILE [FOCUS WORD]...", `Review a plan or design ("-" reads stdin)`, `
agy-review plan design.md --facts @constraints.md`, defineReview(contract.Plan)},
		{"diff", "FILE [FOCUS WORD]...", `Review a patch ("-" reads stdin); it does not satisfy the gate`, `
git show HEAD | agy-review diff - --facts "Python 3.12"`, defineReview(contract.Diff)},
		{"ask", "TEXT...", "Ask a follow-up question about an earlier review", `
agy-review ask "Which input triggers the first finding?"`, defineAsk},
		{"wait", "ID", "Get the result of a review that was started with --detach", `
id=$(agy-review code --detach --facts @notes.md)
agy-review wait "$id" --for 90s`, defineWait},
		{"gate", "", "Check that every changed file is covered by a passing review", `
agy-review gate
agy-review gate --base origin/release --head HEAD --fetch`, defineGate},
		{"receipts list", "", "List the stored receipts", "", defineList},
		{"receipts show", "[ID]", "Show a stored review, by default the latest", `
agy-review receipts show --format sarif --output review.sarif`, defineShow},
		{"receipts push", "", "Send receipts to the remote, where CI finds them", "", defineTransfer("pushed", transport.Remote.Push)},
		{"receipts fetch", "", "Bring in the remote's receipts", "", defineTransfer("fetched", transport.Remote.Fetch)},
		{"receipts export", "", "Write the branch's receipts to files, for when you cannot push refs", `
agy-review receipts export && git add .agy-review/receipts && git commit -m "Add receipts"`, defineExport},
		{"receipts prune", "", "Delete old receipts, here or on a remote", `
agy-review receipts prune --older-than 180d --remote origin`, definePrune},
		{"doctor", "", "Check git, agy, the sign-in, the model, the config and the signing key", "", defineDoctor},
		{"init", "", "Write a config and a file of standing facts; overwrites nothing", `
agy-review init --hook --workflow`, defineInit},
		{"mcp", "", "Serve reviews and the gate to other agents, over stdio", "", defineMCP},
		{"completion", "SHELL", "Print the completions for bash, zsh or fish", `
source <(agy-review completion bash)
agy-review completion zsh > "${fpath[1]}/_agy-review"
agy-review completion fish > ~/.config/fish/completions/agy-review.fish`, defineCompletion},
		{name: job.Command, define: defineDetached},
		{name: agy.HookCommand, define: defineHook},
	}
}

// visible returns the commands that are for people.
func visible() []command {
	return slices.DeleteFunc(commands(), func(c command) bool { return c.summary == "" })
}

// subcommands returns the words that may follow parent, or start a command line.
func subcommands(parent string) (words []string) {
	for _, c := range visible() {
		first, second, _ := strings.Cut(c.name, " ")
		switch parent {
		case "":
			words = append(words, first)
		case first:
			words = append(words, second)
		}
	}
	return slices.Compact(words)
}

func (c command) flags() *flags {
	f := newFlags(c.name)
	c.define(new(app), f)
	return f
}

func (c command) usage() string {
	return strings.TrimSpace("agy-review " + c.name + " [flags] " + c.args)
}

func (c command) help() string {
	s := c.summary + ".\n\nUsage:\n  " + c.usage() + "\n"
	if c.examples != "" {
		s += "\nExamples:" + strings.ReplaceAll(c.examples, "\n", "\n  ") + "\n"
	}
	if f := c.flags(); f.HasFlags() {
		s += "\nFlags:\n" + f.usages()
	}
	return s
}

const introduction = `agy-review gets a read-only second opinion on a git change from agy, and proves
that the model was given all of it.

`

const closing = `
Examples:
  agy-review code --facts "Go 1.26; the tests pass"     review uncommitted work
  agy-review code --base origin/main --facts @notes.md  review a branch
  agy-review code --ungrounded --rehearse               try it with no account
  agy-review gate                                       is the branch reviewed?

Flags win over the environment (AGY_MODEL, AGY_BIN, AGY_MAX_PROMPT_BYTES,
AGY_REVIEW_MAX_TOTAL_BYTES, AGY_HARD_TIMEOUT, AGY_PROBE), then .agy-review.toml,
then your own config. "agy-review COMMAND --help" lists a command's flags.
`

// overview lists the commands, or those under "receipts" if args start with it.
func overview(args []string) string {
	nested := len(args) > 0 && args[0] == "receipts"
	list := "Commands:\n"
	for _, c := range visible() {
		if !nested || strings.HasPrefix(c.name, args[0]) {
			list += fmt.Sprintf("  %-16s %s\n", c.name, c.summary)
		}
	}
	if nested {
		return list
	}
	return introduction + list + closing
}
