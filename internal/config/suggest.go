package config

import (
	"fmt"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/agy-review/agy-review/internal/text"
)

// headers gives the line that opens each table.
var headers = map[string]string{"gate": "[gate]", "rule": "[[rule]]"}

// splitKey returns the table of a key, which is "" at the top, and its name there.
func splitKey(key string) (table, name string) {
	table, name, _ = strings.Cut(key, ".")
	if name == "" || headers[table] == "" {
		return "", key
	}
	return table, name
}

// suggest names the key that was probably meant by an unknown one.
func suggest(key string) string {
	table, name := splitKey(text.Head(key, 64))
	dmp := diffmatchpatch.New()
	var elsewhere []string
	for _, o := range fileKeys {
		itsTable, itsName := splitKey(o.Key)
		switch {
		case dmp.DiffLevenshtein(dmp.DiffMain(name, itsName, false)) > 2:
		case itsTable == table:
			return fmt.Sprintf("did you mean %s?", itsName)
		case itsTable == "":
			elsewhere = append(elsewhere, fmt.Sprintf("did you mean %s, above %s?", itsName, headers[table]))
		default:
			elsewhere = append(elsewhere, fmt.Sprintf("did you mean %s, under %s?", itsName, headers[itsTable]))
		}
	}
	if len(elsewhere) > 0 {
		return elsewhere[0]
	}
	return "docs/configuration.md lists the keys"
}
