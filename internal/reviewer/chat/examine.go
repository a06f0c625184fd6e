package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/reviewer"
)

// Examine checks the address and the key by asking for the list of models.
func (r Reviewer) Examine(ctx context.Context) []reviewer.Check {
	s, err := r.server()
	if err != nil {
		return []reviewer.Check{{Name: "reviewer", Err: err}}
	}
	defer s.client.CloseIdleConnections()
	key := "no key"
	if s.key != "" {
		key = "the key in " + s.keyVariable
	}
	checks := []reviewer.Check{{Name: "reviewer", Detail: fmt.Sprintf("%s at %s, with %s", r.provider.Name, s.address, key)}}

	s.noRetry = true // a fault is to be reported, not waited out
	models, err := s.protocol.models(ctx, s)
	var refused *refusal
	listing := reviewer.Check{Name: "models", Detail: s.list(models)}
	switch {
	case errors.As(err, &refused) && refused.kind() == notFound:
		listing.Note = true
		listing.Detail = "the server lists none"
		listing.Fix = "check --endpoint, or try it with agy-review doctor --live"
	case err != nil:
		return append(checks, reviewer.Check{Name: "models", Err: s.explain(err, 0)})
	}
	return append(checks, listing, r.checkModel(models))
}

func (s *server) list(models []string) string {
	const most = 30
	list := strings.Join(models[:min(len(models), most)], ", ")
	if len(models) > most {
		return fmt.Sprintf("%s and %d more", s.quote(list), len(models)-most)
	}
	return cmp.Or(s.quote(list), "none listed")
}

func (r Reviewer) checkModel(models []string) reviewer.Check {
	want := r.options.Model
	listed := slices.ContainsFunc(models, func(id string) bool {
		return id == want || id == "models/"+want || id == want+":latest"
	})
	_, listIsWhole := r.provider.protocol.(ollama)
	check := reviewer.Check{Name: "model", Detail: r.Identity().Model}
	switch {
	case want == "":
		check.Err = fault.New(fault.Usage, "none is set, and the reviewer %s needs one", r.provider.Name).Try("pass --model, with one of those above")
	case !listed && listIsWhole:
		check.Err = fault.New(fault.BadModel, "Ollama does not have %s", want).Try("fetch it with ollama pull, or choose one of those above")
	case !listed && len(models) > 0:
		check.Note = true
		check.Detail = want + " is not listed; the server may refuse it, or answer with another model under that name"
		check.Fix = "choose one of those above"
	}
	return check
}

// DefaultModel returns the server's model if it has only one. Among several, the
// first is no likelier than another to be fit for a review.
func (r Reviewer) DefaultModel(ctx context.Context) string {
	s, err := r.server()
	if err != nil {
		return ""
	}
	defer s.client.CloseIdleConnections()
	s.noRetry = true
	models, err := s.protocol.models(ctx, s)
	if err != nil || len(models) != 1 || s.quote(models[0]) != models[0] {
		return ""
	}
	return models[0]
}
