package cache

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tracefin/tracefin/internal/regularfile"
)

const (
	entrySuffix = ".cache"
	// A file is written under another name, so that no reader sees a part of it.
	pendingSuffix = ".pending"
	// abandonedAfter is how long a pending file may go unwritten before its writer is taken for dead.
	abandonedAfter = 10 * time.Minute

	defaultSize = 10 << 30
)

// Folder is a cache. The zero Folder keeps nothing.
type Folder struct {
	Path string
	// MaxSize bounds the bytes of all its entries.
	MaxSize int64
	// A trace is not kept if it took less than MinTime, or has fewer events than MinEvents.
	MinTime   time.Duration
	MinEvents int64
}

// UserFolder returns the user's, with a size in bytes, or the usual one for 0.
func UserFolder(size int64) Folder {
	root := os.Getenv("XDG_CACHE_HOME")
	if !filepath.IsAbs(root) {
		var err error
		if root, err = os.UserCacheDir(); err != nil {
			return Folder{}
		}
	}
	return Folder{Path: filepath.Join(root, "tracefin", "traces"), MaxSize: cmp.Or(size, defaultSize), MinTime: 250 * time.Millisecond, MinEvents: 200_000}
}

// find returns an entry's file, or nil. Its rows are read without checks, so it must be one that only the user can have written.
func (f Folder) find(name string, key digest) *savedFile {
	path := filepath.Join(f.Path, name)
	file, _, err := regularfile.Open(path)
	if err != nil {
		return nil
	}
	if info, err := file.Stat(); err == nil && isPrivate(info) {
		if saved := readFooter(file, info.Size(), key); saved != nil {
			now := time.Now()
			_ = os.Chtimes(path, now, now) // Without it the entry only goes sooner.
			return saved
		}
	}
	_ = file.Close() // It was only read.
	return nil
}

// write replaces an entry's file. It does not sync, since the checksums show what a crash has left.
func (f Folder) write(ctx context.Context, name string, key digest, parts ...func(io.Writer) error) error {
	if err := f.create(); err != nil {
		return err
	}
	file, err := os.CreateTemp(f.Path, "*"+pendingSuffix)
	if err != nil {
		return err
	}
	if err = errors.Join(writeFile(ctx, file, f.MaxSize, key, parts...), file.Close()); err == nil {
		err = os.Rename(file.Name(), filepath.Join(f.Path, name))
	}
	if err != nil {
		_ = os.Remove(file.Name()) // If it stays, a later trim takes it.
	}
	f.trim(name)
	return err
}

var errNotOwn = errors.New("the cache's folder is another user's")

// create makes the folder, or makes it private.
func (f Folder) create() error {
	// Under sudo the home can be the caller's, who could not use or remove a folder of root's.
	if os.Geteuid() == 0 && !isOwnPlace(f.Path) {
		return errNotOwn
	}
	if err := os.MkdirAll(f.Path, 0o700); err != nil {
		return err
	}
	if !isOwnPlace(f.Path) {
		return errNotOwn
	}
	return os.Chmod(f.Path, 0o700) //nolint:gosec // It is a folder.
}

// isOwnPlace reports whether a folder is the user's, or else the nearest one above it that exists.
func isOwnPlace(path string) bool {
	info, err := os.Stat(path)
	if parent := filepath.Dir(path); errors.Is(err, fs.ErrNotExist) && parent != path {
		return isOwnPlace(parent)
	}
	return err == nil && isOwn(info)
}

// trim removes the entries that were used longest ago, but for one, until the rest fit.
// Another process may be doing the same, so a file that has gone is no fault.
func (f Folder) trim(kept string) {
	var (
		entries []fs.FileInfo
		size    int64
	)
	all, _ := os.ReadDir(f.Path)
	for _, entry := range all {
		switch info, err := entry.Info(); {
		case err != nil || !info.Mode().IsRegular():
		case strings.HasSuffix(info.Name(), entrySuffix):
			entries, size = append(entries, info), size+info.Size()
		case strings.HasSuffix(info.Name(), pendingSuffix) && time.Since(info.ModTime()) > abandonedAfter:
			_ = os.Remove(filepath.Join(f.Path, info.Name()))
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, info := range entries {
		if size <= f.MaxSize || info.Name() == kept {
			continue
		}
		if err := os.Remove(filepath.Join(f.Path, info.Name())); err == nil || errors.Is(err, fs.ErrNotExist) {
			size -= info.Size()
		}
	}
}
