//go:build unix

package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/result"
)

const (
	packetsHelp = "the `directory` of the judge's packets, apart from the results"
	formFile    = "form.json"

	// validity is the question of whether the fix mends a bug that the culprit caused.
	validity = "validity"
)

// A ruling is the judge's answer to one question.
type ruling string

// The rulings on validity, and those on a finding.
const (
	valid   ruling = "valid"
	invalid ruling = "invalid"

	knownBug   ruling = "known"
	otherFault ruling = "real"
	falseAlarm ruling = "false"
)

// A form is what the judge fills in. Its questions are validity and the labels of findings.
type form struct {
	Culprit   string           `json:"culprit"`
	Questions map[string]entry `json:"questions"`
}

type entry struct {
	Ruling ruling `json:"ruling"`
	Why    string `json:"why"`
}

// label names a finding by its digest. It shows no arm, stays the same from one
// packet to the next, and shuffles the findings that are sorted by it.
func label(f result.Finding) string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%s:%d\n%s", f.Path, f.Line, f.Text))
	return fmt.Sprintf("F%x", digest[:4])
}

// A question is one thing that is asked about one case.
type question struct {
	culprit string
	name    string
}

// judgements is all that the forms hold.
type judgements struct {
	rulings    map[question]ruling // empty where it is asked and not answered
	unfinished []string            // the directories of forms with blanks
}

func loadJudgements(packets string) (judgements, error) {
	all := judgements{rulings: make(map[question]ruling)}
	names, err := fs.Glob(os.DirFS(packets), "*/"+formFile)
	if err != nil {
		return all, err
	}
	for _, name := range names {
		if err := all.read(filepath.Join(packets, name)); err != nil {
			return all, err
		}
	}
	return all, nil
}

func (j *judgements) read(path string) error {
	f, err := loadJSON[form](path)
	if err != nil {
		return err
	}
	finished := true
	for name, e := range f.Questions {
		if e.Ruling == "" {
			finished = false
		} else if !e.Ruling.answers(name) {
			return fault.New(fault.BadInput, "%s: %q is no ruling on %s", path, e.Ruling, name).Try("use the words that the packet gives")
		}
		j.rulings[question{culprit: f.Culprit, name: name}] = e.Ruling
	}
	if !finished {
		j.unfinished = append(j.unfinished, filepath.Dir(path))
	}
	return nil
}

func (r ruling) answers(name string) bool {
	if name == validity {
		return r == valid || r == invalid
	}
	return r == knownBug || r == otherFault || r == falseAlarm
}

func (j *judgements) asked(c regression, name string) bool {
	_, asked := j.rulings[question{culprit: c.Culprit, name: name}]
	return asked
}

// ruling returns the answer to a question, which must have one.
func (j *judgements) ruling(c regression, name string) (ruling, error) {
	r := j.rulings[question{culprit: c.Culprit, name: name}]
	if r == "" {
		return "", fault.New(fault.NotFound, "%s of %s is not judged", name, c).Try("run eval judge, and have the forms that it lists filled in")
	}
	return r, nil
}
