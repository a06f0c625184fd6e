package agy

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/mod/semver"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/receipt"
)

const (
	minVersion = "1.2.13"
	// namesUnknownAgent is the first version to fail on an agent that it cannot find.
	namesUnknownAgent = "1.3.4"
)

var (
	versionNumber = text.Pattern(`\d{1,6}\.\d{1,6}\.\d{1,6}`)
	helpFlag      = text.Pattern(`(?m)^\s+(--[a-z][a-z-]*)`)
)

// abilities is what the probes found out about one binary.
type abilities struct {
	Stamp   string   `json:"stamp"` // changes when the binary does
	Version string   `json:"version"`
	Flags   []string `json:"flags"`
}

// probe learns agy's version and flags, from the cache if the binary is unchanged.
// Only a probe that passed is cached.
func (d *Driver) probe(ctx context.Context, cached bool) error {
	info, err := os.Stat(d.Path)
	if err != nil {
		return err
	}
	target, _ := filepath.EvalSymlinks(d.Path) // it was found just above
	stamp := fmt.Sprintln(minVersion, target, info.Size(), info.ModTime().UnixNano())

	// A cache that cannot be read or written costs only time.
	dir, noCache := config.CacheDir()
	cache := filepath.Join(dir, "agy-"+receipt.Digest(d.Path)[:16]+".json")
	var a abilities
	if data, err := os.ReadFile(cache); !cached || noCache != nil || err != nil || json.Unmarshal(data, &a) != nil || a.Stamp != stamp {
		if a, err = d.ask(ctx); err != nil {
			return err
		}
		a.Stamp = stamp
		if data, err := json.Marshal(a); err == nil && noCache == nil {
			_ = store.WriteFile(cache, data)
		}
	}
	d.Version, d.flags = a.Version, a.Flags
	return nil
}

func (d *Driver) ask(ctx context.Context) (a abilities, err error) {
	version, err := d.output(ctx, "--version")
	if err != nil {
		return a, err
	}
	if a.Version = versionNumber().FindString(version.stdout); a.Version == "" {
		return a, fault.New(fault.AgyTooOld, "%s --version gave no version: %q", d.Path, text.Clip(version.stdout+version.stderr, 200)).
			Try("check that it is the Antigravity CLI, %s or later", minVersion)
	}
	if older(a.Version, minVersion) {
		return a, fault.New(fault.AgyTooOld, "agy %s is too old; %s or later is needed", a.Version, minVersion).Try("run: agy update")
	}
	help, err := d.output(ctx, "--help")
	if err != nil {
		return a, err
	}
	for _, m := range helpFlag().FindAllStringSubmatch(help.stderr+help.stdout, -1) {
		a.Flags = append(a.Flags, m[1])
	}
	// Help that is missing or cut short would silently cost the deny rules.
	if help.status != 0 || a.Flags == nil {
		return a, fault.New(fault.BadOutput, "agy --help did not list its flags (%s): %q", ending(help.status), text.Clip(quoted(help.stderr+help.stdout), 200)).
			Try("check that %s is the Antigravity CLI, and that it runs", d.Path)
	}
	return a, nil
}

func older(version, than string) bool { return semver.Compare("v"+version, "v"+than) < 0 }

// A Model is one that the account may use.
type Model struct{ ID, Name string }

// Models lists the models on offer, which also shows that agy is signed in.
func (d *Driver) Models(ctx context.Context) ([]Model, error) {
	out, err := d.output(ctx, "models")
	if err != nil {
		return nil, err
	}
	if out.status != 0 {
		return nil, d.explain("", out.stderr, ending(out.status))
	}
	var models []Model
	for line := range strings.Lines(out.stdout) {
		if id, name, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok {
			models = append(models, Model{id, name})
		}
	}
	return models, nil
}

type printed struct {
	stdout, stderr string
	status         int
}

// output runs agy for something other than a turn, with an empty stdin.
func (d *Driver) output(ctx context.Context, args ...string) (out printed, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, d.settings.FirstFrame, d.silent("agy "+args[0]+" did not end"))
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	p, err := d.start(ctx, args)
	if err != nil {
		return out, err
	}
	defer p.close()
	defer context.AfterFunc(ctx, p.kill)()
	_ = p.stdin.Close() // nothing was written to it
	head := func(r io.Reader) string {
		data, _ := io.ReadAll(io.LimitReader(r, maxAnswerBytes)) // what came before an error is all there is
		if len(data) == maxAnswerBytes {
			stop(errFlood())
		}
		return string(data)
	}
	var wg sync.WaitGroup
	wg.Go(func() { out.stderr = head(p.stderr) })
	out.stdout = head(p.stdout)
	wg.Wait()
	out.status = p.wait()
	return out, context.Cause(ctx)
}
