package config

import (
	"context"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/agy-review/agy-review/internal/fault"
)

const sample = `# Settings
model = "m"
timeout = "2d"
max_total_bytes = 300_000
exclude = [
  "vendor/",
  '*.snap',
]

[gate]
advisory = true
`

func TestParseReadsEveryKindOfValue(t *testing.T) {
	t.Parallel()
	want := Resolve()
	want.Model, want.Timeout, want.MaxTotalBytes = "m", 48*time.Hour, 300000
	want.Exclude, want.Gate.Advisory = []string{"vendor/", "*.snap"}, true
	for name, doc := range map[string]string{
		"table":  sample,
		"dotted": strings.Replace(sample, "[gate]\n", "gate.", 1),
		"inline": strings.Replace(sample, "[gate]\nadvisory = true", "gate = {advisory = true}", 1),
	} {
		layer, err := Parse("f", []byte(doc), Repo)
		if got := Resolve(layer); err != nil || !sameValues(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestParseReadsAnySpelling(t *testing.T) {
	t.Parallel()
	for plain, others := range map[string][]string{
		"max_prompt_bytes = 65536": {"max_prompt_bytes = 0x10000", "max_prompt_bytes = 0o200_000", "max_prompt_bytes = +65_536"},
		"jobs = 5":                 {"jobs = +5", "jobs = 0b101", `"jobs" = 5`, `"j\u006Fbs"=5 # five`},
		"context = 0":              {"context = -0", "context = 0x00"},
		"model = 'm n'":            {"model = '''\nm n'''", "model = \"\"\"m \\\n  n\"\"\"", `model = "m\u0020n"`},
		"[gate]\nadvisory = true":  {`"gate" . 'advisory' = true`, "'gate.advisory' = true\n[gate]", "[ 'gate' ]\r\nadvisory = true\r\n"},
	} {
		want := Resolve(parse(t, plain))
		for _, doc := range others {
			if got := Resolve(parse(t, doc)); !sameValues(got, want) {
				t.Errorf("%q: got %+v", doc, got)
			}
		}
	}
}

const sampleRules = `
[[rule]]
paths = ["db/", "!*.md"]
facts = ["db/facts.md"]
focus = "locks"

[[rule]]
focus = ["a", "b"]
guides = ["AGENTS.md"]
paths = ["*.go"]
`

func TestParseReadsRules(t *testing.T) {
	t.Parallel()
	want := []Rule{
		{Paths: []string{"db/", "!*.md"}, Facts: []string{"db/facts.md"}, Focus: []string{"locks"}},
		{Paths: []string{"*.go"}, Focus: []string{"a", "b"}, Guides: []string{"AGENTS.md"}},
	}
	for _, doc := range []string{
		sample + sampleRules,
		strings.Replace(sampleRules, "\n\n", "\n[gate]\nadvisory = true\n", 1),
		`rule = [{paths = ["db/", "!*.md"], facts = ["db/facts.md"], focus = "locks"},
			{paths = ["*.go"], focus = ["a", "b"], guides = ["AGENTS.md"]}]
		jobs = 2`,
	} {
		layer := parse(t, doc)
		if got := Resolve(layer); !reflect.DeepEqual(got.Rules, want) || got.Facts != nil {
			t.Errorf("%q: got %+v", doc, got)
		}
		if got := Resolve(layer, layer).Rules; len(got) != 4 {
			t.Errorf("two layers give %+v", got)
		}
	}
	layer, err := Parse("f", []byte("[[rule]]\nfocus = 'lost'\n"+sampleRules), Repo)
	if got := Resolve(layer).Rules; err == nil || !reflect.DeepEqual(got, want) {
		t.Errorf("beside a broken rule: got %+v, %v", got, err)
	}
}

func TestParseCountsLinesPastADamagedOne(t *testing.T) {
	t.Parallel()
	layer, _ := Parse("f", []byte("\nwhat is this\n\njobs = 2\n"), Repo)
	if len(layer) != 1 || layer[0].From != (Origin{File: "f", Line: 4}) {
		t.Errorf("got %+v", layer)
	}
}

// The library's own decoder is the judge of what is TOML.
func TestParseAgreesWithTheDecoder(t *testing.T) {
	t.Parallel()
	lines := []string{
		"jobs = 1", "'jobs' = 0x2", "context = 01", "context = 1_", "context = +0x1", "context = 0X1", "context = 0_1", "sign = true",
		"[gate]", "gate = {}", "gate = {advisory = true}", "gate.advisory = true", "gate.max_age = '1d'", "advisory = true",
		"[[rule]]\npaths = ['a']\nfocus = 'b'", "rule = []", "rule = [{paths = ['a'], focus = 'b'}]", "guides = ['a']",
	}
	random := rand.New(rand.NewPCG(5, 1))
	for range 3000 {
		doc := ""
		for range 1 + random.IntN(4) {
			doc += lines[random.IntN(len(lines))] + "\n"
		}
		_, ours := Parse("f", []byte(doc), Repo)
		theirs := toml.Unmarshal([]byte(doc), new(map[string]any))
		if ours == nil && theirs != nil || theirs == nil && ours != nil && !strings.Contains(ours.Error(), "unknown key") {
			t.Fatalf("%q: we say %v, and the decoder %v", doc, ours, theirs)
		}
	}
}

func TestParseRefusesWithTheLine(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		doc           string
		scope         Scope
		message, hint string
	}{
		{"\nexlude = []", Repo, "f:2: unknown key exlude", "did you mean exclude?"},
		{"max-turns = 1", Repo, "f:1: unknown key max-turns", "did you mean max_turns?"},
		{"advisory = true", Repo, "f:1: unknown key advisory", "under [gate]"},
		{"[gate]\nmodel = 'm'", Repo, "f:2: unknown key gate.model", "above [gate]"},
		{"\n\n[review]", Repo, "f:3: unknown table [review]", "[gate]"},
		{"[[gate]]", Repo, "f:1: unknown table", ""},
		{"jobs = '2'", Repo, "f:1: jobs must be a whole number", ""},
		{"jobs = 0", Repo, "f:1: jobs = \"0\": want a whole number from 1 to 32", ""},
		{"timeout = '30'", User, "f:1: timeout = \"30\": want a duration with its unit", ""},
		{"model = '--remote-control'", Repo, "f:1: model", ""},
		{"exclude = 'a'", Repo, "f:1: exclude must be a list of strings", ""},
		{"exclude = [\n'a',\n'[',\n]", Repo, "f:3: exclude", ""},
		{"facts = ['../secrets']", Repo, "inside the repository", ""},
		{"facts = ['/etc/x']", Repo, "inside the repository", ""},
		{"ref_prefix = 'refs/heads/'", Repo, "f:1: ref_prefix", ""},
		{"\nagy_bin = './run.sh'", Repo, "f:2: a repository may not set agy_bin", "your own"},
		{"no_agent = true", Repo, "may not set no_agent", ""},
		{"[gate]\nadvisory = true", User, "f:2: gate.advisory belongs to a repository", FileName},
		{"jobs = 1\n\njobs = 2", Repo, "f:3: ", ""},
		{"[gate]\n[gate]", Repo, "f:2: ", ""},
		{"jobs = 1\nmodel = \"m", Repo, "f:2: ", ""},
		{"\nmodel = “m”", Repo, "f:2: unexpected character U+201C", "straight quotes"},
		{"model =\u00A0'm'", Repo, "f:1: unexpected character U+00A0", "plain spaces"},
		{"\n# caf\xE9", Repo, "line 2 is not UTF-8", "UTF-8"},
		{"jobs = 'ghp_" + strings.Repeat("a1", 18) + "'\n", Repo, "whole number", ""},
		{"timeout = 'ghp_" + strings.Repeat("a1", 18) + "'\n", Repo, "[masked GitHub token", ""},
		{"jobs = 02", Repo, "f:1: ", ""},
		{"jobs = 1__0", Repo, "f:1: ", ""},
		{"jobs = 0x40", Repo, "from 1 to 32", ""},
		{"jobs = 99999999999999999999", Repo, "f:1: jobs", ""},
		{"jobs = 1\n'jobs' = 2", Repo, "f:2: jobs is given twice", "once"},
		{"gate.advisory = true\n[gate]", Repo, "f:2: gate is given twice", ""},
		{"gate = {}\ngate.advisory = true", Repo, "f:2: gate is given twice", ""},
		{"gate = {advisory = true, advisory = false}", Repo, "f:1: gate.advisory is given twice", ""},
		{"exclude = [\n'a',\n", Repo, "f:", ""},
		{"\n[[rule]]\npaths = ['a']", Repo, "f:2: this rule has nothing but paths", "facts, focus or guides"},
		{"[[rule]]\npaths = ['a']\nfacts = []\n[gate]", Repo, "f:1: this rule has nothing but paths", ""},
		{"[[rule]]\nfocus = 'x'\n[[rule]]\npaths = ['a']", Repo, "f:1: this rule has no paths", "paths = "},
		{"rule = [\n{focus = 'x'}]", Repo, "f:2: this rule has no paths", ""},
		{"[[rule]]\npath = ['a']", Repo, "f:2: unknown key rule.path", "did you mean paths?"},
		{"[[rule]]\nmodel = 'm'", Repo, "f:2: unknown key rule.model", "above [[rule]]"},
		{"guides = ['a']", Repo, "f:1: unknown key guides", "under [[rule]]"},
		{"[[rule]]\npaths = ['[']", Repo, "f:2: rule.paths", ""},
		{"[[rule]]\npaths = ['a']\nguides = ['../x']", Repo, "f:3: rule.guides", ""},
		{"[[rule]]\npaths = ['a']\nfacts = ['/x']", Repo, "inside the repository", ""},
		{"[[rule]]\npaths = ['a']\nfocus = ' '", Repo, "f:3: rule.focus", ""},
		{"[[rule]]\npaths = ['a']\nfocus = 1", Repo, "f:3: rule.focus must be a string", ""},
		{"[[rule]]\npaths = ['a']\npaths = ['b']", Repo, "f:3: rule.paths is given twice", ""},
		{"[[rule]]\npaths = ['a']\nfocus = 'x'", User, "f:1: rule belongs to a repository", FileName},
		{"[rule]", Repo, "f:1: unknown table [rule]", "[[rule]]"},
		{"rule.paths = ['a']", Repo, "f:1: rule must be a list of tables", ""},
		{"rule = ['a']", Repo, "f:1: rule must be a list of tables", ""},
		{"rule = []\n[[rule]]", Repo, "f:2: rule is given twice", ""},
		{strings.Repeat("#", MaxBytes+1), Repo, "larger than 1,048,576 bytes", ""},
	} {
		_, err := Parse("f", []byte(c.doc), c.scope)
		if err == nil {
			t.Errorf("%.80q was accepted", c.doc)
			continue
		}
		e := fault.From(context.Background(), err)
		if e.Code != fault.BadConfig || e.Hint == "" || !strings.Contains(e.Message, c.message) || !strings.Contains(e.Hint, c.hint) {
			t.Errorf("%.80q: got %+v, want %q and %q", c.doc, *e, c.message, c.hint)
		}
	}
}

func TestParseKeepsWhatIsReadable(t *testing.T) {
	t.Parallel()
	layer, err := Parse("f", []byte("jobs = 2\nwhat is this\nbogus = 1\n[gate]\nrequire_seals = true\n"), Repo)
	if s := Resolve(layer); err == nil || s.Jobs != 2 || !s.Gate.RequireSeals {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestParseNamesALineForAnyDamage(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 1))
	pieces := []string{"", "[", "]", "\"", "'", "=", ".", "\n", "{", "}", ",", "\\", "\"\"\"", "é", "gate", "1"}
	for range 5000 {
		doc := sample
		for range 1 + random.IntN(3) {
			at := random.IntN(len(doc))
			doc = doc[:at] + pieces[random.IntN(len(pieces))] + doc[min(at+random.IntN(4), len(doc)):]
		}
		if _, err := Parse("f", []byte(doc), Repo); err != nil && !strings.ContainsAny(err.Error()[2:3], "123456789") && !strings.Contains(err.Error(), "line ") {
			t.Fatalf("%q: %v", doc, err)
		}
	}
}

func TestParseNamesALineWhereverAFileIsCut(t *testing.T) {
	t.Parallel()
	doc := "gate = {max_age = \"\"\"1\\u0064\"\"\"}\njobs = +1\ncontext = 0x1\nmodel = '''m'''" + sampleRules
	for end := range len(doc) {
		if _, err := Parse("f", []byte(doc[:end]), Repo); err != nil && !strings.ContainsAny(err.Error()[2:3], "123456789") {
			t.Errorf("%q: %v", doc[:end], err)
		}
	}
}
