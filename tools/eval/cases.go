//go:build unix

package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
)

const casesHelp = "the case list, a JSON `file` (default: the built-in regressions.json)"

//go:embed regressions.json
var builtInCases []byte

var (
	fullID = text.Pattern(`^(?:[0-9a-f]{40}|[0-9a-f]{64})$`)
	// blame matches the words by which a fix names its culprit.
	blame = text.Pattern(`(?i)\b(?:fixes|(?:regression|regressed|introduced|caused|broken)[\s-]+(?:in|by|from|since))` +
		`:?\s+(?:commit\s+)?([0-9a-f]{7,64})\b`)
)

// A regression is one case. A control's Fix is empty or null.
type regression struct {
	Repo    string `json:"repo"`
	Culprit string `json:"culprit"`
	Fix     string `json:"fix,omitempty"`
}

func (c regression) isControl() bool { return c.Fix == "" }

func (c regression) short() string { return c.Culprit[:12] }

func (c regression) String() string { return c.Repo + "@" + c.short() }

// loadCases reads a case list, or the built-in one if path is empty.
func loadCases(path string) ([]regression, error) {
	data := builtInCases
	if path != "" {
		var err error
		data, err = os.ReadFile(path)
		if err != nil {
			return nil, err
		}
	}
	var cases []regression
	if err := json.Unmarshal(data, &cases); err != nil {
		return nil, fault.New(fault.BadInput, "%s is no case list: %v", path, err).Try("make one with: eval cases")
	}
	return cases, checkCases(cases)
}

func checkCases(cases []regression) error {
	if len(cases) == 0 {
		return fault.New(fault.BadInput, "there are no cases").Try("name the commits yourself, with: eval cases --list FILE")
	}
	seen := make(map[string]bool)
	for i, c := range cases {
		if c.Repo == "" || !fullID().MatchString(c.Culprit) || !c.isControl() && !fullID().MatchString(c.Fix) {
			return fault.New(fault.BadInput, "case %d needs a repo and full commit ids", i+1).Try("make the list with: eval cases")
		}
		if seen[c.Culprit] {
			return fault.New(fault.BadInput, "%s is listed twice", c).Try("keep one fix for each culprit")
		}
		seen[c.Culprit] = true
	}
	return nil
}

func casesCommand(ctx context.Context, args []string, stdout io.Writer) error {
	flags := pflag.NewFlagSet("cases", pflag.ContinueOnError)
	dir := flags.String("clone", ".", "the repository's `directory`")
	repo := flags.String("repo", "", "its `owner/name` in the list (default: the directory's name)")
	revisions := flags.String("range", "HEAD", "the `commits` whose messages are searched for \"Fixes: SHA\" and the like")
	list := flags.String("list", "", "a `file` to read in place of messages: on each line CULPRIT FIX, or one commit for a control")
	if err := parse(flags, args, 0); err != nil {
		return err
	}
	path, err := filepath.Abs(*dir)
	if err != nil {
		return err
	}
	if *repo == "" {
		*repo = filepath.Base(path)
	}
	var cases []regression
	if *list == "" {
		cases, err = casesFromMessages(ctx, clone(path), *repo, *revisions)
	} else {
		cases, err = casesFromList(ctx, clone(path), *repo, *list)
	}
	if err != nil {
		return err
	}
	if err := checkCases(cases); err != nil {
		return err
	}
	encoder := json.NewEncoder(stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(cases)
}

// casesFromMessages pairs each commit that a message blames with the first commit to blame it.
func casesFromMessages(ctx context.Context, source clone, repo, revisions string) ([]regression, error) {
	log, err := source.git(ctx, "", "log", "-z", "--reverse", "--no-merges", "--no-show-signature", "--format=%H %B",
		"--end-of-options", revisions, "--")
	if err != nil {
		return nil, err
	}
	var cases []regression
	seen := make(map[string]bool)
	for entry := range strings.SplitSeq(log, "\x00") {
		fix, message, _ := strings.Cut(entry, " ")
		for _, match := range blame().FindAllStringSubmatch(message, -1) {
			culprit, err := source.resolve(ctx, match[1])
			if err != nil {
				fmt.Fprintf(os.Stderr, "eval: skipping %.12s: the clone has no commit %s\n", fix, match[1])
				continue
			}
			if !seen[culprit] {
				cases = append(cases, regression{Repo: repo, Culprit: culprit, Fix: fix})
			}
			seen[culprit] = true
		}
	}
	return cases, ctx.Err()
}

func casesFromList(ctx context.Context, source clone, repo, path string) ([]regression, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var cases []regression
	for i, line := range strings.Split(strings.TrimPrefix(string(data), "\uFEFF"), "\n") {
		line, _, _ = strings.Cut(line, "#")
		revisions := strings.Fields(line)
		if len(revisions) == 0 {
			continue
		}
		if len(revisions) > 2 {
			return nil, fault.New(fault.BadInput, "%s:%d: more than two commits", path, i+1).Try("write CULPRIT FIX, and start a comment with #")
		}
		c := regression{Repo: repo}
		c.Culprit, err = source.resolve(ctx, revisions[0])
		if err == nil && len(revisions) == 2 {
			c.Fix, err = source.resolve(ctx, revisions[1])
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		cases = append(cases, c)
	}
	return cases, nil
}
