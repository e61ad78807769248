// Package chromejson reads Chrome's Trace Event JSON. Start with [Open].
//
// The events come in any order, so opening parses them all, on all cores, and sorts
// them into a temporary file.
package chromejson

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/tracefin/tracefin/loader/ftracetext"
	"github.com/tracefin/tracefin/loader/internal/damage"
	"github.com/tracefin/tracefin/loader/internal/rowstore"
	"github.com/tracefin/tracefin/loader/internal/trackevent"
	"github.com/tracefin/tracefin/stream"
)

// ErrNoEvents is the error of [Open] for JSON that is something else.
var ErrNoEvents = errors.New("it is JSON with no trace events in it")

// chunkSize is how much of the file one core parses and sorts at a time.
const chunkSize = 4 << 20

// .NET's writers start with a byte order mark.
var jsonStart = regexp.MustCompile(`^\x{feff}?\s*(?:\{\s*["}]|\[\s*[{\]])`)

// Recognises reports whether a file that starts so is a JSON object, or an array of them.
func Recognises(head []byte) bool { return jsonStart.Match(head) }

// File is a trace that has been read. Its streams work until Close.
type File struct {
	file            io.ReaderAt
	size, chunkSize int64

	store  rowstore.Store
	owners ownerTable
	// system is the text of systemTraceEvents, or nil.
	system *ftracetext.Text
	// records counts the objects that have a phase.
	records, untimed      int64
	isTrace               bool
	clockDomain, baseTime string
	damage                damage.Log
	notes                 []string
}

// Open reads a file that [Recognises] has accepted.
func Open(ctx context.Context, r io.ReaderAt, size int64) (*File, error) {
	return open(ctx, r, size, chunkSize)
}

func open(ctx context.Context, r io.ReaderAt, size, chunkSize int64) (*File, error) {
	f := &File{file: cancellable{ctx, r}, size: size, chunkSize: chunkSize}
	if err := cmp.Or(f.read(ctx), ctx.Err()); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	f.file = nil
	return f, nil
}

// cancellable fails its reads once a context has ended.
type cancellable struct {
	ctx  context.Context
	file io.ReaderAt
}

func (c cancellable) ReadAt(into []byte, offset int64) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.file.ReadAt(into, offset)
}

func (f *File) read(ctx context.Context) error {
	section := io.NewSectionReader(f.file, 0, f.size)
	r := &outerReader{bufio.NewReaderSize(section, 64<<10), section}
	head, _ := r.Peek(4 << 10) // A fault comes again.
	opening := bytes.IndexAny(head, "[{")
	if opening < 0 {
		return ErrNoEvents
	}
	var fault, refusal error
	if head[opening] == '[' {
		_, refusal = f.readArray(ctx, int64(opening+1))
	} else {
		r.seek(int64(opening + 1))
		fault, refusal = f.readObject(ctx, r)
	}
	if errors.Is(fault, io.EOF) {
		fault = fmt.Errorf("%w, before the end of its outer object", errCut)
	}
	switch f.damage.Note(fault); {
	case refusal != nil:
		return refusal
	case f.records == 0 && !f.isTrace:
		return ErrNoEvents
	case f.records == 0 && f.system == nil && len(f.damage.All()) > 0:
		return fmt.Errorf("%w, and no event is left", f.damage.All()[0])
	}
	return nil
}

// IsRecorderLog reports whether the events are systrace's own, from the machine that it ran on.
func (f *File) IsRecorderLog() bool { return f.clockDomain == "SYSTRACE" }

// Streams returns the buffers of systemTraceEvents, if there is that, and then "track".
// It must be called only once.
func (f *File) Streams(ctx context.Context) (streams []*stream.Stream, err error) {
	if f.system != nil {
		if streams, err = f.system.Streams(ctx); err != nil {
			return nil, err
		}
	}
	tracks := &stream.Stream{
		Name: trackevent.System, Types: trackevent.Types(), Tasks: f.owners.resolve(),
		Details: []stream.Detail{{Name: "format", Value: "Trace Event JSON"}},
	}
	if f.clockDomain == "LINUX_CLOCK_MONOTONIC" {
		tracks.Clock = "mono"
	}
	if f.baseTime != "" {
		tracks.Details = append(tracks.Details, stream.Detail{Name: "base time", Value: f.baseTime + " ns"})
	}
	f.store.Finish = f.owners.finish
	if tracks.CPUs, err = f.store.CPUs(); err != nil {
		return nil, err
	}
	if len(tracks.CPUs) > 0 || len(streams) == 0 {
		streams = append(slices.Clip(streams), tracks)
	}
	trackevent.Join(streams)
	return streams, nil
}

// Damage returns the faults that lie in no lane.
func (f *File) Damage() []error {
	if f.system != nil {
		return append(f.damage.All(), f.system.Damage()...)
	}
	return f.damage.All()
}

// Notes tells of what is left out, though the file is sound.
func (f *File) Notes() []string {
	notes := slices.Clone(f.notes)
	if f.untimed > 0 {
		notes = append(notes, english.Plural(int(f.untimed), "event has no time, and is", "events have no time, and are")+" left out")
	}
	if f.system != nil {
		notes = append(notes, f.system.Notes()...)
	}
	return notes
}

// Close frees the temporary files.
func (f *File) Close() error {
	if f.system != nil {
		return errors.Join(f.store.Close(), f.system.Close())
	}
	return f.store.Close()
}
