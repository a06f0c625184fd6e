//go:build unix

package main

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
)

// fill completes the form beside a packet. A finding's ruling is the last word of its text.
func fill(t *testing.T, packetPath string, onValidity ruling) {
	page := read(t, packetPath)
	path := filepath.Join(filepath.Dir(packetPath), formFile)
	f, err := loadJSON[form](path)
	must(t, err)
	for name := range f.Questions {
		r := onValidity
		if name != validity {
			_, rest, _ := strings.Cut(page, "## Finding "+name+"\n\n```\n")
			finding, _, _ := strings.Cut(rest, "\n")
			r = ruling(finding[strings.LastIndex(finding, " ")+1:])
		}
		f.Questions[name] = entry{Ruling: r}
	}
	must(t, saveJSON(path, f))
}

func TestJudgingIsBlindAndScored(t *testing.T) {
	w := newWorld(t)
	w.blockWith("sum.go:3 - this one is known", "sum.go:3 - this one is real")
	w.eval("run", "--arm", "sharp")
	w.blockWith("sum.go:3 - this one is false", "sum.go:3 - this one is real")
	w.eval("run", "--arm", "blunt")
	t.Setenv("STANDIN_ANSWER", w.write("answer.md", "No idea.\n"))
	w.eval("run", "--arm", "lost")
	t.Setenv("STANDIN_ANSWER", "")

	packets := strings.Fields(w.eval("judge"))
	if len(packets) != 2 {
		t.Fatalf("got the packets %q", packets)
	}
	page := read(t, w.path("packets/"+w.culprit[:12]+"-1/packet.md"))
	contains(t, page, "+const start = 1", "Count from zero", "LATER", "is known", "is false", "git -C ")
	lacks(t, page, "sharp", "blunt", "a nit")
	contains(t, w.fails("score"), "is not judged")
	fill(t, packets[0], "perhaps")
	fill(t, packets[1], "perhaps")
	contains(t, w.fails("score"), `"perhaps" is no ruling`)
	fill(t, packets[0], valid)
	fill(t, packets[1], valid)
	if left := w.eval("judge"); left != "" {
		t.Errorf("asked again: %s", left)
	}
	bug := "acme/shop@" + w.culprit[:12]
	contains(t, w.eval("score"),
		"| sharp | 1 of 1 (100%) | 3 | 0 of 4 (0%) | 1 of 1 | 0 of 2 |",
		"| blunt | 0 of 1 (0%) | 2 | 2 of 4 (50%) | 1 of 1 | 0 of 2 |",
		"| lost | 0 of 1 (0%) | 0 | 0 of 0 | 0 of 1 | 2 of 2 |",
		"Missed by sharp: none.", "Missed by blunt: "+bug+".", "Missed by lost: "+bug+" (")

	w.blockWith("sum.go:3 - this one is known", "sum.go:3 - a new one is false")
	w.eval("run", "--arm", "later")
	second := w.path("packets/" + w.culprit[:12] + "-2/packet.md")
	contains(t, w.eval("judge"), second)
	contains(t, read(t, second), "a new one")
	lacks(t, read(t, second), "this one", "`validity`")
}

func TestAnInvalidCaseIsNoMissAndCostsAreAveraged(t *testing.T) {
	w := newWorld(t)
	results := []string{
		`{"status": "reviewed", "restated": true, "delivery": {"bytes": 10000}, "lookups": [{}, {}, {}]}`,
		`{"status": "reviewed", "delivery": {"bytes": 21000}}`,
	}
	for i, printed := range results {
		stored := trial{
			Case:   regression{Repo: "acme/shop", Culprit: w.culprit, Fix: w.fix},
			Arm:    "a",
			Run:    i + 1,
			Result: json.RawMessage(printed),
		}
		must(t, saveJSON(stored.path(w.path("results")), stored))
	}
	fill(t, strings.TrimSpace(w.eval("judge")), invalid)
	contains(t, w.eval("score"), "| a | 0 of 0 | 0 | 0 of 0 | 0 of 0 | 0 of 2 | 1 | 15.5 | 1.5 |",
		"Missed by a: none.", "Judged not valid: acme/shop@"+w.culprit[:12]+".")
}
