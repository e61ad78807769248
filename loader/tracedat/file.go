// Package tracedat reads trace-cmd's trace.dat, versions 6 and 7, and writes
// version 7. Start with [Open] and [File.Streams].
//
// Opening reads the headers alone. A stream's pages are read, and its chunks
// found and decompressed, when a view asks for a block. Data that a damaged file
// no longer describes is found by scanning, when the streams are made.
package tracedat

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
	"github.com/tracefin/tracefin/loader/internal/damage"
)

// Magic is what every trace.dat starts with.
const Magic = "\x17\x08\x44tracing"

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
	// lanes counts the buffers' CPUs.
	lanes int
	// landmarks holds the offsets of the headers that lie among the data, at which any data ends.
	landmarks []int64

	// optionBytes counts all the options. carried holds those that a cut takes over,
	// and stats the text of those with the recorder's statistics.
	optionBytes int64
	carried     []option
	stats       []byte

	damage damage.Log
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
	// text is set for a latency buffer, which has no CPUs. A size of 0 is not known.
	text *extent

	// start is where the data may begin, or 0 if that is not known.
	start int64
	// isLost is set if the file does not describe the buffer, and isAssumed if it
	// points to no header. isCut is set if the data is known to stop early.
	isLost, isAssumed, isCut bool
	// guessed lists the CPUs that scanning found, and could not tell the numbers of.
	guessed []int
}

func (b *buffer) label() string { return cmp.Or(b.name, topName) }

type extent struct {
	offset, size int64
}

func (e extent) end() int64 { return e.offset + e.size }

type cpuData struct {
	number int
	extent
	// bound is where the next thing in the file starts, or 0 for its end.
	bound int64
	// isCut is set if the pages stop early, though all of the extent is there.
	isCut bool
	// isDisplaced is set if the extent is outside the file, or in another's place.
	isDisplaced bool
	// apart is set for pages in a file of their own.
	apart *Leftover
}

// Open reads the headers of a trace.dat. The File goes on using r.
func Open(r io.ReaderAt, size int64) (*File, error) {
	f, d := readStart(io.NewSectionReader(r, 0, size))
	if f.version != "" && f.version != "6" && f.version != "7" || d.err == nil && f.version == "" {
		return nil, fmt.Errorf("trace.dat version %.20q is not supported, only 6 and 7", f.version)
	}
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

// readStart reads what every version starts with.
func readStart(data *io.SectionReader) (*File, *decoder) {
	f := &File{data: data, order: binary.LittleEndian}
	d := f.decoderAt(0, "the file header")
	d.expect(Magic)
	f.version = d.cString()
	if f.BigEndian = d.uint8() != 0; f.BigEndian {
		f.order, d.order = binary.BigEndian, binary.BigEndian
	}
	f.LongSize, f.PageSize = int(d.uint8()), d.pageSize()
	return f, d
}

var (
	errTooManyBuffers = limit.Over("the file", maxBuffers, "buffers")
	errTooManyLanes   = limit.Over("the sum of the buffers' CPUs", maxLanes, "with data")
)

func (f *File) addBuffer(b buffer) error {
	if f.lanes += len(b.cpus); f.lanes > maxLanes {
		return errTooManyLanes
	}
	if len(f.buffers) == maxBuffers {
		return errTooManyBuffers
	}
	f.buffers = append(f.buffers, b)
	return nil
}

// Damage returns the faults found in the headers that did not stop the file
// from opening.
func (f *File) Damage() []error { return f.damage.All() }
