// Package tracedat reads trace-cmd's trace.dat, versions 6 and 7, and writes
// version 7. Start with [Open] and [File.Streams].
//
// Opening reads the headers alone. A stream's pages are read, and its chunks
// found and decompressed, when a view asks for a block.
package tracedat

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/tracefin/tracefin/loader/internal/damage"
)

// Magic is what every trace.dat starts with.
const Magic = "\x17\x08\x44tracing"

// Limits on the sizes that a file states, all far above any real file's.
const (
	maxCPUs     = 1 << 16
	maxPageSize = 16 << 20
	// maxSection bounds one header, such as the symbol table, unpacked.
	maxSection = 512 << 20
	// maxChunk bounds one compressed chunk, unpacked.
	maxChunk = 256 << 20
	// maxLatencyText bounds a latency buffer, which is held in memory.
	maxLatencyText = 1 << 30
	maxName        = 4096
	minPageSize    = 64
)

// File is an open trace.dat.
type File struct {
	Metadata

	data    *io.SectionReader
	version string
	order   binary.ByteOrder
	// compression and codec are zero for a file that is not compressed.
	compression string
	codec       codec

	clocks  corrections
	session session
	buffers []buffer

	damage damage.Log
}

// Metadata describes the traced machine: all that a file holds but its events.
type Metadata struct {
	BigEndian bool
	// LongSize is that of user space. The kernel's follows from HeaderPage.
	LongSize int
	PageSize int
	// HeaderPage and HeaderEvent are the tracefs files of those names.
	HeaderPage, HeaderEvent []byte
	Formats                 []FormatText
	// Kallsyms and Printk read the symbol table and the printk formats, which
	// are large and seldom needed. Either may be nil.
	Kallsyms, Printk func() ([]byte, error)
	// Cmdlines is the tracefs file saved_cmdlines.
	Cmdlines []byte
	// CPUs is the number of CPUs that the machine has.
	CPUs int
	// Uname names the kernel, and Recorder the version of the program that recorded.
	Uname, Recorder string
}

// FormatText is one event's format file.
type FormatText struct {
	System string
	Text   []byte
}

// buffer is where one instance's events lie in the file.
type buffer struct {
	// name is empty for the top buffer.
	name     string
	clock    string
	pageSize int
	// chunked is set where the data is compressed.
	chunked bool
	cpus    []cpuData
	// text is set for a latency buffer, which has no CPUs.
	text *extent
}

type extent struct {
	offset, size int64
}

type cpuData struct {
	number int
	extent
}

// Open reads the headers of a trace.dat. The File goes on using r.
func Open(r io.ReaderAt, size int64) (*File, error) {
	f := &File{data: io.NewSectionReader(r, 0, size), order: binary.LittleEndian}
	d := f.decoderAt(0, "the file header")
	if !bytes.Equal(d.bytes(int64(len(Magic))), []byte(Magic)) {
		return nil, fmt.Errorf("not a trace.dat: it does not start with %q", Magic)
	}
	f.version = d.cString()
	if d.err == nil && f.version != "6" && f.version != "7" {
		return nil, fmt.Errorf("trace.dat version %q is not supported, only 6 and 7", f.version)
	}
	if f.BigEndian = d.uint8() != 0; f.BigEndian {
		f.order, d.order = binary.BigEndian, binary.BigEndian
	}
	f.LongSize, f.PageSize = int(d.uint8()), d.pageSize()
	if d.err != nil {
		return nil, d.err
	}
	read := f.readVersion7
	if f.version == "6" {
		read = f.readVersion6
	}
	if err := read(d); err != nil {
		return nil, err
	}
	return f, nil
}

// Damage returns the faults found in the headers that did not stop the file
// from opening.
func (f *File) Damage() []error { return f.damage.All() }
