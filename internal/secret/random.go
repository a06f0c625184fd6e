package secret

import (
	"encoding/base64"
	"encoding/hex"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

const (
	shortestPassword = 8
	shortestKey      = 16
)

// djangoKey matches the one common form of secret that has brackets in it, with
// its closing quote.
var djangoKey = text.Pattern(`^(?:django-insecure-)?[a-z0-9!@#$%^&*()_=+-]{50}["']`)

// looksRandom reports whether a value seems drawn by chance: digits are strewn
// through it, or it has fewer words than a name, a path or an expression would.
func looksRandom(value string) bool {
	const fewestKinds, mostNumbers = 6, 2
	switch {
	case distinctBytes(value) < fewestKinds, strings.Trim(value, digits+"-+_.,:E") == "", strings.Contains(value, schemeEnd):
		return false
	case strings.Trim(value, digits+"abcdefABCDEF-") == "":
		return true
	}
	all := 0
	inWords := 0
	for piece := range strings.FieldsFuncSeq(value, partsWords) {
		if digitRuns(piece) > mostNumbers {
			return true
		}
		all += len(piece)
		if len(piece) < len(value) && isAbbreviation(piece) {
			inWords += len(piece)
		} else {
			inWords += wordBytes(piece)
		}
	}
	if !strings.ContainsAny(value, digits) {
		return 4*inWords < all // names seldom have a digit, and random values seldom lack one
	}
	return 5*inWords < 3*all
}

func partsWords(r rune) bool { return strings.ContainsRune("_-./+:,", r) }

// couldBeName reports whether a value without quotes could well be a name in
// code: a chain such as x509.RSAKey, a number, a key's name, or words with one number among them.
func couldBeName(value string) bool {
	const longestNumber = 20
	if strings.HasPrefix(value, "0x") {
		return len(value) <= longestNumber
	}
	if strings.HasSuffix(value, "Key") {
		return true
	}
	longest := 0
	for piece := range strings.SplitSeq(value, ".") {
		longest = max(longest, len(piece))
	}
	return longest < min(len(value), shortestKey) || digitRuns(value) < 2 && 2*wordBytes(value) > len(value)
}

// looksLikePassword holds a password to less than a key, as people choose short
// ones. Without quotes it could be a variable, so it must look random too.
func looksLikePassword(value string, quoted bool) bool {
	hasLetters := strings.ToLower(value) != strings.ToUpper(value)
	hasBothCases := value != strings.ToLower(value) && value != strings.ToUpper(value)
	hasSymbol := strings.ContainsAny(value, "!@#$^&*")
	isMixed := hasLetters && strings.ContainsAny(value, digits) && (hasBothCases || hasSymbol)
	if isMixed && (quoted || hasSymbol) && !strings.ContainsAny(value, "/:") {
		return true
	}
	return (isMixed || len(value) >= shortestKey) && looksRandom(value)
}

func digitRuns(s string) (n int) {
	for i := range len(s) {
		if digit(s[i]) && (i == 0 || !digit(s[i-1])) {
			n++
		}
	}
	return n
}

func distinctBytes(s string) (n int) {
	var seen [256]bool
	for i := range len(s) {
		if !seen[s[i]] {
			seen[s[i]] = true
			n++
		}
	}
	return n
}

// isAbbreviation reports whether piece is like "v2", "TLS" or "sha256".
func isAbbreviation(piece string) bool {
	const longest = 6
	letters := strings.TrimRight(piece, digits)
	oneCase := letters == strings.ToLower(letters) || letters == strings.ToUpper(letters)
	return len(piece) <= longest && oneCase && !strings.ContainsAny(letters, digits)
}

// wordBytes counts the bytes of piece that are in words, in any of the usual cases.
func wordBytes(piece string) (n int) {
	for from := 0; from < len(piece); {
		to := from + 1
		switch {
		case !lower(piece[from]) && !upper(piece[from]):
		case upper(piece[from]) && to < len(piece) && upper(piece[to]):
			// The last capital of "HTTPServer" starts the next word.
			for to < len(piece) && upper(piece[to]) && (to+1 == len(piece) || !lower(piece[to+1])) {
				to++
			}
		default:
			for to < len(piece) && lower(piece[to]) {
				to++
			}
		}
		if canBeSaid(piece[from:to]) {
			n += to - from
		}
		from = to
	}
	return n
}

// canBeSaid reports whether letters have the vowels that a word would, and few
// of the letters that words seldom have.
func canBeSaid(letters string) bool {
	const shortest, mostConsonants = 3, 4
	vowels := 0
	rare := 0
	consonants := 0 // in a row
	for i := range len(letters) {
		b := letters[i] | 0x20
		consonants++
		switch {
		case oneOf("aeiouy", b):
			vowels++
			consonants = 0
		case oneOf("jqxz", b):
			rare++
		}
		if consonants > mostConsonants {
			return false
		}
	}
	return len(letters) >= shortest && 5*vowels >= len(letters) && 6*rare <= len(letters)
}

// encodesCode reports whether a value is base64 or hex for text with a space or
// a call in it. That is a payload, which a review has to see.
func encodesCode(value string) bool {
	decoded, err := hex.DecodeString(value)
	if err != nil {
		standard := strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(value)
		decoded, err = base64.RawStdEncoding.DecodeString(standard)
	}
	plain := string(decoded)
	isText := !strings.ContainsFunc(plain, func(r rune) bool { return r > '~' || text.Hidden(r) })
	return err == nil && isText && strings.ContainsAny(plain, " (")
}
