package capture

import (
	"context"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
)

// MaxInputBytes is the size of the largest file of facts, decisions or a plan.
const MaxInputBytes = 16 << 20

// FactsTemplate is the file of standing facts that init starts.
const FactsTemplate = `# Standing facts

<!--
Every review of this repository is sent this file, and is told to trust it.
Write only what you have checked, and what a reviewer cannot see in a diff:
the versions you run on, who calls this code, what must always hold.
Until you add a line of your own, this file grounds nothing.
-->
`

// OwnFacts returns facts without the lines of [FactsTemplate], trimmed.
func OwnFacts(facts string) string {
	template := strings.Split(strings.TrimSpace(FactsTemplate), "\n")
	if strings.Contains(facts, template[3]) {
		facts = strings.Join(slices.DeleteFunc(strings.Split(facts, "\n"), func(line string) bool {
			line = strings.TrimSpace(line)
			return line != "" && slices.Contains(template, line)
		}), "\n")
	}
	return text.Trim(facts)
}

// StandingFacts returns the facts in a file that the repository's config names.
func (c *Change) StandingFacts(ctx context.Context, side Side, path string) (Text, error) {
	data, found, err := c.tree(side).ReadFile(ctx, path, MaxInputBytes)
	if err != nil {
		return Text{}, err
	}
	decoded, err := text.Decode(data)
	if err != nil {
		return Text{Found: true}, fault.New(fault.BadInput, "the standing facts in %s: %v", text.Path(path), err).Try("save the file as UTF-8")
	}
	facts, masks := c.Mask(OwnFacts(text.Unix(decoded)))
	return Text{Found: found, Body: facts, Masks: masks}, nil
}
