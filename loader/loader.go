// Package loader opens trace files and turns them into streams. It tells a
// file's format by its content. Start with [Open].
package loader

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/tracefin/tracefin/loader/internal/trackevent"
	"github.com/tracefin/tracefin/loader/internal/unpack"
	"github.com/tracefin/tracefin/loader/internal/watch"
	"github.com/tracefin/tracefin/stream"
)

// Trace is one or more open files. Its streams read from them until Close.
type Trace struct {
	parts []part
	files []io.Closer
	// depth counts the archives that the trace lies in, and budget is theirs or nil.
	depth  int
	budget *unpack.Budget
}

// part is one file of a trace.
type part struct {
	name      string
	recording recording
	streams   []*stream.Stream
	// packingFault is why only the start of the file could be unpacked, or nil.
	packingFault error
	// watch is nil for what is not one regular file.
	watch *watch.Watch
	// within is the archive of which the recording is the one trace, or nil.
	within *archive
}

// contents returns what tells of the part's faults and notes.
func (p part) contents() recording {
	if p.within != nil {
		return p.within
	}
	return p.recording
}

// Open opens some files or folders. Of a plain trace.dat it reads the headers,
// which takes the same short time at any size. Other formats, a compressed file, an archive,
// a pipe and [StandardInput] are read to their end, which ctx can cancel. With several files, each stream is named
// FILE:NAME, and a guest among them is put on its host's clock. An application's trace shares the tasks of the one kernel trace among them. An error names the
// file and the cause.
func Open(ctx context.Context, paths ...string) (*Trace, error) {
	t := &Trace{}
	for _, path := range paths {
		if err := t.addPath(ctx, path); err != nil {
			return nil, errors.Join(named(path, err), t.Close())
		}
	}
	if err := t.makeStreams(ctx); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

// OpenBytes is [Open] for the contents of one file. The name is for messages.
func OpenBytes(ctx context.Context, name string, data []byte) (*Trace, error) {
	t := &Trace{}
	if err := t.add(ctx, part{name: name}, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))); err != nil {
		return nil, errors.Join(named(name, err), t.Close())
	}
	if err := t.makeStreams(ctx); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

func named(name string, err error) error {
	if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) && err.Error() == pathError.Error() {
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

func (t *Trace) keep(p part, err error) error {
	if err != nil {
		return err
	}
	if closer, ok := p.recording.(io.Closer); ok {
		t.files = append(t.files, closer)
	}
	if a, isArchive := p.recording.(*archive); isArchive && len(a.members.parts) == 1 {
		p.recording, p.within = a.members.parts[0].recording, a
	}
	t.parts = append(t.parts, p)
	return nil
}

func (t *Trace) makeStreams(ctx context.Context) (err error) {
	if err := t.completeLeftovers(); err != nil {
		return err
	}
	for i := range t.parts {
		p := &t.parts[i]
		for _, other := range t.parts {
			if p.isPeer(other) {
				p.dat().AdoptClock(other.dat())
			}
		}
		if p.streams, err = p.recording.Streams(ctx); err != nil {
			return named(p.name, err)
		}
		for _, s := range p.streams {
			if s.File = p.name; len(t.parts) > 1 {
				s.Name = s.File + ":" + s.Name
			}
		}
	}
	t.linkGuests()
	trackevent.Join(t.Streams())
	return nil
}

// Streams returns the streams of each file in turn, its top buffer first.
func (t *Trace) Streams() []*stream.Stream {
	var all []*stream.Stream
	for _, p := range t.parts {
		all = append(all, p.streams...)
	}
	return all
}

// StreamsOf returns the streams of the file at a position among those opened.
func (t *Trace) StreamsOf(file int) []*stream.Stream { return slices.Clone(t.parts[file].streams) }

// Damage returns the faults in the files' headers that did not stop them from
// opening, and any change to a file that reading has met. Faults among the
// events are in [stream.View.Damage].
func (t *Trace) Damage() []error {
	var all []error
	for _, p := range t.parts {
		faults := []error{p.packingFault}
		if p.watch != nil {
			faults = append(faults, p.watch.Damage())
		}
		for _, err := range append(faults, p.contents().Damage()...) {
			if err != nil {
				all = append(all, fmt.Errorf("%s: %w", p.name, err))
			}
		}
	}
	return all
}

// Notes returns sentences about the files that the user should see and that
// tell of no fault. Each names its file. It looks at the files each time, and so
// also tells of one that has been removed or replaced.
func (t *Trace) Notes() []string {
	var all []string
	for _, p := range t.parts {
		var notes []string
		if teller, ok := p.contents().(noter); ok {
			notes = teller.Notes()
		}
		if p.watch != nil {
			notes = append(slices.Clip(notes), p.watch.Note())
		}
		for _, note := range notes {
			if note != "" {
				all = append(all, p.name+": "+note)
			}
		}
	}
	return all
}

// Close closes the files. Views of the streams must not be used after it.
func (t *Trace) Close() error {
	var errs []error
	for _, file := range t.files {
		errs = append(errs, file.Close())
	}
	t.files = nil
	return errors.Join(errs...)
}
