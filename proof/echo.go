package proof

import (
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

const addressForm = "[*_`]*((?i:seal \\d+|part \\d+,? line \\d+))"

var (
	bullet   = text.Pattern(`^(?:[-*+•]|\d+[.)])\s+`)
	echoLine = text.Pattern("^" + addressForm + "[*_`]*[:：](?:[*_`]+\\s)?(.*)$")
	echoRow  = text.Pattern(`^(?:\|\s*)?` + addressForm + "[*_`:]*\\s*\\|(.*)$")
	// sealLine is a whole seal, as it was sent.
	sealLine = text.Pattern(`^=== (seal \d+): (\S+) ===(?: \(line continues\))?$`)
)

// echoes returns every text that an answer gives, by address.
func echoes(answer string) map[string][]string {
	given := make(map[string][]string)
	for line := range strings.Lines(answer) {
		if address, echo := readEcho(line); address != "" {
			given[address] = append(given[address], echo)
		}
	}
	return given
}

// readEcho returns the address that a line answers, if any, and its text.
func readEcho(line string) (address, echo string) {
	line = bullet().ReplaceAllString(strings.TrimSpace(line), "")
	if head, _, _ := strings.Cut(line, ":"); !strings.HasSuffix(head, "`") {
		line = text.Unticked(line) // the span is around the line, and not the address alone
	}
	if inner := unbolded(line); !strings.Contains(text.Head(inner, len("part 999 line 99:**")), "**") {
		line = inner // likewise
	}
	if m := sealLine().FindStringSubmatch(line); m != nil {
		return m[1], m[2]
	}
	if m := echoLine().FindStringSubmatch(line); m != nil {
		address = m[1]
		echo = m[2]
	} else if m := echoRow().FindStringSubmatch(line); m != nil {
		address = m[1]
		echo = cellText(m[2], strings.HasPrefix(line, "|"))
	}
	address = strings.ToLower(strings.ReplaceAll(address, ",", ""))
	echo = strings.TrimSpace(echo)
	if m := sealLine().FindStringSubmatch(text.Unticked(unbolded(echo))); m != nil && m[1] == address {
		echo = m[2]
	}
	return address, echo
}

// cellText returns the text of a row's last cell, in which a table has "\|" for "|".
func cellText(cell string, bordered bool) string {
	if bordered {
		cell = strings.TrimSuffix(cell, "|")
	}
	return strings.ReplaceAll(cell, `\|`, "|")
}

// unbolded returns the content of s if all of s is in bold.
func unbolded(s string) string {
	if len(s) > len("****") && strings.HasPrefix(s, "**") && strings.HasSuffix(s, "**") {
		return strings.TrimSpace(s[len("**") : len(s)-len("**")])
	}
	return s
}

func matches(echo, want string) bool {
	return echo == want || text.Unticked(unbolded(echo)) == want
}
