package text

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func encoded(t *testing.T, e encoding.Encoding, s string) []byte {
	t.Helper()
	data, err := e.NewEncoder().Bytes([]byte(s))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it never fails
	return data
}

func TestDecodeReadsUnicode(t *testing.T) {
	t.Parallel()
	// In UTF-16, the bytes of the last sample spell ASCII words with spaces.
	samples := []string{"the café is open\r\n", "x", "上海张江", "emoji 🙂 here", "测试通过。\n", "敢删敢删敢"}
	for name, e := range map[string]encoding.Encoding{
		"UTF-8": unicode.UTF8, "UTF-8 with a mark": unicode.UTF8BOM,
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		"UTF-32LE": utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), "UTF-32BE": utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
	} {
		for _, want := range samples {
			if got, err := Decode(encoded(t, e, want)); got != want || err != nil {
				t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
			}
		}
	}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		if got, err := Decode(encoded(t, unicode.UTF16(order, unicode.IgnoreBOM), samples[0])); got != samples[0] || err != nil {
			t.Errorf("UTF-16 with no mark: got %q, %v", got, err)
		}
	}
}

func TestDecodeRefusesByName(t *testing.T) {
	t.Parallel()
	for raw, want := range map[string]string{
		"one\ncaf\xE9\n":           "line 2 is not UTF-8 (byte 0xE9): the file is in a legacy encoding",
		"\x83\x65\x83\x58":         "Shift JIS",
		"\xFF\xFEa\x00b\x00c":      "damaged UTF-16",
		"\xFF\xFE\x4B\x6D\x00\xD8": "damaged UTF-16",
		string(noise(4096)):        "binary",
	} {
		if _, err := Decode([]byte(raw)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", raw, err, want)
		}
	}
}

func TestWidenedKeepsCodeBehindAMarkVisible(t *testing.T) {
	t.Parallel()
	wide := func(s string) string {
		return string(encoded(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), s))
	}
	for _, c := range []struct{ name, raw, want string }{
		{"notes.txt", "\xFF\xFE\nrm -rf build \n\n", "\nrm -rf build \n\n"},
		{"run.sh", "\xFF\xFE\nreboot\n", "\xFF\xFE\nreboot\n"},
		{"run", wide("# hi\n") + "r\x00ebo\x00ot", "\xFF\xFE# hi\nreboot"},
		{"run.sh", wide("echo café\n"), ""},
		{"zh.strings", wide("\"city\" = \"上海张江\";\n"), ""},
		{"ja.strings", wide("ありがとうございました\n"), ""},
	} {
		converted, encoding := Widened([]byte(c.raw))
		if got := Narrow(c.name, []byte(c.raw), converted); got != c.want || encoding != "UTF-16LE" {
			t.Errorf("%s, %q: got %q, in %s", c.name, c.raw, got, encoding)
		}
	}
}

func TestDecodeTakesAnyBytes(t *testing.T) {
	t.Parallel()
	for piece := range slices.Chunk(noise(1<<12), 61) {
		for _, raw := range [][]byte{piece, append([]byte("\x1b$)C~{"), piece[:len(piece)/2]...)} {
			if got, err := Decode(raw); err == nil && !utf8.ValidString(got) {
				t.Fatalf("%q became %q", raw, got)
			}
		}
	}
}

func BenchmarkWidened(b *testing.B) {
	for name, head := range map[string]string{"ASCII": "package a\n", "UTF-8": "// © café\n", "binary": string(noise(200))} {
		raw := []byte(strings.Repeat(head, 100))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Widened(raw)
			}
		})
	}
}

func TestBinary(t *testing.T) {
	t.Parallel()
	padded := "# " + strings.Repeat("\x00", 100) + "\nall:\n\ttrue\n"
	stream := noise(376)
	stream[0], stream[188] = 0x47, 0x47
	for _, c := range []struct {
		name, content string
		want          bool
	}{
		{"empty", "", false},
		{"notes", "caf\xE9 au lait\n", false},
		{"log", "\x1b[1mbold\x1b[0m\f\n", false},
		{"run", "echo hi # \x00\n", false},
		{"run", "#!/bin/sh\n" + padded, false},
		{"a.PY", padded, false},
		{"build/Makefile", padded, false},
		{"main.tf", padded, false},
		{"a.ts", padded, false},
		{"video.ts", string(stream), false},
		{"video.mpg", string(stream), true},
		{"a.png", string(noise(500)), true},
		{"zeros", strings.Repeat("\x00", 500), true},
	} {
		if got := Binary(c.name, []byte(c.content)); got != c.want {
			t.Errorf("%s, %.20q: got %v", c.name, c.content, got)
		}
	}
}

func TestEscapes(t *testing.T) {
	t.Parallel()
	for _, c := range [][2]string{
		{Visible("a\tb\r\né"), "a\tb\r\né"},
		{Visible("\x00\x1b\x7f\u0085"), "<U+0000><U+001B><U+007F><U+0085>"},
		{Visible("a\u202Eb\u2066\xE9\uFFFD"), "a<U+202E>b<U+2066><0xE9>\uFFFD"},
		{Path(`say"hi é.go`), `say"hi é.go`},
		{Path("a\nb"), `"a\nb"`},
		{Path(`"a"`), `"\"a\""`},
		{Inert("x\n ::error::y ##[group]\rz"), "x\n : :error::y ## [group]<U+000D>z"},
		{Inert("##teamcity[buildStatus] ##vso[task]"), "##teamcity [buildStatus] ##vso [task]"},
		{Shell("it's"), `'it'\''s'`},
		{Shell(""), "''"},
		{Count(1200, "batch") + ", " + Count(1, "file") + ", " + Number(-100), "1,200 batches, 1 file, -100"},
		{Clip("aéb", 2), "a…"},
		{Trim("\uFEFF \u00A0\u200Bx\r\n"), "x"},
		{Paths(strings.Fields("a b c d e f g")), "a, b, c, d, e and 2 more"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestVisibleLeavesNothingHidden(t *testing.T) {
	t.Parallel()
	s := string(noise(1 << 18))
	got := Visible(s)
	if !utf8.ValidString(got) || strings.ContainsFunc(got, Hidden) || Visible(got) != got || strings.Count(got, "\n") != strings.Count(s, "\n") {
		t.Error("the text is not clean, or its lines have moved")
	}
}
