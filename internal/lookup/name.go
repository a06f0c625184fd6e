package lookup

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agy-review/agy-review/internal/text"
)

// A name is what "def" asks for.
type name struct{ owner, bare string }

var (
	ownerMark = text.Pattern(`::|->|[.#]`)
	// typeArguments matches the innermost of them, as in List<T> or Set[T].
	typeArguments = text.Pattern(`\b(?:<[^<>]+>|\[[^\[\]]+\])`)
	// receiver matches what stands before the name of a Go method: (*T). or func (t *T).
	receiver = text.Pattern(`^(?:func\s*|\w+\.)?\((?:\w+\s+)?\*?(\w+)\)[.\s]\s*([\pL_])`)
	// afterName matches where a declaration goes on past its name.
	afterName = text.Pattern(`\(|\s*\{|\s+[:=<]|:\s|[:;]$`)

	// keywords stand around the name in a declaration.
	keywords = strings.Fields(`abstract async char class const def enum export final fn func function impl int interface internal let long
		module private protected pub public short static struct trait type typedef union unsigned val var void`)
)

// parseName reads "Parse", "Type.name", "Type::name", or the start of a declaration,
// such as "struct url", "size_t parse(char *s)" or "func (r *Reader) Parse".
func parseName(s string) name {
	s = strings.ReplaceAll(s, "`", "")
	s = typeArguments().ReplaceAllString(typeArguments().ReplaceAllString(s, ""), "")
	s = receiver().ReplaceAllString(s, "$1.$2")
	s = strings.ReplaceAll(s, "().", ".")
	hasParameters := false
	if at := afterName().FindStringIndex(s); at != nil {
		hasParameters = s[at[0]] == '('
		s = s[:at[0]]
	}
	words := strings.Fields(s)
	if len(words) == 0 {
		return name{}
	}
	word := words[len(words)-1]
	if !hasParameters {
		word = nameAmong(words)
	}
	if len(word) > 1 && strings.ContainsFunc(word, unicode.IsLetter) {
		word = strings.TrimLeft(word, "*&")
	}
	parts := ownerMark().Split(word, -1)
	n := name{bare: parts[len(parts)-1]}
	if len(parts) > 1 {
		n.owner = parts[len(parts)-2]
	}
	return n
}

// nameAmong returns the second of a type and a name, and the first of more words,
// as in "Reader extends Base" or "parse to see why".
func nameAmong(words []string) string {
	others := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(keywords, word) })
	switch len(others) {
	case 0:
		return words[len(words)-1]
	case 2:
		return others[1]
	}
	return others[0]
}
