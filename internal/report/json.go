package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"

	"github.com/agy-review/agy-review/internal/text"
)

// WriteJSON writes one indented object. Beyond what JSON demands, it escapes
// what a terminal or a CI log would act on; a JSON reader sees the same value.
func WriteJSON[T any](w io.Writer, value T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	var out bytes.Buffer
	for i, r := range string(data) {
		if text.Hidden(r) || r == '[' && opensCommand(data[:i]) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	out.WriteByte('\n')
	_, err = out.WriteTo(w)
	return err
}

// opensCommand reports whether a "[" after some text would open a CI runner's
// command, such as "##[group]", "##vso[task]" or "##teamcity[message]".
func opensCommand(before []byte) bool {
	return bytes.HasSuffix(bytes.TrimRightFunc(before, unicode.IsLetter), []byte("##"))
}
