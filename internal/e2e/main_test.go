//go:build unix

// Package e2e tests the built binary, on real git repositories, against the
// stand-in agy.
package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	_ "github.com/agy-review/agy-review/internal/cli" // so that a change to the product voids go test's cache
	_ "github.com/agy-review/agy-review/internal/reviewer/standin"
)

var (
	projectRoot string
	binDir      string // holds agy-review and the stand-in agy
)

func TestMain(m *testing.M) {
	if err := build(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	os.RemoveAll(binDir)
	os.Exit(code)
}

func build() (err error) {
	if projectRoot, err = filepath.Abs("../.."); err != nil {
		return err
	}
	if binDir, err = os.MkdirTemp("", "agy-review-e2e-"); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"-o", binDir + "/agy-review", fmt.Sprint("-race=", raced()), "./cmd/agy-review"},
		{"-o", binDir + "/agy", "./internal/reviewer/standin/standin-agy"},
	} {
		cmd := exec.Command("go", append([]string{"build"}, args...)...)
		cmd.Dir = projectRoot
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("go build: %w\n%s", err, out)
		}
	}
	return nil
}

// raced reports whether the tests, and so the binary, run under the race detector.
func raced() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// environment is all that a test's processes see. Home and tmp are under root.
func environment(root string) []string {
	for _, dir := range []string{"home", "tmp"} {
		_ = os.MkdirAll(filepath.Join(root, dir), 0o700) // the first use would fail
	}
	return []string{
		"PATH=" + binDir + ":" + os.Getenv("PATH"), "HOME=" + root + "/home", "TMPDIR=" + root + "/tmp",
		"STANDIN_LOG=" + root + "/agy.log", "GORACE=atexit_sleep_ms=0 halt_on_error=1",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

// full reports whether to run the long tests on real input at their whole size.
func full() bool { return os.Getenv("AGY_REVIEW_TEST_FULL") != "" }

// updating reports whether to rewrite golden files.
func updating() bool { return os.Getenv("AGY_REVIEW_TEST_UPDATE") != "" }
