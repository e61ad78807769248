// Package container is what reading, salvaging and cutting a trace.dat share: where
// its parts lie, and how to get their bytes. Start with [File].
package container

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
	"github.com/tracefin/tracefin/loader/internal/damage"
)

// File is where the parts of a trace.dat lie, and how to read them.
type File struct {
	Metadata

	Data    *io.SectionReader
	Version string
	Order   binary.ByteOrder
	// Compression and Codec are zero for a file that is not compressed.
	Compression string
	Codec       Codec

	Clocks  Corrections
	Buffers []Buffer
	// Lanes counts the buffers' CPUs.
	Lanes int
	// Landmarks holds the offsets of the headers that lie among the data, at which any data ends.
	Landmarks []int64

	// Options holds the options that do not describe the file's layout, and Stats the
	// text of those with the recorder's statistics.
	Options []Option
	Stats   []byte

	// Scopes is nil unless tracefin's option is there. LastBoots holds the last_boot_info of
	// the buffers whose events are from before a reboot. Both are by the buffer's name.
	Scopes      map[string]Scope
	isScopeLost bool
	LastBoots   map[string]string

	Faults damage.Log
}

// Magic is what every trace.dat starts with.
const Magic = "\x17\x08\x44tracing"

// Buffer is where one instance's events lie in the file.
type Buffer struct {
	// Name is empty for the top buffer.
	Name     string
	Clock    string
	PageSize int
	// Chunked is set where the data is compressed.
	Chunked bool
	CPUs    []CPUData
	// Text is set for a latency buffer, which has no CPUs. A size of 0 is not known.
	Text *Extent

	// Start is where the data may begin, or 0 if that is not known.
	Start int64
	// IsLost is set if the file does not describe the buffer, and IsAssumed if it
	// points to no header. IsCut is set if the data is known to stop early.
	IsLost, IsAssumed, IsCut bool
	// Guessed lists the CPUs that scanning found, and could not tell the numbers of.
	Guessed []int
}

// Label returns the name of the buffer's stream.
func (b *Buffer) Label() string { return cmp.Or(b.Name, TopName) }

// Extent is a range of the file's bytes.
type Extent struct {
	Offset, Size int64
}

// End returns the offset after the last byte.
func (e Extent) End() int64 { return e.Offset + e.Size }

// CPUData is where one CPU's pages lie.
type CPUData struct {
	Number int
	Extent
	// Bound is where the next thing in the file starts, or 0 for its end.
	Bound int64
	// IsCut is set if the pages stop early, though all of the extent is there.
	IsCut bool
	// IsDisplaced is set if the extent is outside the file, or in another's place.
	IsDisplaced bool
	// Apart is set for pages in a file of their own.
	Apart *Leftover
}

// The limits that [File.AddBuffer] reports.
var (
	ErrTooManyBuffers = limit.Over("the file", MaxBuffers, "buffers")
	ErrTooManyLanes   = limit.Over("the sum of the buffers' CPUs", MaxLanes, "with data")
)

// AddBuffer fails only at a limit.
func (f *File) AddBuffer(b Buffer) error {
	if f.Lanes += len(b.CPUs); f.Lanes > MaxLanes {
		return ErrTooManyLanes
	}
	if len(f.Buffers) == MaxBuffers {
		return ErrTooManyBuffers
	}
	f.Buffers = append(f.Buffers, b)
	return nil
}

// TopName is what the buffer with no name is called.
const TopName = "top"

// BuffersByStream returns the top buffer, which may be empty, and then the instances.
func (f *File) BuffersByStream() []Buffer {
	buffers := slices.Clone(f.Buffers)
	if !slices.ContainsFunc(buffers, func(b Buffer) bool { return b.Name == "" }) {
		buffers = append(buffers, Buffer{})
	}
	slices.SortStableFunc(buffers, func(a, b Buffer) int { return cmp.Compare(min(len(a.Name), 1), min(len(b.Name), 1)) })
	return buffers
}

// SubBufferSize allows for recorders that predate large sub-buffers, and state the
// page size instead.
func (f *File) SubBufferSize(b Buffer) int {
	if b.Name != "" || b.PageSize != f.PageSize || b.IsLost {
		return b.PageSize
	}
	_, described := f.PageLayout()
	return max(b.PageSize, described)
}

// OptionalTable adapts a table that events can be shown without: addresses
// then stay numbers.
func (f *File) OptionalTable(read func() ([]byte, error)) func() []byte {
	return func() []byte {
		if read == nil {
			return nil
		}
		data, err := read()
		f.Faults.Note(err)
		return data
	}
}

// Leftover is a file of one CPU's pages, which trace-cmd record keeps until it has
// written the trace.dat.
type Leftover struct {
	// Name is for messages. Instance is empty for the top buffer.
	Name, Instance string
	CPU            int
	Data           *io.SectionReader
}

// ErrUnfinished is the cause of what a recorder that was stopped left unwritten.
var ErrUnfinished = errors.New("the recording was not finished")
