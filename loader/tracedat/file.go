// Package tracedat reads trace-cmd's trace.dat, versions 6 and 7. Start with [Open]
// and [File.Streams]. Package writer writes one, and package cut a part of one.
//
// Opening reads the headers alone. A stream's pages are read, and its chunks
// found and decompressed, when a view asks for a block. Data that a damaged file
// no longer describes is found by scanning, when the streams are made.
package tracedat

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
)

// Open reads the headers of a trace.dat. The File goes on using r.
func Open(r io.ReaderAt, size int64) (*File, error) {
	f, d := readStart(io.NewSectionReader(r, 0, size))
	if f.Version != "" && f.Version != "6" && f.Version != "7" || d.Err == nil && f.Version == "" {
		return nil, fmt.Errorf("trace.dat version %.20q is not supported, only 6 and 7", f.Version)
	}
	if d.Err != nil {
		return nil, d.Err
	}
	read := f.readVersion7
	if f.Version == "6" {
		read = f.readVersion6
	}
	if err := read(d); err != nil {
		return nil, err
	}
	return f, nil
}

// readStart reads what every version starts with.
func readStart(data *io.SectionReader) (*File, *container.Decoder) {
	f := &File{File: &container.File{Data: data, Order: binary.LittleEndian}}
	d := f.DecoderAt(0, "the file header")
	d.Expect(container.Magic)
	f.Version = d.CString()
	if f.BigEndian = d.Uint8() != 0; f.BigEndian {
		f.Order, d.Order = binary.BigEndian, binary.BigEndian
	}
	f.LongSize, f.PageSize = int(d.Uint8()), d.PageSize()
	return f, d
}

// Damage returns the faults found in the headers that did not stop the file
// from opening.
func (f *File) Damage() []error { return f.Faults.All() }

// File is an open trace.dat.
type File struct {
	*container.File

	session session
	// optionBytes counts all the options.
	optionBytes int64
}

// ChunkRun is one CPU's compressed data: a count, and that many chunks.
type ChunkRun struct {
	Offset   int64
	PageSize int
}

// ZstdRuns returns where the file's pages lie, if they are compressed with zstd.
func (f *File) ZstdRuns() []ChunkRun {
	var runs []ChunkRun
	for _, b := range f.Buffers {
		for _, cpu := range b.CPUs {
			if b.Chunked && f.Compression == "zstd" {
				runs = append(runs, ChunkRun{cpu.Offset, f.SubBufferSize(b)})
			}
		}
	}
	return runs
}

// Magic is what every trace.dat starts with.
const Magic = container.Magic

// ChunkPages is the number of pages that are compressed together.
const ChunkPages = container.ChunkPages

type (
	// Metadata describes the traced machine: all that a file holds but its events.
	Metadata = container.Metadata
	// FormatText is one event's format file.
	FormatText = container.FormatText
	// Mapping is a part of a file in a process's memory.
	Mapping = container.Mapping
	// Leftover is a file of one CPU's pages, from a trace-cmd record that was interrupted.
	Leftover = container.Leftover
)
