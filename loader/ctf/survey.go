package ctf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/internal/regularfile"
	"github.com/tracefin/tracefin/loader/ctf/record"
	"github.com/tracefin/tracefin/loader/internal/watch"
)

// dataFile is a file of packets from one writer.
type dataFile struct {
	// name is its path from the root.
	name   string
	size   int64
	watch  *watch.Watch
	layout *record.Layout
	// ring is set for a ring buffer, and lists where its packets lie.
	ring *ringFile
	// first is the header of its first packet.
	first record.Header
	// promised is the size that its index gives it, or 0.
	promised int64
}

// surveyFolder reads the first packet of each of a folder's files.
func (f *Folder) surveyFolder(ctx context.Context, t *trace, folder string) {
	// A live session writes an index after its packet, so the index is read first.
	promised := promisedSizes(filepath.Join(f.root, folder))
	entries, err := os.ReadDir(filepath.Join(f.root, folder))
	f.fault(folder, err)
	for _, entry := range entries {
		if entry.Name() != metadataName && !strings.HasPrefix(entry.Name(), ".") && ctx.Err() == nil {
			file := &dataFile{name: filepath.Join(folder, entry.Name()), layout: t.layout, promised: promised[entry.Name()]}
			if err := f.surveyFile(ctx, t, file); err != nil {
				f.fault(file.name, err)
				t.unread = append(t.unread, entry.Name())
			}
			delete(promised, entry.Name())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(promised)) {
		f.fault(filepath.Join(folder, name), fmt.Errorf("it is missing, and its index lists %d bytes of packets", promised[name]))
		t.unread = append(t.unread, name)
	}
}

func (f *Folder) surveyFile(ctx context.Context, t *trace, file *dataFile) error {
	path := filepath.Join(f.root, file.name)
	switch info, err := regularfile.Stat(path); {
	case errors.Is(err, regularfile.ErrSpecial), errors.Is(err, regularfile.ErrKernels):
		return nil
	case err != nil || !info.Mode().IsRegular():
		return err
	case info.Size() == 0:
		return file.shortfall()
	}
	opened, w, err := watch.Open(path)
	if err != nil {
		return err
	}
	_ = opened.Close() // It was only read.
	file.watch, file.size = w, w.Size()
	start := head(path)
	if isRing(start) {
		f.fault(file.name, t.recovery.read(file))
	}
	if t.layout.HasMagic() && isForeign(start) && file.promised == 0 {
		f.notes = append(f.notes, file.name+" is not part of the trace, so it was left out")
		return nil
	}
	if err = file.readFirst(ctx); file.first.Stream != nil {
		t.files = append(t.files, file)
	}
	return err
}

// isForeign reports whether a file is of a kind that people keep beside a trace,
// and so is not one of its own that is damaged.
func isForeign(start []byte) bool {
	if len(start) == 0 || isData(start) {
		return false
	}
	isText := !slices.ContainsFunc(start, func(b byte) bool { return b < '\t' || b == 0xff })
	return isText || slices.ContainsFunc(foreignMagics, func(magic string) bool { return bytes.HasPrefix(start, []byte(magic)) })
}

// foreignMagics start a trace.dat, a perf.data, a program and some archives.
var foreignMagics = []string{"\x17\x08Dtracing", "PERFILE2", "\x7fELF", "\x1f\x8b", "\x28\xb5\x2f\xfd", "\xfd7zXZ", "PK\x03\x04"}

// readFirst returns an error only if the file has no packet that can be read.
func (f *dataFile) readFirst(ctx context.Context) (fault error) {
	f.eachPacket(ctx, 0, func(_ *reader, p *packet) bool {
		f.first, fault = p.Header, nil
		return false
	}, func(err error) {
		if fault == nil {
			fault = err
		}
	})
	return fault
}
