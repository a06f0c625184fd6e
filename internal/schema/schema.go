// Package schema derives the JSON Schemas of the results and the receipt from
// their Go types. The MCP server declares their outlines, and docs/schema holds
// copies that a test keeps current.
package schema

import (
	"reflect"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/proof"
	"github.com/agy-review/agy-review/receipt"
)

// Result describes what --json prints for a review, a follow-up or a wait.
func Result() *jsonschema.Schema {
	s := open(derive[result.Result]("agy-review result", result.Schema))
	s.Properties["delivery"].Properties["mode"].Enum = enum(proof.Inline, proof.Fed).Enum
	// A verdict and an error never stand together, and a failure always says why.
	s.If = &jsonschema.Schema{Properties: map[string]*jsonschema.Schema{"status": enum(result.Failed)}}
	s.Then = &jsonschema.Schema{Required: []string{"error"}, Not: &jsonschema.Schema{Required: []string{"verdict"}}}
	s.Else = &jsonschema.Schema{Not: &jsonschema.Schema{Required: []string{"error"}}}
	return s
}

// Gate describes what gate --json prints.
func Gate() *jsonschema.Schema {
	return open(derive[result.Gate]("agy-review gate result", result.Schema))
}

// Receipt describes a receipt's file. It admits no other field.
func Receipt() *jsonschema.Schema {
	s := derive[receipt.Receipt]("agy-review receipt", receipt.Schema)
	s.Properties["id"].Format = "uuid"
	s.Properties["delivery"].Properties["mode"].Enum = enum(proof.Inline, proof.Fed).Enum
	return s
}

// Outline returns only the top level of a schema: each field's type and values.
// A client may put every tool's schema into its model's context, so they are short.
func Outline(full *jsonschema.Schema) *jsonschema.Schema {
	outline := &jsonschema.Schema{
		Type:          full.Type,
		Required:      full.Required,
		PropertyOrder: full.PropertyOrder,
		Properties:    make(map[string]*jsonschema.Schema),
	}
	for name, field := range full.Properties {
		outline.Properties[name] = &jsonschema.Schema{Type: field.Type, Enum: field.Enum}
	}
	return outline
}

// Input describes the arguments of an MCP tool. It admits no other.
func Input[T any]() *jsonschema.Resolved {
	return must(tidy(must(jsonschema.For[T](nil))).Resolve(nil))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err) // the types are fixed, and tested
	}
	return value
}

func derive[T any](title string, version float64) *jsonschema.Schema {
	s := must(jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time]():         {Type: "string", Format: "date-time"},
		reflect.TypeFor[contract.Mode]():     enum(contract.Code, contract.Plan, contract.Diff),
		reflect.TypeFor[contract.Verdict]():  enum(contract.Ship, contract.ShipWithNits, contract.Rework),
		reflect.TypeFor[fault.Code]():        enum(fault.Codes()...),
		reflect.TypeFor[result.Status]():     enum(result.Reviewed, result.Empty, result.Planned, result.Rehearsed, result.Running, result.Failed),
		reflect.TypeFor[result.Severity]():   enum(result.Blocking, result.NonBlocking),
		reflect.TypeFor[result.Citation]():   enum(result.InChange, result.InFile, result.Invalid, result.None),
		reflect.TypeFor[result.Round]():      enum(contract.Status(result.Fresh), contract.Open, contract.Fixed, contract.Answered),
		reflect.TypeFor[result.GateStatus](): enum(result.GatePassed, result.GateFailed),
		reflect.TypeFor[result.FileState]():  enum(result.Covered, result.LeftOut, result.NeverReviewed, result.ChangedSince, result.Vetoed),
	}}))
	s.Schema, s.Title = "https://json-schema.org/draft/2020-12/schema", title
	s.Properties["schema"].Minimum, s.Properties["schema"].Maximum = &version, &version
	return tidy(s)
}

func enum[T ~string](values ...T) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "string"}
	for _, v := range values {
		s.Enum = append(s.Enum, string(v))
	}
	return s
}

// tidy drops the null that is inferred for every slice and pointer. No result
// holds one, and some MCP clients refuse a list of types.
func tidy(s *jsonschema.Schema) *jsonschema.Schema {
	return walk(s, func(s *jsonschema.Schema) {
		if len(s.Types) == 2 {
			s.Type, s.Types = s.Types[1], nil
		}
	})
}

// open lets later releases add fields without breaking a program that validates.
func open(s *jsonschema.Schema) *jsonschema.Schema {
	return walk(s, func(s *jsonschema.Schema) { s.AdditionalProperties = nil })
}

func walk(s *jsonschema.Schema, visit func(*jsonschema.Schema)) *jsonschema.Schema {
	if s != nil {
		visit(s)
		walk(s.Items, visit)
		for _, p := range s.Properties {
			walk(p, visit)
		}
	}
	return s
}
