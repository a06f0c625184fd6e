package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/agy-review/agy-review/internal/fault"
)

type gitLab struct {
	*api
	project string // its id or its path
}

func newGitLab(root, project, token string) (Client, error) {
	if project == "" {
		return nil, fault.New(fault.NoRequest, "the GitLab project is not known").Try("set CI_PROJECT_PATH to GROUP/NAME")
	}
	a, err := newAPI("GitLab", root, token, "set GITLAB_TOKEN to an access token; a job's own CI_JOB_TOKEN cannot comment")
	if err != nil {
		return nil, err
	}
	a.needs = "the token needs the api scope and the Developer role"
	return gitLab{api: a, project: project}, nil
}

func (g gitLab) path(format string, args ...any) string {
	return "/projects/" + url.PathEscape(g.project) + fmt.Sprintf(format, args...)
}

type (
	gitLabRequest struct {
		IID                            int
		URL                            string `json:"web_url"`
		State, Title, Description, SHA string
		Branch                         string         `json:"source_branch"`
		Target                         string         `json:"target_branch"`
		DiffRefs                       gitLabDiffRefs `json:"diff_refs"`
	}
	gitLabDiffRefs struct {
		MergeBase string `json:"base_sha"`
		Base      string `json:"start_sha"`
		Head      string `json:"head_sha"`
	}
	gitLabPosition struct {
		gitLabDiffRefs
		Type    string `json:"position_type"`
		OldPath string `json:"old_path"`
		Path    string `json:"new_path"`
		Old     int    `json:"old_line,omitempty"`
		New     int    `json:"new_line,omitempty"`
	}
	gitLabDiscussion struct {
		ID    string
		Notes []gitLabNote
	}
	gitLabNote struct {
		ID               int64
		Type, Body       string
		Author           gitLabUser
		System, Resolved bool
	}
	gitLabUser struct {
		ID       int64
		Username string
	}
)

func (g gitLab) Numbers(ctx context.Context, branch string) ([]int, error) {
	found, _, err := get[[]gitLabRequest](ctx, g.api, "find the merge request", g.path("/merge_requests?state=opened&source_branch=%s", url.QueryEscape(branch)))
	var numbers []int
	for _, mr := range found {
		numbers = append(numbers, mr.IID)
	}
	return numbers, err
}

func (g gitLab) Request(ctx context.Context, number int) (Request, error) {
	const what = "read the merge request"
	mr, r, err := get[gitLabRequest](ctx, g.api, what, g.path("/merge_requests/%d", number))
	switch {
	case r.status == http.StatusNotFound:
		return Request{}, noSuchRequest(g.project, number)
	case err != nil:
		return Request{}, err
	case mr.SHA == "" || mr.DiffRefs.Head != mr.SHA: // GitLab fills in diff_refs in the background
		return Request{}, g.failed(what, "its diff is not ready yet")
	}
	return Request{
		Number:      number,
		URL:         mr.URL,
		Open:        mr.State == "opened",
		Title:       mr.Title,
		Description: mr.Description,
		Branch:      mr.Branch,
		Target:      mr.Target,
		Head:        mr.SHA,
		Base:        mr.DiffRefs.Base,
		HeadRef:     fmt.Sprintf("refs/merge-requests/%d/head", number),
		mergeBase:   mr.DiffRefs.MergeBase,
	}, nil
}

func (g gitLab) Threads(ctx context.Context, r Request) ([]Thread, error) {
	me, _, err := get[gitLabUser](ctx, g.api, "learn whose the token is", "/user")
	if err != nil {
		return nil, err
	}
	var threads []Thread
	for page := 1; page <= maxPages; page++ {
		path := g.path("/merge_requests/%d/discussions?per_page=%d&page=%d", r.Number, pageSize, page)
		discussions, got, err := get[[]gitLabDiscussion](ctx, g.api, "read the comments", path)
		if err != nil {
			return nil, err
		}
		for _, d := range discussions {
			if t := d.thread(me); len(t.Comments) > 0 {
				threads = append(threads, t)
			}
		}
		// A page may be short and not the last, as notes that the token cannot see are dropped from it.
		if got.header.Get("X-Next-Page") == "" {
			return threads, nil
		}
	}
	return nil, g.tooLong()
}

// thread leaves out GitLab's own notes, such as "changed this line".
func (d gitLabDiscussion) thread(me gitLabUser) Thread {
	t := Thread{ID: d.ID, Resolved: true}
	for _, note := range d.Notes {
		if note.System {
			continue
		}
		t.OnLine = note.Type == "DiffNote"
		t.Resolved = t.Resolved && note.Resolved
		t.Comments = append(t.Comments, Comment{
			ID:     strconv.FormatInt(note.ID, 10),
			Body:   note.Body,
			Author: User{ID: note.Author.ID, Login: note.Author.Username},
			Mine:   note.Author.ID == me.ID,
		})
	}
	return t
}

// CanWrite asks members/all, which knows those who inherit a role from a group too.
func (g gitLab) CanWrite(ctx context.Context, u User) (bool, error) {
	const developer = 30
	type member struct {
		Level      int `json:"access_level"`
		State      string
		Membership string `json:"membership_state"`
	}
	got, r, err := get[member](ctx, g.api, "learn who can write", g.path("/members/all/%d", u.ID))
	if r.status == http.StatusNotFound {
		return false, nil
	}
	return got.Level >= developer && got.State == "active" && got.Membership != "awaiting", err
}

func (g gitLab) Post(ctx context.Context, r Request, body string) error {
	_, err := send(ctx, g.api, "comment", http.MethodPost, g.path("/merge_requests/%d/notes", r.Number), commentBody{Body: body})
	return err
}

func (g gitLab) PostOnLine(ctx context.Context, r Request, at Position, body string) error {
	position := gitLabPosition{
		gitLabDiffRefs: gitLabDiffRefs{MergeBase: r.mergeBase, Base: r.Base, Head: r.Head},
		Type:           "text",
		OldPath:        cmp.Or(at.OldPath, at.Path),
		Path:           at.Path,
		Old:            at.Old,
		New:            at.New,
	}
	comment := struct {
		Body     string         `json:"body"`
		Position gitLabPosition `json:"position"`
	}{Body: body, Position: position}
	status, err := send(ctx, g.api, "comment on a line", http.MethodPost, g.path("/merge_requests/%d/discussions", r.Number), comment)
	if status == http.StatusBadRequest || status == http.StatusUnprocessableEntity {
		return ErrRejectedLine
	}
	return err
}

func (g gitLab) Edit(ctx context.Context, r Request, t Thread, body string) error {
	_, err := send(ctx, g.api, "edit a comment", http.MethodPut, g.path("/merge_requests/%d/notes/%s", r.Number, t.Comments[0].ID), commentBody{Body: body})
	return err
}

func (g gitLab) SetResolved(ctx context.Context, r Request, t Thread, resolved bool) error {
	state := struct {
		Resolved bool `json:"resolved"`
	}{Resolved: resolved}
	_, err := send(ctx, g.api, "resolve or reopen a thread", http.MethodPut, g.path("/merge_requests/%d/discussions/%s", r.Number, url.PathEscape(t.ID)), state)
	return err
}
