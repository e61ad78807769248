package journal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tracefin/tracefin/loader/capture/wire"
	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/stream"
)

// Magic is what every journal starts with.
const Magic = wire.Magic

// File is a journal that has been read, up to its last whole frame.
type File struct {
	dat     *tracedat.File
	version int
	notes   []string
	damage  []error
}

// Open finds a journal's frames. The File goes on using r.
func Open(ctx context.Context, r io.ReaderAt, size int64) (*File, error) {
	decoder := wire.NewJournalDecoder(cancellable{ctx, io.NewSectionReader(r, 0, size)})
	x := newIndex(r, decoder.Offset)
	err := decoder.Replay(x)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case x.buffers == nil && err != nil:
		return nil, fmt.Errorf("the capture's journal holds no recording: %w", err)
	case x.buffers == nil:
		return nil, errors.New("the capture's journal holds no recording")
	}
	x.end(err == nil)
	f := &File{dat: tracedat.LiveFile(x.Machine(), x.Buffers()), version: decoder.Version(), notes: x.Notes()}
	switch {
	case errors.As(err, new(wire.Failure)):
		f.notes = append(f.notes, "the recording failed: "+err.Error())
	case errors.Is(err, wire.ErrUnfinished):
		f.notes = append(f.notes, "the recording was not finished, so its last events may be missing")
	case err != nil:
		f.damage = []error{fmt.Errorf("the journal is read only up to byte %d: %w", decoder.Offset(), err)}
	}
	return f, nil
}

type cancellable struct {
	ctx context.Context
	r   io.Reader
}

func (c cancellable) Read(into []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(into)
}

// Dat returns the journal as a trace.dat.
func (f *File) Dat() *tracedat.File { return f.dat }

// Streams returns the top buffer and then each instance.
func (f *File) Streams(ctx context.Context) ([]*stream.Stream, error) {
	streams, err := f.dat.Streams(ctx)
	for _, s := range streams {
		tracedat.SetFormat(s, fmt.Sprintf("capture journal version %d", f.version))
	}
	return streams, err
}

// Damage returns the faults that did not stop the journal from opening.
func (f *File) Damage() []error { return slices.Concat(f.damage, f.dat.Damage()) }

// Notes returns what the recorder told the user, and how it ended if not well.
func (f *File) Notes() []string { return f.notes }
