package secret

import (
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// secretWords make a name a secret's. A word stands before those that start it.
var secretWords = []string{
	"secret", "token", "key", "password", "passwd", "passphrase", "pass", "pwd",
	"credentials", "credential", "authorization", "auth", "bearer",
}

var (
	// keyKinds tell a secret key from the key of a map, a cache or a table.
	keyKinds = strings.Fields(`access account admin api app application auth client consumer deploy developer
		encryption hmac jwt licence license master private secret server service signing subscription`)
	// publicKinds stand before the secret word in the name of something that is not secret.
	publicKinds = strings.Fields(`cache gpg host page pgp pub public publishable site`)
	// aboutWords follow a secret's name in the name of something else, as in token_url.
	aboutWords = strings.Fields(`arn checksum digest dir endpoint field file fingerprint hash id ids name path ref sha size type uri url uuid version`)
	// linkWords may stand between a name and its value: types, wrappers and schemes.
	linkWords = strings.Fields(`b basic bearer byte bytes cdata default final is new none optional or r secretstr static str string text token type u u8 value`)
)

const (
	maxNameTail   = 20  // after the secret word, as in SECRET_KEY_BASE
	maxLink       = 160 // between a name and its value
	maxLineBreaks = 2
	maxValue      = 4096
	awsKeyLength  = 40
	bareSymbols   = "+/_-.~!@#$%"
	quotedSymbols = bareSymbols + "=^&*?:,"
)

// A name is an identifier with a secret word in it.
type name struct {
	head, word, tail string // word is in lower case
}

// namedValue returns the value beside the name that has a secret word at s[i:].
func namedValue(s string, i int) []find {
	word := secretWordAt(s, i)
	if word == "" {
		return nil
	}
	wordEnd := i + len(word)
	end := runEnd(s[:min(len(s), wordEnd+maxNameTail)], wordEnd, "_-")
	start := valueStart(s[:min(len(s), end+maxLink)], end)
	if start < 0 {
		return nil
	}
	n := name{head: nameHead(s, i), word: word, tail: s[wordEnd:end]}
	if runEnd(s, start, "/+")-start == awsKeyLength && n.isAWS() && distinctBytes(s[start:start+awsKeyLength]) > 1 {
		return findOne("AWS secret key", span{start, start + awsKeyLength})
	}
	value, quoted := valueAt(s, start)
	content := s[value.from:value.to]
	if len(content) < shortestPassword || len(content) > maxValue || !quoted && couldBeName(content) || !n.isSecret() {
		return nil
	}
	kind := "secret"
	isSecret := len(content) >= shortestKey && looksRandom(content)
	if n.isPassword() {
		kind = "password"
		isSecret = looksLikePassword(content, quoted)
	}
	if !isSecret || encodesCode(content) {
		return nil
	}
	return narrowed(kind, s, value)
}

// secretWordAt returns the secret word at s[i:], unless a longer word such as
// "keyboard" stands there.
func secretWordAt(s string, i int) string {
	for _, word := range secretWords {
		end := i + len(word)
		if word[0] != s[i]|0x20 || end >= len(s) || !strings.EqualFold(s[i:end], word) {
			continue
		}
		if goesOn := lower(s[end]) || upper(s[end]) && upper(s[end-1]); !goesOn {
			return word
		}
	}
	return ""
}

// nameHead returns the part of a name that stands before s[i].
func nameHead(s string, i int) string {
	const reach = 40
	from := i
	for from > max(i-reach, 0) && (wordByte(s[from-1]) || s[from-1] == '.' || s[from-1] == ' ' && from == i) {
		from--
	}
	return s[from:i]
}

// follows reports whether one of the words stands just before the secret word.
func (n name) follows(words ...string) bool {
	head := strings.TrimRight(n.head, "_-. ")
	return slices.ContainsFunc(words, func(word string) bool {
		return len(head) >= len(word) && strings.EqualFold(head[len(head)-len(word):], word)
	})
}

var awsName = text.Pattern(`(?i)(?:secret[_-]?access|aws[_-]?secret)[_-]?key$`)

func (n name) isAWS() bool { return awsName().MatchString(n.head + n.word + n.tail) }

func (n name) isPassword() bool { return n.word[0] == 'p' }

func (n name) isSecret() bool {
	tail := strings.ToLower(n.tail)
	isAbout := slices.ContainsFunc(aboutWords, func(word string) bool {
		return strings.HasSuffix(strings.TrimRight(tail, digits), word)
	})
	switch {
	case isAbout, n.follows(publicKinds...):
		return false
	case n.word == "key":
		// In the environment, and in settings, any PROVIDER_KEY is likely to be one.
		return n.follows(keyKinds...) || tail == "" && strings.HasSuffix(n.head, "_")
	case n.word == "pass":
		return tail == "" && !n.follows("by", "com")
	}
	return true
}

// valueStart returns where the value starts that belongs to the name that ends
// at s[end], or -1. It passes over what links the two in the common syntaxes:
//
//	NAME = "v"      NAME: str = "v"    ${NAME:-v}          <name>v</name>
//	--name v        set("NAME", "v")   env("NAME") or "v"  name: NAME ⏎ value: v
func valueStart(s string, end int) int {
	lineBreaks := 0
	needsLinkWord := false // on a new line, where the last one was complete
	last := byte(0)        // the latest symbol other than white space
	for i := end; i < len(s); {
		b := s[i]
		switch {
		case b == ' ', b == '\t', b == '\r':
			i++
		case b == '\n':
			lineBreaks++
			if lineBreaks > maxLineBreaks {
				return -1
			}
			needsLinkWord = !oneOf(`=(:|>-\`, last)
			i++
			if i < len(s) && oneOf("+-", s[i]) { // the sign of a diff
				i++
			}
		case b == ',' && !oneOf("\"'`", last):
			return -1 // the next argument, not a value
		case b == '-' && oneOf(":<|>", s[i-1]), b == '!' && s[i-1] == '<', oneOf("\"'`\\=:,?|&<>()[]{", b):
			last = b
			i++
		case b == 0x1B: // a colour code
			i = len(s) - len(strings.TrimLeft(s[i+1:], "[;"+digits)) + 1
		default:
			wordEnd := runEnd(s, i, "_")
			switch {
			case i == end:
				return -1
			case isLinkWord(s, i, wordEnd), last == ':' && isAnnotation(s, wordEnd):
				needsLinkWord = false
				i = wordEnd
			case needsLinkWord, last == '<', last == '(' && lineBreaks == 0:
				return -1
			default:
				return i
			}
		}
	}
	return -1
}

func isLinkWord(s string, from, to int) bool {
	if to == from || to == len(s) || oneOf(bareSymbols, s[to]) {
		return false
	}
	return slices.ContainsFunc(linkWords, func(word string) bool {
		return len(word) == to-from && strings.EqualFold(word, s[from:to])
	})
}

// isAnnotation reports whether the word that ends at s[end] is a type, as in
// "name: Type = value".
func isAnnotation(s string, end int) bool {
	return alphanumeric(s[end-1]) && (strings.HasPrefix(s[end:], " = ") || strings.HasPrefix(s[end:], " | "))
}

// valueAt returns the value that starts at s[start], and whether it is all of a
// string literal. What could be code gives an empty span.
func valueAt(s string, start int) (value span, quoted bool) {
	if s[start] == '$' {
		return span{}, false
	}
	if quote := s[start-1]; oneOf("\"'`", quote) && opensString(s, start-1) {
		end := runEnd(s, start, quotedSymbols)
		if end < len(s) && (s[end] == quote || s[end] == '\\') {
			return span{start, end}, true
		}
		if m := djangoKey().FindString(s[start:]); m != "" && m[len(m)-1] == quote && !strings.Contains(m, "$(") {
			return span{start, start + len(m) - 1}, true
		}
	}
	end := runEnd(s, start, bareSymbols)
	for padding := 0; padding < 2 && end < len(s) && s[end] == '='; padding++ {
		end++
	}
	if end < len(s) && oneOf("([{", s[end]) || strings.HasPrefix(s[start:], "./") {
		return span{}, false
	}
	return span{start, start + len(strings.TrimRight(s[start:end], "."))}, false
}

// opensString reports whether the quote at s[i] has no unmatched one before it on its line.
func opensString(s string, i int) bool {
	const reach = 200
	before := s[lineStart(s, i, reach):i]
	return strings.Count(before, s[i:i+1])%2 == 0
}
