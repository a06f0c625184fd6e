package capture

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/secret"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/receipt"
)

// snapshot writes the tree of the index or of the working tree. Untracked files
// that must not be read at all go into c.Files as left out.
func (c *Change) snapshot(ctx context.Context, rules *rules) (tree string, untracked map[string]bool, err error) {
	s, err := c.repo.Status(ctx)
	if err != nil {
		return "", nil, err
	}
	if len(s.Unmerged) > 0 {
		return "", nil, fault.New(fault.Unmerged, "unmerged paths: %s", text.Paths(s.Unmerged)).
			Try("resolve the conflicts and git add the files, or abort the merge")
	}
	c.notReviewed(s.DirtyModule, "uncommitted work inside a submodule", "commit it there, and review it there")
	c.notReviewed(s.Masked, "an edit behind assume-unchanged or skip-worktree", "clear the flag with git update-index to review it")
	if c.Selection.Staged {
		c.notReviewed(slices.Concat(s.Edited, s.Deleted, s.Untracked), "not staged", "git add it, or drop --staged")
		tree, _, err = c.repo.Snapshot(ctx, nil, nil)
		return tree, nil, err
	}
	c.notReviewed(s.Restaged, "staged content that differs from the file", "review it with --staged")

	c.notReviewed(slices.DeleteFunc(slices.Clone(s.Deleted), func(path string) bool {
		_, err := os.Lstat(filepath.Join(c.repo.Root, path, ".git"))
		return err != nil
	}), "a nested repository in place of a deleted file", "review it there")

	for _, dir := range s.Nested {
		c.Files = append(c.Files, File{Path: dir, Omitted: Nested, Untracked: true})
	}
	update, untracked := s.Edited, make(map[string]bool, len(s.Untracked))
	for _, path := range s.Untracked {
		reason, err := c.unread(ctx, rules, path)
		switch {
		case err != nil:
			return "", nil, err
		case reason != "":
			c.Files = append(c.Files, File{Path: path, Omitted: reason, Untracked: true})
		default:
			update, untracked[path] = append(update, path), true
		}
	}
	tree, warnings, err := c.repo.Snapshot(ctx, s.Deleted, update)
	for _, w := range slices.Compact([]string{s.Warnings, warnings}) {
		if w != "" {
			c.note("git said, while reading the working tree: %s", text.Clip(secret.Scrub(w), 1000))
		}
	}
	return tree, untracked, err
}

func (c *Change) notReviewed(paths []string, why, remedy string) {
	if len(paths) > 0 {
		c.note("not reviewed (%s): %s; %s", why, text.Paths(paths), remedy)
	}
}

// unread returns the reason, if there is one, to keep an untracked file out of
// the tree altogether.
func (c *Change) unread(ctx context.Context, rules *rules, path string) (Reason, error) {
	reason := rules.private(path)
	// A name such as id_rsa_rotate is only a hint, and a script is code.
	if reason == Credential && !hasCredentialName(path) && isScript(filepath.Join(c.repo.Root, path)) {
		reason = ""
	}
	if reason != "" {
		return reason, nil
	}
	// A file that has vanished is for git to notice.
	if info, err := os.Lstat(filepath.Join(c.repo.Root, path)); err == nil && info.Size() > MaxFileBytes {
		reason, err := rules.reason(ctx, File{Path: path, New: receipt.Version{Mode: git.ModeFile}})
		if err == nil && reason == "" {
			err = tooLarge(path, info.Size())
		}
		return reason, err
	}
	return "", nil
}

// isScript reports whether a file on disk starts with "#!".
func isScript(name string) bool {
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	var start [2]byte
	_, err = io.ReadFull(file, start[:])
	return err == nil && string(start[:]) == "#!"
}

func tooLarge(path string, size int64) error {
	return fault.New(fault.TooLarge, "%s has %s, and the limit for one file is %s", text.Path(path), text.Count(int(size), "byte"), text.Number(MaxFileBytes)).
		Try("add it to .gitignore, or leave it out of a review with --exclude %s", text.Shell(Literal(path)))
}
