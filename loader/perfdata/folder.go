package perfdata

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/tracefin/tracefin/loader/internal/watch"
)

// The contents of the folder that `perf record --threads` or `--kcore` makes.
const (
	mainName   = "data"
	kernelName = "kcore_dir"
)

// namedWatch is on one of a folder's files. The loader watches a lone file itself.
type namedWatch struct {
	*watch.Watch
	name string
}

// FolderOf returns the folder of a recording that is one, given that folder or
// the file in it that has the header.
func FolderOf(path string) (folder string, found bool) {
	folder = path
	if filepath.Base(path) == mainName && isOrdinary(path) {
		folder = filepath.Dir(path)
	}
	main := filepath.Join(folder, mainName)
	if !isOrdinary(main) {
		return "", false
	}
	file, err := os.Open(main)
	if err != nil {
		return "", false
	}
	head := make([]byte, len(littleMagic))
	_, err = io.ReadFull(file, head)
	return folder, errors.Join(err, file.Close()) == nil && Recognises(head)
}

// isOrdinary keeps a named pipe from blocking whoever would open it.
func isOrdinary(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// OpenFolder is [Open] for a folder that [FolderOf] has found.
func OpenFolder(ctx context.Context, folder string) (*File, error) {
	f := &File{}
	if err := f.readFolder(ctx, folder); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *File) readFolder(ctx context.Context, folder string) error {
	f.kernel.savedSymbols = filepath.Join(folder, kernelName, "kallsyms")
	main, err := f.openPart(filepath.Join(folder, mainName))
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	var others []*part
	found, highest := 0, -1
	for _, entry := range entries {
		name := entry.Name()
		number, err := strconv.Atoi(name[min(len(name), len(mainName+".")):])
		if err != nil || name != mainName+"."+strconv.Itoa(number) {
			continue
		}
		found, highest = found+1, max(highest, number)
		data, err := f.openPart(filepath.Join(folder, name))
		if f.damage.Note(err); err == nil {
			others = append(others, &part{data: data, end: data.Size(), name: name})
		}
	}
	f.coverage.cutShort = len(others) <= highest
	if found <= highest {
		f.damage.Note(fmt.Errorf("it has only %d of the files data.0 to data.%d, so some CPUs' events are missing", found, highest))
	}
	return f.read(ctx, main, others)
}

func (f *File) openPart(path string) (*io.SectionReader, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "open", Path: path, Err: errors.New("it is not a regular file")}
	}
	file, w, err := watch.Open(path)
	if err != nil {
		return nil, err
	}
	f.closers, f.watches = append(f.closers, file), append(f.watches, namedWatch{w, filepath.Base(path)})
	return w.Contents(file), nil
}
