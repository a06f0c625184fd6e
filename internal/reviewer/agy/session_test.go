package agy

import (
	"context"
	"errors"
	"testing"

	"github.com/agy-review/agy-review/internal/fault"
)

type fixed Reply

func (f fixed) Ask(context.Context, string, string) (Reply, error) { return Reply(f), nil }

func TestAConversationOnlyGrows(t *testing.T) {
	t.Parallel()
	const id, other = "0b9f6f0e-5c1d-4c57-9d53-7a1e2b3c4d5e", "11111111-2222-4333-8444-555555555555"
	at := func(context, turns int) Reply { return Reply{Conversation: id, Context: context, Turns: turns} }
	for name, c := range map[string]struct {
		replies []Reply
		want    fault.Code // of the last
	}{
		"grows":                     {[]Reply{at(10, 1), at(20, 2), at(20, 3)}, ""},
		"reports nothing":           {[]Reply{at(10, 1), at(0, 0), at(0, 0)}, ""},
		"shrinks":                   {[]Reply{at(10, 1), at(9, 2)}, fault.ContextLost},
		"shrinks after a silence":   {[]Reply{at(10, 1), at(0, 0), at(9, 3)}, fault.ContextLost},
		"starts again, larger":      {[]Reply{at(10, 1), at(99, 1)}, fault.BadConversation},
		"changes its id":            {[]Reply{at(10, 1), {Conversation: other}}, fault.BadConversation},
		"has no id":                 {[]Reply{{}}, fault.BadConversation},
		"has an id one digit short": {[]Reply{{Conversation: id[1:]}}, fault.BadConversation},
		"has an id in another form": {[]Reply{{Conversation: "{" + id + "}"}}, fault.BadConversation},
	} {
		var talk session
		for i, reply := range c.replies {
			var got, want fault.Code
			talk.ask = fixed(reply).Ask
			if _, err := talk.Send(t.Context(), "a message"); err != nil {
				e := new(fault.Error)
				errors.As(err, &e)
				got = e.Code
			}
			if i == len(c.replies)-1 {
				want = c.want
			}
			if got != want {
				t.Errorf("%s, turn %d: got %q, want %q", name, i+1, got, want)
			}
		}
	}
}
