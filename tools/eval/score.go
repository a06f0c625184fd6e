//go:build unix

package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/agy-review/agy-review/internal/result"
)

// A tally is the score of one arm, over all its runs.
type tally struct {
	arm string

	reviews  int
	failed   int
	restated int
	sent     int // the reviews that report what they sent, over which the means are taken
	bytes    int
	lookups  int

	bugs            int // reviews of valid cases
	bugsBlocked     int
	controls        int
	controlsBlocked int

	blockers      int
	realBlockers  int
	falseBlockers int

	misses  []string
	invalid []string // the cases whose fix the judge did not accept
}

func scoreCommand(_ context.Context, args []string, stdout io.Writer) error {
	flags := pflag.NewFlagSet("score", pflag.ContinueOnError)
	results := flags.String("results", "", resultsHelp)
	packets := flags.String("packets", "", packetsHelp)
	if err := parse(flags, args, 0, "results", "packets"); err != nil {
		return err
	}
	trials, err := loadTrials(*results)
	if err != nil {
		return err
	}
	judged, err := loadJudgements(*packets)
	if err != nil {
		return err
	}
	var tallies []*tally
	for _, t := range trials {
		if len(tallies) == 0 || tallies[len(tallies)-1].arm != t.Arm {
			tallies = append(tallies, &tally{arm: t.Arm})
		}
		if err := tallies[len(tallies)-1].add(t, judged); err != nil {
			return err
		}
	}
	printTable(stdout, tallies)
	printMisses(stdout, tallies)
	return nil
}

func (s *tally) add(t trial, judged judgements) error {
	s.addCost(t.outcome)
	blockers := t.outcome.blockers()
	isBug, err := s.addCase(t, judged)
	if err != nil {
		return err
	}
	found := false
	for _, f := range blockers {
		r, err := judged.ruling(t.Case, label(f))
		if err != nil {
			return err
		}
		s.blockers++
		switch {
		case r == falseAlarm:
			s.falseBlockers++
		case r == knownBug && isBug:
			found = true
		default:
			s.realBlockers++
		}
	}
	switch {
	case t.Case.isControl() && len(blockers) > 0:
		s.controlsBlocked++
	case found:
		s.bugsBlocked++
	case isBug && t.outcome.Error != nil:
		s.misses = append(s.misses, fmt.Sprintf("%s (%s)", t.Case, t.outcome.Error.Code))
	case isBug:
		s.misses = append(s.misses, t.Case.String())
	}
	return nil
}

// addCase counts a trial as a control, a valid bug or neither, and reports whether it is a bug.
func (s *tally) addCase(t trial, judged judgements) (bool, error) {
	if t.Case.isControl() {
		s.controls++
		return false, nil
	}
	r, err := judged.ruling(t.Case, validity)
	if err != nil {
		return false, err
	}
	if r == invalid {
		s.invalid = append(s.invalid, t.Case.String())
		return false, nil
	}
	s.bugs++
	return true, nil
}

func (s *tally) addCost(o outcome) {
	s.reviews++
	if o.Status != result.Reviewed {
		s.failed++
	}
	if o.Restated {
		s.restated++
	}
	if o.Delivery != nil {
		s.sent++
		s.bytes += o.Delivery.Bytes
		s.lookups += len(o.Lookups)
	}
}

func printTable(w io.Writer, tallies []*tally) {
	fmt.Fprintln(w, "| Arm | Valid bugs blocked | Other real blockers | False blockers | Controls blocked | Failed | Restated | Mean kB | Mean look-ups |")
	fmt.Fprintln(w, "|---|--:|--:|--:|--:|--:|--:|--:|--:|")
	for _, s := range tallies {
		cells := []string{
			s.arm,
			share(s.bugsBlocked, s.bugs),
			fmt.Sprint(s.realBlockers),
			share(s.falseBlockers, s.blockers),
			fmt.Sprintf("%d of %d", s.controlsBlocked, s.controls),
			fmt.Sprintf("%d of %d", s.failed, s.reviews),
			fmt.Sprint(s.restated),
			mean(float64(s.bytes)/1000, s.sent),
			mean(float64(s.lookups), s.sent),
		}
		fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | "))
	}
}

func printMisses(w io.Writer, tallies []*tally) {
	var leftOut []string
	for _, s := range tallies {
		fmt.Fprintf(w, "\nMissed by %s: %s.\n", s.arm, list(s.misses))
		leftOut = append(leftOut, s.invalid...)
	}
	slices.Sort(leftOut)
	fmt.Fprintf(w, "\nJudged not valid: %s.\n", list(slices.Compact(leftOut)))
}

func list(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(slices.Sorted(slices.Values(names)), ", ")
}

func share(part, whole int) string {
	if whole == 0 {
		return "0 of 0"
	}
	return fmt.Sprintf("%d of %d (%.0f%%)", part, whole, 100*float64(part)/float64(whole))
}

func mean(sum float64, n int) string {
	if n == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f", sum/float64(n))
}
