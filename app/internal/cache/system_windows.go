package cache

import (
	"errors"
	"io/fs"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// basicInfo is FILE_BASIC_INFO.
type basicInfo struct {
	created, accessed, modified, changed windows.Filetime
	attributes, _                        uint32
}

func identityOf(path string, info fs.FileInfo) (identity, error) {
	if !info.IsDir() && !info.Mode().IsRegular() {
		return identity{}, errUnknownState
	}
	file, err := os.Open(path)
	if err != nil {
		return identity{}, err
	}
	var (
		place windows.ByHandleFileInformation
		times basicInfo
	)
	handle := windows.Handle(file.Fd())
	err = errors.Join(windows.GetFileInformationByHandle(handle, &place),
		windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&times)), uint32(unsafe.Sizeof(times))), file.Close())
	index := uint64(place.FileIndexHigh)<<32 | uint64(place.FileIndexLow)
	return identity{uint64(place.VolumeSerialNumber), index, info.Size(), times.modified.Nanoseconds(), times.changed.Nanoseconds()}, err
}

// The user's local application data is private by the access list that it inherits.

func isOwn(fs.FileInfo) bool     { return true }
func isPrivate(fs.FileInfo) bool { return true }
