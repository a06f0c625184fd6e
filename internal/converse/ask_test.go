package converse

import (
	"strings"
	"testing"
)

func TestWithoutToken(t *testing.T) {
	t.Parallel()
	const token = "K7Q2M4ZX5ABC"
	for answer, want := range map[string]string{ // "" is a refusal
		"token: %\nYes.":             "Yes.",
		"**Token:** `%`\r\n\r\nYes.": "Yes.",
		"```text\ntoken: %\n```\nNo": "No",
		"token: %. **Yes**, `a`.":    "**Yes**, `a`.",
		"token: % `a` is nil.":       "`a` is nil.",
		"It is nil. token: %":        "It is nil.",
		"%\nA token: is a word.":     "A token: is a word.",
		"token: %\n":                 "",
		"token: AAAAAAAAAAAA\nYes.":  "",
	} {
		if got, err := withoutToken(strings.ReplaceAll(answer, "%", token), token); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v; want %q", answer, got, err, want)
		}
	}
}
