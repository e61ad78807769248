package unpack

import (
	"cmp"
	"context"
	"io"
)

// Pipe returns what comes through a pipe. Opening and reading one can both wait
// for ever, so they are left behind on cancelling or closing.
func Pipe(ctx context.Context, open func() (io.ReadCloser, error)) io.ReadCloser {
	ctx, cancel := context.WithCancel(ctx)
	out, in := io.Pipe()
	context.AfterFunc(ctx, func() { in.CloseWithError(ctx.Err()) })
	go func() {
		pipe, err := open()
		if err == nil {
			context.AfterFunc(ctx, func() { _ = pipe.Close() }) // It was only read.
			_, err = io.Copy(in, pipe)
		}
		in.CloseWithError(cmp.Or(ctx.Err(), err))
	}()
	return cancellable{out, cancel}
}

type cancellable struct {
	io.Reader
	cancel context.CancelFunc
}

func (c cancellable) Close() error {
	c.cancel()
	return nil
}
