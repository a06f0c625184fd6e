package result

import (
	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/fault"
)

// A GateStatus says whether the gate passed.
type GateStatus string

// The statuses of the gate.
const (
	GatePassed GateStatus = "passed"
	GateFailed GateStatus = "failed"
)

// A Gate is the outcome of the gate.
type Gate struct {
	Schema    int           `json:"schema"`
	Status    GateStatus    `json:"status"`
	Range     string        `json:"range,omitempty"`
	Files     []GateFile    `json:"files"`
	Receipts  []GateReceipt `json:"receipts" jsonschema:"the receipts that cover a file"`
	Findings  []Finding     `json:"findings,omitempty" jsonschema:"those that are open, blockers first"`
	Resolved  []Finding     `json:"resolved,omitempty" jsonschema:"those that a later round found fixed or answered"`
	Questions []string      `json:"questions,omitempty" jsonschema:"of the latest review"`
	Remedy    string        `json:"remedy,omitempty" jsonschema:"the command that mends a failure; fill in its text in capitals"`
	Notes     []string      `json:"notes,omitempty"`
	Error     *fault.Error  `json:"error,omitempty"`
}

// NewGate returns a gate result that has not passed, with empty lists.
func NewGate() Gate {
	return Gate{Schema: Schema, Status: GateFailed, Files: []GateFile{}, Receipts: []GateReceipt{}}
}

// GateFailure returns the result of a gate that could not run.
func GateFailure(err *fault.Error) Gate {
	g := NewGate()
	g.Error = err
	return g
}

// A FileState is what the gate found for one file.
type FileState string

// The states. The first two pass.
const (
	Covered       FileState = "covered"
	LeftOut       FileState = "left-out"
	NeverReviewed FileState = "never-reviewed"
	ChangedSince  FileState = "changed-since-review"
	Vetoed        FileState = "vetoed"
)

// Passes reports whether a file in this state lets the gate pass.
func (s FileState) Passes() bool { return s == Covered || s == LeftOut }

// A GateFile is one file of the change.
type GateFile struct {
	Path     string    `json:"path"`
	State    FileState `json:"state"`
	Why      string    `json:"why,omitempty"`
	Receipts []string  `json:"receipts,omitempty" jsonschema:"those that cover it, or veto it"`
}

// A GateReceipt is a receipt that the gate relied on.
type GateReceipt struct {
	ID      string           `json:"id"`
	Verdict contract.Verdict `json:"verdict"`
	Model   string           `json:"model"`
	Time    string           `json:"time"`
	Signer  string           `json:"signer,omitempty"`
	LeftOut []File           `json:"left_out,omitempty" jsonschema:"files that its review did not read"`
	Gone    []string         `json:"gone,omitempty" jsonschema:"files that it reviewed and the change no longer has"`
}
