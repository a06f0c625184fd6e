package forge

import (
	"context"
	"encoding/json"
	"net/http"
)

// Only GraphQL knows threads and can resolve them. It also says which comments are
// the token's own, which a workflow's token cannot learn from GET /user.
const (
	pageFields    = `pageInfo { hasNextPage endCursor }`
	commentFields = `fullDatabaseId body viewerDidAuthor author { __typename login }`
	replyPage     = pageFields + ` nodes { state ` + commentFields + ` }`

	conversationQuery = `query Conversation($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    comments(first: 100, after: $after) { ` + pageFields + ` nodes { ` + commentFields + ` } }
  } }
}`
	threadsQuery = `query Threads($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) { ` + pageFields + ` nodes { id isResolved comments(first: 100) { ` + replyPage + ` } } }
  } }
}`
	repliesQuery = `query Replies($thread: ID!, $after: String) {
  node(id: $thread) { ... on PullRequestReviewThread { comments(first: 100, after: $after) { ` + replyPage + ` } } }
}`
	resolveMutation   = `mutation Resolve($thread: ID!) { resolveReviewThread(input: {threadId: $thread}) { thread { id } } }`
	unresolveMutation = `mutation Unresolve($thread: ID!) { unresolveReviewThread(input: {threadId: $thread}) { thread { id } } }`
)

type (
	graphRequest struct {
		Query     string         `json:"query"`
		Variables graphVariables `json:"variables"`
	}
	graphVariables struct {
		Owner  string `json:"owner,omitempty"`
		Name   string `json:"name,omitempty"`
		Number int    `json:"number,omitempty"`
		Thread string `json:"thread,omitempty"`
		After  string `json:"after,omitempty"`
	}
	// graphData has room for the answer to each query.
	graphData struct {
		Repository struct {
			PullRequest struct {
				Comments      graphPage[graphComment]
				ReviewThreads graphPage[graphThread]
			}
		}
		Node graphThread
	}
	graphError       struct{ Type, Message string }
	graphPage[T any] struct {
		Nodes    []T
		PageInfo struct {
			HasNextPage bool
			EndCursor   string
		}
	}
	graphThread struct {
		ID         string
		IsResolved bool
		Comments   graphPage[graphComment]
	}
	graphComment struct {
		FullDatabaseID  json.Number
		Body, State     string
		ViewerDidAuthor bool
		Author          struct {
			Type  string `json:"__typename"`
			Login string
		}
	}
)

func (g gitHub) graph(ctx context.Context, what, query string, variables graphVariables) (graphData, error) {
	body, err := json.Marshal(graphRequest{Query: query, Variables: variables})
	if err != nil {
		return graphData{}, err
	}
	r, err := g.do(ctx, call{what: what, method: http.MethodPost, url: g.graphURL(), body: body, repeatable: true})
	if err != nil {
		return graphData{}, err
	}
	var answer struct {
		Data   *graphData
		Errors []graphError
	}
	err = json.Unmarshal(r.body, &answer)
	switch {
	case len(answer.Errors) > 0 && (answer.Errors[0].Type == "FORBIDDEN" || answer.Errors[0].Type == "INSUFFICIENT_SCOPES"):
		return graphData{}, g.denied(what, answer.Errors[0].Message)
	case len(answer.Errors) > 0:
		return graphData{}, g.failed(what, answer.Errors[0].Message)
	case err != nil || answer.Data == nil:
		return graphData{}, g.unreadable(what)
	}
	return *answer.Data, nil
}

// allPages runs a query until the list that pick takes from its answer has ended.
func allPages[T any](ctx context.Context, g gitHub, query string, variables graphVariables, pick func(graphData) graphPage[T]) ([]T, error) {
	const what = "read the comments"
	var all []T
	for range maxPages {
		data, err := g.graph(ctx, what, query, variables)
		if err != nil {
			return nil, err
		}
		page := pick(data)
		if page.Nodes == nil { // to take this for an empty list would post everything again
			return nil, g.unreadable(what)
		}
		all = append(all, page.Nodes...)
		if !page.PageInfo.HasNextPage {
			return all, nil
		}
		variables.After = page.PageInfo.EndCursor
	}
	return nil, g.tooLong()
}

func (g gitHub) Threads(ctx context.Context, r Request) ([]Thread, error) {
	pull := graphVariables{Owner: g.owner, Name: g.repository, Number: r.Number}
	conversation, err := allPages(ctx, g, conversationQuery, pull, func(d graphData) graphPage[graphComment] { return d.Repository.PullRequest.Comments })
	if err != nil {
		return nil, err
	}
	onLines, err := allPages(ctx, g, threadsQuery, pull, func(d graphData) graphPage[graphThread] { return d.Repository.PullRequest.ReviewThreads })
	if err != nil {
		return nil, err
	}
	var threads []Thread
	for _, c := range conversation {
		threads = append(threads, Thread{Flat: true, Comments: []Comment{c.comment()}})
	}
	for _, t := range onLines {
		comments, err := g.submitted(ctx, t)
		if err != nil {
			return nil, err
		}
		if len(comments) > 0 {
			threads = append(threads, Thread{ID: t.ID, OnLine: true, Resolved: t.IsResolved, Comments: comments})
		}
	}
	return threads, nil
}

// submitted returns all of a thread's comments, but for the drafts of the token's owner.
func (g gitHub) submitted(ctx context.Context, t graphThread) ([]Comment, error) {
	nodes := t.Comments.Nodes
	if t.Comments.PageInfo.HasNextPage {
		rest := graphVariables{Thread: t.ID, After: t.Comments.PageInfo.EndCursor}
		more, err := allPages(ctx, g, repliesQuery, rest, func(d graphData) graphPage[graphComment] { return d.Node.Comments })
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, more...)
	}
	var comments []Comment
	for _, c := range nodes {
		if c.State != "PENDING" {
			comments = append(comments, c.comment())
		}
	}
	return comments, nil
}

func (c graphComment) comment() Comment {
	author := User{Login: c.Author.Login, Bot: c.Author.Type == "Bot"}
	return Comment{ID: c.FullDatabaseID.String(), Body: c.Body, Author: author, Mine: c.ViewerDidAuthor}
}

func (g gitHub) SetResolved(ctx context.Context, _ Request, t Thread, resolved bool) error {
	mutation := unresolveMutation
	if resolved {
		mutation = resolveMutation
	}
	_, err := g.graph(ctx, "resolve or reopen a thread", mutation, graphVariables{Thread: t.ID})
	return err
}
