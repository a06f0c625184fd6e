//go:build unix

package e2e

import (
	"strings"
	"testing"
)

// completionDrivers each print the lines in "$@" as they stand after one Tab.
// Bash and zsh are typed at on a terminal, which zsh provides.
var completionDrivers = map[string][]string{
	"bash": {"zsh", "-fc", completionTyping, "-", "bash --norc -i", "source <(agy-review completion bash)"},
	"zsh":  {"zsh", "-fc", completionTyping, "-", "zsh -fi", "bindkey -e; autoload compinit; compinit -uD; source <(agy-review completion zsh)"},
	"zsh from fpath": {
		"zsh", "-fc", completionTyping, "-", "zsh -fi",
		"bindkey -e; agy-review completion zsh >~/_agy-review; fpath+=(~); autoload compinit; compinit -uD",
	},
	"fish": {"fish", "--no-config", "-c", `agy-review completion fish | source
		for line in $argv; set offered (complete -C $line | cut -f1); echo (string replace -r '\S*$' '' -- $line)"$offered"; end`},
}

const completionTyping = `zmodload zsh/zpty; zpty shell $1
zpty -w shell "$2; echo REA''DY"; zpty -r shell shown '*READY*'
shift 2
for line; do
	zpty -w shell "$line"$'\t\C-a'"echo "$'\C-e'" >>~/completed; echo DO''NE"; zpty -r shell shown '*DONE*'
done
zpty -d shell; cat ~/completed`

func TestCompletionsComplete(t *testing.T) {
	t.Parallel()
	cases := [][2]string{ // what is typed, and what one Tab adds
		{"ga", "te"}, {"rec", "eipts"}, {"--vers", "ion"}, {"receipts sh", "ow"}, {"completion z", "sh"},
		{"code --dry", "-run"}, {"code --staged --format sa", "rif"}, {"code --format=rd", "json"}, {"plan --effort me", "dium"},
		{"gate --base topi", "c/one"}, {"receipts show --fail-on n", "its"}, {"receipts prune --dry", "-run"},
		{"plan a.", "go"}, {"code --attach b.", "go"}, {"gate --stag", ""},
		{"code --rehearse=eli", "de"}, {"code --focus a --foc", "us"}, {"code --format=json --base=topi", "c/one"},
		{"help rec", "eipts"},
	}
	for name, driver := range completionDrivers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			outputNeeds(t, driver[0])
			outputNeeds(t, strings.Fields(name)[0])
			w := newWorld(t).with("TERM=xterm")
			w.git("branch", "topic/one")
			args := append([]string{}, driver[1:]...)
			for _, c := range cases {
				args = append(args, "agy-review "+c[0])
			}
			o := w.expect(0, driver[0], args...)
			lines := strings.Split(strings.TrimSpace(o.stdout), "\n")
			if len(lines) != len(cases) {
				t.Fatal(o)
			}
			for i, c := range cases {
				if c[1] == "" {
					lacks(t, lines[i], "--staged")
				} else {
					equal(t, c[0], lines[i], "agy-review "+c[0]+c[1])
				}
			}
		})
	}
}
