package agy

import (
	"errors"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// startGroup starts cmd in a job object, with no console to prompt on, and
// returns a function that kills it and its descendants.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	// If this process is killed, its handle closes, and the job ends too.
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return nil, errors.Join(err, windows.CloseHandle(job))
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, windows.CloseHandle(job))
	}
	kill = func() {
		// Any of these may have ended already.
		_, _, _ = windows.TerminateJobObject(job, 1), cmd.Process.Kill(), windows.CloseHandle(job)
	}
	var joined error
	err = cmd.Process.WithHandle(func(h uintptr) { joined = windows.AssignProcessToJobObject(job, windows.Handle(h)) })
	if err = errors.Join(err, joined); err != nil {
		kill()
		return nil, err
	}
	return kill, nil
}
