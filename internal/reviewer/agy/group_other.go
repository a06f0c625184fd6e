//go:build unix && !linux

package agy

import "syscall"

func dieWithParent(*syscall.SysProcAttr) {}

// descendants finds none beyond the process group, for want of /proc.
func descendants(int) []int { return nil }
