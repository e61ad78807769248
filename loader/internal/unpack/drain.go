package unpack

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/tracefin/tracefin/loader/internal/tempfile"
)

const bufferSize = 256 << 10

// Drain opens a pipe, copies it to its end and closes it. Opening and reading
// can both wait for ever, so cancelling leaves them behind.
func Drain(ctx context.Context, open func() (io.ReadCloser, error)) (*tempfile.File, error) {
	file, err := tempfile.New()
	if err != nil {
		return nil, err
	}
	done := make(chan error, 1)
	go func() {
		pipe, err := open()
		if err != nil {
			done <- err
			return
		}
		closePipe := func() { _ = pipe.Close() } // It was only read.
		stop := context.AfterFunc(ctx, closePipe)
		readErr, err := copyAll(ctx, file, pipe)
		if stop() {
			closePipe()
		}
		done <- cmp.Or(err, readErr)
	}()
	select {
	case err = <-done:
	case <-ctx.Done():
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		_ = file.Close() // Nothing in it is wanted.
		return nil, err
	}
	return file, nil
}

// copyAll tells a fault in reading, which leaves a useful start, from any other.
func copyAll(ctx context.Context, to io.Writer, from io.Reader) (readErr, err error) {
	buffer := make([]byte, bufferSize)
	for readErr == nil {
		var n int
		n, readErr = from.Read(buffer)
		if _, err = to.Write(buffer[:n]); err != nil || ctx.Err() != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
	}
	if errors.Is(readErr, io.EOF) {
		return nil, nil
	}
	return readErr, nil
}
