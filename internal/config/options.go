package config

import (
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agy-review/agy-review/internal/text"
)

// A Scope says which config files may hold an option.
type Scope int

// The scopes. A repository never chooses a program or an address, nor how they are confined.
const (
	User Scope = 1 << iota
	Repo
	both = User | Repo
)

// A Kind is the type of an option in a config file.
type Kind string

// The kinds, as an error names them.
const (
	String Kind = "a string in quotes"
	Int    Kind = "a whole number"
	Bool   Kind = "true or false"
	List   Kind = "a list of strings"
	Texts  Kind = "a string in quotes, or a list of them"
	Tables Kind = "a list of tables, each under [[rule]]"
)

// An Option is one setting. Its flag, if it has help, is its key with dashes.
type Option struct {
	Key   string
	Env   string
	Help  string // a word in backquotes names the flag's argument
	Scope Scope
	parser
}

type parser struct {
	Kind Kind
	set  func(*Settings, string) error
}

// Flag returns the name of the option's flag.
func (o Option) Flag() string { return flagName(o.Key) }

func flagName(key string) string { return strings.ReplaceAll(key, "_", "-") }

// Options is every setting.
var Options = []Option{
	{"reviewer", "AGY_REVIEW_REVIEWER", "the `name` of the reviewer (default: the first)", both,
		word(func(s *Settings) *string { return &s.Reviewer }, notEmpty)},
	{"endpoint", "AGY_REVIEW_ENDPOINT", "the base `URL` of the reviewer's API; its key goes in AGY_REVIEW_API_KEY", User,
		word(func(s *Settings) *string { return &s.Endpoint }, notEmpty)},
	{"allow_http", "AGY_REVIEW_ALLOW_HTTP", "allow an endpoint on another machine to be plain HTTP", User,
		boolean(func(s *Settings) *bool { return &s.AllowHTTP })},
	{"model", "AGY_MODEL", "the `model` to ask (default: the reviewer's own choice, if it makes one)", both,
		word(func(s *Settings) *string { return &s.Model }, modelName)},
	{"effort", "", "the reasoning `level`", both,
		word(func(s *Settings) *string { return &s.Effort }, effortLevel)},
	{"timeout", "AGY_HARD_TIMEOUT", "give up on the whole run after this `duration` (default 30m)", both,
		duration(func(s *Settings) *time.Duration { return &s.Timeout })},
	{"first_frame_timeout", "AGY_FIRST_FRAME_TIMEOUT", "", User,
		duration(func(s *Settings) *time.Duration { return &s.FirstFrame })},
	{"agy_bin", "AGY_BIN", "", User,
		word(func(s *Settings) *string { return &s.Bin }, func(string) error { return nil })},
	{"isolated", "AGY_REVIEW_ISOLATED", "run agy with a home of its own, apart from your MCP servers, rules and hooks", User,
		boolean(func(s *Settings) *bool { return &s.Isolated })},
	{"no_agent", "AGY_REVIEW_NO_AGENT", "go on without the tool-less agent definition, if agy cannot load it", User,
		boolean(func(s *Settings) *bool { return &s.NoAgent })},
	{"no_sandbox", "AGY_REVIEW_NO_SANDBOX", "go on without agy's own sandbox, if the system allows none", User,
		boolean(func(s *Settings) *bool { return &s.NoSandbox })},
	{"max_prompt_bytes", "AGY_MAX_PROMPT_BYTES", "the most `bytes` in one turn (default 120000)", both,
		number(func(s *Settings) *int { return &s.MaxPromptBytes }, 1, math.MaxInt32)},
	{"max_total_bytes", "AGY_REVIEW_MAX_TOTAL_BYTES", "the most `bytes` in one conversation (default 240000)", both,
		number(func(s *Settings) *int { return &s.MaxTotalBytes }, 1, math.MaxInt32)},
	{"seal_bytes", "", "put a seal at least every so many `bytes`; 0 for no bound (default 16384)", both,
		number(func(s *Settings) *int { return &s.SealBytes }, 0, math.MaxInt32)},
	{"proof_retries", "", "ask again up to `n` times for echoes that failed", both,
		number(func(s *Settings) *int { return &s.ProofRetries }, 0, 10)},
	{"context", "", "a fixed `n` lines of context (default: the enclosing function)", both,
		number(func(s *Settings) *int { return &s.Context }, 0, 100000)},
	{"lookups", "", "let the model ask to see other code up to `n` times; 0 sends none (default 2, and 0 for a plan)", both,
		number(func(s *Settings) *int { return &s.Lookups }, 0, 10)},
	{"language", "", "the `language` of the findings, such as German", both,
		word(func(s *Settings) *string { return &s.Language }, languageName)},
	{"max_turns", "", "refuse to pay for more than `n` turns (default 40 with --split)", both,
		number(func(s *Settings) *int { return &s.MaxTurns }, 1, math.MaxInt32)},
	{"jobs", "", "run `n` batches side by side (default 1)", both,
		number(func(s *Settings) *int { return &s.Jobs }, 1, 32)},
	{"sign", "", "sign the receipt with git's SSH signing key", both,
		boolean(func(s *Settings) *bool { return &s.Sign })},
	{"ref_prefix", "", "", both,
		word(func(s *Settings) *string { return &s.RefPrefix }, refPrefix)},
	{"share_findings", "", "", both,
		boolean(func(s *Settings) *bool { return &s.ShareFindings })},
	{"exclude", "", "", both,
		list(func(s *Settings) *[]string { return &s.Exclude }, CheckPattern)},
	{"private", "", "", both,
		list(func(s *Settings) *[]string { return &s.Private }, privatePattern)},
	{"facts", "", "", Repo,
		list(func(s *Settings) *[]string { return &s.Facts }, insidePath)},
	{"gate.allowed_signers", "", "", Repo,
		word(func(s *Settings) *string { return &s.Gate.AllowedSigners }, insidePath)},
	{"gate.allowed_models", "", "", Repo,
		list(func(s *Settings) *[]string { return &s.Gate.AllowedModels }, modelName)},
	{"gate.max_age", "", "", Repo,
		duration(func(s *Settings) *time.Duration { return &s.Gate.MaxAge })},
	{"gate.require_seals", "", "", Repo,
		boolean(func(s *Settings) *bool { return &s.Gate.RequireSeals })},
	{"gate.single_review", "", "", Repo,
		boolean(func(s *Settings) *bool { return &s.Gate.SingleReview })},
	{"gate.advisory", "", "", Repo,
		boolean(func(s *Settings) *bool { return &s.Gate.Advisory })},
}

