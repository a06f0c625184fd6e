//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"

	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
)

func checkCommand(ctx context.Context, args []string, stdout io.Writer) error {
	flags := pflag.NewFlagSet("check", pflag.ContinueOnError)
	casesFile := flags.String("cases", "", casesHelp)
	clones := flags.String("clones", "", clonesHelp)
	program := flags.String("bin", "agy-review", binHelp)
	if err := parse(flags, args, 0, "clones"); err != nil {
		return err
	}
	cases, err := loadCases(*casesFile)
	if err != nil {
		return err
	}
	bin, err := findBinary(*program)
	if err != nil {
		return err
	}
	failed := 0
	for _, c := range cases {
		delivery, err := dryRun(ctx, bin, *clones, c, flags.Args())
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			failed++
			fmt.Fprintf(stdout, "%-40s %v\n", c, err)
			continue
		}
		fmt.Fprintf(stdout, "%-40s %7d bytes, %s\n", c, delivery.Bytes, delivery.Mode)
	}
	if failed > 0 {
		return fmt.Errorf("%s cannot be reviewed", text.Count(failed, "case"))
	}
	return nil
}

// dryRun returns how a case would be sent, or why it would not be.
func dryRun(ctx context.Context, bin, clones string, c regression, flags []string) (*result.Delivery, error) {
	source, err := findClone(ctx, clones, c)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "agy-review-eval-")
	if err != nil {
		return nil, err
	}
	r := review{
		bin:     bin,
		source:  source,
		commit:  c.Culprit,
		scratch: scratch,
		flags:   append([]string{"--dry-run"}, flags...),
	}
	_, o, err := r.run(ctx)
	if err != nil {
		return nil, err
	}
	if o.Status != result.Planned || o.Delivery == nil {
		return nil, errors.New(o.String())
	}
	return o.Delivery, nil
}
