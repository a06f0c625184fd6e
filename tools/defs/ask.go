package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/lookup"
	"github.com/agy-review/agy-review/internal/outline"
)

// room is the size of one round of look-ups.
const room = 32000

// An asker makes requests of a working tree, as a reviewer would.
type asker struct {
	repo   *git.Repo
	server lookup.Server
}

func newAsker(ctx context.Context, dir string) (asker, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return asker{}, err
	}
	change, err := capture.Capture(ctx, repo, capture.Options{})
	if err != nil {
		repo.Close()
		return asker{}, err
	}
	return asker{repo: repo, server: lookup.Server{Trees: change.Browser(nil)}}, nil
}

// gives reports whether the reply to "def NAME" holds every line of a definition.
func (a asker) gives(ctx context.Context, path string, d outline.Definition) (bool, error) {
	reply, _, err := a.server.Serve(ctx, []string{"def " + d.Name}, room)
	if err != nil {
		return false, err
	}
	path, err = filepath.Abs(path)
	if err != nil {
		return false, err
	}
	path = strings.TrimPrefix(filepath.ToSlash(path), a.repo.Root+"/")
	// A list of places may come first. The lines follow the last mention.
	heading := strings.LastIndex(reply, fmt.Sprintf("\n  %s:%d-%d ", path, d.First, d.Last))
	if heading < 0 {
		return false, nil
	}
	lines := strings.Split(reply[heading+1:], "\n")[1:]
	for i := range d.Last - d.First + 1 {
		if i >= len(lines) || !strings.HasPrefix(lines[i], fmt.Sprintf("%5d|", d.First+i)) {
			return false, nil
		}
	}
	return true, nil
}
