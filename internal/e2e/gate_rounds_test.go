//go:build unix

package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agy-review/agy-review/internal/result"
)

// In this model a change is the value that it gives to some slots: three distant
// lines in each of three files. What the stand-in was sent, and what it said, is
// all that the model knows of a review.

type roundSlot struct {
	path  string
	index int
}

func (s roundSlot) line() int { return 12*s.index + 6 }

type roundChange map[roundSlot]int

// edit returns the change to one file, as text.
func (c roundChange) edit(path string) string {
	return fmt.Sprint(path, c[roundSlot{path, 0}], c[roundSlot{path, 1}], c[roundSlot{path, 2}])
}

func (c roundChange) slots() []roundSlot {
	return slices.SortedFunc(maps.Keys(c), func(a, b roundSlot) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
}

type roundBlocker struct {
	slot    roundSlot
	value   int
	words   string
	raised  roundChange
	heard   []string // the decisions in its prompt
	answers bool     // a review of its hunk, with a new decision, has closed it
	fixes   bool     // a review of its hunk, in another change, has closed it
}

type roundModel struct {
	t        *testing.T
	random   *rand.Rand
	clones   [2]*world
	w        *world
	branch   string
	changes  map[string]roundChange
	seen     map[string]bool // each edit that a model was sent
	blockers []*roundBlocker
	decided  []string
	log      []string
}

func newRoundModel(t *testing.T, seed uint64) *roundModel {
	files := []string{".agy-review.toml", fmt.Sprintf("share_findings = %t\n", seed%2 == 0)}
	for _, path := range gatePaths {
		var content strings.Builder
		for n := 1; n <= 45; n++ {
			fmt.Fprintf(&content, "%s line %d %s\n", path, n, strings.Repeat(path, 250))
		}
		files = append(files, path, content.String())
	}
	w := gateWorld(t, files...)
	w.sh("git branch other; git push -q origin topic other")
	m := &roundModel{t: t, random: rand.New(rand.NewPCG(seed, 14)), w: w, branch: "topic", seen: make(map[string]bool)}
	m.clones = [2]*world{w, w.gateClone("--branch", "topic")}
	m.changes = map[string]roundChange{"topic": {}, "other": {}}
	return m
}

func (m *roundModel) say(format string, args ...any) {
	m.log = append(m.log, fmt.Sprintf(format, args...))
}

func (m *roundModel) edit() {
	slot := roundSlot{gatePaths[m.random.IntN(3)], m.random.IntN(3)}
	value := (m.changes[m.branch][slot] + 1 + m.random.IntN(2)) % 3
	m.say("set %v to %d", slot, value)
	lines := strings.Split(m.w.read(slot.path), "\n")
	lines[slot.line()-1], _, _ = strings.Cut(lines[slot.line()-1], " = ")
	delete(m.changes[m.branch], slot)
	if value != 0 {
		lines[slot.line()-1] += fmt.Sprint(" = ", value)
		m.changes[m.branch][slot] = value
	}
	m.w.write(slot.path, strings.Join(lines, "\n"))
	m.w.git("commit", "-qam", "edit")
}

func (m *roundModel) rebase() {
	m.say("rebase")
	m.w.sh("git switch -q --detach origin/main; echo upstream >>p; git commit -qam upstream; git push -q origin HEAD:main; git rebase -q origin/main " + m.branch)
}

func (m *roundModel) switchBranch() {
	m.branch = map[string]string{"topic": "other", "other": "topic"}[m.branch]
	m.say("switch to %s", m.branch)
	m.w.git("switch", "-q", m.branch)
}

func (m *roundModel) switchClone() {
	m.say("switch clone")
	m.w.sh("git branch other origin/other 2>/dev/null || true; git push -qf origin topic other; agy-review receipts push")
	m.w = m.clones[1-slices.Index(m.clones[:], m.w)]
	m.w.sh("git switch -q --detach; git fetch -qf origin topic:topic other:other main:refs/remotes/origin/main; agy-review receipts fetch; git switch -q " + m.branch)
}

// review runs one of every kind of review, and notes what the stand-in saw and said.
func (m *roundModel) review(flags []string, status string, raise int, newDecision bool) result.Result {
	change := m.changes[m.branch]
	flags = append([]string{"code", "--json", "--facts", "x", "--base", "origin/main", "--lookups", "0"}, flags...)
	if newDecision {
		m.decided = append(m.decided, fmt.Sprintf("Decision %d.", len(m.decided)))
	}
	if newDecision || len(m.decided) > 0 && m.random.IntN(4) == 0 {
		flags = append(flags, "--decided", m.decided[len(m.decided)-1])
	}
	w := m.w.calling(status)
	var raised []*roundBlocker
	var words []string
	for _, i := range m.random.Perm(len(change))[:min(raise, len(change))] {
		slot := change.slots()[i]
		b := &roundBlocker{slot: slot, value: change[slot], raised: maps.Clone(change)}
		b.words = fmt.Sprintf("%s:%d is wrong, in step %d.", slot.path, slot.line(), len(m.log))
		raised = append(raised, b)
		words = append(words, b.words)
	}
	if raised != nil {
		w = w.blocking(words...)
	}
	m.say("%q, saying %s and %q", flags, status, words)
	before := len(w.turns())
	res := decode[result.Result](m.t, resultSchema(), w.exec("agy-review", flags...).stdout)
	if res.Error != nil && !slices.Contains(flags, "--after") { // a line may have nothing to follow
		m.t.Fatalf("%+v, after:\n%s", res.Error, strings.Join(m.log, "\n"))
	}

	var heard []string
	for _, turn := range w.turns()[before:] {
		heard = slices.DeleteFunc(slices.Clone(m.decided), func(d string) bool { return !strings.Contains(turn.Message, d) })
		for _, path := range gatePaths {
			m.seen[change.edit(path)] = m.seen[change.edit(path)] || strings.Contains(turn.Message, "\n+++ b/"+path+"\n")
		}
		for _, b := range m.blockers {
			shown := strings.Contains(turn.Message, b.words) || strings.Contains(turn.Message, fmt.Sprintf("%s:%d: Another reviewer", b.slot.path, b.slot.line()))
			if shown && status != "open" && change[b.slot] == b.value {
				b.answers = b.answers || slices.ContainsFunc(heard, func(d string) bool { return !slices.Contains(b.heard, d) })
				b.fixes = b.fixes || !maps.Equal(change, b.raised)
			}
		}
	}
	for _, b := range raised {
		if b.heard = heard; len(w.turns()) > before {
			m.blockers = append(m.blockers, b)
		}
	}
	return res
}

// check runs the gate, and fails the test if it passes what it must not.
func (m *roundModel) check() (passed bool) {
	change := m.changes[m.branch]
	o := m.w.exec("agy-review", "gate", "--base", "origin/main")
	if o.exit > 1 {
		m.t.Fatal(o)
	}
	for _, slot := range change.slots() {
		if o.exit == 0 && !m.seen[change.edit(slot.path)] {
			m.t.Fatalf("no model saw %s, after:\n%s", slot.path, strings.Join(m.log, "\n"))
		}
	}
	for _, b := range m.blockers {
		closed := b.answers || b.fixes && !maps.Equal(change, b.raised)
		if o.exit == 0 && change[b.slot] == b.value && !closed {
			m.t.Fatalf("%q is open, after:\n%s", b.words, strings.Join(m.log, "\n"))
		}
	}
	return o.exit == 0
}

// uncover runs --uncovered with a stand-in that objects to nothing.
func (m *roundModel) uncover(newDecision bool) {
	res := m.review([]string{"--uncovered", "--max-total-bytes", "16000"}, "fixed", 0, newDecision)
	passes := res.Status == result.Empty || res.Verdict.Passes()
	if passes != m.check() || newDecision && !passes {
		m.t.Fatalf("--uncovered gave %s %s, and the gate disagrees, after:\n%s", res.Status, res.Verdict, strings.Join(m.log, "\n"))
	}
}

func TestTheGateHoldsThroughRounds(t *testing.T) {
	t.Parallel()
	seeds := map[bool]uint64{false: 4, true: 200}[full()]
	kinds := [][]string{{"--fresh"}, {"--split", "--max-total-bytes", "16000"}, {"--after", "last"}, {"--uncovered"}, {"--uncovered", "--max-total-bytes", "16000"}}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			m := newRoundModel(t, seed)
			for range 4 {
				m.edit()
			}
			for range 30 {
				switch n := m.random.IntN(20); {
				case n < 6:
					m.edit()
				case n < 7:
					m.rebase()
				case n < 9:
					m.switchBranch()
				case n < 11:
					m.switchClone()
				case n < 13:
					m.uncover(m.random.IntN(3) == 0)
					continue
				default:
					status := []string{"open", "fixed", "answered"}[m.random.IntN(3)]
					m.review(kinds[m.random.IntN(len(kinds))], status, max(m.random.IntN(5)-2, 0), m.random.IntN(5) == 0)
				}
				m.check()
			}
			m.uncover(true)
			m.switchClone()
			if !m.check() {
				t.Errorf("the other clone's gate fails, after:\n%s", strings.Join(m.log, "\n"))
			}
		})
	}
}
