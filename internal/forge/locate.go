package forge

import (
	"cmp"
	"encoding/json"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
)

// Connect returns a client for the project that the CI's variables name, or else
// the one at a git remote's URL. It sends nothing.
//
// A remote alone never draws a token to a server: its host must be github.com,
// gitlab.com, or the one that the environment says the token is for.
func Connect(remoteURL string, getenv func(string) string) (Client, error) {
	host, project := splitRemote(remoteURL)
	hubToken := cmp.Or(getenv("GITHUB_TOKEN"), getenv("GH_TOKEN"))
	labToken := getenv("GITLAB_TOKEN")
	labServer := serverURL(cmp.Or(getenv("GITLAB_HOST"), "gitlab.com"))
	hubServer := serverURL(getenv("GH_HOST"))
	switch {
	case getenv("CI_API_V4_URL") != "":
		// A fork's pipeline runs in the fork, and the request is in its target.
		project = cmp.Or(getenv("CI_MERGE_REQUEST_PROJECT_ID"), getenv("CI_PROJECT_ID"), getenv("CI_PROJECT_PATH"), project)
		return newGitLab(getenv("CI_API_V4_URL"), project, labToken)
	case getenv("GITHUB_API_URL") != "" || getenv("GITHUB_REPOSITORY") != "":
		return newGitHub(cmp.Or(getenv("GITHUB_API_URL"), gitHubAPI), cmp.Or(getenv("GITHUB_REPOSITORY"), project), hubToken)
	case host == "":
		return nil, fault.New(fault.NoRequest, "the remote is on no forge").Try("name another with --remote, or %s", selfHosted)
	case host == "github.com" || host == "ssh.github.com":
		return newGitHub(gitHubAPI, project, hubToken)
	case host == hubServer.Hostname():
		// As for gh, the other two variables are github.com's.
		return newGitHub(hubServer.String()+"/api/v3", project, getenv("GH_ENTERPRISE_TOKEN"))
	case host == labServer.Hostname():
		project = strings.TrimPrefix("/"+project, labServer.Path+"/") // GitLab may be served under a path
		return newGitLab(labServer.String()+"/api/v4", strings.TrimPrefix(project, "/"), labToken)
	}
	return nil, fault.New(fault.NoRequest, "no token is known to be for %s", text.Path(host)).Try("%s", selfHosted)
}

const selfHosted = "set GITHUB_API_URL (https://HOST/api/v3) or CI_API_V4_URL (https://HOST/api/v4) to the server that your token is for"

// serverURL reads a host, with or without a scheme. It is empty if that fails.
func serverURL(host string) *url.URL {
	if !strings.Contains(host, "://") {
		host = "https://" + host
	}
	address, err := url.Parse(host)
	if err != nil {
		return new(url.URL)
	}
	address.Host = strings.ToLower(address.Host)
	address.Path = strings.TrimRight(address.Path, "/")
	return address
}

var scpForm = text.Pattern(`^([^/:]+):(.*)$`)

// splitRemote returns the host and the project of a URL in any of git's forms. A
// local path has neither.
func splitRemote(remoteURL string) (host, project string) {
	if !strings.Contains(remoteURL, "://") {
		remoteURL = scpForm().ReplaceAllString(remoteURL, "ssh://$1/$2")
	}
	address, err := url.Parse(remoteURL)
	if err != nil || address.Hostname() == "" {
		return "", ""
	}
	return strings.ToLower(address.Hostname()), strings.TrimSuffix(strings.Trim(address.Path, "/"), ".git")
}

// JobRequest returns the number of the request that this CI job runs for, or 0.
func JobRequest() int {
	if number, err := strconv.Atoi(os.Getenv("CI_MERGE_REQUEST_IID")); err == nil {
		return number
	}
	var event struct {
		PullRequest struct{ Number int } `json:"pull_request"`
	}
	data, _ := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH")) // without it, there is no request
	_ = json.Unmarshal(data, &event)
	return event.PullRequest.Number
}
