//go:build unix

package store

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// stampFile goes by the inode's change time, which no program can set back.
func stampFile(dir *os.File, name string) stamp {
	var info unix.Stat_t
	if dir == nil || unix.Fstatat(int(dir.Fd()), name, &info, unix.AT_SYMLINK_NOFOLLOW) != nil || info.Mode&unix.S_IFMT != unix.S_IFREG {
		return stamp{}
	}
	return stamp{
		state:   stateOf(int64(info.Ino), info.Size, info.Mtim.Nano(), info.Ctim.Nano()),
		changed: time.Unix(info.Ctim.Unix()),
	}
}
