package symbols

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/tracefin/tracefin/internal/regularfile"
)

// getVersion is FS_IOC_GETVERSION, which differs from FS_IOC_GETFLAGS only by its letter.
const getVersion = unix.FS_IOC_GETFLAGS ^ ('f'^'v')<<8

// isMappedFile reports whether a file of this machine is the very one that was mapped.
func isMappedFile(path string, mapped Mapping) bool {
	file, _, err := regularfile.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // It was not even read.
	var status unix.Stat_t
	if unix.Fstat(int(file.Fd()), &status) != nil || mapped.Inode == 0 || status.Ino != mapped.Inode {
		return false
	}
	// A program that is built again often gets the same inode, of a new generation.
	generation, err := unix.IoctlGetInt(int(file.Fd()), getVersion)
	return err != nil || mapped.Generation == 0 || uint32(generation) == uint32(mapped.Generation)
}

// isOwn reports whether a file is the user's or root's. Anyone can put one in /tmp.
func isOwn(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	status, ok := info.Sys().(*syscall.Stat_t)
	return ok && (status.Uid == 0 || int(status.Uid) == os.Geteuid())
}
