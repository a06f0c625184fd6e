package fault

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// found returns the first group of each match in a file.
func found(t *testing.T, file, pattern string) (all []string) {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range regexp.MustCompile(pattern).FindAllSubmatch(data, -1) {
		all = append(all, string(m[1]))
	}
	return all
}

func TestEveryCodeHasAnExitAndARowInTheManual(t *testing.T) {
	t.Parallel()
	var codes, rows []string
	for _, c := range Codes() {
		if heading := fmt.Sprintf("## Exit %d", c.Exit()); !slices.Contains(rows, heading) {
			rows = append(rows, heading)
		}
		rows = append(rows, fmt.Sprintf("- `%s`", c))
		codes = append(codes, string(c))
	}
	if declared := found(t, "fault.go", `Code = "(.+)"`); !slices.Equal(declared, codes) {
		t.Errorf("declared:\n%q\nwith an exit status:\n%q", declared, codes)
	}
	if got := found(t, "../../docs/errors.md", "(?m)^(## Exit \\d+|- `[a-z-]+`): \\S"); !slices.Equal(got, rows) {
		t.Errorf("docs/errors.md has:\n%q\nwant:\n%q", got, rows)
	}
}

func TestFrom(t *testing.T) {
	t.Parallel()
	ended := func(cause error) context.Context {
		ctx, cancel := context.WithCancelCause(t.Context())
		cancel(cause)
		return ctx
	}
	token := "ghp_" + strings.Repeat("aB3", 12)
	known := New(Git, "https://%s@example.com", token).Try("fetch %s", token)
	for want, e := range map[Code]*Error{
		Git:         From(t.Context(), fmt.Errorf("stage: %w", known)),
		Local:       From(t.Context(), errors.New(token)),
		Interrupted: From(ended(nil), known),
		Timeout:     From(ended(New(Timeout, "late").Try("wait")), known),
	} {
		if e.Code != want || e.Hint == "" || strings.Contains(e.Message+e.Hint, token) {
			t.Errorf("got %+v, want %s with a hint and no secret", *e, want)
		}
	}
}
