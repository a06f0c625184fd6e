// Package choose is the one place that knows which reviewers there are.
package choose

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/reviewer"
	"github.com/agy-review/agy-review/internal/reviewer/agy"
	"github.com/agy-review/agy-review/internal/reviewer/chat"
)

// Names returns the name of every reviewer, with the default first.
func Names() []string {
	names := []string{agy.Name}
	for _, provider := range chat.Providers() {
		names = append(names, provider.Name)
	}
	return names
}

// Choices returns the values that some reviewer takes for a setting, if they are a fixed set.
func Choices(key string) []string {
	switch key {
	case "reviewer":
		return Names()
	case "effort":
		return agy.Limits().Efforts
	}
	return nil
}

// Keys returns the reviewers' keys that are at hand, so that none is sent in a prompt.
func Keys() []string { return chat.Keys() }

// SplitModel takes apart a model as a receipt records it.
func SplitModel(recorded string) (name, model string) {
	name, model, found := strings.Cut(recorded, "/")
	if found && name != agy.Name && slices.Contains(Names(), name) {
		return name, model
	}
	return agy.Name, recorded
}

// Reviewer returns the reviewer that the settings name, if they are within its limits.
func Reviewer(settings config.Settings) (reviewer.Examiner, error) {
	chosen, err := build(settings, RouteOf(settings), false)
	if err != nil {
		return nil, err
	}
	return chosen, checkLimits(settings, chosen.Identity())
}

// RouteOf returns the route that the settings give. An endpoint that was named
// beside one reviewer is not used for another.
func RouteOf(settings config.Settings) reviewer.Route {
	route := reviewer.Route{
		Reviewer:  cmp.Or(settings.Reviewer, agy.Name),
		AllowHTTP: settings.AllowHTTP,
		Model:     settings.Model,
		Effort:    settings.Effort,
		Isolated:  settings.Isolated,
	}
	owner := settings.ReviewerBeside("endpoint")
	if route.Reviewer != agy.Name && (owner == "" || owner == route.Reviewer) {
		route.Endpoint = settings.Endpoint
	}
	return route
}

// Resume returns the reviewer that holds a stored conversation, whichever one the
// settings name. Only a flag moves the conversation to another endpoint.
func Resume(settings config.Settings, route reviewer.Route) (reviewer.Reviewer, error) {
	route.Reviewer = cmp.Or(route.Reviewer, agy.Name)
	if settings.Flagged("reviewer") && settings.Reviewer != route.Reviewer {
		return nil, settings.Refuse("reviewer", errors.New("that conversation is with "+route.Reviewer))
	}
	if settings.Flagged("endpoint") {
		route.Endpoint = settings.Endpoint
	}
	route.AllowHTTP = route.AllowHTTP || settings.AllowHTTP
	chosen, err := build(settings, route, route.Endpoint != settings.Endpoint)
	if err != nil {
		return nil, err
	}
	settings.Effort = "" // the conversation has its own
	return chosen, checkLimits(settings, chosen.Identity())
}

func build(settings config.Settings, route reviewer.Route, recalled bool) (reviewer.Examiner, error) {
	for _, provider := range chat.Providers() {
		if provider.Name == route.Reviewer {
			return chat.New(provider, chat.Options{
				Model:     route.Model,
				Endpoint:  route.Endpoint,
				Recalled:  recalled,
				AllowHTTP: route.AllowHTTP,
			})
		}
	}
	if route.Reviewer != agy.Name {
		return nil, settings.Refuse("reviewer", wantOneOf(Names()))
	}
	if settings.Flagged("endpoint") {
		return nil, fault.New(fault.Usage, "the reviewer %s takes no --endpoint", agy.Name).Try("add --reviewer openai, or --reviewer ollama")
	}
	settings.Model = route.Model
	settings.Effort = route.Effort
	settings.Isolated = route.Isolated
	return agy.Reviewer{Settings: settings, Others: Names()[1:]}, nil
}

// Sift judges one config by itself. It returns the values that are within the
// limits of the reviewer that it names, and the error for the first that is not.
func Sift(layer config.Layer) (usable config.Layer, first error) {
	for _, value := range layer {
		if value.Key != "reviewer" {
			continue
		}
		if _, first = Reviewer(config.Resolve(config.Layer{value})); first == nil {
			usable = append(usable, value)
		}
	}
	named := slices.Clone(usable)
	for _, value := range layer {
		var err error
		switch value.Key {
		case "reviewer":
			continue
		case "effort", "max_prompt_bytes":
			_, err = Reviewer(config.Resolve(named, config.Layer{value}))
		}
		if err == nil {
			usable = append(usable, value)
		}
		first = cmp.Or(first, err)
	}
	return usable, first
}

func checkLimits(settings config.Settings, identity reviewer.Identity) error {
	limits := identity.Limits
	// A config may set an effort for the usual reviewer, and still serve for others.
	meantForIt := settings.Flagged("effort") || settings.ReviewerBeside("effort") == identity.Name
	switch {
	case limits.MessageBytes > 0 && settings.MaxPromptBytes > limits.MessageBytes:
		return settings.Refuse("max_prompt_bytes", fmt.Errorf("want a whole number from 1 to %d", limits.MessageBytes))
	case settings.Effort == "" || slices.Contains(limits.Efforts, settings.Effort):
		return nil
	case len(limits.Efforts) > 0:
		return settings.Refuse("effort", wantOneOf(limits.Efforts))
	case meantForIt:
		return settings.Refuse("effort", errors.New("the reviewer "+identity.Name+" has no levels of effort"))
	}
	return nil
}

func wantOneOf(choices []string) error {
	return errors.New("want one of " + strings.Join(choices, ", "))
}
