package secret

import (
	"strings"
	"sync"
)

// rules is a set of the ways in which a secret announces itself.
type rules uint8

const (
	keyRule rules = 1 << iota
	tokenRule
	webTokenRule
	urlRule
	nameRule
	loginRule

	anyRule = ^rules(0)
)

// search returns the secrets that the wanted rules find in s, in order.
func search(s string, wanted rules) []find {
	var all []find
	table := triggers()
	floor := 0 // where the latest secret ends
	for i := nextTrigger(table, s, 0); i < len(s); i = nextTrigger(table, s, max(i+1, floor)) {
		for _, f := range match(s, i, floor, table[trigram(s[i:])]&wanted) {
			all = append(all, f)
			floor = f.spans[len(f.spans)-1].to
		}
	}
	return all
}

// match returns what one of the rules finds from s[i] on. It masks nothing
// before floor.
func match(s string, i, floor int, tried rules) []find {
	var found []find
	if tried&keyRule != 0 {
		if lines := privateKey(s, i, floor); lines != nil {
			return []find{{kind: "private key", spans: lines}}
		}
	}
	if tried&tokenRule != 0 {
		found = providerToken(s, i)
	}
	if found == nil && tried&webTokenRule != 0 {
		found = webToken(s, i, floor)
	}
	if found == nil && tried&urlRule != 0 {
		found = urlSecrets(s, i, floor)
	}
	if found == nil && tried&nameRule != 0 {
		found = namedValue(s, i)
	}
	if found == nil && tried&loginRule != 0 {
		found = loginPassword(s, i)
	}
	return found
}

// narrowed returns a value as a secret of some kind, unless the value is, or
// ends in, a provider's token, which says better what it is.
func narrowed(kind, s string, value span) []find {
	if found := providerToken(s, value.from); found != nil {
		if end := found[0].spans[0].to; end >= value.to || s[end] == '@' {
			return found
		}
	}
	for _, f := range search(s[value.from:value.to], tokenRule|webTokenRule) {
		if at := f.spans[0]; value.from+at.to == value.to {
			return findOne(f.kind, span{value.from + at.from, value.to})
		}
	}
	return findOne(kind, value)
}

// A triggerTable holds, for each [trigram], the rules that may start with it.
// One look-up in it passes over nearly every position of ordinary text.
type triggerTable [1 << 16]rules

// trigram hashes the first three bytes of s.
func trigram(s string) uint16 { return roll(roll(uint16(s[0]), s[1]), s[2]) }

// roll adds a byte to a trigram, and pushes its oldest byte out.
func roll(hash uint16, b byte) uint16 { return hash<<6 ^ uint16(b) }

// nextTrigger returns the first position from i on at which a rule may start,
// or len(s).
func nextTrigger(table *triggerTable, s string, i int) int {
	if i+2 >= len(s) {
		return len(s)
	}
	hash := roll(uint16(s[i]), s[i+1])
	rest := s[i+2:]
	for n := range len(rest) {
		hash = roll(hash, rest[n])
		if table[hash] != 0 {
			return i + n
		}
	}
	return len(s)
}

var triggers = sync.OnceValue(func() *triggerTable {
	var table triggerTable
	add := func(rule rules, starts ...string) {
		for _, start := range starts {
			table[trigram(start)] |= rule
		}
	}
	add(keyRule, keyBegin[3:], keyEnd[3:])
	add(webTokenRule, webTokenJoint, "eyJ")
	add(urlRule, schemeEnd, escapedSchemeEnd, driverAddress)
	add(loginRule, loginStarts...)
	for _, t := range tokens() {
		add(tokenRule, t.prefix)
	}
	for _, word := range secretWords {
		upper := strings.ToUpper(word)
		add(nameRule, word, upper, upper[:1]+word[1:])
	}
	return &table
})

// lineStart returns where the line of s[i] starts, looking back at most reach bytes.
func lineStart(s string, i, reach int) int {
	from := max(i-reach, 0)
	return from + strings.LastIndexByte(s[from:i], '\n') + 1
}

func digit(b byte) bool             { return '0' <= b && b <= '9' }
func lower(b byte) bool             { return 'a' <= b && b <= 'z' }
func upper(b byte) bool             { return 'A' <= b && b <= 'Z' }
func alphanumeric(b byte) bool      { return lower(b) || upper(b) || digit(b) }
func wordByte(b byte) bool          { return alphanumeric(b) || b == '_' || b == '-' }
func oneOf(set string, b byte) bool { return strings.IndexByte(set, b) >= 0 }

// runEnd returns where the run of letters, digits and symbols that starts at s[i] ends.
func runEnd(s string, i int, symbols string) int {
	for i < len(s) && (alphanumeric(s[i]) || oneOf(symbols, s[i])) {
		i++
	}
	return i
}
