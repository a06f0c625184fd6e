package coverage_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/coverage"
	"github.com/agy-review/agy-review/internal/ledger"
	"github.com/agy-review/agy-review/internal/sign"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/proof"
	"github.com/agy-review/agy-review/receipt"
)

// A change gives each file its new content. Each word of that is one hunk.
type change map[string]string

func version(content string) receipt.Version { return receipt.Version{Mode: "100644", Blob: content} }

func (c change) Versions(_ context.Context, path string) (before, after receipt.Version, err error) {
	if content, changed := c[path]; changed {
		return version("base"), version(content), nil
	}
	return version("base"), version("base"), nil
}

func (change) Key(context.Context, receipt.Version, receipt.Version) (string, error) { return "", nil }

func (change) Hunks(_ context.Context, _, after receipt.Version) (hunks []capture.Hunk, err error) {
	for _, word := range strings.Fields(after.Blob) {
		hunks = append(hunks, capture.Hunk{Digest: word})
	}
	return hunks, nil
}

func (c change) Digest(context.Context) (string, error) { return fmt.Sprint(map[string]string(c)), nil }

func (c change) entry(path string) receipt.File {
	return receipt.File{Path: path, Old: version("base"), New: version(c[path])}
}

// reviewed returns the nth review, of a whole change.
func (c change) reviewed(n int, verdict contract.Verdict, book ledger.Ledger) store.Stored {
	r := store.Stored{Data: fmt.Append(nil, n), Receipt: receipt.Receipt{
		ID: fmt.Sprint(n), Time: time.Unix(int64(n), 0), Mode: contract.Code, Verdict: verdict, Grounded: true, Model: "good", Delivery: proof.Summary{Mode: proof.Inline},
	}}
	for _, path := range slices.Sorted(maps.Keys(c)) {
		r.Files = append(r.Files, c.entry(path))
	}
	if book.Matters() {
		book.Tree = fmt.Sprint(c)
		book.Change, _ = c.Digest(context.Background())
		r.Ledger, r.Findings, _ = ledger.Write(book, ledger.Findings{})
		r.Digests.Answer = receipt.Digest(string(r.Ledger))
	}
	return r
}

func (c change) assess(t *testing.T, policy coverage.Policy, receipts ...store.Stored) coverage.Report {
	t.Helper()
	var files capture.Files
	for _, path := range slices.Sorted(maps.Keys(c)) {
		files = append(files, capture.File{Path: path, Old: version("base"), New: version(c[path])})
	}
	report, err := coverage.Assess(t.Context(), coverage.Case{
		Files: files, Tree: fmt.Sprint(c), Trees: c, Policy: policy, Receipts: receipts, Now: time.Unix(100, 0),
		Shown: func(coverage.Finding) bool { return true },
	})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func failing(report coverage.Report) string {
	var all []string
	for _, f := range report.Failing() {
		all = append(all, f.Path+" "+string(f.State))
	}
	return strings.Join(all, ", ")
}

var (
	first  = change{"a": "bug other", "b": "fine"}
	rework = first.reviewed(1, contract.Rework, ledger.Ledger{Blockers: []ledger.Blocker{{ID: "x", File: first.entry("a"), Hunk: "bug"}}})
)

func closing(status contract.Status, held bool) ledger.Ledger {
	return ledger.Ledger{Closed: []ledger.Closing{{ID: "x", Of: []string{"1"}, Seen: []string{receipt.Digest("1")}, Status: status, Held: held}}}
}

func TestBlockersVetoAndClose(t *testing.T) {
	edited := change{"a": "bug edited", "b": "fine"}
	mended := change{"a": "mended other", "b": "fine"}
	guarded := change{"a": "bug other", "b": "fine guard"}
	ledgerless := rework
	ledgerless.Ledger = nil
	for name, c := range map[string]struct {
		now      change
		receipts []store.Stored
		want     string
	}{
		"as reviewed":          {first, []store.Stored{rework}, "a vetoed, b vetoed"},
		"asked again":          {first, []store.Stored{rework, first.reviewed(2, contract.Ship, ledger.Ledger{})}, "a vetoed"},
		"another hunk edited":  {edited, []store.Stored{rework, edited.reviewed(2, contract.Ship, ledger.Ledger{})}, "a vetoed"},
		"the same, no ledger":  {edited, []store.Stored{ledgerless, edited.reviewed(2, contract.Ship, ledger.Ledger{})}, ""},
		"mended, not reviewed": {mended, []store.Stored{rework}, "a changed-since-review, b never-reviewed"},
		"mended, not closed":   {mended, []store.Stored{rework, change{"a": mended["a"]}.reviewed(2, contract.Ship, ledger.Ledger{})}, "b never-reviewed"},
		"mended and closed":    {mended, []store.Stored{rework, change{"a": mended["a"]}.reviewed(2, contract.Ship, closing(contract.Fixed, false))}, ""},
		"the fix taken back":   {first, []store.Stored{rework, mended.reviewed(2, contract.Ship, closing(contract.Fixed, false))}, "a vetoed"},
		"answered":             {first, []store.Stored{rework, change{"a": first["a"]}.reviewed(2, contract.Ship, closing(contract.Answered, true))}, ""},
		"fixed elsewhere":      {guarded, []store.Stored{rework, guarded.reviewed(2, contract.Ship, closing(contract.Fixed, true))}, ""},
		"that fix taken back": {
			edited, []store.Stored{rework, guarded.reviewed(2, contract.Ship, closing(contract.Fixed, true)), edited.reviewed(3, contract.Ship, ledger.Ledger{})}, "a vetoed",
		},
	} {
		if got := failing(c.now.assess(t, coverage.Policy{}, c.receipts...)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
	if got := mended.assess(t, coverage.Policy{}, rework).Uncovered; !slices.Equal(got, []string{"a"}) {
		t.Errorf("once its blocker is closed, %q would be uncovered", got)
	}
}

func TestThePolicyHoldsForWhatCloses(t *testing.T) {
	signed := func(r store.Stored) store.Stored {
		r.Signature = []byte("good")
		return r
	}
	policy := coverage.Policy{Verify: func(_ context.Context, _, signature []byte) (sign.Verification, error) {
		if string(signature) != "good" {
			return sign.Verification{Refusal: "a stranger signed it"}, nil
		}
		return sign.Verification{Signer: "someone"}, nil
	}}
	policy.AllowedModels = []string{"good"}
	answer := first.reviewed(2, contract.Ship, closing(contract.Answered, true))
	if got := failing(first.assess(t, policy, rework, signed(answer))); got != "" {
		t.Errorf("an accepted answer leaves %q", got)
	}
	for name, spoil := range map[string]func(*store.Stored){
		"unsigned":       func(r *store.Stored) { r.Signature = nil },
		"a stranger's":   func(r *store.Stored) { r.Signature = []byte("bad") },
		"another model":  func(r *store.Stored) { r.Model = "bad" },
		"ungrounded":     func(r *store.Stored) { r.Grounded = false },
		"ledger altered": func(r *store.Stored) { r.Ledger = append(slices.Clone(r.Ledger), ' ') },
	} {
		spoilt := signed(answer)
		spoil(&spoilt)
		if got := failing(first.assess(t, policy, rework, spoilt)); !strings.Contains(got, "a vetoed") {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func (change) Commits(context.Context) ([]string, error) { return nil, nil }
