package forge

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
)

const gitHubAPI = "https://api.github.com"

// gitHub uses the REST API, and GraphQL for what only that has: see github_threads.go.
type gitHub struct {
	*api
	owner, repository string
}

var gitHubProject = text.Pattern(`^([\w.-]+)/([\w.-]+)$`)

func newGitHub(root, project, token string) (Client, error) {
	names := gitHubProject().FindStringSubmatch(project)
	if names == nil {
		return nil, fault.New(fault.NoRequest, "%q is not a GitHub repository", project).Try("set GITHUB_REPOSITORY to OWNER/NAME")
	}
	a, err := newAPI("GitHub", root, token, "set GITHUB_TOKEN or GH_TOKEN; for the server in GH_HOST, set GH_ENTERPRISE_TOKEN")
	if err != nil {
		return nil, err
	}
	a.header.Set("Accept", "application/vnd.github+json")
	a.header.Set("X-GitHub-Api-Version", "2022-11-28")
	a.needs = "the token needs pull-requests: write, and contents: write to resolve threads; in a fork's pull request it is read-only"
	return gitHub{api: a, owner: names[1], repository: names[2]}, nil
}

func (g gitHub) path(format string, args ...any) string {
	return "/repos/" + g.owner + "/" + g.repository + fmt.Sprintf(format, args...)
}

type gitHubPull struct {
	Number             int
	URL                string `json:"html_url"`
	State, Title, Body string
	Head, Base         struct{ Ref, SHA string }
}

func (g gitHub) Numbers(ctx context.Context, branch string) ([]int, error) {
	pulls, _, err := get[[]gitHubPull](ctx, g.api, "find the pull request", g.path("/pulls?state=open&head=%s", url.QueryEscape(g.owner+":"+branch)))
	var numbers []int
	for _, pull := range pulls {
		numbers = append(numbers, pull.Number)
	}
	return numbers, err
}

func (g gitHub) Request(ctx context.Context, number int) (Request, error) {
	const what = "read the pull request"
	pull, r, err := get[gitHubPull](ctx, g.api, what, g.path("/pulls/%d", number))
	switch {
	case r.status == http.StatusNotFound:
		return Request{}, noSuchRequest(g.owner+"/"+g.repository, number)
	case err != nil:
		return Request{}, err
	case pull.Head.SHA == "":
		return Request{}, g.unreadable(what)
	}
	return Request{
		Number:      number,
		URL:         pull.URL,
		Open:        pull.State == "open",
		Title:       pull.Title,
		Description: pull.Body,
		Branch:      pull.Head.Ref,
		Target:      pull.Base.Ref,
		Head:        pull.Head.SHA,
		Base:        pull.Base.SHA,
		HeadRef:     fmt.Sprintf("refs/pull/%d/head", number),
	}, nil
}

// CanWrite asks for the permission itself. A comment's author_association will not
// do: a MEMBER or a COLLABORATOR may only be able to read.
func (g gitHub) CanWrite(ctx context.Context, u User) (bool, error) {
	if u.Login == "" || u.Bot {
		return false, nil
	}
	type access struct{ Permission string } // "maintain" comes as "write", and "triage" as "read"
	got, r, err := get[access](ctx, g.api, "learn who can write", g.path("/collaborators/%s/permission", url.PathEscape(u.Login)))
	if r.status == http.StatusNotFound {
		return false, nil
	}
	return got.Permission == "write" || got.Permission == "admin", err
}

// commentBody is a comment to be written, on either forge.
type commentBody struct {
	Body string `json:"body"`
}

func (g gitHub) Post(ctx context.Context, r Request, body string) error {
	_, err := send(ctx, g.api, "comment", http.MethodPost, g.path("/issues/%d/comments", r.Number), commentBody{Body: body})
	return err
}

func (g gitHub) PostOnLine(ctx context.Context, r Request, at Position, body string) error {
	comment := struct {
		Body   string `json:"body"`
		Commit string `json:"commit_id"`
		Path   string `json:"path"`
		Line   int    `json:"line"`
		Side   string `json:"side"`
	}{Body: body, Commit: r.Head, Path: at.Path, Line: at.New, Side: "RIGHT"}
	if at.New == 0 {
		comment.Line = at.Old
		comment.Side = "LEFT"
	}
	status, err := send(ctx, g.api, "comment on a line", http.MethodPost, g.path("/pulls/%d/comments", r.Number), comment)
	if status == http.StatusUnprocessableEntity {
		return ErrRejectedLine
	}
	return err
}

func (g gitHub) Edit(ctx context.Context, _ Request, t Thread, body string) error {
	kind := "issues"
	if t.OnLine {
		kind = "pulls"
	}
	_, err := send(ctx, g.api, "edit a comment", http.MethodPatch, g.path("/%s/comments/%s", kind, url.PathEscape(t.Comments[0].ID)), commentBody{Body: body})
	return err
}

// graphURL is /api/graphql beside a server's /api/v3, and else /graphql below the root.
func (g gitHub) graphURL() string { return strings.TrimSuffix(g.root, "/v3") + "/graphql" }
