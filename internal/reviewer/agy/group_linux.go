package agy

import (
	"os"
	"strconv"
	"strings"
	"syscall"
)

func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }

// descendants returns the processes in the session that leader leads, and those
// below them, which may have left its process group.
func descendants(leader int) []int {
	entries, _ := os.ReadDir("/proc") // without it, the group is all that is killed
	children := make(map[string][]int)
	var found []int
	for _, e := range entries {
		pid, err := strconv.Atoi(e.Name())
		if err != nil {
			continue
		}
		data, _ := os.ReadFile("/proc/" + e.Name() + "/stat") // it may have ended
		// After the name in brackets come the state, the parent, the group and the session.
		switch f := strings.Fields(string(data[strings.LastIndexByte(string(data), ')')+1:])); {
		case len(f) < 4:
		case f[3] == strconv.Itoa(leader):
			found = append(found, pid)
		default:
			children[f[1]] = append(children[f[1]], pid)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, children[strconv.Itoa(found[i])]...)
	}
	return found
}
