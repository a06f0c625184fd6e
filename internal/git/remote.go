package git

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// RemoteRefs returns the ids of a remote's refs under a prefix, by name.
func (r *Repo) RemoteRefs(ctx context.Context, remote, prefix string) (map[string]string, error) {
	out, err := output(r.inRepo(ctx, "ls-remote", "--refs", "--", remote, prefix+"*"), "")
	refs := make(map[string]string)
	for line := range strings.Lines(out) {
		if f := strings.Fields(line); len(f) == 2 && strings.HasPrefix(f[1], prefix) {
			refs[f[1]] = f[0]
		}
	}
	return refs, err
}

// Fetch brings the objects that some remote refs point at into the scratch
// repository. It writes no ref. It asks by id, since git takes time in proportion
// to the square of the refs to match them by name.
func (r *Repo) Fetch(ctx context.Context, remote string, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	_, err := output(r.inRepo(ctx, "-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head",
		"--no-recurse-submodules", "--no-filter", "--refmap=", "--stdin", "--", remote), strings.Join(ids, "\n")+"\n")
	return err
}

// PushURLs returns every URL that a push to a remote goes to. The remote may be a
// URL itself.
func (r *Repo) PushURLs(ctx context.Context, remote string) []string {
	urls, err := output(r.inRepo(ctx, "remote", "get-url", "--push", "--all", "--", remote), "")
	if err != nil {
		return []string{remote}
	}
	return strings.Split(urls, "\n")
}

// A RefUpdate creates, replaces or deletes a remote's ref.
type RefUpdate struct {
	Ref string
	Old string // if it is set, the update fails unless the ref is still there
	New string // empty to delete the ref
}

// Push updates refs, without running the pre-push hook. It takes one of
// [Repo.PushURLs]: a push by the remote's name could leave a tracking ref on a
// scratch object.
func (r *Repo) Push(ctx context.Context, url string, updates []RefUpdate) error {
	most := 200 // to fit any command line
	if slices.ContainsFunc(updates, func(u RefUpdate) bool { return u.Old != "" }) {
		most /= 2
	}
	for some := range slices.Chunk(updates, most) {
		args := []string{"-c", "pack.compression=-1", "push", "--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"}
		var refspecs []string
		for _, u := range some {
			if u.Old != "" {
				args = append(args, "--force-with-lease="+u.Ref+":"+u.Old)
			}
			refspecs = append(refspecs, u.New+":"+u.Ref)
		}
		if _, err := output(r.inRepo(ctx, slices.Concat(args, []string{"--", url}, refspecs)...), ""); err != nil {
			return err
		}
	}
	return nil
}

// A Parcel is some files that travel as a commit with no parent. The same files
// always make the same commit.
type Parcel struct {
	Message string
	Time    time.Time
	Files   map[string][]byte
}

// WriteParcel stores a parcel in the scratch repository, and returns its commit.
func (r *Repo) WriteParcel(p Parcel) (string, error) { return p.build(r.Write) }

// ParcelID returns the commit that [Repo.WriteParcel] would.
func (r *Repo) ParcelID(p Parcel) (string, error) {
	return p.build(func(kind string, content []byte) (string, error) {
		id, _ := r.hashObject(kind, content)
		return id, nil
	})
}

func (p Parcel) build(put putter) (string, error) {
	var entries []Entry
	for name, data := range p.Files {
		id, err := put("blob", data)
		if err != nil {
			return "", err
		}
		entries = append(entries, Entry{name, ModeFile, id})
	}
	tree, err := buildTree(entries, put)
	if err != nil {
		return "", err
	}
	who := fmt.Sprintf("agy-review <agy-review@localhost> %d +0000", p.Time.Unix())
	return put("commit", fmt.Appendf(nil, "tree %s\nauthor %s\ncommitter %s\n\n%s\n", tree, who, who, p.Message))
}

// RemoteURL returns the URL of a remote, or "" if there is none of that name.
func (r *Repo) RemoteURL(ctx context.Context, remote string) string {
	url, _ := output(r.inRepo(ctx, "remote", "get-url", "--", remote), "") // git fails for an unknown name
	return url
}
