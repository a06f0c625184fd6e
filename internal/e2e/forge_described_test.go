//go:build unix

package e2e

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	goast "go/ast"
	"go/parser"
	"go/token"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"
)

// descriptions is the directory that .ci/descriptions fills. With it, every call to a
// fake forge is checked against what the real one publishes.
var descriptions = os.Getenv("AGY_REVIEW_TEST_DESCRIPTIONS")

// checkDescribed checks a request, and its reply if that is a success. A reply may
// leave fields out, but each one that it has must be the forge's.
func checkDescribed(r *http.Request, body []byte, reply *httptest.ResponseRecorder) error {
	var e endpoint
	var err error
	switch path := r.URL.EscapedPath(); {
	case descriptions == "":
		return nil
	case strings.HasPrefix(path, "/api/v4/"):
		e, err = gitLabEndpoint(r.Method, strings.TrimPrefix(path, "/api/v4"))
	case path == "/api/graphql":
		e, err = graphEndpoint(body)
	default:
		e, err = gitHubEndpoint(r.Method, strings.TrimPrefix(path, "/api/v3"))
	}
	if err != nil {
		return err
	}
	for name := range r.URL.Query() {
		if !slices.Contains(e.query, name) {
			return fmt.Errorf("there is no parameter %s", name)
		}
	}
	if e.request != nil {
		err = e.request.checkJSON("the request", body, true)
	}
	if reply.Code/100 == 2 {
		err = errors.Join(err, e.replies[reply.Code].checkJSON("the reply", reply.Body.Bytes(), false))
	}
	return err
}

type endpoint struct {
	query   []string
	request *shape
	replies map[int]*shape
}

// A shape is an OpenAPI schema. The other two descriptions are turned into shapes.
type shape struct {
	Ref        string `json:"$ref"`
	Type       string
	Nullable   bool
	Enum       []any
	Required   []string
	Properties map[string]*shape
	Items      *shape
}

func (s *shape) checkJSON(name string, data []byte, whole bool) error {
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return s.check(name, value, whole)
}

func (s *shape) check(name string, value any, whole bool) error {
	if s == nil {
		return fmt.Errorf("%s is not described", name)
	}
	if s.Ref != "" {
		return gitHubREST().Components.Schemas[filepath.Base(s.Ref)].check(name, value, whole)
	}
	kinds := map[string]any{"string": "", "integer": 0.0, "boolean": false, "array": []any{}, "object": object{}}
	switch {
	case value == nil && s.Nullable:
		return nil
	case reflect.TypeOf(value) != reflect.TypeOf(kinds[s.Type]), s.Enum != nil && !slices.Contains(s.Enum, value):
		return fmt.Errorf("%s is %v, and should be %s %v", name, value, s.Type, s.Enum)
	}
	var problems []error
	items, _ := value.([]any)
	for _, item := range items {
		problems = append(problems, s.Items.check(name+"[]", item, whole))
	}
	fields, _ := value.(object)
	for key, field := range fields {
		problems = append(problems, s.Properties[key].check(name+"."+key, field, whole))
	}
	for _, key := range s.Required {
		if _, has := fields[key]; whole && !has {
			problems = append(problems, fmt.Errorf("%s lacks %s", name, key))
		}
	}
	return errors.Join(problems...)
}

// fitsTemplate reports whether a path fits one such as /pulls/{number}.
func fitsTemplate(template, path string) bool {
	return slices.EqualFunc(strings.Split(template, "/"), strings.Split(path, "/"), func(want, got string) bool {
		return want == got || strings.HasPrefix(want, "{") && (got != "comments" && got != "")
	})
}

func described(name string) []byte {
	data, err := os.ReadFile(filepath.Join(descriptions, name))
	if err != nil {
		panic(err)
	}
	return data
}

type (
	openAPI struct {
		Paths      map[string]map[string]json.RawMessage
		Components struct {
			Schemas    map[string]*shape
			Parameters map[string]struct{ Name string }
		}
	}
	openAPIBody struct {
		Content map[string]struct{ Schema *shape }
	}
)

var gitHubREST = sync.OnceValue(func() (api openAPI) {
	if err := json.Unmarshal(described("api.github.com.json"), &api); err != nil {
		panic(err)
	}
	return api
})

