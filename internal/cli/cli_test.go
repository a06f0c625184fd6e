package cli

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
)

func run(line string) (exit int, stdout, stderr string) {
	var out, diagnostics strings.Builder
	exit = Main(strings.Fields(line), strings.NewReader(""), &out, &diagnostics)
	return exit, out.String(), diagnostics.String()
}

func TestEverySpellingOfHelpAndVersion(t *testing.T) {
	const overview = "agy-review gets a read-only"
	for start, lines := range map[string][]string{
		"agy-review ":                {"version", "--version", "version --json"},
		overview:                     {"help", "--help", "-h", "help help", "help nothing", "nothing --help", "--json -h", "--help --json", "--model x code -- --help"},
		"Review a git change":        {"help code", "--help code", "-h code", "help code --json", "code -h", "code --help", "code --help --nothing", "code --facts x -h"},
		"Review a plan":              {"plan --help"},
		"Ask a follow-up":            {"--continue --help", "--conversation=x -h", "--conversation x -h"},
		"Commands:\n  receipts list": {"help receipts", "receipts --help", "receipts nothing -h"},
		"Delete old receipts":        {"help receipts prune", "receipts prune -h"},
	} {
		for _, line := range lines {
			exit, stdout, stderr := run(line)
			if exit != 0 || stderr != "" || !strings.HasPrefix(stdout, start) {
				t.Errorf("%s: exit %d, %q, %q", line, exit, stdout, stderr)
			}
		}
	}
}

func TestAUsageErrorIsOneJSONObject(t *testing.T) {
	for line, message := range map[string]string{
		"nothing --json":                  "nothing is not a command",
		"--json gate":                     "--json stands before any command",
		"receipts --json":                 "receipts needs one of: list, show,",
		"gate extra --json":               "usage: agy-review gate [flags]",
		"wait --format json":              "usage: agy-review wait [flags] ID",
		"receipts show a b --json":        "usage: agy-review receipts show [flags] [ID]",
		"--continue --json":               "usage: agy-review ask [flags] TEXT...",
		"code --nothing --json":           "unknown flag: --nothing",
		"code --json --sign=perhaps":      "want true or false",
		"plan x --staged --format=json":   "unknown flag: --staged",
		"receipts show --output --json":   "--output has no value",
		"code --json --facts --help":      "--facts has no value",
		"code --rehearse elide --json":    "after an equals sign",
		"receipts list --version --json":  "unknown flag: --version",
		"receipts show --json --format x": "want one of text",
	} {
		exit, stdout, stderr := run(line)
		var got struct{ Error fault.Error }
		err := json.Unmarshal([]byte(stdout), &got)
		if err != nil || exit != fault.ExitRefused || got.Error.Code != fault.Usage || !strings.Contains(got.Error.Message, message) {
			t.Errorf("%s: exit %d, %q, %v", line, exit, stdout, err)
		}
		if want := prefix + "error: " + got.Error.Message + "\n" + prefix + "hint: " + got.Error.Hint + "\n"; stderr != want {
			t.Errorf("%s: stderr has %q, want %q", line, stderr, want)
		}
	}
}

func TestNoCommandIsRefusedWithTheOverview(t *testing.T) {
	exit, stdout, stderr := run("")
	if exit != fault.ExitRefused || stdout != "" || !strings.Contains(stderr, "  receipts prune ") {
		t.Errorf("exit %d, %q, %q", exit, stdout, stderr)
	}
	for _, cmd := range newRoot(new(app)).Commands() {
		if cmd.Hidden == strings.Contains(stderr, "\n  "+cmd.Name()+" ") {
			t.Errorf("%s: hidden is %t, and the overview is %s", cmd.Name(), cmd.Hidden, stderr)
		}
	}
}

func TestHelpShowsTheEverydayFlagsFirst(t *testing.T) {
	for _, command := range []string{"code", "plan", "diff"} {
		_, page, _ := run(command + " --help")
		groups := strings.Split(page, "\n\n")[3:] // after the summary, the usage and the examples
		var headings []string
		for _, g := range groups {
			heading, _, _ := strings.Cut(g, ":\n")
			headings = append(headings, heading)
		}
		if want := []string{"Everyday flags", "What is sent", "Size and cost", "The reviewer", "Proof and receipt", "Output"}; !slices.Equal(headings, want) {
			t.Fatalf("%s has the groups %q", command, headings)
		}
		everyday := regexp.MustCompile(`(?m)^  --\S+`).FindAllString(groups[0], -1)
		if everyday[0] != "  --facts" || len(everyday) > 10 {
			t.Errorf("%s starts with %q", command, everyday)
		}
	}
}

func TestEveryCommandIsWhole(t *testing.T) {
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		if cmd.Args == nil || cmd.Short == "" {
			t.Errorf("%s lacks Args or Short", cmd.CommandPath())
		}
		for _, child := range cmd.Commands() {
			check(child)
		}
		page := help(cmd)
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			listed := regexp.MustCompile(`(?m)^  --`+flag.Name+`[ \[]`).FindAllString(page, -1)
			if flag.Name != "help" && len(listed) != 1 {
				t.Errorf("%s lists --%s %d times", cmd.CommandPath(), flag.Name, len(listed))
			}
			if flag.NoOptDefVal == "" && flag.Annotations[argumentKey] == nil {
				t.Errorf("the help of --%s does not name its value in backquotes", flag.Name)
			}
		})
	}
	for _, cmd := range newRoot(new(app)).Commands() {
		check(cmd)
	}
}

func TestEverySettingWithHelpIsAFlagOfCode(t *testing.T) {
	flags := codeCommand(new(app)).Flags()
	for _, o := range config.Options {
		if o.Help != "" && flags.Lookup(o.Flag()) == nil {
			t.Errorf("code lacks --%s", o.Flag())
		}
	}
}
