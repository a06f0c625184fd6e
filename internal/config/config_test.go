package config

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/agy-review/agy-review/internal/fault"
)

func clearEnvironment(t *testing.T) (configHome string) {
	for _, o := range Options {
		if o.Env != "" {
			t.Setenv(o.Env, "")
		}
	}
	configHome = t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", configHome)
	return configHome
}

// sameValues compares two settings, wherever their values came from.
func sameValues(a, b Settings) bool {
	a.given = b.given
	return reflect.DeepEqual(a, b)
}

func parse(t *testing.T, doc string) Layer {
	t.Helper()
	layer, err := Parse("f", []byte(doc), Repo)
	if err != nil {
		t.Fatalf("%q: %v", doc, err)
	}
	return layer
}

func TestPrecedence(t *testing.T) {
	clearEnvironment(t)
	if err := os.MkdirAll(UserDir(), 0o700); err != nil {
		t.Fatal(err)
	}
	user := "model = 'user'\ntimeout = '1m'\njobs = 2\neffort = 'low'\nexclude = ['user']\n"
	if err := os.WriteFile(UserFile(), []byte(user), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AGY_MODEL", "env")
	t.Setenv("AGY_HARD_TIMEOUT", "3m")
	sources, err := Load(Layer{{Key: "model", Text: "flag"}})
	s := sources.With(parse(t, "model = 'repo'\ntimeout = '2m'\njobs = 3\nexclude = ['repo']"))
	if err != nil || s.Model != "flag" || s.Timeout != 3*time.Minute || s.Jobs != 3 || s.Effort != "low" || !slices.Equal(s.Exclude, []string{"user", "repo"}) {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestRefuseNamesTheSourceInForce(t *testing.T) {
	clearEnvironment(t)
	t.Setenv("AGY_MAX_PROMPT_BYTES", "9")
	t.Setenv("AGY_HARD_TIMEOUT", "3m")
	flags := Layer{
		{Key: "max_turns", Text: "7", From: Origin{Command: "code"}},
		{Key: "context", Text: "4", From: Origin{Tool: true}},
	}
	sources, err := Load(flags)
	if err != nil {
		t.Fatal(err)
	}
	if got := sources.Timeout(); got != 3*time.Minute {
		t.Errorf("the timeout is %v", got)
	}
	s := sources.With(parse(t, "max_turns = 1\nmax_prompt_bytes = 2\neffort = 'low'\njobs = 1"))
	for key, want := range map[string]fault.Error{
		"effort":           {Code: fault.BadConfig, Message: `f:3: effort = "low": no`, Hint: "correct the value"},
		"jobs":             {Code: fault.BadConfig, Message: `f:4: jobs = "1": no`, Hint: "correct the value"},
		"max_prompt_bytes": {Code: fault.Usage, Message: "AGY_MAX_PROMPT_BYTES=9: no", Hint: "correct or unset AGY_MAX_PROMPT_BYTES"},
		"max_turns":        {Code: fault.Usage, Message: `invalid argument "7" for "--max-turns" flag: no`, Hint: "see agy-review code --help"},
		"context":          {Code: fault.Usage, Message: "context: no", Hint: "correct the argument"},
		"seal_bytes":       {Code: fault.Usage, Message: "the default seal_bytes: no", Hint: "set seal_bytes; docs/configuration.md says how"},
	} {
		if got := s.Refuse(key, errors.New("no")); !reflect.DeepEqual(*got, want) {
			t.Errorf("%s: got %+v, want %+v", key, *got, want)
		}
		if s.Given(key) != (key != "seal_bytes") {
			t.Errorf("Given(%s) is %t", key, s.Given(key))
		}
	}
}

func TestLoadNamesABadVariable(t *testing.T) {
	clearEnvironment(t)
	t.Setenv("AGY_MAX_PROMPT_BYTES", "lots")
	if _, err := Load(nil); err == nil || !strings.HasPrefix(err.Error(), "AGY_MAX_PROMPT_BYTES=lots: ") {
		t.Errorf("got %v", err)
	}
}

// Service accounts often have /dev/null as their home.
func TestLoadNeedsNoConfigDirectory(t *testing.T) {
	file := filepath.Join(clearEnvironment(t), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("XDG_CONFIG_HOME", file)
	if _, err := Load(nil); err != nil {
		t.Error(err)
	}
}

func TestManualListsEveryKey(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := make(map[string][]string)
	for line := range strings.Lines(strings.ReplaceAll(string(page), "`", "")) {
		if cells := strings.Split(line, "|"); len(cells) == 8 && !strings.HasPrefix(cells[1], "---") && cells[1] != " Key " {
			for i := range cells {
				cells[i] = strings.TrimSpace(cells[i])
			}
			rows[cells[1]] = cells[2:6]
		}
	}
	if len(rows) != len(Options) {
		t.Errorf("the page lists %d keys, and there are %d", len(rows), len(Options))
	}
	for _, o := range Options {
		row, listed := rows[o.Key]
		if !listed {
			t.Errorf("the page lacks %s", o.Key)
			continue
		}
		flag := ""
		if o.Help != "" {
			flag = "--" + o.Flag()
		}
		file := map[Scope]string{User: "user", Repo: "repository", both: "both"}[o.Scope]
		if row[0] != flag || row[1] != o.Env || row[3] != file {
			t.Errorf("%s: the page has %q, want %q, %q and %q", o.Key, row, flag, o.Env, file)
		}
		// A default that is a value must change nothing when it is set.
		_, notNumber := strconv.Atoi(row[2])
		_, notDuration := time.ParseDuration(row[2])
		if notNumber == nil || notDuration == nil || o.Kind == Bool || strings.Contains(row[2], "/") {
			var layer Layer
			if err := layer.Set(o.Key, row[2]); err != nil || !sameValues(Resolve(layer), Resolve()) {
				t.Errorf("%s: %s is not the default (%v)", o.Key, row[2], err)
			}
		}
	}
	_, example, _ := strings.Cut(string(page), "```toml\n")
	example, _, _ = strings.Cut(example, "```")
	if layer, err := Parse("the example", []byte(example), Repo); err != nil || len(layer) == 0 {
		t.Errorf("the example gives %v, %v", layer, err)
	}
}
