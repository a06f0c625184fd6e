package proof

import (
	"slices"
	"strings"

	"github.com/agy-review/agy-review/assemble"
	"github.com/agy-review/agy-review/contract"
)

// Extend seals more text for the same conversation, such as the reply to a
// look-up. The text must end with a newline. It comes back with a seal before it,
// one after it, and others between at the plan's spacing. The challenge that is
// returned asks for those seals as well as for all that c does.
func (c Challenge) Extend(text string) (sealed string, next Challenge) {
	// The seals depend on what came before, so that they fit no other conversation.
	var before strings.Builder
	for _, a := range c.asks {
		before.WriteString(a.want)
	}
	if len(c.plan.Prompt.Seals) == 0 {
		before.WriteString(c.plan.Prompt.String())
	}
	spacing := assemble.Spacing{Bytes: c.plan.Limits.SealBytes, After: c.summary.Seals}
	p := assemble.Prompt{Opening: before.String(), Artifact: text}.Sealed(spacing)

	next = c
	next.asks = slices.Clone(c.asks)
	for _, seal := range p.Seals {
		next.summary.Seals++
		next.asks = append(next.asks, ask{contract.Address{Seal: next.summary.Seals}, seal.Value})
	}
	return p.Opening[before.Len():] + p.Artifact, next
}
