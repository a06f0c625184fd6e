// Package capture fixes a change as a pair of git trees, decides which of its
// files are left out, and renders the rest. The review and the gate both start
// here, so they cannot disagree on what a change is.
//
// A [Change] keeps its trees to itself. Its exclusions and its masking are fixed
// when it is captured, and every method that returns text applies them.
package capture

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/secret"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/receipt"
)

// The limits on a change.
const (
	MaxFileBytes = 256 << 20
	MaxDiffBytes = 1 << 30
)

// Options say what to capture, and what may be read of it.
type Options struct {
	Selection
	Exclude, Include []string // from the command line
	UserExclude      []string // from the user's config file
	Inputs           []string // paths from the root of the files that gave facts or decisions
	Attach           []string // paths from the root that the caller chose to send, even if they are excluded
	Keys             []string // to mask besides what looks like a secret
	NoRedact         bool     // leave secrets as they are
}

// Trees are the ids of the two sides of a change.
type Trees struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// A Change is a captured change. Nothing alters it once it is returned.
type Change struct {
	Range
	Trees   Trees
	Files   Files
	Config  config.Layer // the repository's, from the old side
	Pending config.Layer // from the new side, if the change edits it
	Notes   []string     // what the caller should know

	repo      *git.Repo
	old, new  *git.Tree
	rules     *rules
	masker    *secret.Masker            // nil with NoRedact
	keys      *sync.Map                 // the hunk keys worked out so far, by their two blobs
	commits   *atomic.Pointer[[]string] // once they have been listed
	differing int                       // how many paths differ between the trees
}

// A File is one changed file.
type File struct {
	Path      string
	Old, New  receipt.Version
	Omitted   Reason
	Untracked bool

	// Only the files of a [Diff] have these.
	OldPath string // if it was renamed
	Patch   string
	Remarks []string     // what the patch does not show, such as its encoding
	Masks   []secret.Hit // in either version of the file, sent or not
	Bulk    string       // a pattern for it and its like, if it seems bundled, vendored or generated
}

// Files are sorted by path.
type Files []File

// Find returns the file with a path, or nil.
func (files Files) Find(path string) *File {
	i, found := slices.BinarySearchFunc(files, File{Path: path}, byPath)
	if !found {
		return nil
	}
	return &files[i]
}

// Capture fixes the change and lists its files. It reads none of their content
// into memory: see [Change.Render].
func Capture(ctx context.Context, repo *git.Repo, o Options) (*Change, error) {
	r, err := resolve(ctx, repo, o.Selection)
	if err != nil {
		return nil, err
	}
	c, oldConfigErr := start(ctx, repo, cmp.Or(r.From.Tree, repo.EmptyTree()), o)
	if oldConfigErr != nil && fault.From(ctx, oldConfigErr).Code != fault.BadConfig {
		return nil, oldConfigErr
	}
	c.Range = r
	c.Trees.New = r.To.Tree
	var untracked map[string]bool
	if r.Uncommitted {
		c.Trees.New, untracked, err = c.snapshot(ctx, c.rules)
		if err != nil {
			return nil, err
		}
	}
	c.new = repo.Tree(c.Trees.New)
	if err := c.list(ctx, untracked); err != nil {
		return nil, err
	}
	c.checkChoices(c.rules, o.Exclude)
	return c, c.checkConfig(ctx, oldConfigErr)
}

