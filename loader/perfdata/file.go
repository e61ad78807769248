// Package perfdata reads what `perf record` writes. Start with [Open] and
// [File.Streams].
//
// A perf.data has no index: the records of all CPUs follow each other as their
// rings were drained. Opening therefore passes over the file once, to note where
// each CPU's records lie and which times they span. A block is a span of time,
// and is gathered from those places and sorted when a view asks for it.
package perfdata

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tracefin/tracefin/internal/tempfile"
	"github.com/tracefin/tracefin/loader/internal/damage"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// What a perf.data starts with: a number, so the letters tell the byte order.
const (
	littleMagic = "PERFILE2"
	bigMagic    = "2ELIFREP"
	// ancientMagic is that of perf before Linux 3.4.
	ancientMagic = "PERFFILE"
)

// Limits on what a file states, all far above any real file's.
const (
	// maxCPUs is the most that Linux can be built for.
	maxCPUs = 1 << 13
	// maxSection bounds one header that is read whole.
	maxSection = 256 << 20
	maxAttrs   = 60_000
	// maxIDs bounds the counters that were opened: one for each event and CPU or thread.
	maxIDs = 1 << 22
)

// File is an open perf.data.
type File struct {
	order byteOrder
	piped bool
	// limit is that of [OpenStart].
	limit int64

	attrs    attrTable
	features features
	tracing  tracingData

	lanes  map[int]*lane
	tasks  taskTable
	kernel kernelImage
	// threads is the stream's own table.
	threads *stream.Tasks
	// buildIDs holds by path those that perf listed after recording.
	buildIDs map[string]string
	coverage coverage
	// end is the time of the last event that has one.
	end model.Time
	// members numbers the counters that samples of groups hold.
	members map[member]int
	// switches is set if the file has context-switch records.
	switches bool

	// scanned counts the bytes of records so far, over all parts.
	scanned             int64
	unpacked, regrouped tempfile.Spool
	watches             []namedWatch
	closers             []io.Closer
	notes               []string

	damage damage.Log
}

// Recognises reports whether a file that starts with head is a perf.data.
func Recognises(head []byte) bool {
	return slices.ContainsFunc([]string{littleMagic, bigMagic, ancientMagic}, func(magic string) bool {
		return bytes.HasPrefix(head, []byte(magic))
	})
}

// Open reads a perf.data through once. The File goes on using r, and must be closed.
func Open(ctx context.Context, r io.ReaderAt, size int64) (*File, error) {
	return OpenStart(ctx, r, size, 0)
}

// OpenStart is [Open] for the records in the first limit bytes of them, or all for 0.
func OpenStart(ctx context.Context, r io.ReaderAt, size, limit int64) (*File, error) {
	f := &File{limit: limit}
	if err := f.read(ctx, io.NewSectionReader(r, 0, size), nil); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// read takes in the file with the header, and any others that hold records alone.
func (f *File) read(ctx context.Context, main *io.SectionReader, others []*part) error {
	records, err := f.readHeader(main)
	if err != nil {
		return err
	}
	if f.features.threaded && len(others) == 0 {
		f.damage.Note(errors.New("its events are in the files data.0, data.1 and so on, which must lie beside it: open their folder"))
	}
	f.lanes, f.members, f.kernel.modules = map[int]*lane{}, map[member]int{}, map[string]string{}
	s := scanner{File: f, readings: map[counter]reading{}, pieces: newPieceMaker(&f.regrouped)}
	defer s.unpacker.close()
	for _, p := range append([]*part{records}, others...) {
		if err := s.scanWithPacked(ctx, p); err != nil {
			return err
		}
	}
	if len(f.attrs.all) == 0 {
		return errors.Join(append(f.Damage(), errors.New("it describes no events: the file is cut short or damaged"))...)
	}
	return s.finish()
}

// Damage returns the faults that did not stop the file from opening.
func (f *File) Damage() []error {
	all := f.damage.All()
	for _, w := range f.watches {
		if err := w.Damage(); err != nil {
			all = append(all, fmt.Errorf("%s: %w", w.name, err))
		}
	}
	return all
}

// Notes returns what the user should know of a file that has no fault.
func (f *File) Notes() []string {
	all := slices.Clone(f.notes)
	for _, w := range f.watches {
		if note := w.Note(); note != "" {
			all = append(all, w.name+": "+note)
		}
	}
	return all
}

func (f *File) note(text string) {
	if !slices.Contains(f.notes, text) {
		f.notes = append(f.notes, text)
	}
}

// Close removes the copies of records, and closes the files of a folder.
func (f *File) Close() error {
	errs := []error{f.unpacked.Close(), f.regrouped.Close()}
	for _, file := range f.closers {
		errs = append(errs, file.Close())
	}
	f.closers = nil
	return errors.Join(errs...)
}
