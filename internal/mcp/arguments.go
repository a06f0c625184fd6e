package mcp

import (
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"
)

// arguments checks a call's arguments against the tool's schema, and reads them.
// Some clients send null for one that is not given, and a string for a list.
func arguments[In any](input *jsonschema.Resolved, data json.RawMessage) (In, error) {
	var in In
	given := make(map[string]any) // the form that the validator takes
	if len(data) > 0 {
		if err := json.Unmarshal(data, &given); err != nil {
			return in, err
		}
	}
	for name, value := range given {
		property := input.Schema().Properties[name]
		text, isText := value.(string)
		switch {
		case value == nil:
			delete(given, name)
		case isText && property != nil && property.Type == "array":
			given[name] = asList(text)
		}
	}
	if err := input.Validate(given); err != nil {
		return in, err
	}
	data, err := json.Marshal(given)
	if err != nil {
		return in, err
	}
	err = json.Unmarshal(data, &in)
	return in, err
}

// asList returns the items that a string stands for: those of the JSON list that
// it spells, or else itself.
func asList(text string) []string {
	if text == "" {
		return []string{}
	}
	var items []string
	if err := json.Unmarshal([]byte(text), &items); err != nil || items == nil {
		return []string{text}
	}
	return items
}
