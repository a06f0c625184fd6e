//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/pelletier/go-toml/v2"

	"github.com/agy-review/agy-review/internal/fault"
)

// A releasedManifest is testdata/released/manifest.toml, which describes each table.
type releasedManifest struct {
	Variables []string
	Commands  map[string][]string
	Config    struct{ User, Repository []string }
	Exits     map[string][]fault.Code
	Schemas   map[string][]string
	Outputs   map[string][]string
	Tools     map[string]struct{ Arguments, Required []string }
}

func readReleasedManifest(t *testing.T) releasedManifest {
	t.Helper()
	file, err := os.Open(releasedPath("manifest.toml"))
	must(t, err)
	defer file.Close()
	var m releasedManifest
	must(t, toml.NewDecoder(file).DisallowUnknownFields().Decode(&m))
	sizes := []int{len(m.Variables), len(m.Commands), len(m.Config.User), len(m.Config.Repository), len(m.Exits), len(m.Schemas), len(m.Outputs), len(m.Tools)}
	if slices.Contains(sizes, 0) {
		t.Fatalf("a table of the manifest is empty: their sizes are %v", sizes)
	}
	return m
}

// keepsAll fails the test for each released item that is not among today's.
func keepsAll(t *testing.T, what string, today, released []string) {
	t.Helper()
	for _, item := range released {
		if !slices.Contains(today, item) {
			t.Errorf("%s has lost %q", what, item)
		}
	}
}

// Flags and their values are parsed before --help takes effect, so a command line
// that ends with it shows what is accepted, and does nothing.
func TestReleasedFlagsAreAccepted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for command, flags := range readReleasedManifest(t).Commands {
		words := strings.Fields(command)
		apart := slices.Clone(words)
		joined := slices.Clone(words)
		for _, flag := range flags {
			apart = append(apart, strings.Fields(flag)...)
			joined = append(joined, strings.Replace(flag, " ", "=", 1))
		}
		contains(t, w.run(0, append(apart, "--help")...).stdout, "agy-review "+command)
		w.run(0, append(joined, "-h")...)
		// A command that is gone would get the general help, whatever its flags.
		contains(t, w.run(2, append(words, "--no-such-flag", "--help")...).stderr, "no-such-flag")
	}
}

func TestReleasedSpellingsWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, spelling := range []string{"--version", "version"} {
		contains(t, w.run(0, spelling).stdout, "agy-review ")
	}
	for _, spelling := range []string{"--help", "-h", "help"} {
		contains(t, w.run(0, spelling).stdout, "code", "gate", "receipts")
	}
	contains(t, w.run(0, "help", "receipts", "prune").stdout, "--older-than")
	for _, shell := range []string{"bash", "zsh", "fish"} {
		contains(t, w.run(0, "completion", shell).stdout, "agy-review")
	}

	w.gateEdit()
	id := w.json(0, "code", "speed", "--facts", "@"+w.scratch("From a file."), "and", "--focus", "size").ConversationID
	contains(t, w.sentSoFar(), "From a file.", "speed and", "size")
	for _, spelling := range [][]string{{"--continue"}, {"ask", "--continue"}, {"--conversation", id}, {"--conversation=" + id}} {
		equal(t, "conversation", w.json(0, append(spelling, "Why?")...).ConversationID, id)
	}
}

func TestReleasedVariablesAreRead(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.gateEdit()
	for _, name := range readReleasedManifest(t).Variables {
		switch name {
		case "AGY_PROBE":
			equal(t, "a probe attests", w.with("AGY_PROBE=1").json(0, "code").Receipt.Attests, false)
		case "AGY_BIN":
			w.with("AGY_BIN="+w.root+"/absent").fails(fault.AgyMissing, "code", "--facts", "The tests pass.")
		default:
			refusal := w.with(name+"=-wrong").run(2, "code", "--facts", "The tests pass.", "--dry-run")
			contains(t, refusal.stderr, name)
		}
	}
}

