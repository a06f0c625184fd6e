//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
)

func (f *fakeForge) gitLabRoutes() *http.ServeMux {
	const project = " /api/v4/projects/acme%2Fwidgets"
	diffRefs := func() (mergeBase, base, head string) {
		return f.commitOf("merge-base", "main", "topic"), f.commitOf("rev-parse", "main"), f.commitOf("rev-parse", "topic")
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/v4/user", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, object{"id": f.viewer.id, "username": f.viewer.login})
	})
	mux.HandleFunc("GET"+project+"/merge_requests", func(w http.ResponseWriter, r *http.Request) {
		found := []object{}
		if r.FormValue("source_branch") == "topic" {
			found = append(found, object{"iid": 7})
		}
		answer(w, http.StatusOK, found)
	})
	mux.HandleFunc("GET"+project+"/merge_requests/7", func(w http.ResponseWriter, _ *http.Request) {
		mergeBase, base, head := diffRefs()
		answer(w, http.StatusOK, object{
			"iid": 7, "web_url": f.url + "/acme/widgets/-/merge_requests/7", "state": "opened", "title": "Make it faster", "description": f.description,
			"source_branch": "topic", "target_branch": "main", "sha": head,
			"diff_refs": object{"base_sha": mergeBase, "start_sha": base, "head_sha": head},
		})
	})
	mux.HandleFunc("GET"+project+"/members/all/{id}", func(w http.ResponseWriter, r *http.Request) {
		level := map[string]int{"write": 30, "read": 20}[forgePeople[number(r.PathValue("id"))-1].access]
		if level == 0 {
			answer(w, http.StatusNotFound, object{"message": "404 Not found"})
			return
		}
		answer(w, http.StatusOK, object{"access_level": level, "state": "active"})
	})
	mux.HandleFunc("GET"+project+"/merge_requests/7/discussions", f.listDiscussions)
	mux.HandleFunc("POST"+project+"/merge_requests/7/notes", func(w http.ResponseWriter, r *http.Request) {
		f.start(w, "", received[struct{ Body string }](r).Body)
	})
	mux.HandleFunc("POST"+project+"/merge_requests/7/discussions", func(w http.ResponseWriter, r *http.Request) {
		c := received[struct {
			Body     string
			Position object
		}](r)
		at := c.Position
		mergeBase, base, head := diffRefs()
		if at["base_sha"] != mergeBase || at["start_sha"] != base || at["head_sha"] != head || at["position_type"] != "text" || at["old_path"] == "" {
			answer(w, http.StatusBadRequest, object{"message": "400 Bad request - Note {:position=>[\"is incomplete\"]}"})
			return
		}
		oldLine, _ := at["old_line"].(float64)
		newLine, _ := at["new_line"].(float64)
		f.start(w, fmt.Sprintf("%s:%v:%v", at["new_path"], oldLine, newLine), c.Body)
	})
	mux.HandleFunc("PUT"+project+"/merge_requests/7/notes/{id}", func(w http.ResponseWriter, r *http.Request) { f.edit(w, r, f.threads) })
	mux.HandleFunc("PUT"+project+"/merge_requests/7/discussions/{id}", func(w http.ResponseWriter, r *http.Request) {
		f.writes++
		f.threads[number(r.PathValue("id"))].resolved = received[struct{ Resolved bool }](r).Resolved
		answer(w, http.StatusOK, object{"id": r.PathValue("id")})
	})
	return mux
}

func (f *fakeForge) listDiscussions(w http.ResponseWriter, r *http.Request) {
	at := number(r.FormValue("page"))
	page, next := pageOf(f.threads, (at-1)*forgePage)
	if next > 0 {
		w.Header().Set("X-Next-Page", strconv.Itoa(at+1))
	}
	discussions := []object{}
	for _, t := range page {
		var notes []object
		for _, n := range t.notes {
			note := object{"id": n.id, "type": nil, "body": n.body, "system": false, "author": object{"id": n.author.id, "username": n.author.login}}
			if t.place != "" {
				note["type"] = "DiffNote"
				note["resolved"] = t.resolved
			}
			notes = append(notes, note)
		}
		if t.place != "" { // GitLab adds such a note in the name of whoever pushed
			notes = append(notes, object{"id": 1, "type": "DiffNote", "body": "decided: changed this line", "system": true, "author": object{"id": forgeMaintainer.id}})
		}
		discussions = append(discussions, object{"id": strconv.Itoa(slices.Index(f.threads, t)), "notes": notes})
	}
	answer(w, http.StatusOK, discussions)
}
