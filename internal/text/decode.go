package text

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wlynxg/chardet"
	"github.com/wlynxg/chardet/consts"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const byteOrderMark = "\uFEFF"

// wideEncodings are those that are converted, by the detector's names for them.
// Its guess at a legacy encoding is not taken, as a wrong one would pass unseen.
var wideEncodings = map[string]encoding.Encoding{
	"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	"UTF-32LE": utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM),
	"UTF-32BE": utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),
}

// charset returns the detector's name for the encoding of raw. It is fed a few
// characters at a time, and stops as soon as it is sure.
func charset(raw []byte) string {
	const head, step = 256, 8
	if bytes.IndexByte(raw, 0) < 0 && utf8.Valid(raw) {
		return "UTF-8" // the detector's probes cost a millisecond a file
	}
	detector := chardet.NewUniversalDetector(consts.KoreanLangFilter) // the fewest legacy probes
	for piece := range slices.Chunk(raw[:min(len(raw), head)], step) {
		detector.Feed(piece)
	}
	return detector.GetResult().Charset
}

// Widened converts a file from UTF-16 or UTF-32 to UTF-8, and names the encoding.
// A damaged character becomes U+FFFD. For anything else the name is empty.
func Widened(raw []byte) (converted []byte, name string) {
	name = charset(raw)
	enc := wideEncodings[name]
	if enc == nil {
		return nil, ""
	}
	converted, err := enc.NewDecoder().Bytes(raw)
	damaged := bytes.Count(converted, []byte(string(utf8.RuneError)))
	if err != nil || Binary("", converted) || damaged > 2+len(raw)/200 {
		return nil, ""
	}
	return bytes.TrimPrefix(converted, []byte(byteOrderMark)), name
}

// Decode reads a file that a person saved: UTF-8, UTF-16 or UTF-32, with or
// without a byte-order mark. Line ends are kept. A legacy encoding cannot be
// told from its neighbours, so it is an error that names the line.
func Decode(raw []byte) (string, error) {
	s, err := DecodeMixed(raw)
	if err != nil {
		return "", err
	}
	if i := firstInvalid(s); i >= 0 {
		return "", fmt.Errorf("line %d is not UTF-8 (byte 0x%02X): the file is in a legacy encoding such as Windows-1252, Latin-1 or Shift JIS",
			strings.Count(s[:i], "\n")+1, s[i])
	}
	return s, nil
}

// DecodeMixed is [Decode] for a file that may quote others, such as a patch. It
// keeps the bytes that are not UTF-8.
func DecodeMixed(raw []byte) (string, error) {
	notText := errors.New("it is binary, or damaged UTF-16")
	if enc := wideEncodings[charset(raw)]; enc != nil {
		converted, _ := enc.NewDecoder().Bytes(raw) // any damage shows on the way back
		back, err := enc.NewEncoder().Bytes(converted)
		if err != nil || !bytes.Equal(back, raw) {
			return "", notText
		}
		raw = converted
	}
	if bytes.IndexByte(raw, 0) >= 0 && Binary("", raw) {
		return "", notText
	}
	return strings.TrimLeft(string(raw), byteOrderMark), nil
}

// firstInvalid returns the index of the first byte that is not UTF-8, or -1.
func firstInvalid(s string) int {
	for i, r := range s {
		if r == utf8.RuneError && !strings.HasPrefix(s[i:], string(utf8.RuneError)) {
			return i
		}
	}
	return -1
}

// Unix turns CRLF and lone CR line ends into LF.
func Unix(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

// Trim removes white space, zero-width spaces and byte-order marks from both ends.
func Trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return r == '\uFEFF' || r == '\u200B' || strings.TrimSpace(string(r)) == "" })
}
