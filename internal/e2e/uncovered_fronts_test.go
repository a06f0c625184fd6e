//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/result"
)

func TestEveryReviewerReviewsWhatIsUncovered(t *testing.T) {
	t.Parallel()
	forEachReviewer(t, func(t *testing.T, r rig) {
		r.appendTo("b.go", "// reviewed once\n")
		first := r.playing(script{review: rework}).uncovered("--base", "main", "--facts", "The tests pass.")
		equal(t, "verdict", first.Verdict, contract.Rework)
		r.gate(1, "--base", "main")

		r.replace("a.go", "return 1", "return 3")
		second := r.playing(script{}).uncovered("--base", "main")
		equal(t, "files sent", sentPaths(second), "a.go")
		equal(t, "the closed finding", second.Resolved[0].ID, first.Findings[0].ID)
		contains(t, r.messages()[1], "E1: ", "returns the wrong value", "The tests pass.")
		lacks(t, r.messages()[1], "reviewed once")
		r.gate(0, "--base", "main")

		equal(t, "status", r.uncovered("--base", "main").Status, result.Empty)
		equal(t, "turns", len(r.messages()), 2)
	})
}

func TestUncoveredOverMCP(t *testing.T) {
	t.Parallel()
	w := branchWorld(t, 3, "")
	first := mcpConnect(w.blocking("f001.go:11 leaks.")).call("review_code", mcpArgs{"uncovered": true, "facts": "x"})
	equal(t, "verdict", first.Verdict, contract.Rework)

	c := mcpConnect(w.calling("answered"))
	gate := func() result.Gate { return decode[result.Gate](t, gateSchema(), c.text("gate", mcpArgs{})) }
	equal(t, "the open finding", gate().Findings[0].ID, first.Findings[0].ID)
	equal(t, "with --after", c.call("review_code", mcpArgs{"uncovered": true, "after": "last"}).Error.Code, fault.Usage)
	equal(t, "asked again", c.call("review_code", mcpArgs{"uncovered": true}).Verdict, contract.Rework)

	second := c.call("review_code", mcpArgs{"uncovered": true, "decided": "The caller frees it."})
	equal(t, "files sent", sentPaths(second), "f001.go")
	equal(t, "the gate", gate().Status, result.GatePassed)
	equal(t, "status", c.call("review_code", mcpArgs{"uncovered": true}).Status, result.Empty)
}

func TestUncoveredInTheBackground(t *testing.T) {
	t.Parallel()
	w := branchWorld(t, 3, "")
	detached := func(w *world) result.Result {
		id := w.run(0, "code", "--uncovered", "--facts", "x", "--detach").stdout
		return w.json(0, "wait", strings.TrimSpace(id))
	}
	equal(t, "next", detached(w.blocking("f001.go:11 leaks.")).Next, "agy-review code --uncovered")
	w.replace("f001.go", "000010 = changed(", "000010 = mended(")
	equal(t, "files sent", sentPaths(detached(w)), "f001.go")
	w.gate(0)
	equal(t, "status", detached(w).Status, result.Empty)
	equal(t, "turns", len(w.turns()), 2)
}
