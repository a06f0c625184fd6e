package publish

import (
	"context"
	"strings"

	"github.com/agy-review/agy-review/internal/forge"
)

// posted is what agy-review has written on a request.
type posted struct {
	findings  []findingThread
	summaries []forge.Thread // one for each identity that has published, with its replies
}

type findingThread struct {
	forge.Thread
	comment findingComment
}

// readPosted picks our threads out of a request's. Anyone can copy a marker, so it
// counts only at the very start of a comment, and from an author whom we trust.
func readPosted(ctx context.Context, req request, people *writers) (posted, error) {
	threads, err := req.client.Threads(ctx, req.Request)
	if err != nil {
		return posted{}, err
	}
	var p posted
	for _, t := range threads {
		first := t.Comments[0]
		comment, isFinding := parseFindingComment(first.Body)
		isFinding = isFinding && t.OnLine
		isSummary := !t.OnLine && strings.HasPrefix(first.Body, summaryMarker)
		if !isFinding && !isSummary {
			if t.Flat && len(p.summaries) > 0 {
				p.summaries[0].Comments = append(p.summaries[0].Comments, first)
			}
			continue
		}
		trusted, err := people.mayPublish(ctx, first)
		switch {
		case err != nil:
			return posted{}, err
		case trusted && isFinding:
			p.findings = append(p.findings, findingThread{Thread: t, comment: comment})
		case trusted:
			p.summaries = append(p.summaries, t)
		}
	}
	return p, nil
}

// writers asks the forge who can write to the repository, once for each user.
type writers struct {
	client forge.Client
	known  map[forge.User]bool
	blind  bool // the token may not ask, so nobody counts
}

func newWriters(client forge.Client) *writers {
	return &writers{client: client, known: make(map[forge.User]bool)}
}

func (w *writers) canWrite(ctx context.Context, u forge.User) (bool, error) {
	if can, known := w.known[u]; known {
		return can, nil
	}
	can, err := w.client.CanWrite(ctx, u)
	if forge.IsDenied(err) {
		w.blind = true
		err = nil
	}
	w.known[u] = can
	return can, err
}

// mayPublish trusts more than the token's own identity, as a CI job and a maintainer
// take turns on one request, and must not repeat each other.
func (w *writers) mayPublish(ctx context.Context, c forge.Comment) (bool, error) {
	if c.Mine || c.Author.IsWorkflow() {
		return true, nil
	}
	return w.canWrite(ctx, c.Author)
}
