//go:build unix

package main

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/spf13/pflag"

	"github.com/agy-review/agy-review/internal/text"
)

const packetFile = "packet.md"

//go:embed packet.md.tmpl
var packetTemplate string

// A packet is what the judge sees of one case. It knows nothing of arms.
type packet struct {
	Case        regression
	AskValidity bool
	Findings    map[string]string // by label

	Form    string // its path
	Clone   string // quoted for a shell
	Culprit string // message and diff
	Fix     string // message and diff
}

// judgeCommand writes packets for what no form asks yet, and lists every packet
// whose form has blanks. It never changes a form.
func judgeCommand(ctx context.Context, args []string, stdout io.Writer) error {
	flags := pflag.NewFlagSet("judge", pflag.ContinueOnError)
	results := flags.String("results", "", resultsHelp)
	packets := flags.String("packets", "", packetsHelp)
	clones := flags.String("clones", "", clonesHelp)
	if err := parse(flags, args, 0, "results", "packets", "clones"); err != nil {
		return err
	}
	root, err := filepath.Abs(*packets)
	if err != nil {
		return err
	}
	trials, err := loadTrials(*results)
	if err != nil {
		return err
	}
	judged, err := loadJudgements(root)
	if err != nil {
		return err
	}
	for _, p := range newPackets(trials, judged) {
		if err := p.write(ctx, *clones, root); err != nil {
			return err
		}
	}
	judged, err = loadJudgements(root)
	if err != nil {
		return err
	}
	for _, dir := range judged.unfinished {
		fmt.Fprintln(stdout, filepath.Join(dir, packetFile))
	}
	return nil
}

// newPackets gathers, for each case, the questions that have not been asked.
func newPackets(trials []trial, judged judgements) []*packet {
	byCulprit := make(map[string]*packet)
	for _, t := range trials {
		p := byCulprit[t.Case.Culprit]
		if p == nil {
			p = &packet{
				Case:        t.Case,
				AskValidity: !t.Case.isControl() && !judged.asked(t.Case, validity),
				Findings:    make(map[string]string),
			}
			byCulprit[t.Case.Culprit] = p
		}
		for _, f := range t.outcome.blockers() {
			if !judged.asked(t.Case, label(f)) {
				p.Findings[label(f)] = f.Text
			}
		}
	}
	var packets []*packet
	for _, p := range byCulprit {
		if p.AskValidity || len(p.Findings) > 0 {
			packets = append(packets, p)
		}
	}
	return packets
}

// write puts the packet and its blank form in a new directory under root.
func (p *packet) write(ctx context.Context, clones, root string) error {
	if err := p.readCommits(ctx, clones); err != nil {
		return err
	}
	for n := 1; p.Form == "" || exists(p.Form); n++ {
		p.Form = filepath.Join(root, fmt.Sprintf("%s-%d", p.Case.short(), n), formFile)
	}
	layout, err := template.New(packetFile).Funcs(template.FuncMap{"quote": quote}).Parse(packetTemplate)
	if err != nil {
		return err
	}
	var page bytes.Buffer
	if err := layout.Execute(&page, p); err != nil {
		return err
	}
	if err := save(filepath.Join(filepath.Dir(p.Form), packetFile), page.Bytes()); err != nil {
		return err
	}
	blank := form{Culprit: p.Case.Culprit, Questions: make(map[string]entry)}
	if p.AskValidity {
		blank.Questions[validity] = entry{}
	}
	for name := range p.Findings {
		blank.Questions[name] = entry{}
	}
	return saveJSON(p.Form, blank)
}

func (p *packet) readCommits(ctx context.Context, clones string) error {
	source, err := findClone(ctx, clones, p.Case)
	if err != nil {
		return err
	}
	p.Clone = text.Shell(string(source))
	p.Culprit, err = source.show(ctx, p.Case.Culprit)
	if err != nil || p.Case.isControl() {
		return err
	}
	p.Fix, err = source.show(ctx, p.Case.Fix)
	return err
}

// quote puts text in a fence that nothing in it can close.
func quote(s string) string {
	fence := "```"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	return fence + "\n" + s + "\n" + fence
}