func gitHubEndpoint(method, path string) (endpoint, error) {
	for template, methods := range gitHubREST().Paths {
		if !fitsTemplate(template, path) || methods[strings.ToLower(method)] == nil {
			continue
		}
		var operation struct {
			Parameters []struct {
				Name string
				Ref  string `json:"$ref"`
			}
			RequestBody openAPIBody
			Responses   map[int]openAPIBody
		}
		err := json.Unmarshal(methods[strings.ToLower(method)], &operation)
		e := endpoint{request: operation.RequestBody.Content["application/json"].Schema, replies: make(map[int]*shape)}
		for _, p := range operation.Parameters {
			e.query = append(e.query, cmp.Or(p.Name, gitHubREST().Components.Parameters[filepath.Base(p.Ref)].Name))
		}
		for status, reply := range operation.Responses {
			e.replies[status] = reply.Content["application/json"].Schema
		}
		return e, err
	}
	return endpoint{}, errors.New("GitHub has no such endpoint")
}

var gitHubGraph = sync.OnceValue(func() *ast.Schema {
	// The schema breaks a new rule of GraphQL's, on what may be deprecated.
	deprecation := regexp.MustCompile(`@deprecated\(\s*reason: "(?:[^"\\]|\\.)*"\s*\)`)
	return gqlparser.MustLoadSchema(&ast.Source{Input: deprecation.ReplaceAllString(string(described("schema.graphql")), "")})
})

// graphEndpoint validates a query and its variables, and returns the shape of what it selects.
func graphEndpoint(body []byte) (endpoint, error) {
	var request struct {
		Query     string
		Variables object
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return endpoint{}, err
	}
	query, problems := gqlparser.LoadQueryWithRules(gitHubGraph(), request.Query, nil)
	if len(problems) > 0 {
		return endpoint{}, problems
	}
	operation := query.Operations[0]
	_, err := validator.VariableValues(gitHubGraph(), operation, request.Variables)
	reply := &shape{Type: "object", Properties: map[string]*shape{"data": selected(operation.SelectionSet)}}
	return endpoint{replies: map[int]*shape{http.StatusOK: reply}}, err
}

func selected(set ast.SelectionSet) *shape {
	s := &shape{Type: "object", Properties: make(map[string]*shape)}
	for _, selection := range set {
		field, isField := selection.(*ast.Field)
		if !isField {
			return selected(selection.(*ast.InlineFragment).SelectionSet)
		}
		of := &shape{Type: cmp.Or(map[string]string{"Boolean": "boolean", "Int": "integer"}[field.Definition.Type.Name()], "string")}
		for _, v := range gitHubGraph().Types[field.Definition.Type.Name()].EnumValues {
			of.Enum = append(of.Enum, v.Name)
		}
		if len(field.SelectionSet) > 0 {
			of = selected(field.SelectionSet)
		}
		if field.Definition.Type.Elem != nil {
			of = &shape{Type: "array", Items: of}
		}
		s.Properties[field.Alias] = of
	}
	return s
}

// gitLabCalls pairs each route of GitLab's manual with the types that its Go client
// sends there and reads from there.
var gitLabCalls = map[string][2]string{
	"GET /user":                                                 {"", "User"},
	"GET /projects/{id}/members/all/{user}":                     {"", "ProjectMember"},
	"GET /projects/{id}/merge_requests":                         {"ListProjectMergeRequestsOptions", "[]BasicMergeRequest"},
	"GET /projects/{id}/merge_requests/{iid}":                   {"", "MergeRequest"},
	"GET /projects/{id}/merge_requests/{iid}/discussions":       {"ListMergeRequestDiscussionsOptions", "[]Discussion"},
	"POST /projects/{id}/merge_requests/{iid}/discussions":      {"CreateMergeRequestDiscussionOptions", "Discussion"},
	"PUT /projects/{id}/merge_requests/{iid}/discussions/{one}": {"ResolveMergeRequestDiscussionOptions", "Discussion"},
	"POST /projects/{id}/merge_requests/{iid}/notes":            {"CreateMergeRequestNoteOptions", "Note"},
	"PUT /projects/{id}/merge_requests/{iid}/notes/{one}":       {"UpdateMergeRequestNoteOptions", "Note"},
}

