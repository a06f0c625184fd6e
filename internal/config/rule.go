package config

import (
	"errors"
	"strings"
)

// A Rule is one [[rule]] table: what is sent when a review holds a matching file.
type Rule struct {
	Paths  []string // gitignore patterns; never empty
	Facts  []string // files in the repository
	Guides []string // files in the repository
	Focus  []string
}

// ruleOptions are the keys of a rule. In a layer, a value of "rule" starts a
// rule, and the values of its keys follow.
var ruleOptions = []Option{
	{Key: "rule", Scope: Repo, parser: parser{Kind: Tables, set: startRule}},
	{Key: "rule.paths", Scope: Repo, parser: list(func(s *Settings) *[]string { return &s.lastRule().Paths }, CheckPattern)},
	{Key: "rule.facts", Scope: Repo, parser: list(func(s *Settings) *[]string { return &s.lastRule().Facts }, insidePath)},
	{Key: "rule.guides", Scope: Repo, parser: list(func(s *Settings) *[]string { return &s.lastRule().Guides }, insidePath)},
	{Key: "rule.focus", Scope: Repo, parser: parser{Kind: Texts, set: addFocus}},
}

func startRule(s *Settings, _ string) error {
	s.Rules = append(s.Rules, Rule{})
	return nil
}

func addFocus(s *Settings, focus string) error {
	if strings.TrimSpace(focus) == "" {
		return errors.New("want a topic to look hardest at")
	}
	rule := s.lastRule()
	rule.Focus = append(rule.Focus, focus)
	return nil
}

// lastRule returns the rule that is being filled. A value that is only being
// checked has none, and gets one to throw away.
func (s *Settings) lastRule() *Rule {
	if len(s.Rules) == 0 {
		return new(Rule)
	}
	return &s.Rules[len(s.Rules)-1]
}
