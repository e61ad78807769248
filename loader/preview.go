package loader

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/tracefin/tracefin/loader/chromejson"
	"github.com/tracefin/tracefin/loader/internal/unpack"
	"github.com/tracefin/tracefin/loader/perfdata"
	"github.com/tracefin/tracefin/loader/perfetto"
	"github.com/tracefin/tracefin/stream"
)

// ErrNoPreview is the error for a file that is small, or whose start shows nothing by itself.
var ErrNoPreview = errors.New("it has no preview")

// OpenPreview opens about the first size bytes of a text, JSON, Perfetto or perf.data
// file, to show while [Open] reads all of it. Of an archive it takes the first member
// that is larger. These formats are not in time order, so events can be missing at any
// time, and nothing must be measured in the result.
func OpenPreview(ctx context.Context, path string, size int64) (*Trace, error) {
	// What a pipe gives here, Open would lack.
	if info, err := os.Stat(path); path == StandardInput || err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil, ErrNoPreview
	}
	t := &Trace{}
	p, file, err := t.openFile(path)
	if err == nil {
		err = t.addPreview(ctx, p, file, size)
	}
	if err == nil {
		err = t.makeStreams(ctx)
	}
	if err == nil && !slices.ContainsFunc(t.Streams(), func(s *stream.Stream) bool { return len(s.CPUs) > 0 }) {
		err = ErrNoPreview
	}
	if err != nil {
		return nil, errors.Join(named(path, err), t.Close())
	}
	return t, nil
}

func (t *Trace) addPreview(ctx context.Context, p part, file *io.SectionReader, size int64) (err error) {
	head, err := headOf(file)
	if err != nil {
		return err
	}
	var start []byte
	switch {
	case perfdata.Recognises(head) && file.Size() > size:
		// The names of its events are at its end.
		p.recording, err = perfdata.OpenStart(ctx, file, file.Size(), size)
		return t.keep(p, err)
	case isZip(head):
		start, err = startOfZip(ctx, file, size)
	default:
		start, err = startOf(ctx, file, size, true)
	}
	if err != nil {
		return err
	}
	switch head = start[:min(len(start), sniffSize)]; {
	case perfetto.Recognises(head):
		start = perfetto.WholePackets(start)
	case chromejson.Recognises(head), pageStart.Match(head):
	case formatOf(head) != nil, isZip(head), isTar(head):
		return ErrNoPreview
	default:
		// A line that is cut could be read with a wrong number.
		start = start[:bytes.LastIndexByte(start, '\n')+1]
	}
	return t.add(ctx, p, io.NewSectionReader(bytes.NewReader(start), 0, int64(len(start))))
}

// startOf returns the first size bytes that a file unpacks to, if there are more.
func startOf(ctx context.Context, file io.Reader, size int64, mayBeTar bool) ([]byte, error) {
	contents, err := unpack.Open(cancellable{ctx, file})
	if err != nil {
		return nil, err
	}
	defer contents.Close()
	if head, _ := contents.Peek(sniffSize); mayBeTar && isTar(head) { // The contents keep any fault.
		return startOfTar(ctx, tar.NewReader(contents), size)
	}
	start := make([]byte, size+1)
	if _, err := io.ReadFull(contents, start); err != nil {
		return nil, errors.Join(ErrNoPreview, ctx.Err())
	}
	return start[:size], nil
}

func startOfTar(ctx context.Context, files *tar.Reader, size int64) ([]byte, error) {
	// Passing over a member costs as much as unpacking it.
	for passed := int64(0); passed < size; {
		header, err := files.Next()
		if err != nil {
			break
		}
		if header.Size > size {
			return startOf(ctx, files, size, false)
		}
		const headerSize = 512
		passed += headerSize + header.Size
	}
	return nil, errors.Join(ErrNoPreview, ctx.Err())
}

func startOfZip(ctx context.Context, file *io.SectionReader, size int64) ([]byte, error) {
	files, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, ErrNoPreview
	}
	files.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	at := slices.IndexFunc(files.File, func(f *zip.File) bool { return f.UncompressedSize64 > uint64(size) })
	if at < 0 {
		return nil, ErrNoPreview
	}
	data, err := files.File[at].Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = data.Close() }() // It was only read.
	return startOf(ctx, data, size, false)
}
