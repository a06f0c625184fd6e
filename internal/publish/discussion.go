package publish

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/forge"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/review"
	"github.com/agy-review/agy-review/internal/secret"
	"github.com/agy-review/agy-review/internal/text"
)

const (
	maxQuotedBytes   = 400   // of the finding that a decision answers
	maxDecisionBytes = 8_000 // of the reply itself
)

// WithDiscussion adds to a review what a pull or merge request says: its author's
// claims, its decisions and, if no other change was chosen, its base. The notes say
// which replies were ignored.
func WithDiscussion(ctx context.Context, asked review.Request, remote string, number int) (_ review.Request, notes []string, err error) {
	repo, err := git.Open(ctx, asked.Dir)
	if err != nil {
		return asked, nil, err
	}
	defer repo.Close()
	req, err := findRequest(ctx, repo, remote, number)
	if err != nil {
		return asked, nil, err
	}
	chosen := asked.Selection
	if err := checkSameWork(ctx, repo, req, cmp.Or(chosen.Head, chosen.Commit)); err != nil {
		return asked, nil, err
	}
	if chosen.Base == "" && chosen.Commit == "" && !chosen.Staged && asked.After == "" {
		if asked.Selection.Base, err = req.base(ctx, repo); err != nil {
			return asked, nil, err
		}
	}
	asked.OfRequest = true
	asked.Unattended = forge.InCI()
	asked.Claims = tidy(req.Title + "\n\n" + req.Description)
	asked.Decisions, notes, err = decisions(ctx, req)
	return asked, notes, err
}

// checkSameWork keeps one request's decisions from the review of another's change.
// The two are one if they share a commit of the request's own, or a branch's name.
func checkSameWork(ctx context.Context, repo *git.Repo, req request, rev string) error {
	tip, err := repo.Resolve(ctx, cmp.Or(rev, "HEAD"))
	if err != nil {
		return err
	}
	head, err := repo.Lookup(ctx, req.Head)
	if err != nil {
		return err
	}
	if head.ID != "" && holds(ctx, repo, tip, head) {
		return nil
	}
	branch := rev
	if rev == "" || rev == "HEAD" {
		branch = repo.Branch(ctx)
	}
	names := pushedNames(ctx, repo, strings.TrimPrefix(branch, req.remote+"/"))
	if slices.Contains(names, req.HeadRef) || slices.Contains(names, req.Branch) && req.Branch != req.Target {
		return nil
	}
	return fault.New(fault.Usage, "request %d is of %s, and that is not what would be reviewed", req.Number, text.Path(req.Branch)).
		Try("check it out, or run git fetch %s +%s:pr-%d and add --head pr-%[3]d", text.Shell(req.remote), req.HeadRef, req.Number)
}

// decisions returns the "decided:" replies to our comments, from those who can write.
func decisions(ctx context.Context, req request) (all, notes []string, err error) {
	people := newWriters(req.client)
	posted, err := readPosted(ctx, req, people)
	if err != nil {
		return nil, nil, err
	}
	ignored := 0
	for _, r := range decidedReplies(posted) {
		can, err := people.canWrite(ctx, r.author)
		switch {
		case err != nil:
			return nil, nil, err
		case !can:
			ignored++
		case !slices.Contains(all, r.decision):
			all = append(all, r.decision)
		}
	}
	switch {
	case people.blind:
		notes = append(notes, "this token may not ask who can write to the repository, so no reply counts as a decision")
	case ignored > 0:
		notes = append(notes, "ignored "+text.Count(ignored, `"decided:" comment`)+" from people who cannot write to the repository")
	}
	return all, notes, nil
}

type decidedReply struct {
	author   forge.User
	decision string
}

// decidedReplies builds each decision from text that we never edit: not from a
// thread's present line or state. So it counts as new only once.
func decidedReplies(p posted) []decidedReply {
	var replies []decidedReply
	for _, t := range p.findings {
		_, place, _ := strings.Cut(t.comment.heading, ", at ")
		subject := fmt.Sprintf(`On the finding at %s, "%s"`, strings.Trim(place, "` "), unquoted(t.comment.words))
		for _, c := range t.Comments[1:] {
			if _, reason, ok := parseDecided(c.Body); ok {
				replies = append(replies, decidedReply{author: c.Author, decision: subject + ": " + reason})
			}
		}
	}
	for _, t := range p.summaries {
		for _, c := range t.Comments[1:] {
			quoted, reason, ok := parseDecided(c.Body)
			subject := "On the review as a whole"
			if quoted != "" {
				subject = fmt.Sprintf(`On the finding "%s"`, quoted)
			}
			if ok {
				replies = append(replies, decidedReply{author: c.Author, decision: subject + ": " + reason})
			}
		}
	}
	return replies
}

var (
	decidedForm = text.Pattern(`(?i)^((?:>.*\n+)*)[*_` + "`" + `]*decided[*_]*:(?:[*_` + "`" + `]+\s)?((?s).*)`)
	quoteMarks  = text.Pattern(`(?m)^[> ]+`)
)

// parseDecided reads a reply that starts with "decided:", after any quotation.
func parseDecided(body string) (quoted, reason string, ok bool) {
	m := decidedForm().FindStringSubmatch(tidy(body))
	if m == nil {
		return "", "", false
	}
	reason = oneLine(m[2], maxDecisionBytes)
	return unquoted(m[1]), reason, reason != ""
}

func unquoted(quotation string) string {
	return oneLine(quoteMarks().ReplaceAllString(quotation, ""), maxQuotedBytes)
}

// oneLine masks first, as a key that was joined or cut might not be known for one.
func oneLine(s string, limit int) string {
	return text.Clip(strings.Join(strings.Fields(secret.Scrub(s)), " "), limit)
}
