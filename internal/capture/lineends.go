package capture

import (
	"context"
	"fmt"
	"strings"

	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/text"
)

// lineEnds counts the lines of a file by how they end.
type lineEnds struct{ lf, crlf int }

func countLineEnds(body string) lineEnds {
	crlf := strings.Count(body, "\r\n")
	return lineEnds{lf: strings.Count(body, "\n") - crlf, crlf: crlf}
}

func (e lineEnds) mostlyCRLF() bool { return e.crlf > e.lf }

// convertedLines returns how many lines were given the end that most have after
// a change. It is 0 if they are too few to be worth a remark in place of a diff.
func convertedLines(before, after lineEnds) int {
	const fewestInAMixedFile = 20
	strayBefore, strayAfter := before.crlf, after.crlf
	if after.mostlyCRLF() {
		strayBefore, strayAfter = before.lf, after.lf
	}
	converted := min(strayBefore-strayAfter, max(after.lf, after.crlf))
	if converted <= strayAfter || before.mostlyCRLF() == after.mostlyCRLF() && converted < fewestInAMixedFile {
		return 0
	}
	return converted
}

// alignLineEnds gives the old side of each file whose line ends were converted
// the new ones, so that a remark and the real edits take the place of a diff of
// every line. The new side stays as it is. It reports whether there was such a file.
func (d *Diff) alignLineEnds(ctx context.Context, shown sides, deltas []git.Delta) (aligned bool, err error) {
	for _, delta := range deltas {
		oldPlace := place{Old, delta.Old.Name}
		before := shown[oldPlace]
		after := shown[place{New, delta.New.Name}]
		converted := convertedLines(before.lineEnds, after.lineEnds)
		if converted == 0 || before.notebook != nil || after.notebook != nil {
			continue
		}
		old, err := d.text(ctx, d.old, delta.Old.Name)
		if err != nil {
			return false, err
		}
		if old.Binary {
			continue
		}
		body := strings.ReplaceAll(old.Body, "\r\n", "\n")
		change := "CRLF to LF"
		if after.lineEnds.mostlyCRLF() {
			body = strings.ReplaceAll(body, "\n", "\r\n")
			change = "LF to CRLF"
		}
		before.blob, err = d.repo.Write("blob", []byte(body))
		if err != nil {
			return false, err
		}
		shown[oldPlace] = before
		f := d.Files.Find(delta.New.Name)
		f.Remarks = append(f.Remarks, fmt.Sprintf("line ends changed from %s on %s, which the diff does not show", change, text.Count(converted, "line")))
		aligned = true
	}
	return aligned, nil
}