// Committed returns HEAD as an empty change, for work that has no change of its
// own, such as a plan. With a nil repository it has no config and no files.
func Committed(ctx context.Context, repo *git.Repo, o Options) (*Change, error) {
	if repo == nil {
		return &Change{masker: o.masker()}, nil
	}
	head, err := repo.Lookup(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	return start(ctx, repo, cmp.Or(head.Tree, repo.EmptyTree()), o)
}

// start returns the empty change at a tree. The error is that of [ReadConfig].
func start(ctx context.Context, repo *git.Repo, tree string, o Options) (*Change, error) {
	old := repo.Tree(tree)
	layer, err := ReadConfig(ctx, old)
	return &Change{
		Trees:   Trees{Old: tree, New: tree},
		Config:  layer,
		repo:    repo,
		old:     old,
		new:     old,
		rules:   newRules(old, config.Resolve(layer), o),
		masker:  o.masker(),
		keys:    new(sync.Map),
		commits: new(atomic.Pointer[[]string]),
	}, err
}

func (o Options) masker() *secret.Masker {
	if o.NoRedact {
		return nil
	}
	return &secret.Masker{Keys: o.Keys}
}

// Versions returns a path's state on each side, whether or not it changed.
func (c *Change) Versions(ctx context.Context, path string) (before, after receipt.Version, err error) {
	if f := c.Files.Find(path); f != nil {
		return f.Old, f.New, nil
	}
	entry, err := c.new.Find(ctx, path)
	return Version(entry), Version(entry), err
}

// list adds the files that differ between the trees to those already left out.
func (c *Change) list(ctx context.Context, untracked map[string]bool) error {
	deltas, err := c.repo.Changes(ctx, c.Trees.Old, c.Trees.New)
	if err != nil {
		return err
	}
	var files []File
	c.differing = len(deltas)
	for _, d := range deltas {
		f := File{Path: cmp.Or(d.New.Name, d.Old.Name), Old: Version(d.Old), New: Version(d.New)}
		f.Untracked = untracked[f.Path]
		if exported, err := c.isReceipt(ctx, f); err != nil {
			return err
		} else if exported {
			continue
		}
		if f.Omitted, err = c.reason(ctx, f); err != nil {
			return err
		}
		files = append(files, f)
	}
	// A path may be both deleted from the tree and left out of it, on disk.
	c.Files = append(files, c.Files...)
	slices.SortStableFunc(c.Files, byPath)
	c.Files = slices.CompactFunc(c.Files, func(a, b File) bool { return a.Path == b.Path })
	for _, f := range c.Files {
		if f.Old.Mode == "" && holdsSecret(f.Path) {
			return secretName(f.Path).Try("rename the file")
		}
	}
	return nil
}

func holdsSecret(path string) bool { return secret.HasToken(path) }

// secretName refuses a path that cannot be masked, as a receipt has to hold it.
func secretName(path string) *fault.Error {
	return fault.New(fault.BadInput, "the name of %s holds a secret", text.Path(secret.Scrub(path)))
}

// checkChoices says so where a file will be sent that the caller may think is not.
func (c *Change) checkChoices(rules *rules, exclude []string) {
	for _, pattern := range exclude {
		if one := parsePatterns([]string{strings.TrimPrefix(pattern, "!")}); !slices.ContainsFunc(c.Files, func(f File) bool { return one.match(f.Path) }) {
			c.note("--exclude %s matches no changed file; a pattern with a slash starts at the repository's root", text.Shell(pattern))
		}
	}
	var tracked []string
	for _, f := range c.Files {
		if f.Omitted == "" && !f.Untracked && f.Old.Mode == "" && rules.private(f.Path) == Credential {
			tracked = append(tracked, f.Path)
		}
	}
	if tracked != nil {
		c.note("named like a credential store, but added to git, and so part of the change: %s", text.Paths(tracked))
	}
}

func byPath(a, b File) int { return strings.Compare(a.Path, b.Path) }

// Version returns the state that a tree's entry gives its path.
func Version(e git.Entry) receipt.Version {
	if e.Mode == git.ModeDir {
		return receipt.Version{}
	}
	return receipt.Version{Mode: e.Mode, Blob: e.ID}
}

// isReceipt reports whether f is an exported receipt or a file that goes with one,
// by its name and its content: anything else in that directory is part of the change.
func (c *Change) isReceipt(ctx context.Context, f File) (bool, error) {
	name, inside := strings.CutPrefix(f.Path, store.ExportDir+"/")
	if !inside || cmp.Or(f.New, f.Old).Mode != git.ModeFile {
		return false, nil
	}
	side := c.new
	if f.New.Mode == "" {
		side = c.old
	}
	var firstErr error
	exported := store.IsReceiptFile(name, func(name string, limit int64) []byte {
		data, _, err := side.ReadFile(ctx, store.ExportDir+"/"+name, limit)
		firstErr = cmp.Or(firstErr, err)
		return data
	})
	return exported, firstErr
}

// ReadConfig returns the config in a tree. If it is broken, so that the error
// is a [fault.BadConfig], the layer holds what could still be read.
func ReadConfig(ctx context.Context, tree *git.Tree) (config.Layer, error) {
	e, err := tree.Find(ctx, config.FileName)
	if err != nil || e.Mode == "" {
		return nil, err
	}
	if !e.IsFile() {
		return nil, fault.New(fault.BadConfig, "%s is not a regular file", config.FileName).Try("replace the link or directory by the file itself")
	}
	data, _, err := tree.ReadFile(ctx, config.FileName, config.MaxBytes+1)
	if err != nil {
		return nil, err
	}
	return config.Parse(config.FileName, data, config.Repo)
}

// checkConfig lets a broken config pass only in the change that mends it.
func (c *Change) checkConfig(ctx context.Context, oldErr error) (err error) {
	if c.Files.Find(config.FileName) == nil {
		if oldErr != nil {
			broken := fault.From(ctx, oldErr)
			return broken.Try("%s; a change that mends the file is reviewed as usual", broken.Hint)
		}
		return nil
	}
	if c.Pending, err = ReadConfig(ctx, c.new); err != nil {
		return err
	}
	if oldErr != nil {
		c.note("the old config is broken (%v), so only its readable keys apply", oldErr)
	}
	c.note("this change edits %s; the new settings take effect once it is merged", config.FileName)
	return nil
}

func (c *Change) note(format string, args ...any) {
	c.Notes = append(c.Notes, secret.Scrub(fmt.Sprintf(format, args...)))
}
