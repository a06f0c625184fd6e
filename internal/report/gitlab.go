package report

import (
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/receipt"
)

// GitLab's Code Quality report is an array of issues. Every field is required.
type (
	qualityIssue struct {
		Description string          `json:"description"`
		CheckName   string          `json:"check_name"`
		Fingerprint string          `json:"fingerprint"`
		Severity    string          `json:"severity"`
		Location    qualityLocation `json:"location"`
	}
	qualityLocation struct {
		Path  string       `json:"path"`
		Lines qualityLines `json:"lines"`
	}
	qualityLines struct {
		Begin int `json:"begin"`
	}
)

// codeQuality gives a failure an issue of its own, as an empty report says that all is well.
func codeQuality(r result.Result) []qualityIssue {
	issues := []qualityIssue{}
	if r.Error != nil {
		issues = append(issues, qualityIssue{
			Description: plain(headline(r)),
			CheckName:   "agy-review/" + string(r.Error.Code),
			Fingerprint: receipt.Digest(string(r.Error.Code))[:32],
			Severity:    "blocker",
			Location:    qualityPlace(result.Finding{}, r.Files),
		})
	}
	identities := numbered(r.Findings, identity)
	for i, f := range r.Findings {
		issue := qualityIssue{
			Description: plain(message(f)),
			CheckName:   "agy-review/" + string(f.Severity),
			Fingerprint: identities[i],
			Severity:    "minor",
			Location:    qualityPlace(f, r.Files),
		}
		if f.Severity == result.Blocking {
			issue.Severity = "blocker"
		}
		issues = append(issues, issue)
	}
	return issues
}

func qualityPlace(f result.Finding, files []result.File) qualityLocation {
	f = pinned(f, files)
	return qualityLocation{Path: f.Path, Lines: qualityLines{Begin: f.Line}}
}
