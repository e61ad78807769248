package tiling

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/encoding/protowire"
)

// eachPacket calls visit with the packets of a trace, about a megabyte of them at a time.
func eachPacket(trace io.Reader, buffer func() []byte, visit func(packets []byte)) error {
	r, packets := bufio.NewReaderSize(trace, 64<<10), buffer()
	for {
		tag, err := r.ReadByte()
		if errors.Is(err, io.EOF) {
			visit(packets)
			return nil
		}
		size, err := binary.ReadUvarint(r)
		if err != nil || tag != 0x0a || size > 256<<20 {
			return errors.Join(errWire, err)
		}
		packets = protowire.AppendVarint(append(packets, tag), size)
		packets = slices.Grow(packets, int(size))[:len(packets)+int(size)]
		if _, err := io.ReadFull(r, packets[len(packets)-int(size):]); err != nil {
			return err
		}
		if len(packets) >= 1<<20 {
			visit(packets)
			packets = buffer()
		}
	}
}

var traceShape = message(shape{inner: fields{1: packetShape}})

// Floor reads a trace and walks its fields on all cores, down to each event's own. It
// keeps nothing, and returns how many there are.
func Floor(trace io.Reader) (int64, error) {
	var group errgroup.Group
	var total atomic.Int64
	group.SetLimit(runtime.GOMAXPROCS(0))
	free := make(chan []byte, runtime.GOMAXPROCS(0)+1)
	for range cap(free) {
		free <- nil
	}
	err := eachPacket(trace, func() []byte { return (<-free)[:0] }, func(packets []byte) {
		group.Go(func() error {
			count := walk(packets, traceShape)
			if free <- packets; count < 0 {
				return errWire
			}
			total.Add(count)
			return nil
		})
	})
	err = errors.Join(err, group.Wait())
	return total.Load(), err
}

// walk returns -1 for what is not of the shape.
func walk(data []byte, s *shape) (count int64) {
	for ; len(data) > 0; count++ {
		var n int
		if s.packed {
			_, n = protowire.ConsumeVarint(data)
		} else {
			number, kind, tagSize := protowire.ConsumeTag(data)
			if tagSize < 0 {
				return -1
			}
			switch data = data[tagSize:]; kind {
			case protowire.VarintType:
				_, n = protowire.ConsumeVarint(data)
			case protowire.BytesType:
				var value []byte
				value, n = protowire.ConsumeBytes(data)
				if inner := s.of(number); inner != nil {
					within := walk(value, inner)
					if count += within; within < 0 {
						return -1
					}
				}
			default:
				n = protowire.ConsumeFieldValue(number, kind, data)
			}
		}
		if n < 0 {
			return -1
		}
		data = data[n:]
	}
	return count
}
