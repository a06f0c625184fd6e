// Package config holds every setting in one table, from which the flags, the
// environment variables and the keys of both config files are all read.
package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/agy-review/agy-review/internal/fault"
)

const (
	// FileName is the repository's config, at the root of its tree.
	FileName = ".agy-review.toml"
	// MaxBytes is the size of the largest config file.
	MaxBytes = 1 << 20
	// AutoContext widens hunks to their enclosing declarations.
	AutoContext = -1
	// DefaultSealBytes is the spacing that the promise of delivery is made for.
	DefaultSealBytes = 16384
)

// Settings are the values in force for one run.
type Settings struct {
	Reviewer, Endpoint  string // both may be ""
	AllowHTTP           bool
	Model, Effort       string
	Bin                 string
	Timeout, FirstFrame time.Duration
	Isolated, NoAgent   bool
	NoSandbox           bool

	MaxPromptBytes, MaxTotalBytes int
	SealBytes, ProofRetries       int
	Context                       int
	Lookups                       int
	Language                      string
	MaxTurns, Jobs                int // MaxTurns is 0 unless it was set

	Sign          bool
	RefPrefix     string
	ShareFindings bool
	Exclude       []string
	Private       []string
	Facts         []string
	Rules         []Rule
	Gate          Policy

	given     map[string]Value  // the last value of each key that a source set
	reviewers map[source]string // the reviewer that each source names
}

// Flagged reports whether a flag or a tool's argument gave the value in force for key.
func (s Settings) Flagged(key string) bool {
	value, ok := s.given[key]
	return ok && value.From.source() == source{}
}

// ReviewerBeside returns the reviewer that was named together with the value in
// force for key: in the same file, in the environment, or among the flags.
func (s Settings) ReviewerBeside(key string) string {
	value, ok := s.given[key]
	if !ok {
		return ""
	}
	return s.reviewers[value.From.source()]
}

// Given reports whether any source set key, even if to its default.
func (s Settings) Given(key string) bool {
	_, ok := s.given[key]
	return ok
}

// Refuse returns the error for a setting that turns out to be unusable. It names
// the file and line, the variable or the flag that gave the value in force.
func (s Settings) Refuse(key string, why error) *fault.Error {
	value, ok := s.given[key]
	if !ok {
		return fault.New(fault.Usage, "the default %s: %v", key, why).Try("set %s; docs/configuration.md says how", key)
	}
	return value.Refuse(why)
}

// TurnLimit returns the most turns that a run may pay for, or 0 for no limit.
func (s Settings) TurnLimit(split bool) int {
	if s.MaxTurns == 0 && split {
		return 40
	}
	return s.MaxTurns
}

// Resolve applies layers over the defaults. Later ones win, and lists add up.
func Resolve(layers ...Layer) Settings {
	s := Settings{
		Timeout: 30 * time.Minute, FirstFrame: 30 * time.Second,
		MaxPromptBytes: 120000, MaxTotalBytes: 240000, SealBytes: DefaultSealBytes,
		Context: AutoContext, Lookups: 2, Jobs: 1, RefPrefix: "refs/agy-review/",
		given: make(map[string]Value), reviewers: make(map[source]string),
	}
	for _, v := range slices.Concat(layers...) {
		if o, ok := lookup(v.Key); ok {
			_ = o.set(&s, v.Text) // Layer.Add has checked it
			s.given[v.Key] = v
		}
		if v.Key == "reviewer" {
			s.reviewers[v.From.source()] = v.Text
		}
	}
	return s
}

// Sources are the layers on either side of the repository's config.
type Sources struct {
	User      Layer // the user's config file
	Overrides Layer // the environment, then the flags
}

// With returns the settings in force beside a repository's config.
func (s Sources) With(repo Layer) Settings { return Resolve(s.User, repo, s.Overrides) }

// Timeout returns the limit on a run until the repository's config is known.
func (s Sources) Timeout() time.Duration { return s.With(nil).Timeout }

// Load reads the user's config file and the environment, and puts flags on top.
func Load(flags Layer) (Sources, error) {
	var s Sources
	for _, o := range Options {
		value := Value{Key: o.Key, Text: os.Getenv(o.Env), From: Origin{Variable: o.Env}}
		if value.Text == "" {
			continue
		}
		if err := s.Overrides.Add(value); err != nil {
			return s, value.Refuse(err)
		}
	}
	s.Overrides = append(s.Overrides, flags...)

	path := UserFile()
	data, err := os.ReadFile(path)
	switch {
	case path == "" || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return s, nil
	case err != nil:
		return s, fault.New(fault.BadConfig, "%v", err).Try("make the file readable, or remove it")
	}
	s.User, err = Parse(path, data, User)
	return s, err
}

// UserDir returns the user's own directory of ours, or "" if there is no home.
func UserDir() string {
	dir := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(dir) {
		var err error
		if dir, err = os.UserConfigDir(); err != nil {
			return ""
		}
	}
	return filepath.Join(dir, "agy-review")
}

// UserFile returns the path of the user's config file, or "".
func UserFile() string {
	if dir := UserDir(); dir != "" {
		return filepath.Join(dir, "config.toml")
	}
	return ""
}

// CacheDir returns the user's directory for what can be made again.
func CacheDir() (string, error) {
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "agy-review"), err
}

// Probing reports whether AGY_PROBE asks for a review that needs no facts and
// attests nothing.
func Probing() bool {
	on, _ := strconv.ParseBool(os.Getenv("AGY_PROBE")) // anything else is off
	return on
}
