package secret

import (
	"slices"
	"strings"
)

// linkWords may stand between a name and its value: types, wrappers and schemes.
var linkWords = strings.Fields(`array arrayof aslist b basic bearer by byte bytes cdata default f field final from is l listof new none of
	optional or r secret secretstr secretstring some static str string text token type u u8 value valueof`)

// valueStart returns where the value starts that belongs to the name that ends
// at s[end], or -1. It passes over what links the two in the common syntaxes:
//
//	NAME = "v"      NAME: str = "v"    ${NAME:-v}          <name>v</name>
//	--name v        set("NAME", "v")   env("NAME") or "v"  name: NAME ⏎ value: v
//	NAME[33] = "v"  NAME = T.of("v")   <key>NAME</key><string>v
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
		case b == '-' && lineBreaks > 0 && last == ':' && strings.HasPrefix(s[i+1:], " "): // an item of a YAML list
			i++
		case b == '@' && strings.HasPrefix(s[i+1:], `"`): // a string in C# or Objective-C
			i++
		case strings.HasPrefix(s[i:], "/key>") && last == '<', strings.HasPrefix(s[i:], "/name>") && last == '<':
			i += strings.IndexByte(s[i:], '>') + 1
			last = ']' // the name is complete, so the value needs a tag of its own
			needsLinkWord = true
		case b == 0x1B: // a colour code
			i = len(s) - len(strings.TrimLeft(s[i+1:], "[;"+digits)) + 1
		default:
			wordEnd := runEnd(s, i, "_")
			switch {
			case i == end:
				return -1
			case s[i-1] == '[' && strings.HasPrefix(s[wordEnd:], "] ="): // an array's size
				i = wordEnd
			case qualifiedLinkEnd(s, i) > 0:
				needsLinkWord = false
				i = qualifiedLinkEnd(s, i)
			case isLinkWord(s, i, wordEnd), last == ':' && isAnnotation(s, wordEnd):
				needsLinkWord = false
				i = wordEnd
			case oneOf("(<", s[i-1]) && opensValue(s[:i-1]) && opensString(s, i-2): // the bracket is in the string
				return i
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

// qualifiedLinkEnd returns the end of a call or an attribute at s[i:] whose last
// part is a link word, as in String::from( and android:value=, or else 0.
func qualifiedLinkEnd(s string, i int) int {
	end := runEnd(s, i, "_.:")
	from := i + strings.LastIndexAny(s[i:end], ".:") + 1
	if from > i && isLinkWord(s, from, end) && oneOf("(=", s[end]) {
		return end
	}
	return 0
}

// isAnnotation reports whether the word that ends at s[end] is a type, as in
// "name: Type = value".
func isAnnotation(s string, end int) bool {
	return alphanumeric(s[end-1]) && (strings.HasPrefix(s[end:], " = ") || strings.HasPrefix(s[end:], " | "))
}
