package writer

import (
	"encoding/binary"

	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
)

// encoder gathers numbers and strings in a file's byte order.
type encoder struct {
	order binary.AppendByteOrder
	data  []byte
}

func newEncoder(bigEndian bool) *encoder {
	if bigEndian {
		return &encoder{order: binary.BigEndian}
	}
	return &encoder{order: binary.LittleEndian}
}

func (e *encoder) bytes(data []byte) *encoder {
	e.data = append(e.data, data...)
	return e
}

func (e *encoder) cString(text string) *encoder {
	e.data = append(append(e.data, text...), 0)
	return e
}

func (e *encoder) uint16(n uint16) *encoder {
	e.data = e.order.AppendUint16(e.data, n)
	return e
}

func (e *encoder) uint32(n int) *encoder {
	e.data = e.order.AppendUint32(e.data, uint32(n))
	return e
}

func (e *encoder) uint64(n int64) *encoder {
	e.data = e.order.AppendUint64(e.data, uint64(n))
	return e
}

func (e *encoder) sized32(data []byte) *encoder { return e.uint32(len(data)).bytes(data) }

func (e *encoder) sized64(data []byte) *encoder { return e.uint64(int64(len(data))).bytes(data) }

func (e *encoder) option(id container.OptionID, contents *encoder) {
	e.uint16(uint16(id)).sized32(contents.data)
}

func (e *encoder) textOption(id container.OptionID, text string) {
	if text != "" {
		e.option(id, (&encoder{}).cString(text))
	}
}
