package capture

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitattributes"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/receipt"
)

// A Reason says why a file is left out. Receipts store these words.
type Reason string

// The reasons.
const (
	Binary       Reason = receipt.Binary
	LockFile     Reason = "lock file"
	SourceMap    Reason = "source map"
	Generated    Reason = "linguist-generated"
	RepoExcluded Reason = "exclude in " + config.FileName
	UserExcluded Reason = "exclude in the user's config"
	FlagExcluded Reason = "--exclude"
	Credential   Reason = "untracked credential file"
	Input        Reason = "untracked facts or decisions"
	Nested       Reason = "nested repository"
)

// rules decide what is left out. They read only the old side of the change.
type rules struct {
	old                       *git.Tree
	repo, user, flag, include patterns
	chosen, inputs            []string                   // the patterns of --include; the files that gave facts or decisions
	attached                  []string                   // the files that the caller sends whatever the rules say
	guarded                   []string                   // the files that reviews and the gate rely on
	attributes                map[string][]generatedRule // all that apply in a directory, weakest first
}

// A generatedRule is a line of .gitattributes that speaks of linguist-generated.
type generatedRule struct {
	pattern   gitattributes.Pattern
	generated bool
}

func newRules(old *git.Tree, repo config.Settings, o Options) *rules {
	guarded := slices.Concat([]string{config.FileName, repo.Gate.AllowedSigners}, repo.Facts)
	for _, rule := range repo.Rules {
		guarded = slices.Concat(guarded, rule.Facts, rule.Guides)
	}
	for i, file := range guarded {
		guarded[i] = path.Clean(file)
	}
	return &rules{
		old: old, repo: parsePatterns(repo.Exclude), user: parsePatterns(o.UserExclude), flag: parsePatterns(o.Exclude),
		include: parsePatterns(o.Include), chosen: o.Include, inputs: o.Inputs, guarded: guarded, attached: o.Attach,
		attributes: make(map[string][]generatedRule),
	}
}

// private returns the reason to leave out a file only while it is untracked. To
// include its directory is not to choose such a file.
func (r *rules) private(file string) Reason {
	switch {
	case slices.ContainsFunc(r.chosen, func(pattern string) bool { return singlesOut(pattern, file) }):
		return ""
	case slices.Contains(r.inputs, file):
		return Input
	case isCredentialFile(file):
		return Credential
	}
	return ""
}

// withholds reports whether a file is kept from the model by its name: it looks
// like a credential store, or an exclusion matches it.
func (r *rules) withholds(file string) bool {
	if isCredentialFile(file) {
		return true
	}
	excluded := r.repo.match(file) || r.user.match(file) || r.flag.match(file)
	return excluded && !r.include.match(file)
}

// reason returns why a changed file is left out, or "". The repository's own
// reasons come first, as only they satisfy the gate.
func (c *Change) reason(ctx context.Context, f File) (Reason, error) {
	reason, err := c.rules.reason(ctx, f)
	byCaller := reason == UserExcluded || reason == FlagExcluded
	if err != nil || reason != "" && !byCaller || !c.rules.mayLeaveOut(f.Path) {
		return reason, err
	}
	isMap, err := c.isSourceMap(ctx, f)
	if isMap {
		return SourceMap, nil
	}
	return reason, err
}

// mayLeaveOut reports whether the repository's rules apply to a file. None may
// hide an edit to those rules, or a file that the caller asks for.
func (r *rules) mayLeaveOut(file string) bool {
	isRule := slices.Contains(r.guarded, file) || path.Base(file) == ".gitattributes"
	return !isRule && !r.include.match(file)
}

// reason returns why a file is left out by its name, or "".
func (r *rules) reason(ctx context.Context, f File) (Reason, error) {
	if r.mayLeaveOut(f.Path) {
		generated, err := r.generated(ctx, f.Path)
		switch {
		case err != nil:
			return "", err
		case isLockFile(path.Base(f.Path)) && cmp.Or(f.New, f.Old).Mode == git.ModeFile:
			return LockFile, nil
		case generated:
			return Generated, nil
		case r.repo.match(f.Path):
			return RepoExcluded, nil
		}
	}
	switch {
	case r.include.match(f.Path):
		return "", nil
	case r.user.match(f.Path):
		return UserExcluded, nil
	case r.flag.match(f.Path):
		return FlagExcluded, nil
	}
	return "", nil
}

func (r *rules) generated(ctx context.Context, file string) (bool, error) {
	parts := strings.Split(file, "/")
	all, err := r.attributesIn(ctx, path.Dir(file))
	for _, rule := range slices.Backward(all) {
		if rule.pattern.Match(parts) {
			return rule.generated, nil
		}
	}
	return false, err
}

func (r *rules) attributesIn(ctx context.Context, dir string) (all []generatedRule, err error) {
	if all, ok := r.attributes[dir]; ok {
		return all, nil
	}
	var domain []string
	if dir != "." {
		domain = strings.Split(dir, "/")
		if all, err = r.attributesIn(ctx, path.Dir(dir)); err != nil {
			return nil, err
		}
	}
	data, _, err := r.old.ReadFile(ctx, path.Join(dir, ".gitattributes"), config.MaxBytes)
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\uFEFF")) {
		if !strings.Contains(line, string(Generated)) {
			continue
		}
		// Like git, pass over a line that is malformed or can match no file.
		m, err := gitattributes.ParseAttributesLine(line, domain, false)
		if err != nil || m.Pattern == nil || m.Name == "" || strings.HasSuffix(m.Name, "/") || strings.Contains(m.Name, "//") {
			continue
		}
		for _, a := range m.Attributes {
			if a.Name() == string(Generated) {
				all = append(slices.Clip(all), generatedRule{gitattributes.ParsePattern(goGlob(m.Name), domain), a.IsSet() || a.Value() == "true"})
			}
		}
	}
	r.attributes[dir] = all
	return all, err
}
