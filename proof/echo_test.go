package proof_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func TestEchoesInOtherForms(t *testing.T) {
	const code = "if a || b { x = **p }"
	c, right := fed(t, code+" // long enough")
	echo := regexp.MustCompile(`(?m)^(seal \d+|part \d+ line \d+): (.*)$`)
	seal := regexp.MustCompile(`(?m)^(seal \d+): (.*)$`)
	var answers []string
	for _, form := range []string{
		"| $1 | $2 |", "|$1|$2|", "$1 | $2", "| `$1` | `$2` |", "| **$1** | **$2** |",
		"$1: **$2**", "**$1: $2**", "- **$1:** **$2**", "**$1**: **`$2`**", "$1：$2",
	} {
		answers = append(answers, echo.ReplaceAllString(right, form))
	}
	answers = append(answers, strings.ReplaceAll(answers[0], "a || b", `a \|\| b`))
	for _, form := range []string{"=== $1: $2 ===", "$1: === $1: $2 ===", "- `=== $1: $2 ===`", "| $1 | `=== $1: $2 ===` |"} {
		answers = append(answers, seal.ReplaceAllString(right, form))
	}
	value := seal.FindStringSubmatch(right)[2]
	for _, answer := range answers {
		if _, err := c.Check(answer); err != nil {
			t.Errorf("%v in:\n%s", err, answer)
		}
		for from, to := range map[string]string{value: value[1:], "**p": "p", "x = ": "x  = "} {
			if _, err := c.Check(strings.ReplaceAll(answer, from, to)); err == nil {
				t.Errorf("%q was accepted for %q in:\n%s", to, from, answer)
			}
		}
	}
	for _, form := range []string{"seal 1: === seal 2: %s ===", "| seal 1 | %s | 0000000000 |", "seal 1: %s\n=== seal 1: 0000000000 ==="} {
		wrong := strings.Replace(right, "seal 1: "+value, fmt.Sprintf(form, value), 1)
		if _, err := c.Check(wrong); err == nil {
			t.Errorf("%q was accepted", form)
		}
	}
}
