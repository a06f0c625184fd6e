package forge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

// An Event is what a CI service says of the job.
type Event struct {
	Branch, Base, Head string // of a pull or merge request
	BaseIsFork         bool   // Base is where the branch left its target, and not the target's tip
	Before             string // of a push or a merge queue
	Pushed, Trunk      string // the branch that was pushed, and the default one

	// InFork says that the job runs in another project than the request's target,
	// which is at TargetURL.
	InFork    bool
	TargetURL string
}

// InCI reports whether this is a job of GitHub Actions or GitLab CI.
func InCI() bool { return onGitHub() || os.Getenv("GITLAB_CI") == "true" }

func onGitHub() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

// ReadEvent returns the event of the job that is running.
func ReadEvent() (Event, error) {
	if onGitHub() {
		return gitHubEvent()
	}
	return gitLabEvent(), nil
}

func gitLabEvent() Event {
	tip := os.Getenv("CI_MERGE_REQUEST_TARGET_BRANCH_SHA") // only in merged results pipelines
	return Event{
		InFork:     inFork(),
		TargetURL:  cmp.Or(os.Getenv("CI_MERGE_REQUEST_PROJECT_URL"), "TARGET-PROJECT-URL"),
		Branch:     os.Getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
		Base:       cmp.Or(tip, os.Getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA")),
		BaseIsFork: tip == "",
		Before:     os.Getenv("CI_COMMIT_BEFORE_SHA"),
		Pushed:     os.Getenv("CI_COMMIT_BRANCH"),
		Trunk:      os.Getenv("CI_DEFAULT_BRANCH"),
	}
}

// inFork compares the merge request's project, which is its target, with the job's.
func inFork() bool {
	for _, name := range []string{"PROJECT_ID", "PROJECT_PATH", "PROJECT_URL"} {
		target := os.Getenv("CI_MERGE_REQUEST_" + name)
		own := os.Getenv("CI_" + name)
		if target != "" && own != "" {
			return target != own
		}
	}
	return false
}

func gitHubEvent() (Event, error) {
	type end struct{ Ref, SHA string }
	var payload struct {
		Ref, Before string
		PullRequest struct{ Base, Head end } `json:"pull_request"`
		MergeGroup  struct {
			BaseSHA string `json:"base_sha"`
		} `json:"merge_group"`
		Repository struct {
			DefaultBranch string `json:"default_branch"`
		}
	}
	data, err := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH"))
	if err == nil {
		err = json.Unmarshal(data, &payload)
	}
	if err != nil {
		return Event{}, fmt.Errorf("the GitHub event cannot be read: %w", err)
	}
	return Event{
		Branch: payload.PullRequest.Base.Ref,
		Base:   payload.PullRequest.Base.SHA,
		Head:   payload.PullRequest.Head.SHA,
		Before: cmp.Or(payload.MergeGroup.BaseSHA, payload.Before),
		Pushed: strings.TrimPrefix(cmp.Or(payload.Ref, os.Getenv("GITHUB_REF")), "refs/heads/"),
		Trunk:  payload.Repository.DefaultBranch,
	}, nil
}