var gitLabTypes = sync.OnceValue(func() map[string]goast.Expr {
	types := make(map[string]goast.Expr)
	for _, name := range []string{"gitlab", "types", "users", "project_members", "merge_requests", "discussions", "notes"} {
		file, err := parser.ParseFile(token.NewFileSet(), "", described("gitlab-client/"+name+".go"), 0)
		if err != nil {
			panic(err)
		}
		for node := range goast.Preorder(file) {
			if spec, ok := node.(*goast.TypeSpec); ok {
				types[spec.Name.Name] = spec.Type
			}
		}
	}
	return types
})

func gitLabEndpoint(method, path string) (endpoint, error) {
	named := func(name string) *shape {
		expr, _ := parser.ParseExpr(name) // no name gives no shape
		return goShape(expr, 0)
	}
	for template, types := range gitLabCalls {
		if !fitsTemplate(template, method+" "+path) {
			continue
		}
		e := endpoint{replies: map[int]*shape{http.StatusOK: named(types[1]), http.StatusCreated: named(types[1])}}
		if method != http.MethodGet {
			e.request = named(types[0])
			return e, nil
		}
		for name := range named(types[0]).Properties {
			e.query = append(e.query, name)
		}
		return e, nil
	}
	return endpoint{}, errors.New("GitLab has no such endpoint")
}

// goShape returns the JSON that a Go type stands for, a few levels deep.
func goShape(expr goast.Expr, depth int) *shape {
	switch e := expr.(type) {
	case *goast.StarExpr:
		return goShape(e.X, depth)
	case *goast.ArrayType:
		return &shape{Type: "array", Items: goShape(e.Elt, depth)}
	case *goast.Ident:
		if kind := map[string]string{"string": "string", "bool": "boolean", "int": "integer", "int64": "integer"}[e.Name]; kind != "" {
			return &shape{Type: kind, Nullable: true}
		}
		return goShape(gitLabTypes()[e.Name], depth)
	case *goast.StructType:
		if depth < 4 {
			return structShape(e, depth)
		}
	}
	return &shape{}
}

func structShape(e *goast.StructType, depth int) *shape {
	s := &shape{Type: "object", Properties: make(map[string]*shape)}
	for _, field := range e.Fields.List {
		if field.Names == nil {
			for name, inner := range goShape(field.Type, depth).Properties {
				s.Properties[name] = inner
			}
		} else if field.Tag != nil {
			tag, _ := strconv.Unquote(field.Tag.Value) // the parser has checked it
			name, _, _ := strings.Cut(reflect.StructTag(tag).Get("json"), ",")
			s.Properties[name] = goShape(field.Type, depth+1)
		}
	}
	return s
}

// This shows that the check can fail, and says so when it is not run.
func TestForgeDescriptionsCatchMistakes(t *testing.T) {
	t.Parallel()
	if descriptions == "" {
		t.Skip("the fake forges are not checked against the published APIs: run .ci/descriptions DIR, and set AGY_REVIEW_TEST_DESCRIPTIONS=DIR")
	}
	const hub, lab = "/api/v3/repos/a/b", "/api/v4/projects/1/merge_requests/7"
	for _, c := range []struct{ method, path, request, reply, want string }{
		{"GET", hub + "/pulls/7/nothing", "", "{}", "no such endpoint"},
		{"GET", hub + "/pulls?branch=x", "", "[]", "no parameter branch"},
		{"GET", hub + "/pulls/7", "", `{"head":{"commit":"x"}}`, "head.commit is not described"},
		{"POST", hub + "/pulls/7/comments", `{"body":"x","side":"NEW"}`, "{}", "side is NEW"},
		{"POST", hub + "/pulls/7/comments", `{"body":"x"}`, "{}", "lacks commit_id"},
		{"POST", "/api/graphql", `{"query":"{ viewer { nickname } }"}`, "{}", "nickname"},
		{"POST", "/api/graphql", `{"query":"{ viewer { login } }"}`, `{"data":{"viewer":{"login":1}}}`, "login is 1"},
		{"POST", lab + "/discussions", `{"position":{"line":4}}`, "{}", "position.line is not described"},
		{"GET", lab + "/discussions", "", `[{"id":4}]`, "id is 4"},
	} {
		reply := httptest.NewRecorder()
		_, _ = reply.WriteString(c.reply)
		err := checkDescribed(httptest.NewRequest(c.method, c.path, nil), []byte(c.request), reply)
		contains(t, fmt.Sprint(err), c.want)
	}
}
