package loader

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/tracefin/tracefin/loader/internal/unpack"
)

func isZip(head []byte) bool { return bytes.HasPrefix(head, []byte("PK\x03\x04")) }

func isTar(head []byte) bool {
	magic := head[min(len(head), 257):]
	return bytes.HasPrefix(magic, []byte("ustar\x00")) || bytes.HasPrefix(magic, []byte("ustar  \x00"))
}

func (t *Trace) openZip(ctx context.Context, r io.ReaderAt, size int64) (recording, error) {
	files, err := zip.NewReader(r, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, fmt.Errorf("it is a zip archive whose list of files, at its end, is missing or damaged (%w)", err)
	}
	files.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	return t.openArchive(ctx, func() int64 { return size }, func(yield func(member, error) bool) {
		for _, file := range files.File {
			if file.Mode().IsRegular() && !yieldZipped(file, yield) {
				return
			}
		}
	})
}

func yieldZipped(file *zip.File, yield func(member, error) bool) bool {
	const encrypted = 1
	if file.Flags&encrypted != 0 {
		return yield(member{}, named(file.Name, errors.New("it is encrypted (unpack it first)")))
	}
	data, err := file.Open()
	if err != nil {
		return yield(member{}, named(file.Name, err))
	}
	defer func() { _ = data.Close() }() // It was only read.
	return yield(member{file.Name, &memberReader{from: data}}, nil)
}

func (t *Trace) openTar(ctx context.Context, contents *unpack.Contents) (recording, error) {
	files := tar.NewReader(cancellable{ctx, t.budget.Meter(contents)})
	return t.openArchive(ctx, contents.Consumed, func(yield func(member, error) bool) {
		for {
			header, err := files.Next()
			switch {
			case errors.Is(err, io.EOF):
				// The checksum of the compression comes after the archive's end.
				_, _ = io.CopyN(io.Discard, contents, 1<<20) // The contents keep any fault.
				if err := contents.Err(); err != nil {
					yield(member{}, err)
				}
				return
			case err != nil && !errors.Is(err, tar.ErrInsecurePath):
				yield(member{}, cmp.Or(contents.Err(), archiveFault(err)))
				return
			}
			isFile := header.Typeflag == tar.TypeReg || header.Typeflag == tar.TypeGNUSparse
			if isFile && !yield(member{header.Name, &memberReader{from: files}}, nil) {
				return
			}
		}
	})
}

func archiveFault(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the archive is cut short")
	}
	return fmt.Errorf("the archive is damaged (%w)", err)
}

// memberReader says that a fault is the archive's, and repeats it.
type memberReader struct {
	from io.Reader
	err  error
}

func (m *memberReader) Read(into []byte) (n int, err error) {
	if m.err == nil {
		if n, m.err = m.from.Read(into); m.err != nil && !errors.Is(m.err, io.EOF) {
			m.err = archiveFault(m.err)
		}
	}
	return n, m.err
}

// cancellable fails its reads once a context has ended.
type cancellable struct {
	ctx  context.Context
	from io.Reader
}

func (c cancellable) Read(into []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.from.Read(into)
}
