//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

func (f *fakeForge) gitHubRoutes() *http.ServeMux {
	const repo = " /api/v3/repos/acme/widgets"
	pull := func() object {
		return object{
			"number": 7, "html_url": f.url + "/acme/widgets/pull/7", "state": "open", "title": "Make it faster", "body": f.description,
			"head": object{"ref": "topic", "sha": f.commitOf("rev-parse", "topic")},
			"base": object{"ref": "main", "sha": f.commitOf("rev-parse", "main")},
		}
	}
	conversation := f.selected(func(t *forgeThread) bool { return t.place == "" })
	onLines := f.selected(func(t *forgeThread) bool { return t.place != "" })

	mux := http.NewServeMux()
	mux.HandleFunc("GET"+repo+"/pulls", func(w http.ResponseWriter, r *http.Request) {
		found := []object{}
		if r.FormValue("head") == "acme:topic" {
			found = append(found, pull())
		}
		answer(w, http.StatusOK, found)
	})
	mux.HandleFunc("GET"+repo+"/pulls/7", func(w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK, pull()) })
	mux.HandleFunc("GET"+repo+"/collaborators/{login}/permission", func(w http.ResponseWriter, r *http.Request) {
		i := slices.IndexFunc(forgePeople, func(p person) bool { return p.login == r.PathValue("login") })
		permission := "read" // as anyone has, to a public repository
		if forgePeople[i].access == "write" {
			permission = "write"
		}
		answer(w, http.StatusOK, object{"permission": permission})
	})
	mux.HandleFunc("POST"+repo+"/issues/7/comments", func(w http.ResponseWriter, r *http.Request) {
		f.start(w, "", received[struct{ Body string }](r).Body)
	})
	mux.HandleFunc("POST"+repo+"/pulls/7/comments", func(w http.ResponseWriter, r *http.Request) {
		c := received[struct {
			Body, Path, Side string
			Line             int
			Commit           string `json:"commit_id"`
		}](r)
		switch {
		case c.Commit != f.commitOf("rev-parse", "topic"):
			answer(w, http.StatusUnprocessableEntity, object{"message": "Validation Failed"})
		case c.Side == "LEFT":
			f.start(w, fmt.Sprintf("%s:%d:0", c.Path, c.Line), c.Body)
		default:
			f.start(w, fmt.Sprintf("%s:0:%d", c.Path, c.Line), c.Body)
		}
	})
	mux.HandleFunc("PATCH"+repo+"/issues/comments/{id}", func(w http.ResponseWriter, r *http.Request) { f.edit(w, r, conversation) })
	mux.HandleFunc("PATCH"+repo+"/pulls/comments/{id}", func(w http.ResponseWriter, r *http.Request) { f.edit(w, r, onLines) })
	mux.HandleFunc("POST /api/graphql", func(w http.ResponseWriter, r *http.Request) {
		answer(w, http.StatusOK, object{"data": f.graphQL(r, conversation, onLines)})
	})
	return mux
}

// graphQL answers each query by its name.
func (f *fakeForge) graphQL(r *http.Request, conversation, onLines []*forgeThread) object {
	q := received[struct {
		Query     string
		Variables struct{ Thread, After string }
	}](r)
	after := number(q.Variables.After)
	comment := func(n *forgeNote) object {
		kind := "User"
		if n.author == forgeBot {
			kind = "Bot"
		}
		author := object{"__typename": kind, "login": n.author.login}
		return object{"fullDatabaseId": strconv.Itoa(n.id), "body": n.body, "viewerDidAuthor": n.author == f.viewer, "author": author}
	}
	onLine := func(n *forgeNote) object {
		c := comment(n)
		c["state"] = "SUBMITTED"
		return c
	}
	inPull := func(name string, list object) object {
		return object{"repository": object{"pullRequest": object{name: list}}}
	}
	name, _, _ := strings.Cut(strings.Fields(q.Query)[1], "(")
	switch name {
	case "Conversation":
		return inPull("comments", connection(conversation, after, func(t *forgeThread) object { return comment(t.notes[0]) }))
	case "Threads":
		return inPull("reviewThreads", connection(onLines, after, func(t *forgeThread) object {
			id := strconv.Itoa(slices.Index(onLines, t))
			return object{"id": id, "isResolved": t.resolved, "comments": connection(t.notes, 0, onLine)}
		}))
	case "Replies":
		return object{"node": object{"comments": connection(onLines[number(q.Variables.Thread)].notes, after, onLine)}}
	}
	f.writes++
	onLines[number(q.Variables.Thread)].resolved = name == "Resolve"
	return object{strings.ToLower(name) + "ReviewThread": object{"thread": object{"id": q.Variables.Thread}}}
}

func connection[T any](all []T, after int, node func(T) object) object {
	page, next := pageOf(all, after)
	nodes := []object{}
	for _, item := range page {
		nodes = append(nodes, node(item))
	}
	return object{"nodes": nodes, "pageInfo": object{"hasNextPage": next > 0, "endCursor": strconv.Itoa(next)}}
}
