package text

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// sourceSuffixes name files that an interpreter or a compiler will read,
// whatever bytes they are padded with. A video that ends in .ts is sent too, as
// any test for one could be met inside a TypeScript comment.
var sourceSuffixes = strings.Fields(`.bash .bat .c .cc .cjs .cmd .cpp .cs .css .go .h .hpp .html .java .js .jsx
	.kt .lua .mjs .php .pl .ps1 .py .rb .rs .scala .sh .sql .swift .ts .tsx .yaml .yml .zsh
	.awk .bzl .cmake .cxx .dart .ex .exs .fish .gradle .groovy .json .ksh .kts .mk .nix .pm .psm1 .svelte .tcl .tf .toml .vbs .vue`)

// sourceNames are such files that have no suffix to go by.
var sourceNames = strings.Fields(`.bashrc .envrc .gitattributes .gitmodules .profile .zshrc cmakelists.txt containerfile dockerfile
	gemfile gnumakefile jenkinsfile justfile makefile rakefile vagrantfile`)

// textSuffixes name other files that are meant to be text.
var textSuffixes = strings.Fields(`.cfg .conf .csv .gitignore .ini .md .po .properties .rc .reg .resx .rst .strings .tsv .txt .xml`)

// Binary reports whether content is not text to a person. Unlike git's test, a
// stray NUL does not make it so, and source code never is: that would let a
// change hide its own code.
func Binary(name string, content []byte) bool {
	if isSource(name, content) {
		return false
	}
	controls := 0
	for _, b := range content {
		if b < ' ' && (b < '\b' || b > '\r') && b != 0x1B {
			controls++
		}
	}
	switch {
	case controls*100 <= len(content), hasWideLines(content, controls):
		return false
	case controls <= 8 && controls*4 <= len(content):
		return !utf8.Valid(content)
	}
	return true
}

// hasWideLines reports whether content is text but for lines in UTF-16, as when
// Windows PowerShell has appended to it.
func hasWideLines(content []byte, controls int) bool {
	onlyNULs := bytes.Count(content, []byte{0}) == controls
	return onlyNULs && bytes.Contains(content, []byte("\x00\n\x00")) && !bytes.Contains(content, []byte{0, 0})
}

// SeemsText reports whether a file's name is that of a text, whatever it holds.
func SeemsText(name string) bool {
	return slices.Contains(textSuffixes, strings.ToLower(path.Ext(name)))
}

func isSource(name string, content []byte) bool {
	name = strings.ToLower(path.Base(name))
	return bytes.HasPrefix(content, []byte("#!")) || slices.Contains(sourceSuffixes, path.Ext(name)) || slices.Contains(sourceNames, name)
}
