package loader

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/term"

	"github.com/tracefin/tracefin/internal/readmeter"
	"github.com/tracefin/tracefin/loader/internal/unpack"
	"github.com/tracefin/tracefin/loader/internal/watch"
	"github.com/tracefin/tracefin/loader/tracedat"
)

// StandardInput is the path that stands for standard input.
const StandardInput = "-"

func (t *Trace) addPath(ctx context.Context, path string) error {
	if path == StandardInput {
		return t.addStandardInput(ctx)
	}
	// Looking before opening keeps a named pipe from blocking.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.Mode()&fs.ModeNamedPipe != 0:
		return t.addPipe(ctx, path, func() (io.ReadCloser, error) { return os.Open(path) })
	case !info.IsDir() && !info.Mode().IsRegular():
		return notATrace("it is a device or a socket")
	}
	for _, open := range folderFormats {
		if opened, err := open(ctx, path); err != nil || opened != nil {
			return t.keep(part{name: path, recording: opened}, err)
		}
	}
	if info.IsDir() {
		return notATrace("it is a folder with no CTF trace in it")
	}
	// The files of tracefs claim to be empty.
	if info.Size() == 0 {
		return t.addPipe(ctx, path, func() (io.ReadCloser, error) { return os.Open(path) })
	}
	p, file, err := t.openFile(path)
	if err != nil {
		return err
	}
	return t.add(ctx, p, readmeter.Watch(ctx, file))
}

func (t *Trace) openFile(path string) (part, *io.SectionReader, error) {
	file, w, err := watch.Open(path)
	if err != nil {
		return part{}, nil, err
	}
	t.files = append(t.files, file)
	return part{name: path, watch: w}, w.Contents(file), nil
}

func (t *Trace) addStandardInput(ctx context.Context) error {
	input := os.Stdin
	if term.IsTerminal(int(input.Fd())) {
		return errors.New("standard input is a terminal; pipe a trace into it, or name a file")
	}
	if info, err := input.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		if start, err := input.Seek(0, io.SeekCurrent); err == nil {
			w, err := watch.New(input)
			if err != nil {
				return err
			}
			return t.add(ctx, part{name: StandardInput, watch: w}, io.NewSectionReader(w.Contents(input), start, max(w.Size()-start, 0)))
		}
	}
	return t.addPipe(ctx, StandardInput, func() (io.ReadCloser, error) { return io.NopCloser(input), nil })
}

func (t *Trace) addPipe(ctx context.Context, name string, open func() (io.ReadCloser, error)) error {
	pipe := unpack.Pipe(ctx, open)
	defer func() { _ = pipe.Close() }() // It was only read.
	return t.addSequential(ctx, part{name: name}, pipe)
}

// addFile adds a plain trace.dat and nothing else, so that trying any file costs little.
func (t *Trace) addFile(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return fs.ErrInvalid
	}
	p, file, err := t.openFile(path)
	if err != nil {
		return err
	}
	if head, err := headOf(file); err != nil || !bytes.HasPrefix(head, []byte(tracedat.Magic)) {
		return fs.ErrInvalid
	}
	return t.add(ctx, p, file)
}
