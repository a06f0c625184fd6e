// Package chat reviews through a server's HTTP API: chat completions, or Ollama's
// own. Such a server keeps no history, so each request holds the whole
// conversation, and a session's state is its transcript.
//
// No request offers a tool. An answer counts only if the server says that the
// model stopped by itself, and its token counts show no lost input.
package chat

import (
	"context"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/reviewer"
)

// KeyVariable holds the key for an endpoint that the user names.
const KeyVariable = "AGY_REVIEW_API_KEY"

// A Provider is a kind of server.
type Provider struct {
	Name    string
	Address string // where it is unless an endpoint is named, or "" if one must be

	keyVariable string // holds the key for Address, if that needs one
	protocol    protocol
}

// Providers returns every provider.
func Providers() []Provider {
	return []Provider{
		{Name: "openai", protocol: completions{}},
		{Name: "gemini", Address: "https://generativelanguage.googleapis.com/v1beta/openai", keyVariable: "GEMINI_API_KEY", protocol: completions{}},
		{Name: "anthropic", Address: "https://api.anthropic.com/v1", keyVariable: "ANTHROPIC_API_KEY", protocol: completions{}},
		{Name: "openrouter", Address: "https://openrouter.ai/api/v1", keyVariable: "OPENROUTER_API_KEY", protocol: completions{compresses: true}},
		{Name: "ollama", Address: "http://127.0.0.1:11434", protocol: ollama{}},
	}
}

// Keys returns every key that the environment holds for a provider.
func Keys() []string {
	keys := []string{keyIn(KeyVariable)}
	for _, provider := range Providers() {
		keys = append(keys, keyIn(provider.keyVariable))
	}
	return slices.DeleteFunc(keys, func(key string) bool { return key == "" })
}

func keyIn(variable string) string { return strings.TrimSpace(os.Getenv(variable)) }

// Options say how a provider is to be used.
type Options struct {
	Model     string
	Endpoint  string // in place of the provider's own address
	Recalled  bool   // the endpoint is that of a stored conversation, and the settings do not name it
	AllowHTTP bool   // plain HTTP may go beyond loopback
}

// A Reviewer is one model on one server.
type Reviewer struct {
	provider Provider
	options  Options
	address  *url.URL // nil if there is none, which only connecting minds
}

// New returns a reviewer, or says what is wrong with the endpoint. It sends nothing.
func New(provider Provider, options Options) (Reviewer, error) {
	r := Reviewer{provider: provider, options: options}
	endpoint := options.Endpoint
	if endpoint == "" {
		endpoint = provider.Address
	}
	if endpoint == "" {
		return r, nil
	}
	address, err := parseEndpoint(endpoint, options.AllowHTTP)
	if err != nil {
		return r, err
	}
	address.Path = provider.protocol.base(strings.TrimRight(address.Path, "/"))
	r.address = address
	return r, nil
}

// Identity names the model as NAME/MODEL, and the address that answers.
func (r Reviewer) Identity() reviewer.Identity {
	identity := reviewer.Identity{Name: r.provider.Name, Limits: reviewer.Limits{Stateless: true}}
	if r.options.Model != "" {
		identity.Model = r.provider.Name + "/" + r.options.Model
	}
	if r.address != nil {
		identity.Place = r.address.String()
	}
	return identity
}

// Connect checks that there is an address, a model and, where one is needed, a
// key. It sends nothing.
func (r Reviewer) Connect(context.Context) (reviewer.Connection, error) {
	server, err := r.server()
	if err != nil {
		return nil, err
	}
	if r.options.Model == "" {
		return nil, r.errNoModel()
	}
	return connection{server: server, recalled: r.options.Recalled && r.ownEndpoint()}, nil
}

func (r Reviewer) errNoModel() error {
	return fault.New(fault.Usage, "the reviewer %s needs a model", r.provider.Name).
		Try("pass --model; agy-review doctor --reviewer %s lists those on offer", r.provider.Name)
}

// ownEndpoint reports whether the user has named an endpoint. Naming a maker's
// address does not count, as its key is the maker's.
func (r Reviewer) ownEndpoint() bool {
	atMaker := r.provider.keyVariable != "" && r.address.String() == r.provider.Address
	return r.options.Endpoint != "" && !atMaker
}

// server pairs the address with its key. A maker's key goes only to that maker,
// and the one in [KeyVariable] only to an endpoint that the user named.
func (r Reviewer) server() (*server, error) {
	if r.address == nil {
		return nil, fault.New(fault.Usage, "the reviewer %s needs an endpoint", r.provider.Name).
			Try("pass --reviewer %s --endpoint URL, such as https://api.openai.com/v1, or set both in your own config", r.provider.Name)
	}
	variable := r.provider.keyVariable
	if r.ownEndpoint() {
		variable = KeyVariable
	}
	key := keyIn(variable)
	if key == "" && variable != "" && !r.ownEndpoint() {
		return nil, fault.New(fault.SignedOut, "the reviewer %s needs a key", r.provider.Name).Try("set %s", variable)
	}
	if strings.ContainsFunc(key, func(c rune) bool { return c < ' ' || c >= unicode.MaxASCII }) {
		return nil, fault.New(fault.SignedOut, "%s holds a line break or another character that no key has", variable).Try("copy the key again")
	}
	return &server{
		protocol:    r.provider.protocol,
		client:      newClient(r.address),
		address:     r.address,
		model:       r.options.Model,
		key:         key,
		keyVariable: variable,
	}, nil
}

type connection struct {
	server   *server
	recalled bool
}

func (connection) Version() string { return "" }
func (connection) Notes() []string { return nil }
func (c connection) Close()        { c.server.client.CloseIdleConnections() }

func (c connection) Open(from reviewer.State) reviewer.Session {
	return &session{server: c.server, recalled: c.recalled, state: from}
}
