package report

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/result"
)

func reviewOf(findings ...result.Finding) result.Result {
	r := result.New(result.Reviewed)
	r.Verdict, r.Reason, r.Findings, r.Files = contract.Rework, "It is wrong.", findings, []result.File{{Path: "first.go"}}
	return r
}

func at(path string, line int, code, words string) result.Finding {
	return result.Finding{
		Severity: result.Blocking, Text: words, Path: path, Line: line, EndLine: line, Citation: result.InChange,
		Excerpt: []result.Line{{Number: line, Text: code}},
	}
}

func rendered(t *testing.T, r result.Result, f Format, s Style) string {
	t.Helper()
	var b strings.Builder
	if err := Write(&b, r, f, s); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestText(t *testing.T) {
	t.Parallel()
	r := reviewOf(at("a.go", 4, "\treturn 2", "It returns the wrong value, 漢字漢字漢字漢字 and ::error:: too"))
	want := `REWORK
It is wrong.

Blocking
  1. It returns the wrong
     value,
     漢字漢字漢字漢字 and
     : :error:: too
     a.go:4
         4 │     return 2

Non-blocking
  none

Questions
  none
`
	if got := rendered(t, r, Text, Style{Width: 27}); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	if got := rendered(t, r, Text, Style{Colour: true}); !strings.HasPrefix(got, "\x1b[1;31mREWORK\x1b[0m\n") {
		t.Errorf("no colour in %q", got)
	}
}

func TestAnnotations(t *testing.T) {
	t.Parallel()
	r := reviewOf(at("a,b:c%\n.go", 4, "", "100%\n::error::x ##[group]"),
		result.Finding{Severity: result.NonBlocking, Text: "gone", Path: "ghost.go", Line: 3, EndLine: 3, Citation: result.Invalid})
	want := "::error title=agy-review (blocking),file=a%2Cb%3Ac%25%0A.go,line=4,endLine=4::100%25%0A: :error::x ## [group]\n" +
		"::warning title=agy-review (non-blocking)::gone%0A(invalid citation: ghost.go:3 was not found)\n" +
		"::notice title=agy-review::REWORK: It is wrong.\n"
	if got := rendered(t, r, GitHub, Style{}); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestAnnotationsStayWithinGitHubsLimit(t *testing.T) {
	t.Parallel()
	var findings []result.Finding
	for i := range 25 {
		f := at("a.go", i+1, "", fmt.Sprintf("point %d.\n::error::x", i))
		if i >= 13 {
			f.Severity = result.NonBlocking
		}
		findings = append(findings, f)
	}
	r := reviewOf(findings...)
	log := "\n" + rendered(t, r, GitHub, Style{})
	if strings.Count(log, "\n::error") != 10 || strings.Count(log, "\n::warning") != 10 || !strings.Contains(log, "5 more findings") {
		t.Errorf("got %s", log)
	}
	for i := range findings {
		if words := fmt.Sprintf("point %d.", i); !strings.Contains(log, words) || !strings.Contains(Summary(r), words) {
			t.Errorf("%s is lost", words)
		}
	}
	r.Error = fault.New(fault.ProofFailed, "batch 2 failed")
	if log := "\n" + rendered(t, r, GitHub, Style{}); strings.Count(log, "\n::error") != 10 {
		t.Errorf("no room is left for the failure: %s", log)
	}
	long := Summary(reviewOf(at("a.go", 1, "", strings.Repeat("a line of words\n", 70_000))))
	if len(long) > 1<<20 || !strings.Contains(long, "cut short") {
		t.Errorf("a summary of %d bytes", len(long))
	}
}

func TestCodeQuality(t *testing.T) {
	t.Parallel()
	named := at("dir/a.go", 4, "return 2", "wrong")
	named.ID = "0123456789ab"
	nit := result.Finding{Severity: result.NonBlocking, ID: "ba9876543210", Text: "vague", Citation: result.None}
	want := `[{"description":"wrong","check_name":"agy-review/blocking","fingerprint":"0123456789ab:1","severity":"blocker","location":{"path":"dir/a.go","lines":{"begin":4}}},` +
		`{"description":"vague","check_name":"agy-review/non-blocking","fingerprint":"ba9876543210:1","severity":"minor","location":{"path":"first.go","lines":{"begin":1}}}]`
	if got := strings.Join(strings.Fields(rendered(t, reviewOf(named, nit), GitLab, Style{})), ""); got != want {
		t.Errorf("got %s", got)
	}
	if got := rendered(t, reviewOf(), GitLab, Style{}); got != "[]\n" {
		t.Errorf("got %q for no findings", got)
	}
}

func TestSARIFHasWhatCodeScanningRequires(t *testing.T) {
	t.Parallel()
	named := at("a.go", 4, "é := 2", "wrong")
	named.ID = "0123456789ab"
	r := reviewOf(named, result.Finding{Severity: result.Blocking, Text: "nowhere"})
	r.Files = nil
	results := sarif(r).Runs[0].Results
	if got := results[0].Fingerprints.Primary; got != "0123456789ab:1" || results[1].Fingerprints.Primary == "" {
		t.Errorf("got %+v", results)
	}
	for i, want := range []sarifRegion{{Start: 4, StartColumn: 1, End: 4, EndColumn: 7}, {Start: 1, StartColumn: 1, End: 1, EndColumn: 1}} {
		if got := results[i].Locations[0].Physical.Region; got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestJSONEscapesChangeNoValue(t *testing.T) {
	t.Parallel()
	r := reviewOf(at("a.go", 1, "x", "\x1b \u009b \u202e \x7f ##[error] ##vso[task] é"))
	printed := rendered(t, r, JSON, Style{})
	var back result.Result
	if err := json.Unmarshal([]byte(printed), &back); err != nil || !reflect.DeepEqual(back, r) {
		t.Errorf("got %+v, %v", back, err)
	}
	if strings.ContainsAny(printed, "\x1b\u009b\u202e\x7f") || strings.Contains(printed, "#[") || strings.Contains(printed, "vso[") {
		t.Errorf("something active in %q", printed)
	}
}

func TestFingerprints(t *testing.T) {
	t.Parallel()
	prints := func(findings ...result.Finding) (all []string) {
		for _, r := range sarif(reviewOf(findings...)).Runs[0].Results {
			all = append(all, r.Fingerprints.V1)
		}
		return all
	}
	first := at("a.go", 4, "return 2", "wrong")
	if a, b := prints(first), prints(at("a.go", 40, "\treturn  2", "in other words")); !slices.Equal(a, b) {
		t.Errorf("a moved and reworded finding went from %v to %v", a, b)
	}
	all := prints(first, first, at("b.go", 4, "return 2", "wrong"), at("a.go", 4, "return 3", "wrong"))
	if len(slices.Compact(slices.Sorted(slices.Values(all)))) != len(all) {
		t.Errorf("findings share a fingerprint: %v", all)
	}
}

func TestSARIFPlacesAndText(t *testing.T) {
	t.Parallel()
	results := sarif(reviewOf(at("c:a b#.go", 4, "", `[x](1) {0} \`), result.Finding{Citation: result.None}, at("/plans/p.md", 2, "", ""))).Runs[0].Results
	for i, want := range []string{"%SRCROOT% c%3Aa%20b%23.go", "%SRCROOT% first.go", " file:///plans/p.md"} {
		if a := results[i].Locations[0].Physical.Artifact; a.Base+" "+a.URI != want {
			t.Errorf("got %+v, want %s", a, want)
		}
	}
	if got, want := results[0].Message.Text, `\[x\](1) {{0}} \\`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// No format may make a failure look like a review that found nothing.
func TestFailure(t *testing.T) {
	t.Parallel()
	r := result.Failure(fault.New(fault.ProofFailed, "seal 2 is absent").Try("again"))
	for _, f := range Formats() {
		got := rendered(t, r, Format(f), Style{})
		if forPeople := Format(f) == Text || Format(f) == Markdown; forPeople != (got == "") || !forPeople && !strings.Contains(got, "proof-failed") {
			t.Errorf("%s: got %q", f, got)
		}
	}
	if run := sarif(r).Runs[0]; run.Results != nil || run.Invocations[0].Successful {
		t.Errorf("got %+v", run)
	}
}
