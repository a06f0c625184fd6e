package history

import (
	"bytes"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/ledger"
	"github.com/agy-review/agy-review/internal/report"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/receipt"
)

func TestAFetchedReworkNeverLooksClean(t *testing.T) {
	t.Parallel()
	finding := result.Finding{ID: "0123456789ab", Severity: result.Blocking, Text: "It leaks.", Path: "a.go", Line: 4, EndLine: 4, Citation: result.InChange}
	book, words, err := ledger.Write(
		ledger.Ledger{Blockers: []ledger.Blocker{{ID: finding.ID, File: receipt.File{Path: "a.go"}, Line: 4}}},
		ledger.Findings{Findings: []result.Finding{finding}},
	)
	if err != nil {
		t.Fatal(err)
	}
	rework := receipt.Receipt{ID: "r", Verdict: contract.Rework, Digests: receipt.Digests{Answer: receipt.Digest(string(book))}}
	for name, c := range map[string]struct {
		book, words  []byte
		want, reason string
	}{
		"shared":           {book: book, words: words, want: "It leaks."},
		"receipt alone":    {want: "unavailable", reason: "Only the receipt"},
		"not shared":       {book: book, want: "unavailable", reason: "Only the receipt"},
		"altered findings": {book: book, words: bytes.Replace(words, []byte("leaks"), []byte("works"), 1), want: "unavailable", reason: "r.json.findings was refused"},
		"altered ledger":   {book: append(bytes.Clone(book), ' '), words: words, want: "unavailable", reason: "r.json.ledger was refused"},
	} {
		stored := store.Stored{Receipt: rework, Ledger: c.book, Findings: c.words}
		res := withFindings(FromReceipt(stored), stored)
		if len(res.Findings) != 1 || res.Findings[0].Severity != result.Blocking || !strings.Contains(res.Reason, c.reason) {
			t.Errorf("%s: got %+v", name, res)
		}
		for _, format := range report.Formats() {
			var b strings.Builder
			if err := report.Write(&b, res, report.Format(format), report.Style{}); err != nil {
				t.Fatal(err)
			}
			got := b.String()
			saysNone := res.FindingsUnavailable && strings.Contains(got, "none\n")
			if !strings.Contains(got, c.want) || strings.Contains(got, "works") || saysNone {
				t.Errorf("%s as %s: got %s", name, format, got)
			}
		}
	}
}
