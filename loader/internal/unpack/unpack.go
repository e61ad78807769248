// Package unpack reads packed files and pipes from start to end. Start with [Open].
package unpack

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
)

const (
	// maxPackings allows for a packed file that was packed again on its way.
	maxPackings = 3
	// Real traces shrink some 5 to 30 times. The ratio is held from the start, and
	// not against the whole file, so that a bomb is known within its first kilobytes.
	maxRatio  = 200
	allowance = 64 << 20
	// maxIdle bounds the packed data that yields nothing.
	maxIdle    = 16 << 20
	bufferSize = 16 << 10
)

// ErrBomb is the error of a read that goes beyond what a trace would unpack to.
var ErrBomb = fmt.Errorf("it unpacks to over the limit of %d MiB plus %d times its size; if you trust it, unpack it first", allowance>>20, maxRatio)

// IsBomb reports whether so much input has unpacked to more than a trace would.
func IsBomb(input, output int64) bool { return output > allowance+maxRatio*input }

// Contents is what is within all of a file's packings. The error of a read says
// which packing is damaged and where, and comes again on every later read.
type Contents struct {
	*bufio.Reader
	// layers starts with the file itself.
	layers []*layer
}

// Open takes off any packings. The caller closes the contents, and then the file.
func Open(file io.Reader) (*Contents, error) {
	c := &Contents{}
	for c.push(io.NopCloser(file), nil); ; {
		head, _ := c.Peek(headSize)
		p := packingOf(head)
		if p == nil {
			return c, nil
		}
		if len(c.layers) > maxPackings {
			c.Close()
			return nil, fmt.Errorf("it is packed over the limit of %d times", maxPackings)
		}
		_, _ = c.Discard(p.start) // It has been seen.
		inner, err := p.open(c.Reader)
		if err != nil {
			c.Close()
			return nil, cmp.Or(c.Err(), p.fault(err))
		}
		c.push(inner, p)
	}
}

func (c *Contents) push(data io.ReadCloser, p *packing) {
	l := &layer{data: data, packing: p, of: c, depth: len(c.layers)}
	c.Reader, c.layers = bufio.NewReaderSize(l, bufferSize), append(c.layers, l)
}

// Consumed returns how much of the file itself has been read.
func (c *Contents) Consumed() int64 { return c.layers[0].size }

// Err returns the outermost fault that reading has met, or nil.
func (c *Contents) Err() error {
	for _, l := range c.layers {
		if l.err != nil && !errors.Is(l.err, io.EOF) {
			return l.err
		}
	}
	return nil
}

// Close frees the decoders.
func (c *Contents) Close() {
	for _, l := range c.layers {
		_ = l.data.Close() // Reading has reported any fault.
	}
}

// layer is the data within one packing, or the file itself.
type layer struct {
	data    io.ReadCloser
	packing *packing
	of      *Contents
	depth   int
	size    int64
	err     error
}

func (l *layer) Read(into []byte) (n int, err error) {
	if l.err != nil {
		return 0, l.err
	}
	layers := l.of.layers
	n, err = l.data.Read(into)
	switch l.size += int64(n); {
	case IsBomb(layers[0].size, l.size):
		err = ErrBomb
	case l.depth+1 < len(layers) && l.size > maxIdle+2*layers[l.depth+1].size:
		err = fmt.Errorf("its packed data yields nothing for over the limit of %d MiB", maxIdle>>20)
	case err != nil && !errors.Is(err, io.EOF) && l.packing != nil:
		err = cmp.Or(l.of.Err(), fmt.Errorf("%w, after unpacking to %d bytes", l.packing.fault(err), l.size))
	}
	l.err = err
	return n, err
}
