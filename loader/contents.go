package loader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tracefin/tracefin/internal/readmeter"
	"github.com/tracefin/tracefin/internal/tempfile"
	"github.com/tracefin/tracefin/loader/internal/unpack"
)

// sniffSize is how much of a file tells its format.
const sniffSize = 4 << 10

func headOf(file *io.SectionReader) ([]byte, error) {
	head := make([]byte, min(file.Size(), sniffSize))
	if _, err := file.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return head, nil
}

func formatOf(head []byte) *fileFormat {
	for i := range fileFormats {
		if fileFormats[i].recognises(head) {
			return &fileFormats[i]
		}
	}
	return nil
}

// add opens a file that can be read at any place.
func (t *Trace) add(ctx context.Context, p part, file *io.SectionReader) error {
	head, err := headOf(file)
	switch format := formatOf(head); {
	case err != nil:
	case isZip(head):
		p.recording, err = t.openZip(ctx, file, file.Size())
	case format != nil && !isTar(head):
		p.recording, err = format.open(ctx, file, file.Size())
	case unpack.IsPacked(head) || isTar(head):
		return t.addSequential(ctx, p, file)
	default:
		p.recording, err = openText(ctx, file, head, false)
	}
	return t.keep(p, err)
}

// addSequential opens a pipe or a packed file. Its start is judged before the
// rest is read, since there may be no end to that.
func (t *Trace) addSequential(ctx context.Context, p part, file io.Reader) error {
	contents, err := unpack.Open(file)
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	defer contents.Close()
	head, _ := contents.Peek(sniffSize) // The contents keep any fault.
	switch format, data := formatOf(head), t.budget.Meter(contents); {
	case isTar(head):
		p.recording, err = t.openTar(ctx, contents)
	case isZip(head):
		err = t.openCopy(ctx, &p, &fileFormat{open: t.openZip}, data)
	case format != nil:
		err = t.openCopy(ctx, &p, format, data)
	default:
		if p.recording, err = openText(ctx, data, slices.Clone(head), true); err != nil && len(head) < sniffSize {
			err = cmp.Or(contents.Err(), err)
		}
	}
	if err = t.keep(p, err); errors.Is(contents.Err(), unpack.ErrBomb) {
		return unpack.ErrBomb
	}
	return cmp.Or(ctx.Err(), err)
}

// openCopy serves the formats that are read at any place.
func (t *Trace) openCopy(ctx context.Context, p *part, format *fileFormat, contents io.Reader) (err error) {
	copied, buffer := &tempfile.Spool{}, make([]byte, 256<<10)
	t.files = append(t.files, copied)
	for err == nil {
		var n int
		n, err = contents.Read(buffer)
		if _, err := copied.Write(buffer[:n]); err != nil || ctx.Err() != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	if errors.Is(err, unpack.ErrBomb) {
		return err
	}
	if !errors.Is(err, io.EOF) {
		p.packingFault = err
	}
	if p.recording, err = format.open(ctx, readmeter.Watch(ctx, io.NewSectionReader(copied, 0, copied.Size())), copied.Size()); err != nil && p.packingFault != nil {
		err = fmt.Errorf("%w, and the rest does not open: %w", p.packingFault, err)
	}
	return err
}
