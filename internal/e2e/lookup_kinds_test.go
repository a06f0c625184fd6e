//go:build unix

package e2e

import "testing"

func TestLookupsWithholdWhatGitWouldIgnore(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("config/app/config/prod/x.txt", "CANARY\n")
	w.commit("more")
	w.appendTo("a.go", "// x\n")
	asking := w.needing("file config/app/config/prod/x.txt\nuses CANAR")
	asking.review("--exclude", "**/config/prod/")
	lacks(t, w.lastTurn(), "CANARY")
	w.write(".agy-review.toml", "private = [\"**/config/prod/\"]\n")
	asking.review()
	lacks(t, w.lastTurn(), "CANARY")
}

func TestAMovedFileStaysWithheld(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, name := range []string{"deploy/same.txt", "deploy/edited.txt", "deploy/lock.txt", ".env", "open.txt"} {
		w.write(name, name+" CANARY\n"+distinctLines(name, 9000))
	}
	w.write(".agy-review.toml", "private = [\"deploy/\", \"vault/\"]\n")
	w.commit("more")
	w.sh("mkdir vault; git mv open.txt vault; git mv deploy infra; git mv .env settings; echo more >>infra/edited.txt")
	asking := w.needing("file infra/same.txt\nfile infra/edited.txt\nold infra/edited.txt\nfile settings\nold open.txt\nuses CANAR\nuses CANAR in *.txt\nfile b.go")
	asking.review()
	contains(t, w.lastTurn(), "infra/edited.txt is withheld", "return 2")
	lacks(t, w.lastTurn(), "CANARY")

	w.sh("git mv infra/lock.txt infra/yarn.lock")
	asking.fed("Move it.\n").json(0, "plan", "-", "--lookups", "1")
	contains(t, w.lastTurn(), "return 2")
	lacks(t, w.lastTurn(), "CANARY")
}

func TestALookupClaimsNoFalseAbsence(t *testing.T) {
	t.Parallel()
	w := lookupWorld(t)
	w.write("wide.cs", captureUTF16("class W {\n void Wide() {\n }\n}\n"))
	w.write("notes - old.txt", "kept # here\n")
	for request, want := range map[string]string{
		"def Caller # why":                   "func Caller() {",
		"def Caller in far - what is in it":  "func Caller() {",
		"def func (r *Reader) Parse":         "r.done = true",
		"def parse_url in *.h":               "1 definition",
		"uses parse_url in *.c":              "1 line in 1 file",
		"uses Parse in lib/*_test.go":        "2 lines in 1 file",
		"uses ReParsed # who calls it":       "[in Caller 3-6]",
		"uses ReParsed in far/away // why":   "[in Caller 3-6]",
		"uses ReParsed in the callers":       "[in Caller 3-6]",
		"uses kept # here":                   "===\n1 line in 1 file",
		"uses kept in notes - old.txt":       "===\n1 line in 1 file",
		"file c/url.h:1-1 (to see the type)": "int parse_url",
		"file notes - old.txt":               "kept # here",
		"uses Wide":                          "UTF-16",
		"def Wide in wide.cs":                "void Wide() {",
	} {
		contains(t, w.lookUp(request), want)
	}
}
