package choose

import (
	"context"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
)

// sources are the text of two config files, and flags as KEY=VALUE.
type sources struct{ user, repo, flags string }

func (s sources) settings(t *testing.T) config.Settings {
	t.Helper()
	user, err := config.Parse("user", []byte(s.user), config.User)
	if err != nil {
		t.Fatal(err)
	}
	repo, err := config.Parse("repo", []byte(s.repo), config.Repo)
	if err != nil {
		t.Fatal(err)
	}
	var flags config.Layer
	for flag := range strings.FieldsSeq(s.flags) {
		key, value, _ := strings.Cut(flag, "=")
		if err := flags.Set(key, value); err != nil {
			t.Fatal(err)
		}
	}
	return config.Resolve(user, repo, flags)
}

func TestSettingsBeyondAReviewersLimitsAreRefused(t *testing.T) {
	for _, c := range []struct {
		sources
		code fault.Code
		says string
	}{
		{sources{user: "max_prompt_bytes = 180001"}, fault.BadConfig, `user:1: max_prompt_bytes = "180001": want a whole number from 1 to 180000`},
		{sources{user: "effort = 'huge'"}, fault.BadConfig, "want one of low"},
		{sources{repo: "effort = 'ghp_" + strings.Repeat("a1", 18) + "'\n"}, fault.BadConfig, "[masked GitHub token"},
		{sources{repo: "\nreviewer = 'http://127.0.0.1'"}, fault.BadConfig, "repo:2: reviewer"},
		{sources{flags: "reviewer=gpt"}, fault.Usage, "want one of agy, openai, gemini, anthropic, openrouter, ollama"},
		{sources{flags: "reviewer=ollama effort=high"}, fault.Usage, "no levels of effort"},
		{sources{repo: "reviewer = 'ollama'\neffort = 'high'"}, fault.BadConfig, "no levels of effort"},
		{sources{flags: "endpoint=http://127.0.0.1:1"}, fault.Usage, "takes no --endpoint"},
	} {
		_, err := Reviewer(c.settings(t))
		if err == nil {
			t.Errorf("%+v was accepted", c.sources)
			continue
		}
		if e := fault.From(context.Background(), err); e.Code != c.code || e.Hint == "" || !strings.Contains(e.Message, c.says) {
			t.Errorf("%+v: got %+v, want %s and %q", c.sources, *e, c.code, c.says)
		}
	}
}

// Nothing here is connected to: an identity sends nothing.
func TestAnEndpointServesOnlyItsOwnReviewer(t *testing.T) {
	const own = "http://127.0.0.1:1/v1"
	const paired = "reviewer = 'openai'\nendpoint = '" + own + "'"
	for _, c := range []struct {
		sources
		name, place string
	}{
		{sources{user: paired}, "openai", own},
		{sources{user: paired, repo: "reviewer = 'openai'"}, "openai", own},
		{sources{user: paired, flags: "reviewer=openai"}, "openai", own},
		{sources{user: paired, repo: "reviewer = 'ollama'"}, "ollama", "http://127.0.0.1:11434"},
		{sources{user: paired, repo: "reviewer = 'anthropic'"}, "anthropic", "https://api.anthropic.com/v1"},
		{sources{user: paired, flags: "reviewer=openrouter"}, "openrouter", "https://openrouter.ai/api/v1"},
		{sources{user: "reviewer = 'ollama'\nendpoint = '" + own + "'", repo: "reviewer = 'openai'"}, "openai", ""},
		{sources{user: "endpoint = '" + own + "'", repo: "reviewer = 'openai'"}, "openai", own},
		{sources{repo: "reviewer = 'gemini'", flags: "endpoint=" + own}, "gemini", own},
		{sources{repo: "effort = 'high'\nmax_prompt_bytes = 500000", flags: "reviewer=ollama endpoint=" + own}, "ollama", "http://127.0.0.1:1"},
	} {
		chosen, err := Reviewer(c.settings(t))
		if err != nil {
			t.Errorf("%+v: %v", c.sources, err)
			continue
		}
		if got := chosen.Identity(); got.Name != c.name || got.Place != c.place || got.Effort != "" {
			t.Errorf("%+v: got %+v, want %s at %q", c.sources, got, c.name, c.place)
		}
	}
}
