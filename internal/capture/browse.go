package capture

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/secret"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
)

// maxBrowsedBytes is the size of the largest file that a look-up reads.
const maxBrowsedBytes = 4 << 20

// Why a [Browser] does not give a file. Each reads as the end of a sentence about it.
var (
	ErrAbsent   = errors.New("is not in the repository")
	ErrWithheld = errors.New("is withheld from look-ups")
	ErrNotText  = errors.New("is a binary file, a symbolic link or a submodule")
	ErrTooLarge = fmt.Errorf("is larger than %s", text.Count(maxBrowsedBytes, "byte"))
)

// A Browser reads the captured trees on the model's behalf, and nothing else. It
// never gives or searches a withheld file, even one that the caller has sent.
type Browser struct {
	reader    Change // with a masker of its own, so that the change's numbers stay as they are
	isPrivate func(name string, isDir bool) bool

	following sync.Once
	moved     map[string]bool // see [Browser.followMoves]
	movesErr  error
}

// Browser returns the view of the change for look-ups. Files that the private
// patterns match, in any letter case, are withheld as well as the excluded ones.
func (c *Change) Browser(private []string) *Browser {
	b := &Browser{reader: *c, isPrivate: privateMatcher(private)}
	if c.masker != nil {
		b.reader.masker = &secret.Masker{Keys: c.masker.Keys}
	}
	return b
}

func privateMatcher(private []string) func(name string, isDir bool) bool {
	lowered := make([]string, len(private))
	for i, pattern := range private {
		lowered[i] = strings.ToLower(pattern)
	}
	exact := parsePatterns(private)
	folded := parsePatterns(lowered)
	return func(name string, isDir bool) bool {
		return exact.matchPath(name, isDir) || folded.matchPath(strings.ToLower(name), isDir)
	}
}

// Withholds reports whether, by its name, nothing may be told of a file or a directory.
func (b *Browser) Withholds(name string, isDir bool) bool {
	lower := strings.ToLower(name)
	switch {
	case name == ".":
		return false
	case b.isPrivate(name, isDir), strings.HasPrefix(name+"/", store.ExportDir+"/"):
		return true
	case b.reader.masker != nil && holdsSecret(name):
		return true
	}
	return !isDir && (b.reader.rules.withholds(name) || b.reader.rules.withholds(lower))
}

// find returns the entry of a path that is spelt exactly as it is in the tree.
func (b *Browser) find(ctx context.Context, side Side, name string) (git.Entry, error) {
	if err := b.followMoves(ctx); err != nil {
		return git.Entry{}, err
	}
	if !fs.ValidPath(name) {
		return git.Entry{}, ErrAbsent
	}
	entry, err := b.reader.tree(side).Find(ctx, name)
	switch {
	case err != nil:
		return git.Entry{}, err
	case entry.Mode == "":
		return git.Entry{}, ErrAbsent
	case b.hides(name, entry.Mode == git.ModeDir):
		return git.Entry{}, ErrWithheld
	}
	return entry, nil
}

// IsDir reports whether a path is a directory. If it is nothing that may be read,
// the error says why.
func (b *Browser) IsDir(ctx context.Context, side Side, name string) (bool, error) {
	entry, err := b.find(ctx, side, name)
	return entry.Mode == git.ModeDir, err
}

// List returns the names in a directory. Those of directories end in a slash.
func (b *Browser) List(ctx context.Context, side Side, dir string) ([]string, error) {
	if _, err := b.find(ctx, side, dir); err != nil {
		return nil, err
	}
	entries, err := b.reader.tree(side).List(ctx, dir)
	var names []string
	for _, entry := range entries {
		isDir := entry.Mode == git.ModeDir
		switch {
		case b.hides(path.Join(dir, entry.Name), isDir):
		case isDir:
			names = append(names, entry.Name+"/")
		default:
			names = append(names, entry.Name)
		}
	}
	return names, err
}

// Read returns the masked text of a regular file.
func (b *Browser) Read(ctx context.Context, side Side, name string) (string, error) {
	entry, err := b.find(ctx, side, name)
	if err != nil {
		return "", err
	}
	if !entry.IsFile() {
		return "", ErrNotText
	}
	var body string
	var refusal error
	err = b.reader.repo.Objects(ctx, []string{entry.ID}, func(_ int, o git.Object) error {
		body, refusal = b.read(ctx, name, o)
		return nil
	})
	return body, errors.Join(err, refusal)
}

func (b *Browser) read(ctx context.Context, name string, o git.Object) (string, error) {
	if o.ID == "" {
		return "", git.Missing(name)
	}
	if o.Size > maxBrowsedBytes {
		return "", ErrTooLarge
	}
	file, err := b.reader.read(ctx, name, o)
	if err != nil {
		return "", err
	}
	if file.Binary {
		return "", ErrNotText
	}
	// A mask's number would depend on what else had been read, and in which order.
	var labels []string
	for _, hit := range file.Masks {
		labels = append(labels, hit.Label, "[masked "+hit.Kind+"]")
	}
	if labels == nil {
		return file.Body, nil
	}
	return strings.NewReplacer(labels...).Replace(file.Body), nil
}

// candidates returns the files that may hold a text. Git sees only their bytes, so
// a file that is named alone is a candidate in any case.
func (b *Browser) candidates(ctx context.Context, s git.Search) (names []string, complete bool, err error) {
	entry, err := b.find(ctx, New, s.In)
	switch {
	case errors.Is(err, ErrAbsent) && IsGlob(s.In):
		wanted := Matcher([]string{s.In})
		s.In = "."
		names, complete, err = b.reader.repo.Grep(ctx, b.reader.Trees.New, s)
		return slices.DeleteFunc(names, func(name string) bool { return !wanted(name) }), complete, err
	case err != nil:
		return nil, false, err
	case entry.Mode != git.ModeDir:
		_, err := b.Read(ctx, New, s.In)
		return []string{s.In}, true, err
	}
	return b.reader.repo.Grep(ctx, b.reader.Trees.New, s)
}

// Search visits the masked text of each file of the new side that holds a text,
// in the order that compare gives, until visit returns false. Complete is false
// if some files could not be searched. The place to search may be a glob.
//
// Git only narrows the files down. One in which the text stands only inside a
// secret is not visited, so nothing that the caller learns depends on a secret.
func (b *Browser) Search(ctx context.Context, s git.Search, compare func(a, b string) int, visit func(name, body string) bool) (complete bool, err error) {
	names, complete, err := b.candidates(ctx, s)
	if err != nil {
		return false, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return b.hides(name, false) })
	slices.SortFunc(names, compare)
	goOn := true
	for some := range slices.Chunk(names, 64) {
		ids := make([]string, len(some))
		for i, name := range some {
			entry, err := b.reader.new.Find(ctx, name)
			if err != nil {
				return false, err
			}
			ids[i] = entry.ID
		}
		err := b.reader.repo.Objects(ctx, ids, func(i int, o git.Object) error {
			if !goOn {
				return nil
			}
			// What cannot be given cannot be found either.
			if body, err := b.read(ctx, some[i], o); err == nil && strings.Contains(body, s.Text) {
				goOn = visit(some[i], body)
			}
			return nil
		})
		if err != nil || !goOn {
			return complete, err
		}
	}
	return complete, nil
}
