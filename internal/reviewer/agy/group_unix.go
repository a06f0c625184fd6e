//go:build unix

package agy

import (
	"os/exec"
	"syscall"
)

// maxSweeps bounds the search for descendants, one of which may be unstoppable.
const maxSweeps = 10

// startGroup starts cmd in a session of its own, where it has no terminal to
// prompt on, and returns a function that kills it and its descendants.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	dieWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	pid := cmd.Process.Pid
	return func() {
		// Any of these may have ended already. Each is stopped before its children are
		// listed, so that none forks or orphans one unseen. The group may be empty while
		// others of its session live, and its id is not reused while any of them does.
		_ = syscall.Kill(-pid, syscall.SIGSTOP)
		stopped := make(map[int]bool)
		for round, known := 0, -1; round < maxSweeps && known < len(stopped); round++ {
			known = len(stopped)
			for _, stray := range descendants(pid) {
				stopped[stray] = true
				_ = syscall.Kill(stray, syscall.SIGSTOP)
			}
		}
		for stray := range stopped {
			_ = syscall.Kill(stray, syscall.SIGKILL)
		}
		_ = syscall.Kill(-pid, syscall.SIGKILL)
	}, nil
}
