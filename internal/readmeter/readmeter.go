// Package readmeter tells how far the opening of some files has got, whatever
// their format, by the bytes that have been read of them.
package readmeter

import (
	"context"
	"io"
	"sync/atomic"
)

// Meter is safe for concurrent use.
type Meter struct {
	read, size atomic.Int64
}

type key struct{}

// With returns a context under which files are metered.
func With(ctx context.Context) (context.Context, *Meter) {
	m := &Meter{}
	return context.WithValue(ctx, key{}, m), m
}

// Watch returns a file whose reads count, if the context has a meter.
func Watch(ctx context.Context, file *io.SectionReader) *io.SectionReader {
	m, metered := ctx.Value(key{}).(*Meter)
	if !metered {
		return file
	}
	m.size.Add(file.Size())
	return io.NewSectionReader(watched{file, m}, 0, file.Size())
}

// Expect tells the context's meter, if it has one, that so much of a file will be read again.
func Expect(ctx context.Context, size int64) {
	if m, metered := ctx.Value(key{}).(*Meter); metered {
		m.size.Add(size)
	}
}

// Share returns how much of the files has been read, from 0 to 1. It reports
// false while that says nothing: before any has a size, and after a whole pass.
func (m *Meter) Share() (share float64, known bool) {
	read, size := m.read.Load(), m.size.Load()
	if read >= size {
		return 1, false
	}
	return float64(read) / float64(size), true
}

type watched struct {
	io.ReaderAt
	meter *Meter
}

func (w watched) ReadAt(into []byte, offset int64) (int, error) {
	n, err := w.ReaderAt.ReadAt(into, offset)
	w.meter.read.Add(int64(n))
	return n, err
}
