package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/report"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
)

// output is the flags that say what becomes of a result.
type output struct {
	json   bool
	format string
	file   string
	failOn string
	detach bool
}

func (g flagGroup) json(into *bool) {
	g.boolean(into, "json", "print exactly one JSON object, on failure too")
}

// formats adds the flags that choose a result's format, file and exit status.
func (g flagGroup) formats(o *output) {
	g.choice(&o.format, "format", "the `format` (default: text on a terminal, else markdown)", report.Formats()...)
	g.word(&o.file, "output", "write the result to `file`")
	g.choice(&o.failOn, "fail-on", "exit 1 if the verdict reaches `level`", "rework", "nits")
}

// check refuses, before anything is spent, what could not be carried out after.
func (o *output) check() error {
	if o.file == "-" {
		o.file = ""
	}
	if o.json && o.file == "" && o.format != "" && o.format != string(report.JSON) {
		return fault.New(fault.Usage, "--json and --format %s both want stdout", o.format).Try("drop one, or send the %s to a file with --output", o.format)
	}
	// These would act on the id alone, and a REWORK would pass unseen.
	forPrograms := slices.Contains([]report.Format{report.SARIF, report.RDJSON, report.GitHub, report.GitLab}, report.Format(o.format))
	if o.detach && (o.failOn != "" || o.file != "" || forPrograms) {
		return fault.New(fault.Usage, "--detach returns before there is a review to write or to judge").
			Try("give --format, --output and --fail-on to agy-review wait")
	}
	if o.file == "" {
		return nil
	}
	if err := writable(o.file); err != nil {
		return fault.New(fault.Usage, "--output: %v", err).Try("name a file that you can write, in a directory that exists")
	}
	return nil
}

// writable tries a path, and leaves it as it was, since it may be part of the change.
func writable(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil // the reader of a pipe would take the trial for the end
	}
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		defer os.Remove(path)
	}
	return appendTo(path, "")
}

// finishUnheard is finish for a review that ran in another process, whose notes
// have not been shown.
func (a *app) finishUnheard(res result.Result, o *output) error {
	if res.Range != "" {
		a.console.Tell("range: " + res.Range)
	}
	for _, f := range res.Files {
		if f.Omitted != "" {
			a.console.Tell(fmt.Sprintf("left out: %s (%s)", text.Path(f.Path), f.Omitted))
		}
	}
	for _, m := range res.Masked {
		a.console.Tell(fmt.Sprintf("masked: %s:%d (%s)", text.Path(m.Path), m.Line, m.Kind))
	}
	for _, served := range res.Lookups {
		a.console.Tell("looked up: " + served.String())
	}
	for _, n := range res.Notes {
		a.console.Note(n)
	}
	return a.finish(res, o)
}

// finish writes a result, says what follows from it, and returns its error.
func (a *app) finish(res result.Result, o *output) error {
	err := a.render(res, o)
	a.epilogue(res)
	if res.Verdict == contract.Rework && o.failOn != "" || res.Verdict == contract.ShipWithNits && o.failOn == "nits" {
		a.exit = fault.ExitFailed
	}
	return cmp.Or(failure(res.Error), err)
}

func (a *app) render(res result.Result, o *output) error {
	a.answered = true
	format := report.Format(o.format)
	switch {
	case format != "":
	case o.json:
		format = report.JSON
	case o.file == "" && isTerminal(a.stdout):
		if format = report.Text; res.Status == result.Reviewed {
			a.console.write("\n") // sets the review apart from the remarks around it
			defer a.console.write("\n")
		}
	default:
		format = report.Markdown
	}
	// A script takes what --detach prints for an id, and wait knows this one too.
	if o.detach && res.Status == result.Empty && format != report.JSON {
		a.console.Tell("nothing to review")
		return a.print(res.ID + "\n")
	}
	var err error
	if summary := os.Getenv("GITHUB_STEP_SUMMARY"); format == report.GitHub && summary != "" {
		err = appendTo(summary, report.Summary(res))
	}
	if o.file == "" {
		return errors.Join(err, report.Write(a.stdout, res, format, style(a.stdout)))
	}
	// The file is written on failure too, so that no earlier verdict is left in it.
	var file bytes.Buffer
	err = errors.Join(err, report.Write(&file, res, format, report.Style{}), os.WriteFile(o.file, file.Bytes(), outputMode))
	if o.json {
		return errors.Join(err, report.WriteJSON(a.stdout, res))
	}
	return err
}

// outputMode leaves a file's permissions to the umask, as a shell's ">" does.
const outputMode = 0o666

func appendTo(path, s string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, outputMode)
	if err != nil {
		return err
	}
	_, err = io.WriteString(f, s)
	return errors.Join(err, f.Close())
}

// epilogue reports the proof, the cost and the receipts, and the next step.
func (a *app) epilogue(res result.Result) {
	say := func(format string, args ...any) { a.console.Tell(fmt.Sprintf(format, args...)) }
	if res.Status == result.Running {
		say("still running; get the result with: agy-review wait %s", res.ID)
	}
	if res.Verdict != "" {
		say("%s", report.Proven(*res.Delivery))
	}
	if u := res.Usage; u != nil {
		say("tokens: %s in, %s cached, %s out", text.Number(u.Input), text.Number(u.CacheRead), text.Number(u.Output))
	}
	receipts := []*result.Receipt{res.Receipt}
	for _, b := range res.Batches {
		receipts = append(receipts, b.Receipt)
	}
	receipts = slices.DeleteFunc(receipts, func(r *result.Receipt) bool { return r == nil })
	switch {
	case len(receipts) == 0:
		return
	case len(receipts) > 1 || res.Receipt == nil:
		say("%s in %s", text.Count(len(receipts), "receipt"), filepath.Dir(receipts[0].Path))
	case !res.Receipt.Attests:
		say("receipt %s, which the gate does not count: only a grounded code review attests", res.Receipt.ID)
	case res.Receipt.Signed:
		say("receipt %s, signed", res.Receipt.ID)
	default:
		say("receipt %s", res.Receipt.ID)
	}
	switch {
	case !receipts[0].Attests:
	case res.Verdict.Passes():
		say("for the gate in CI, run: agy-review receipts push")
	case res.Next != "":
		say("fix the findings, or answer them with --decided, then run: %s", res.Next)
	}
}
