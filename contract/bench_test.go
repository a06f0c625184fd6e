package contract_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/contract"
)

// Each benchmark runs on an answer, and on one that is ten times as long.
var sizes = []int{2000, 20_000}

func benchParse(b *testing.B, name, answer string) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			if _, err := contract.Parse(answer, contract.Shape{}); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func benchRestated(b *testing.B, name, first, second string) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			if _, err := contract.ParseRestated(first, second, contract.Shape{}); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for _, shape := range []struct{ name, first, line string }{
		{"one finding", "1. a.go:3 leaks\n", "   and it goes on, line after line\n"},
		{"many findings", "", "1. a.go:3 leaks\n\n"},
		{"nested", "", "- "},
		{"table", "| Place | Fault |\n|---|---|\n", "| a.go:3 | leaks |\n"},
		{"titles", "", "### A leak\na.go:3 opens it.\n"},
	} {
		for _, lines := range sizes {
			answer := review("REWORK", shape.first+strings.Repeat(shape.line, lines), "none")
			benchParse(b, fmt.Sprint(shape.name, "/", lines), answer)
		}
	}
}

func BenchmarkParseLongFirstFinding(b *testing.B) {
	for _, lines := range sizes {
		findings := "1. a.go:3 leaks\n" + strings.Repeat("   and it goes on\n", lines) + strings.Repeat("1. a.go:3 leaks\n", lines)
		answer := review("REWORK", findings, "none")
		benchParse(b, fmt.Sprint(lines), answer)
	}
}

// A model that loops writes the same paragraph again and again.
func BenchmarkParseRestatedLoop(b *testing.B) {
	for _, lines := range sizes {
		findings := strings.Repeat("1. The file is left open.\n", lines)
		first := review("REWORK", "\n"+strings.Repeat("Let me look at it again.\n\n", lines)+findings, "none")
		second := review("REWORK", "1. It needs another look.\n"+findings, "none")
		benchRestated(b, fmt.Sprint(lines), first, second)
	}
}

// In these first answers, a line that grows with the answer stands above every finding.
func BenchmarkParseRestated(b *testing.B) {
	for _, shape := range []struct{ name, above, finding string }{
		{"heading", "## Notes%s\n", "1. a.go:3 leaks\n"},
		{"headings", "## Notes%s\n", "### A leak\na.go:3 opens it.\n"},
		{"lead-in", "### Blocking\nSome problems%s:\n", "### A leak\na.go:3 opens it.\n"},
	} {
		for _, lines := range sizes {
			first := clean + fmt.Sprintf(shape.above, strings.Repeat(" and more", lines)) + strings.Repeat(shape.finding, lines)
			second := review("REWORK", strings.Repeat("1. a.go:3 leaks\n", lines), "none")
			benchRestated(b, fmt.Sprint(shape.name, "/", lines), first, second)
		}
	}
}
