package secret

import (
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// secretWords make a name a secret's. A word stands before those that start it.
var secretWords = []string{
	"secret", "token", "key", "password", "passwd", "passphrase", "pass", "pwd",
	"credentials", "credential", "authorization", "auth", "bearer", "psk", "identified", "sig",
}

var (
	// keyKinds tell a secret key from the key of a map, a cache or a table.
	keyKinds = strings.Fields(`access account admin api app application auth client consumer deploy developer
		encryption hmac jwt licence license master private secret server service signing subscription`)
	// lookupKinds stand before "key" in the name of a key that only finds or checks something.
	lookupKinds = strings.Fields(`foreign idempotency lookup object partition resource routing row sort verifier`)
	// stages follow the name of a key that has several values.
	stages = strings.Fields(`backup ci dev development live local new old primary prod production qa sandbox secondary stage staging test v`)
	// publicKinds stand before the secret word in the name of something that is not secret.
	publicKinds = strings.Fields(`cache gpg host page pgp pub public publishable site`)
	// aboutWords follow a secret's name in the name of something else, as in token_url.
	aboutWords = strings.Fields(`arn checksum digest dir endpoint field file fingerprint hash id ids name path ref sha size type uri url uuid version`)
)

const (
	maxNameTail    = 32  // after the secret word, as in SECRET_KEY_BASE
	maxLink        = 160 // between a name and its value
	maxLineBreaks  = 2
	maxValue       = 4096
	advisoryPrefix = "GHSA-" // of the random-looking ids that changelogs cite
	awsKeyLength   = 40
	bareSymbols    = "+/_-.~!@#$%"
	quotedSymbols  = bareSymbols + "=^&*?:,"
)

// A name is an identifier with a secret word in it.
type name struct {
	head, word, tail string // word is in lower case, and singular
	inCamelCase      bool   // the word is a later one of such a name
	inQuery          bool   // as in ?key=
}

// namedValue returns the value beside the name that has a secret word at s[i:].
func namedValue(s string, i int) []find {
	word := secretWordAt(s, i)
	if word == "" {
		return nil
	}
	wordEnd := i + len(word)
	plural := isPluralAt(s, wordEnd)
	if plural {
		wordEnd++
	}
	end := runEnd(s[:min(len(s), wordEnd+maxNameTail)], wordEnd, "_-")
	start := valueStart(s[:min(len(s), end+maxLink)], end)
	if start < 0 {
		return nil
	}
	n := name{head: nameHead(s, i), word: word, tail: s[wordEnd:end]}
	n.inCamelCase = i > 0 && alphanumeric(s[i-1]) && upper(s[i]) && lower(s[i+1])
	n.inQuery = i > 0 && oneOf("?&", s[i-1]) && s[end] == '='
	found := n.secretAt(s, start)
	for more := found; plural && more != nil; found = append(found, more...) {
		more = n.nextInList(s, more[0].spans[0].to)
	}
	return found
}

// secretAt returns the value of the name that starts at s[start], if it is a secret.
func (n name) secretAt(s string, start int) []find {
	if runEnd(s, start, "/+")-start == awsKeyLength && n.isAWS() && distinctBytes(s[start:start+awsKeyLength]) > 1 {
		return findOne("AWS secret key", span{start, start + awsKeyLength})
	}
	kind := "secret"
	shortest := shortestKey
	if n.isPassword() {
		kind = "password"
		shortest = shortestPassword
	}
	value, quoted := valueAt(s, start)
	if whole := valueWithSymbols(s, start); whole.to > value.to && whole.to-whole.from >= shortest && n.isSecret() {
		return narrowed(kind, s, whole)
	}
	content := s[value.from:value.to]
	if len(content) < shortest || len(content) > maxValue || !quoted && couldBeName(content) || !n.isSecret() {
		return nil
	}
	isSecret := looksRandom(content)
	if n.isPassword() {
		isSecret = looksLikePassword(content, quoted)
	}
	if !isSecret || encodesCode(content) || strings.HasPrefix(content, advisoryPrefix) {
		return nil
	}
	return narrowed(kind, s, value)
}

// listJoint matches what parts two values of a list: a comma, or YAML's dash. Either
// may have the sign of a diff before it.
var listJoint = text.Pattern(`^["']?(?:,(?:\r?\n[+-]?)?|\r?\n[+-]?[ \t]*- )[ \t]*["']?`)

// nextInList returns the secret after the one that ends at s[end].
func (n name) nextInList(s string, end int) []find {
	start := end + len(listJoint().FindString(s[end:min(len(s), end+maxLink)]))
	if start == end || start == len(s) {
		return nil
	}
	return n.secretAt(s, start)
}

// isPluralAt reports whether the word that ends at s[end] goes on with just an "s".
func isPluralAt(s string, end int) bool {
	return end+1 < len(s) && s[end]|0x20 == 's' && goesOn(s, end) && !goesOn(s, end+1)
}

// goesOn reports whether s[i] is in the same word as the letter before it.
func goesOn(s string, i int) bool { return lower(s[i]) || upper(s[i]) && upper(s[i-1]) }

// secretWordAt returns the secret word at s[i:], unless a longer word such as
// "keyboard" stands there.
func secretWordAt(s string, i int) string {
	for _, word := range secretWords {
		end := i + len(word)
		if word[0] != s[i]|0x20 || end >= len(s) || !strings.EqualFold(s[i:end], word) {
			continue
		}
		if !goesOn(s, end) || isPluralAt(s, end) {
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

func (n name) isPassword() bool { return n.word[0] == 'p' || n.word == "identified" }

func (n name) isSecret() bool {
	tail := strings.ToLower(n.tail)
	isAbout := slices.ContainsFunc(aboutWords, func(word string) bool {
		return strings.HasSuffix(strings.TrimRight(tail, digits), word)
	})
	switch {
	case isAbout, n.follows(publicKinds...):
		return false
	case n.word == "key":
		// Any PROVIDER_KEY or providerKey is likely to be one, also for one stage of several.
		hasOwner := strings.HasSuffix(n.head, "_") || n.inCamelCase && !n.follows(lookupKinds...)
		stage := strings.Trim(tail, digits+"_-")
		return n.follows(keyKinds...) || n.inQuery || hasOwner && (stage == "" || slices.Contains(stages, stage))
	case n.word == "sig": // elsewhere than in a signed address, a signature is public
		return n.inQuery
	case n.word == "pass":
		return tail == "" && !n.follows("by", "com")
	}
	return true
}