// The released configs hold every key, and the tests of the store show that they
// load. That a value of the wrong type is refused shows that no key is passed over.
func TestReleasedConfigKeysAreRead(t *testing.T) {
	t.Parallel()
	keys := readReleasedManifest(t).Config
	w := newWorld(t)
	w = w.with("XDG_CONFIG_HOME=" + w.root + "/config")
	check := func(key, file, released string) {
		name := strings.TrimPrefix(key, "gate.")
		line := regexp.MustCompile(`(?m)^` + name + ` = .*`)
		w.write(file, line.ReplaceAllString(w.readReleased(released), name+" = 1.5"))
		contains(t, w.fails(fault.BadConfig, "code", "--facts", "The tests pass.", "--dry-run").Message, name)
		must(t, os.Remove(w.path(file)))
	}
	for _, key := range keys.User {
		check(key, w.root+"/config/agy-review/config.toml", "user.toml")
	}
	for _, key := range keys.Repository {
		check(key, ".agy-review.toml", "repository.toml")
	}
}

func TestReleasedErrorCodesKeepTheirStatus(t *testing.T) {
	t.Parallel()
	for status, codes := range readReleasedManifest(t).Exits {
		for _, code := range codes {
			if !slices.Contains(fault.Codes(), code) {
				t.Errorf("the error code %s is gone", code)
			}
			equal(t, "the exit status of "+string(code), strconv.Itoa(code.Exit()), status)
		}
	}
}

// The statuses that come with no error code.
func TestReleasedExitStatusesOfAReview(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.gateEdit()
	release := w.root + "/release"
	held := w.saying(rework).with("STANDIN_FAULT=until=" + release)
	id := strings.TrimSpace(held.run(0, "code", "--facts", "The tests pass.", "--detach").stdout)
	running := w.exec("agy-review", "wait", id, "--for", "1ms")
	w.write(release, "")
	equal(t, "the status while it runs", running.exit, 7)
	w.run(0, "wait", id)
	w.run(1, "wait", id, "--fail-on", "rework")
}

// schemaFields lists a schema as the manifest does: "PATH TYPE" and "PATH = VALUE".
func schemaFields(path string, s *jsonschema.Schema) []string {
	var fields []string
	for _, kind := range slices.Concat(s.Types, []string{s.Type}) {
		fields = append(fields, path+" "+kind)
	}
	for _, value := range s.Enum {
		fields = append(fields, fmt.Sprint(path, " = ", value))
	}
	for name, property := range s.Properties {
		fields = append(fields, schemaFields(strings.TrimPrefix(path+"."+name, "."), property)...)
	}
	if s.Items != nil {
		fields = append(fields, schemaFields(path+"[]", s.Items)...)
	}
	return fields
}

// The published schemas are derived from the types that are printed, and the
// schema package's tests keep them current.
func TestReleasedFieldsAreInTheSchemas(t *testing.T) {
	t.Parallel()
	for name, released := range readReleasedManifest(t).Schemas {
		data, err := os.ReadFile(filepath.Join(projectRoot, "docs", "schema", name+".json"))
		must(t, err)
		var published jsonschema.Schema
		must(t, json.Unmarshal(data, &published))
		keepsAll(t, "the schema of a "+name, schemaFields("", &published), released)
	}
}

func TestReleasedFieldsArePrinted(t *testing.T) {
	t.Parallel()
	w := releasedWorld(t)
	w = w.with("AGY_BIN=" + w.root + "/absent") // so that doctor has an error and a fix to print
	index := regexp.MustCompile(`\[\d+\]`)
	for command, released := range readReleasedManifest(t).Outputs {
		printed := w.exec("agy-review", append(strings.Fields(command), "--json")...).stdout
		var fields []string
		for path, value := range jsonValues(t, printed) {
			fields = append(fields, index.ReplaceAllString(path, "[]")+" "+value.kind)
		}
		keepsAll(t, "the JSON of "+command, fields, released)
	}
}

func TestReleasedMCPToolsKeepTheirArguments(t *testing.T) {
	t.Parallel()
	list, err := mcpConnect(newWorld(t)).ListTools(t.Context(), nil)
	must(t, err)
	inputs := make(map[string]*jsonschema.Schema)
	for _, tool := range list.Tools {
		data, err := json.Marshal(tool.InputSchema)
		must(t, err)
		inputs[tool.Name] = new(jsonschema.Schema)
		must(t, json.Unmarshal(data, inputs[tool.Name]))
	}
	for name, released := range readReleasedManifest(t).Tools {
		input := inputs[name]
		if input == nil {
			t.Errorf("the tool %s is gone", name)
			continue
		}
		keepsAll(t, "the tool "+name, schemaFields("", input), released.Arguments)
		for _, argument := range input.Required {
			if !slices.Contains(released.Required, argument) {
				t.Errorf("the tool %s requires %s, which a released caller does not give", name, argument)
			}
		}
	}
}
