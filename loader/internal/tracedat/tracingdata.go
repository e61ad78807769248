package tracedat

import (
	"encoding/binary"
	"io"
)

// ReadTracingData reads the headers that perf stores with its tracepoints. They
// are those of version 6 under another version number, and hold no buffer.
// Beside an error it returns what came before the fault. It goes on using r.
func ReadTracingData(r *io.SectionReader) (Metadata, error) {
	f := &File{data: r, order: binary.LittleEndian}
	d := f.decoderAt(0, "the header")
	d.expect(Magic)
	d.cString()
	if f.BigEndian = d.uint8() != 0; f.BigEndian {
		f.order, d.order = binary.BigEndian, binary.BigEndian
	}
	f.LongSize, f.PageSize = int(d.uint8()), d.pageSize()
	f.readPageHeaders(d)
	f.readFtraceFormats(d)
	f.readEventFormats(d)
	d.part = "the symbol table"
	f.Kallsyms = d.later(int64(d.uint32()))
	d.part = "the printk formats"
	f.Printk = d.later(int64(d.uint32()))
	return f.Metadata, d.err
}
