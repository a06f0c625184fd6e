//go:build unix

package e2e

import (
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/proof"
	"github.com/agy-review/agy-review/receipt"
)

// gateInProcess puts the model's reviews to [receipt.Check]. A text is its own blob id.
type gateInProcess struct {
	model    *gateModel
	receipts []receipt.Receipt
	versions map[gateNamed]receipt.Version
}

type gateNamed struct {
	path string
	gateFile
}

func (*gateInProcess) edit(gateTree)   {}
func (*gateInProcess) commit()         {}
func (*gateInProcess) rebase(gateTree) {}

func (s *gateInProcess) version(path string, f gateFile) receipt.Version {
	v, known := s.versions[gateNamed{path, f}]
	if !known && f.mode != 0 {
		v = receipt.Version{Mode: f.mode.String(), Blob: f.text(path)}
		s.versions[gateNamed{path, f}] = v
	}
	return v
}

func (s *gateInProcess) Versions(path string) (before, after receipt.Version) {
	return s.version(path, s.model.base[path]), s.version(path, s.model.work[path])
}

func (*gateInProcess) Key(before, after receipt.Version) string {
	if before.Mode == "" || after.Mode == "" {
		return ""
	}
	return receipt.Key(before.Blob, after.Blob)
}

func (s *gateInProcess) review(r gateReview) {
	n := len(s.receipts)
	made := receipt.Receipt{
		ID: strconv.Itoa(n), Time: time.Unix(int64(n), 0), Mode: contract.Code, Verdict: contract.Ship, Grounded: !r.ungrounded,
		Delivery: proof.Summary{Mode: proof.Inline}, Digests: receipt.Digests{Decided: r.decided},
	}
	if r.rework {
		made.Verdict = contract.Rework
	}
	for p, e := range r.edits {
		f := receipt.File{Path: p, Old: s.version(p, e.old), New: s.version(p, e.new)}
		if f.Key = s.Key(f.Old, f.New); p == r.excluded {
			f.Omitted = "--exclude"
		}
		made.Files = append(made.Files, f)
	}
	s.receipts = append(s.receipts, made)
}

func (s *gateInProcess) failing(m *gateModel) (paths []string) {
	s.model = m
	for _, c := range receipt.Check(slices.Sorted(maps.Keys(gateEdits(m.base, m.work))), s, s.receipts, receipt.Rule{}) {
		if c.CoveredBy == nil || c.VetoedBy != nil {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

func gateNewInProcess(gateTree) gateSubject {
	return &gateInProcess{versions: make(map[gateNamed]receipt.Version)}
}

func TestGateRuleAgreesWithItsModel(t *testing.T) {
	t.Parallel()
	const steps = 30
	sequences, passes := map[bool]int{false: 200, true: 10000}[full()], 0
	for seed := range sequences {
		passes += gatePlay(t, uint64(seed), steps, gateNewInProcess)
	}
	if passes < sequences*steps/10 {
		t.Errorf("only %d steps passed the gate, which is too few to show anything", passes)
	}
}
