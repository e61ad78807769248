//go:build !linux

package perfring

import "io/fs"

func inodeOf(fs.FileInfo) uint64 { return 0 }