// fileKeys is every key that a config file may hold.
var fileKeys = slices.Concat(Options, ruleOptions)

func lookup(key string) (Option, bool) {
	for _, o := range fileKeys {
		if o.Key == key {
			return o, true
		}
	}
	return Option{}, false
}

func word(field func(*Settings) *string, check func(string) error) parser {
	return parser{Kind: String, set: func(s *Settings, v string) error {
		*field(s) = v
		return check(v)
	}}
}

func list(field func(*Settings) *[]string, check func(string) error) parser {
	return parser{Kind: List, set: func(s *Settings, v string) error {
		*field(s) = append(*field(s), v)
		return check(v)
	}}
}

func boolean(field func(*Settings) *bool) parser {
	return parser{Kind: Bool, set: func(s *Settings, v string) (err error) {
		if *field(s), err = strconv.ParseBool(v); err != nil {
			return errors.New("want true or false")
		}
		return nil
	}}
}

func number(field func(*Settings) *int, least, most int) parser {
	return parser{Kind: Int, set: func(s *Settings, v string) error {
		n, err := strconv.Atoi(strings.ReplaceAll(strings.TrimSpace(v), "_", ""))
		if err != nil || n < least || n > most {
			return fmt.Errorf("want a whole number from %d to %d", least, most)
		}
		*field(s) = n
		return nil
	}}
}

func duration(field func(*Settings) *time.Duration) parser {
	return parser{Kind: String, set: func(s *Settings, v string) (err error) {
		if *field(s), err = ParseDuration(v); err == nil && *field(s) == 0 {
			return errors.New("want a duration above zero")
		}
		return err
	}}
}

// ParseDuration reads a duration in Go's form, or a number of days: "30d".
func ParseDuration(s string) (time.Duration, error) {
	d, err := time.ParseDuration(s)
	if days, ok := strings.CutSuffix(s, "d"); ok {
		var n uint64
		n, err = strconv.ParseUint(days, 10, 16)
		d = time.Duration(n) * 24 * time.Hour
	}
	if err != nil || d < 0 {
		return 0, errors.New("want a duration with its unit, such as 90s, 30m or 14d")
	}
	return d, nil
}

// notEmpty is the check of a value whose meaning only the reviewer knows.
func notEmpty(v string) error {
	if strings.TrimSpace(v) == "" {
		return errors.New("it is empty")
	}
	return nil
}

// effortLevel keeps a value from being read as a flag. The reviewer knows the levels.
func effortLevel(v string) error {
	if v == "" || strings.HasPrefix(v, "-") {
		return errors.New("want a level, such as low or high")
	}
	return nil
}

// modelName keeps a value from being read by a program as a flag of its own.
func modelName(v string) error {
	if strings.TrimSpace(v) == "" || strings.HasPrefix(v, "-") || text.Path(v) != v {
		return errors.New("want a model's id or name, as agy-review doctor lists it")
	}
	return nil
}

var languageForm = text.Pattern(`^\pL[\pL\pM\d ()_-]{0,39}$`)

// languageName keeps a value from being more than a name in the prompt.
func languageName(v string) error {
	if !languageForm().MatchString(v) {
		return errors.New("want the name of a language, such as German or pt-BR")
	}
	return nil
}

// privatePattern refuses an exception, with which a repository could undo a user's own pattern.
func privatePattern(v string) error {
	if strings.HasPrefix(v, "!") {
		return errors.New("want a pattern in gitignore syntax, with no ! before it")
	}
	return CheckPattern(v)
}

func insidePath(v string) error {
	clean := path.Clean(v)
	if v == "" || path.IsAbs(v) || clean == "." || clean == ".." || strings.HasPrefix(clean, "../") || strings.ContainsAny(v, "\\:\n") || v[0] == '~' {
		return errors.New("want a path inside the repository, from its root, with forward slashes")
	}
	return nil
}

// CheckPattern refuses a gitignore pattern that could match nothing.
func CheckPattern(v string) error {
	if _, err := path.Match(v, ""); err != nil || strings.Trim(v, " !/") == "" {
		return errors.New("want a pattern in gitignore syntax")
	}
	return nil
}

var refNames = text.Pattern(`^refs/(?:\w[\w-]*/)*agy[\w-]*/$`)

// refPrefix keeps receipts, which prune deletes, in a namespace of their own.
func refPrefix(v string) error {
	if !refNames().MatchString(v) {
		return errors.New(`want a prefix whose last part starts with "agy", such as refs/heads/agy-receipts/`)
	}
	return nil
}
