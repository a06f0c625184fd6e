package store

import (
	"os"
	"path/filepath"
)

func stampFile(dir *os.File, name string) stamp {
	if dir == nil {
		return stamp{}
	}
	info, err := os.Lstat(filepath.Join(dir.Name(), name))
	if err != nil || !info.Mode().IsRegular() {
		return stamp{}
	}
	return stamp{state: stateOf(info.Size(), info.ModTime().UnixNano()), changed: info.ModTime()}
}
