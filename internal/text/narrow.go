package text

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// byteReaders name the files whose interpreters know nothing of UTF-16, and go
// on after bytes that mean nothing to them. So does a name with no suffix.
var byteReaders = strings.Fields(`.awk .bash .bashrc .bat .cjs .cmd .envrc .fish .js .ksh .lua .mjs .mk .php .pl .profile .py .rb .sh .tcl .zsh .zshrc`)

// narrowRun matches a stretch of single bytes that is too long to be chance.
var narrowRun = Pattern(`[\t\n -~]{12,}`)

// Narrow returns what a program that reads single bytes could run in a file that
// [Widened] converts, and that the conversion does not show. Two letters of a
// command make one ideograph, so a byte-order mark alone would hide a script.
func Narrow(name string, raw, converted []byte) string {
	if !bytes.ContainsFunc(converted, func(r rune) bool { return r > 0xFF }) {
		return "" // both readings are the same
	}
	suffix := strings.ToLower(path.Ext(name))
	if suffix == "" || slices.Contains(byteReaders, suffix) {
		return strings.ReplaceAll(string(raw), "\x00", "")
	}
	var runs []string
	for _, run := range narrowRun().FindAll(raw, -1) {
		if bytes.ContainsAny(run, " \t(") { // kana are runs of ASCII too, but have none of these
			runs = append(runs, string(run))
		}
	}
	return strings.Join(runs, "\n")
}
