package capture

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

const (
	maxManifestBytes = 1 << 20
	maxDeclaredBytes = 2000
)

// versionFile takes whole lines, as half a secret could not be masked.
var versionFile = text.Pattern(`(?m)^[^#\s].{0,60}$`)

// manifests gives, for each kind of manifest, the pattern of what it declares
// about the language and the toolchain. A key that starts with "*" is a suffix.
var manifests = map[string]func() *regexp.Regexp{
	"go.mod":              text.Pattern(`(?m)^(?:go|toolchain) \S+`),
	"package.json":        text.Pattern(`"(?:node|bun|typescript|packageManager)"\s*:\s*"[^"]*\d[^"]*"`),
	"tsconfig.json":       text.Pattern(`"target"\s*:\s*"\w+"`),
	"pyproject.toml":      text.Pattern(`(?m)^(?:requires-python|python)\s*=\s*["'][^"']+["']`),
	"setup.py":            text.Pattern(`python_requires\s*=\s*["'][^"']+["']`),
	"setup.cfg":           text.Pattern(`(?m)^python_requires\s*=.+`),
	"Cargo.toml":          text.Pattern(`(?m)^(?:edition|rust-version)\s*=\s*"[^"]+"`),
	"rust-toolchain.toml": text.Pattern(`(?m)^channel\s*=\s*"[^"]+"`),
	"pom.xml":             text.Pattern(`<(?:maven\.compiler\.(?:release|source|target)|java\.version|kotlin\.version|release)>[^<]+</[\w.]+>`),
	"build.gradle":        gradle,
	"build.gradle.kts":    gradle,
	"CMakeLists.txt":      text.Pattern(`(?i)cmake_minimum_required\s*\([^)]*\)|CMAKE_(?:C|CXX)_STANDARD\s+\d+`),
	"*.csproj":            text.Pattern(`<(?:TargetFrameworks?|LangVersion)>[^<]+</\w+>`),
	"Gemfile":             text.Pattern(`(?m)^ruby\s+["'][^"']+["']`),
	"composer.json":       text.Pattern(`"php"\s*:\s*"[^"]+"`),
	"Package.swift":       text.Pattern(`swift-tools-version:\s*[\d.]+`),
	"mix.exs":             text.Pattern(`elixir:\s*"[^"]+"`),
	"pubspec.yaml":        text.Pattern(`sdk:\s*["']?[\^>\d].*`),
	".nvmrc":              versionFile,
	".node-version":       versionFile,
	".python-version":     versionFile,
	".ruby-version":       versionFile,
	".tool-versions":      versionFile,
}

var gradle = text.Pattern(`(?:source|target)Compatibility\s*=?\s*[\w.'"]+|JavaLanguageVersion\.of\(\d+\)|jvmToolchain\(\d+\)`)

// Declared returns the language and toolchain versions in the manifests nearest
// to some changed paths, one manifest a line, within 2 kB. It quotes no private file.
func (c *Change) Declared(ctx context.Context, paths, private []string) (Text, error) {
	isPrivate := privateMatcher(private)
	nearest := make(map[string]string) // the kind of each manifest, by its path
	visited := make(map[string]bool)
	for _, p := range paths {
		if visited[path.Dir(p)] {
			continue
		}
		visited[path.Dir(p)] = true
		found := make(map[string]bool)
		for dir := p; dir != "."; {
			dir = path.Dir(dir)
			entries, err := c.new.List(ctx, dir)
			if err != nil {
				return Text{}, err
			}
			for _, e := range entries {
				kind := e.Name
				if strings.HasSuffix(kind, ".csproj") {
					kind = "*.csproj"
				}
				if manifests[kind] != nil && e.IsFile() && !found[kind] {
					found[kind] = true
					nearest[path.Join(dir, e.Name)] = kind
				}
			}
		}
	}
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(nearest)) {
		if c.rules.withholds(name) || isPrivate(name, false) {
			continue
		}
		data, _, err := c.new.ReadFile(ctx, name, maxManifestBytes)
		if err != nil {
			return Text{}, err
		}
		content, err := text.Decode(data)
		if err != nil {
			content = string(data) // what is looked for is ASCII in any legacy encoding
		}
		said := manifests[nearest[name]]().FindAllString(text.Unix(content), 8)
		line := text.Path(name) + ": " + strings.Join(strings.Fields(strings.Join(said, "; ")), " ") + "\n"
		if said != nil && b.Len()+len(line) <= maxDeclaredBytes {
			b.WriteString(line)
		}
	}
	return c.masked(b.String()), nil
}
