package receipt_test

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/proof"
	"github.com/agy-review/agy-review/receipt"
)

type (
	file     = receipt.File
	receipts = []receipt.Receipt
)

// step is a reviewed edit. The text "" stands for an absent file.
func step(path, before, after string) file {
	f := file{Path: path}
	if before != "" {
		f.Old = receipt.Version{Mode: "100644", Blob: before}
	}
	if after != "" {
		f.New = receipt.Version{Mode: "100644", Blob: after}
	}
	if before != "" && after != "" {
		f.Key = receipt.Key(before, after)
	}
	return f
}

func renamed(from string, f file) file { f.OldPath = from; return f }
func leftOut(why string, f file) file  { f.Omitted, f.Key = why, ""; return f }
func executable(f file) file           { f.New.Mode = "100755"; return f }
func piece(i int, cut string, f file) file {
	f.Piece = receipt.Piece{Index: i, Count: 2, Cut: cut}
	return f
}

func ship(files ...file) receipt.Receipt {
	return receipt.Receipt{Mode: contract.Code, Verdict: contract.Ship, Grounded: true, Delivery: proof.Summary{Mode: proof.Inline}, Files: files}
}

func rework(files ...file) receipt.Receipt {
	r := ship(files...)
	r.Verdict = contract.Rework
	return r
}

func decided(text string, r receipt.Receipt) receipt.Receipt { r.Digests.Decided = text; return r }
func refused(r receipt.Receipt) receipt.Receipt              { r.Model = "refused"; return r }
func ungrounded(r receipt.Receipt) receipt.Receipt           { r.Grounded = false; return r }

// outcome dates the receipts in order, and gives each changed path a sign:
// "+" covered, "-" not covered, "!" vetoed.
func outcome(c change, all receipts, rule receipt.Rule) string {
	for i := range all {
		all[i].ID, all[i].Time = strconv.Itoa(i), time.Unix(int64(100+i), 0)
	}
	both := maps.Clone(c.before)
	maps.Copy(both, c.after)
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(p string) bool { return c.before[p] == c.after[p] })
	rule.Accept = func(r receipt.Receipt) bool { return r.Model != "refused" }
	var signs []string
	for _, got := range receipt.Check(paths, c, all, rule) {
		switch {
		case got.VetoedBy != nil:
			signs = append(signs, "!"+got.Path)
		case got.CoveredBy != nil:
			signs = append(signs, "+"+got.Path)
		default:
			signs = append(signs, "-"+got.Path)
		}
	}
	return strings.Join(signs, " ")
}

var (
	a, b    = step("a", "1", "2"), step("b", "1", "2")
	onlyA   = change{tree{"a": "1", "b": "1"}, tree{"a": "2", "b": "1"}}
	aAndB   = change{tree{"a": "1", "b": "1"}, tree{"a": "2", "b": "2"}}
	long    = step("a", numbered(1, 9), numbered(2, 9))
	rebased = change{tree{"a": numbered(1, 10)}, tree{"a": numbered(2, 10)}}
	move    = renamed("a", step("z", "1", "2"))
	moved   = change{tree{"a": "1"}, tree{"z": "2"}}
	copied  = change{tree{"a": "1"}, tree{"a": "1", "z": "2"}}
)

