package review

import (
	"fmt"

	"github.com/agy-review/agy-review/internal/converse"
	"github.com/agy-review/agy-review/internal/plan"
)

// watch dumps and reports each turn of a batch, before it is sent.
func watch(batch plan.Batch, turns dump, log *journal) func(converse.Message) (func(), error) {
	sent := 0
	return func(m converse.Message) (func(), error) {
		sent++
		if err := turns.write(batch, sent, m.Text); err != nil {
			return nil, err
		}
		for _, served := range m.Served {
			log.tell("looked up: %s", served)
		}
		label := m.Label
		if batch.Of > 1 {
			label = fmt.Sprintf("batch %d, %s", batch.Index, label)
		}
		return log.progress.Turn(Turn{Label: label, Bytes: len(m.Text)}), nil
	}
}
