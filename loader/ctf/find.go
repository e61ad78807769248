package ctf

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/tracefin/tracefin/internal/regularfile"
	"github.com/tracefin/tracefin/loader/ctf/record"
	"github.com/tracefin/tracefin/loader/ctf/shmring"
)

const (
	metadataName = "metadata"
	// maxFolderDepth is twice as deep as a relay daemon files its traces.
	maxFolderDepth = 16
)

// head returns the start of a regular file, and otherwise nothing.
func head(path string) []byte {
	file, _, err := regularfile.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, 512))
	return start
}

// orderOf returns the byte order in which some bytes start with a magic number, or nil.
func orderOf(data []byte, magic uint32) binary.ByteOrder {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(data) >= 4 && order.Uint32(data) == magic {
			return order
		}
	}
	return nil
}

func isRing(start []byte) bool { return bytes.HasPrefix(start, []byte(shmring.Magic)) }

func isData(start []byte) bool { return orderOf(start, record.PacketMagic) != nil || isRing(start) }

// isTrace goes by the data too, so that damaged metadata gets an error of its own.
func isTrace(folder string, entries []os.DirEntry) bool {
	info, err := regularfile.Stat(filepath.Join(folder, metadataName))
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	found := isMetadata(head(filepath.Join(folder, metadataName)))
	for i := 0; !found && i < len(entries); i++ {
		found = isData(head(filepath.Join(folder, entries[i].Name())))
	}
	return found
}

// holdsData looks at only a few files, since any folder at all may be searched.
func holdsData(folder string, entries []os.DirEntry) bool {
	return slices.ContainsFunc(entries[:min(len(entries), 8)], func(entry os.DirEntry) bool {
		return isData(head(filepath.Join(folder, entry.Name())))
	})
}

// rootOf returns the folder to search for a path, or "" for a file of another format.
func rootOf(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return path
	}
	start, folder := head(path), filepath.Dir(path)
	switch {
	case orderOf(start, indexMagic) != nil:
		return filepath.Join(folder, "..")
	case isData(start), filepath.Base(path) == metadataName && isMetadata(start):
		return folder
	}
	return ""
}

// finder lists the traces in and below a folder.
type finder struct {
	root string
	// folders holds the traces' paths from the root.
	folders []string
	// seen holds real paths, since links may lead in a circle.
	seen   map[string]bool
	faults []error
}

func (f *finder) search(ctx context.Context, relative string, depth int) {
	folder := filepath.Join(f.root, relative)
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil || f.seen[resolved] || ctx.Err() != nil {
		return
	}
	f.seen[resolved] = true
	entries, err := os.ReadDir(folder)
	if err != nil {
		f.faults = append(f.faults, err)
	}
	if isTrace(folder, entries) {
		f.folders = append(f.folders, relative)
	} else if holdsData(folder, entries) {
		f.faults = append(f.faults, fmt.Errorf("%s: it is missing, and the CTF data beside it cannot be read without it", filepath.Join(relative, metadataName)))
	}
	for _, entry := range entries {
		isFolder := entry.IsDir()
		if entry.Type()&os.ModeSymlink != 0 {
			info, err := os.Stat(filepath.Join(folder, entry.Name()))
			isFolder = err == nil && info.IsDir()
		}
		if isFolder && depth > 0 {
			f.search(ctx, filepath.Join(relative, entry.Name()), depth-1)
		}
	}
}
