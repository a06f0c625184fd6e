package report

import (
	"net/url"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/version"
)

// SARIF 2.1.0, as far as it is used here.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		ColumnKind  string            `json:"columnKind"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results,omitzero"` // absent, and not empty, if nothing was reviewed
		Properties  struct {
			Verdict contract.Verdict `json:"verdict,omitempty"`
		} `json:"properties,omitzero"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID    result.Severity `json:"id"`
		Short sarifMessage    `json:"shortDescription"`
		Full  sarifMessage    `json:"fullDescription"`
		Help  sarifMessage    `json:"help"`
	}
	sarifInvocation struct {
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications"`
	}
	sarifNotification struct {
		Level   string       `json:"level"`
		Message sarifMessage `json:"message"`
	}
	sarifMessage struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID result.Severity `json:"ruleId"`
		sarifNotification
		Locations    []sarifLocation `json:"locations"`
		Fingerprints struct {
			V1      string `json:"agyReviewFinding/v1"`
			Primary string `json:"primaryLocationLineHash"` // the only one that code scanning reads
		} `json:"partialFingerprints"`
		Properties struct {
			Citation result.Citation `json:"citation"`
		} `json:"properties"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI  string `json:"uri"`
				Base string `json:"uriBaseId,omitempty"`
			} `json:"artifactLocation"`
			Region sarifRegion `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifRegion struct {
		Start       int `json:"startLine"`
		StartColumn int `json:"startColumn"`
		End         int `json:"endLine"`
		EndColumn   int `json:"endColumn"`
	}
)

// sarifEscapes keeps brackets from making a link, and braces a placeholder.
var sarifEscapes = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func sarifText(s string) sarifMessage {
	return sarifMessage{sarifEscapes.Replace(plain(s))}
}

func sarif(r result.Result) sarifLog {
	run := sarifRun{ColumnKind: "unicodeCodePoints"}
	help := sarifMessage{"A model wrote this. Check it against the code, then fix it, or answer it with --decided."}
	run.Tool.Driver = sarifDriver{"agy-review", version.String(), []sarifRule{
		{result.Blocking, sarifMessage{"Blocking finding."}, sarifMessage{"A fault that must be fixed before the change is merged."}, help},
		{result.NonBlocking, sarifMessage{"Non-blocking finding."}, sarifMessage{"A smaller point, which does not stop the change."}, help},
	}}
	run.Properties.Verdict = r.Verdict
	outcome := sarifNotification{"note", sarifText(strings.Join(append([]string{headline(r)}, caveats(r)...), " "))}
	if r.Error != nil {
		outcome.Level = "error"
	}
	run.Invocations = []sarifInvocation{{r.Error == nil, []sarifNotification{outcome}}}
	if r.Status == result.Reviewed || r.Status == result.Empty {
		run.Results = []sarifResult{}
	}
	fingerprints := numbered(r.Findings, fingerprint)
	identities := numbered(r.Findings, identity)
	for i, f := range r.Findings {
		res := sarifResult{RuleID: f.Severity, sarifNotification: sarifNotification{"warning", sarifText(message(f))}}
		if f.Severity == result.Blocking {
			res.Level = "error"
		}
		res.Fingerprints.V1 = fingerprints[i]
		res.Fingerprints.Primary = identities[i]
		res.Properties.Citation = f.Citation
		res.Locations = []sarifLocation{sarifPlace(f, r.Files)}
		run.Results = append(run.Results, res)
	}
	return sarifLog{"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json", "2.1.0", []sarifRun{run}}
}

// sarifPlace gives every finding a place, because code scanning drops a whole
// upload for one result without any.
func sarifPlace(f result.Finding, files []result.File) (at sarifLocation) {
	f = pinned(f, files)
	at.Physical.Artifact.URI = strings.ReplaceAll((&url.URL{Path: f.Path}).EscapedPath(), ":", "%3A")
	if path.IsAbs(f.Path) { // a plan may lie anywhere
		at.Physical.Artifact.URI = "file://" + at.Physical.Artifact.URI
	} else {
		at.Physical.Artifact.Base = "%SRCROOT%"
	}
	at.Physical.Region = sarifRegion{Start: f.Line, StartColumn: 1, End: f.EndLine, EndColumn: 1}
	for _, line := range f.Excerpt {
		if line.Number == f.EndLine {
			at.Physical.Region.EndColumn += utf8.RuneCountInString(line.Text)
		}
	}
	return at
}
