package loader

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/term"

	"github.com/tracefin/tracefin/loader/internal/tracedat"
	"github.com/tracefin/tracefin/loader/internal/unpack"
)

// StandardInput is the path that stands for standard input.
const StandardInput = "-"

// contents is a whole file, at rest.
type contents interface {
	io.ReaderAt
	Size() int64
}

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
	file, err := t.openFile(path)
	if err != nil {
		return err
	}
	// The files of tracefs claim to be empty.
	if info.Size() == 0 {
		return t.addPipe(ctx, path, func() (io.ReadCloser, error) { return io.NopCloser(file), nil })
	}
	return t.add(ctx, path, io.NewSectionReader(file, 0, info.Size()))
}

func (t *Trace) openFile(path string) (*os.File, error) {
	file, err := os.Open(path)
	if err == nil {
		t.files = append(t.files, file)
	}
	return file, err
}

func (t *Trace) addStandardInput(ctx context.Context) error {
	input := os.Stdin
	if term.IsTerminal(int(input.Fd())) {
		return errors.New("standard input is a terminal; pipe a trace into it, or name a file")
	}
	if info, err := input.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		if start, err := input.Seek(0, io.SeekCurrent); err == nil {
			return t.add(ctx, StandardInput, io.NewSectionReader(input, start, max(info.Size()-start, 0)))
		}
	}
	return t.addPipe(ctx, StandardInput, func() (io.ReadCloser, error) { return io.NopCloser(input), nil })
}

func (t *Trace) addPipe(ctx context.Context, name string, open func() (io.ReadCloser, error)) error {
	file, err := unpack.Drain(ctx, open)
	if err != nil {
		return err
	}
	t.files = append(t.files, file)
	return t.add(ctx, name, file)
}

// addFile adds a plain trace.dat and nothing else, so that trying any file costs little.
func (t *Trace) addFile(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return fs.ErrInvalid
	}
	file, err := t.openFile(path)
	if err != nil {
		return err
	}
	whole := io.NewSectionReader(file, 0, info.Size())
	if head, err := headOf(whole); err != nil || !bytes.HasPrefix(head, []byte(tracedat.Magic)) {
		return fs.ErrInvalid
	}
	return t.add(ctx, path, whole)
}

func headOf(file contents) ([]byte, error) {
	head := make([]byte, min(file.Size(), headSize))
	if _, err := file.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return head, nil
}

// maxPackings allows for a packed file that was packed again on its way.
const maxPackings = 3

// add unpacks a file, and opens it in its format.
func (t *Trace) add(ctx context.Context, name string, file contents) error {
	p, limit := part{name: name}, unpack.Limit(file.Size())
	for range maxPackings + 1 {
		head, err := headOf(file)
		if err != nil {
			return err
		}
		packing := unpack.Detect(head)
		if packing == nil {
			if p.recording, err = openFormat(ctx, file, head); err != nil && len(p.damage) > 0 {
				err = fmt.Errorf("%w, and the rest does not open: %w", p.damage[0], err)
			}
			return t.keep(p, err)
		}
		unpacked, err := packing.Unpack(ctx, file, file.Size(), limit)
		if err != nil {
			return err
		}
		if file, t.files = unpacked, append(t.files, unpacked); unpacked.Damage != nil {
			p.damage = append(p.damage, unpacked.Damage)
		}
	}
	return fmt.Errorf("it is packed more than %d times over", maxPackings)
}

func openFormat(ctx context.Context, file contents, head []byte) (recording, error) {
	for _, format := range fileFormats {
		if format.recognises(head) {
			return format.open(ctx, file, file.Size())
		}
	}
	if err := otherKind(head); err != nil {
		return nil, err
	}
	if isTar(file) {
		return nil, notATrace("it is a tar archive (unpack it first)")
	}
	return openText(ctx, file, file.Size())
}