func TestCoverage(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name   string
		change change
		all    receipts
		want   string
	}{
		{"exact blobs", aAndB, receipts{ship(a)}, "+a -b"},
		{"another mode", onlyA, receipts{ship(executable(a))}, "-a"},
		{"the same result from elsewhere", onlyA, receipts{ship(step("a", "0", "2"))}, "-a"},
		{"as if it were new", onlyA, receipts{ship(step("a", "", "2"))}, "-a"},
		{"ungrounded", onlyA, receipts{ungrounded(ship(a))}, "-a"},
		{"refused by the policy", onlyA, receipts{refused(ship(a))}, "-a"},
		{"a refused one hides no other", onlyA, receipts{ship(a), refused(ship(a))}, "+a"},

		{"by key", rebased, receipts{ship(long)}, "+a"},
		{"by key, in another mode", rebased, receipts{ship(executable(long))}, "-a"},
		{"by key, refused", rebased, receipts{refused(ship(long))}, "-a"},

		{"a chain, in any order", onlyA, receipts{ship(step("a", "x", "2")), ship(step("a", "1", "x"))}, "+a"},
		{"a chain with a gap", onlyA, receipts{ship(step("a", "1", "x")), ship(step("a", "y", "2"))}, "-a"},
		{"a loop", onlyA, receipts{ship(step("a", "2", "x")), ship(step("a", "x", "2"))}, "-a"},
		{"a chain through a REWORK", onlyA, receipts{rework(step("a", "1", "x")), ship(step("a", "x", "2"))}, "-a"},
		{"a chain through a left-out file", onlyA, receipts{ship(leftOut("--exclude", step("a", "1", "x"))), ship(step("a", "x", "2"))}, "-a"},
		{"a chain through a binary", onlyA, receipts{ship(leftOut(receipt.Binary, step("a", "1", "x"))), ship(step("a", "x", "2"))}, "-a"},
		{"removed and added", onlyA, receipts{ship(step("a", "1", "")), ship(step("a", "", "2"))}, "+a"},

		{"excluded", onlyA, receipts{ship(leftOut("--exclude", a))}, "-a"},
		{"a binary's exact blob", onlyA, receipts{ship(leftOut(receipt.Binary, step("a", "0", "2")))}, "+a"},
		{"another binary", onlyA, receipts{ship(leftOut(receipt.Binary, step("a", "1", "3")))}, "-a"},
		{"another binary removed", change{tree{"a": "1"}, tree{}}, receipts{ship(leftOut(receipt.Binary, step("a", "0", "")))}, "-a"},

		{"a rename", moved, receipts{ship(move)}, "+a +z"},
		{"a rename whose source stays", copied, receipts{ship(move)}, "-z"},
		{"a rename whose target is gone", change{tree{"a": "1"}, tree{}}, receipts{ship(move)}, "-a"},
		{"a rename over a file", change{tree{"a": "1", "z": "0"}, tree{"z": "2"}}, receipts{ship(move)}, "-a -z"},
		{"a rename over a removed file", change{tree{"a": "1", "z": "0"}, tree{"z": "2"}}, receipts{ship(move), ship(step("z", "0", ""))}, "+a +z"},
		{"a rename over another version", change{tree{"a": "1", "z": "0"}, tree{"z": "2"}}, receipts{ship(move), ship(step("z", "x", ""))}, "-a -z"},
		{"a rename over a refused removal", change{tree{"a": "1", "z": "0"}, tree{"z": "2"}}, receipts{ship(move), refused(ship(step("z", "0", "")))}, "-a -z"},
		{"a source that is added again", change{tree{"a": "1"}, tree{"a": "3", "z": "2"}}, receipts{ship(move), ship(step("a", "", "3"))}, "+a +z"},
		{"a source that is edited instead", change{tree{"a": "1"}, tree{"a": "3", "z": "2"}}, receipts{ship(move), ship(step("a", "1", "3"))}, "+a -z"},
		{"a source that is put back", copied, receipts{ship(move), ship(step("a", "", "1"))}, "+z"},
		{"a source that stays, and was once added", copied, receipts{ship(step("a", "", "1")), ship(move)}, "-z"},
		{"a swap", change{tree{"a": "1", "b": "2"}, tree{"a": "2", "b": "1"}}, receipts{
			ship(renamed("a", step("m", "1", "1"))), ship(renamed("b", step("a", "2", "2"))), ship(renamed("m", step("b", "1", "1"))),
		}, "+a +b"},
		{"a swap with no third name", change{tree{"a": "1", "b": "2"}, tree{"a": "2", "b": "1"}}, receipts{
			ship(renamed("a", step("b", "1", "1"))), ship(renamed("b", step("a", "2", "2"))),
		}, "-a -b"},
		{"two renames whose source stays", copied, receipts{ship(renamed("a", step("m", "1", "1"))), ship(renamed("m", step("z", "1", "2")))}, "-z"},
		{"two renames", moved, receipts{ship(renamed("a", step("m", "1", "1"))), ship(renamed("m", step("z", "1", "2")))}, "+a +z"},

		{"all pieces", onlyA, receipts{ship(piece(2, "c", a)), ship(piece(1, "c", a))}, "+a"},
		{"one piece twice", onlyA, receipts{ship(piece(1, "c", a)), ship(piece(1, "c", a))}, "-a"},
		{"pieces of two cuts", onlyA, receipts{ship(piece(1, "c", a)), ship(piece(2, "d", a))}, "-a"},
		{"a piece of another version", onlyA, receipts{ship(piece(1, "c", a)), ship(piece(2, "c", step("a", "1", "3")))}, "-a"},
		{"a refused piece", onlyA, receipts{ship(piece(1, "c", a)), refused(ship(piece(2, "c", a)))}, "-a"},
		{"one piece by key", rebased, receipts{ship(piece(1, "c", long))}, "-a"},
		{"all pieces by key", rebased, receipts{ship(piece(1, "c", long)), ship(piece(2, "c", long))}, "+a"},

		{"a re-roll", onlyA, receipts{rework(a), ship(a)}, "!a"},
		{"a REWORK after a SHIP", onlyA, receipts{ship(a), rework(a)}, "!a"},
		{"a re-roll with an unrelated edit", aAndB, receipts{rework(a), ship(a, b)}, "!a +b"},
		{"a re-roll after a rebase", rebased, receipts{rework(long), ship(long)}, "!a"},
		{"a fix of one file", aAndB, receipts{rework(a, step("b", "1", "x")), ship(a, b)}, "+a +b"},
		{"a fix that drops a file", onlyA, receipts{rework(a, b), ship(a)}, "+a"},
		{"a fix that keeps a rename's source", copied, receipts{rework(move), ship(step("z", "", "2"))}, "+z"},
		{"an edit to a file that it left out", aAndB, receipts{rework(a, leftOut("--exclude", step("b", "1", "x"))), ship(a, b)}, "!a +b"},
		{"a REWORK that the policy refuses", onlyA, receipts{refused(rework(a)), ship(a)}, "!a"},
		{"an ungrounded REWORK", onlyA, receipts{ungrounded(rework(a)), ship(a)}, "+a"},
		{"a REWORK of one piece", onlyA, receipts{rework(piece(1, "c", a)), ship(a)}, "!a"},

		{"answered", onlyA, receipts{rework(a), decided("x", ship(a))}, "+a"},
		{"answered beforehand", onlyA, receipts{decided("x", ship(a)), rework(a)}, "!a"},
		{"the same answer", onlyA, receipts{decided("x", rework(a)), decided("x", ship(a))}, "!a"},
		{"answered for one file of two", aAndB, receipts{rework(a, b), ship(a, b), decided("x", ship(a))}, "!a !b"},
		{"answered in batches", aAndB, receipts{rework(a, b), decided("x", ship(a)), decided("x", ship(b))}, "+a +b"},
		{"answered for one piece", onlyA, receipts{rework(a), ship(a), decided("x", ship(piece(1, "c", a)))}, "!a"},
		{"answered in a refused review", onlyA, receipts{rework(a), ship(a), refused(decided("x", ship(a)))}, "!a"},
		{"answered with the file excluded", onlyA, receipts{rework(a), ship(a), decided("x", ship(leftOut("--exclude", a)))}, "!a"},
	} {
		if got := outcome(c.change, c.all, receipt.Rule{}); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestRules(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name string
		rule receipt.Rule
		all  receipts
		want string
	}{
		{"advisory", receipt.Rule{Advisory: true}, receipts{rework(a)}, "+a -b"},
		{"single", receipt.Rule{Single: true}, receipts{ship(a, b), ship(b)}, "+a +b"},
		{"single, in two", receipt.Rule{Single: true}, receipts{ship(b), ship(a)}, "+a -b"},
		{"single, vetoed", receipt.Rule{Single: true}, receipts{rework(b), ship(a, b)}, "+a !b"},
		{"a veto from the future", receipt.Rule{Now: time.Unix(100, 0)}, receipts{decided("x", ship(a, b)), rework(a)}, "+a +b"},
	} {
		if got := outcome(aAndB, c.all, c.rule); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
