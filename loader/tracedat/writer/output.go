package writer

import (
	"bufio"
	"encoding/binary"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
)

// output is a file being written, as a run of sections with no gaps: trace-cmd
// finds the strings by walking over all of them. Its first error sticks.
type output struct {
	file     io.WriterAt
	buffered *bufio.Writer
	offset   int64
	order    binary.AppendByteOrder
	// compressor is nil for a file that is not compressed.
	compressor *zstd.Encoder
	// descriptions is the contents of the strings section.
	descriptions encoder
	err          error
}

func newOutput(w io.WriterAt, bigEndian bool, compression Compression) (o *output, err error) {
	o = &output{file: w, buffered: bufio.NewWriterSize(io.NewOffsetWriter(w, 0), 1<<20), order: newEncoder(bigEndian).order}
	// The default level and no checksums, as in trace-cmd's own files.
	level := zstd.SpeedDefault
	if compression == ZstdFastest {
		level = zstd.SpeedFastest
	}
	if compression != Uncompressed {
		o.compressor, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithNoEntropyCompression(compression == ZstdFastest),
			zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20))
	}
	return o, err
}

func (o *output) newEncoder() *encoder { return &encoder{order: o.order} }

func (o *output) write(data []byte) {
	if o.err == nil {
		_, o.err = o.buffered.Write(data)
	}
	o.offset += int64(len(data))
}

func (o *output) align(size int) {
	o.write(make([]byte, (int64(size)-o.offset%int64(size))%int64(size)))
}

// patch fills in what was not known when its place was written.
func (o *output) patch(offset int64, value *encoder) {
	if o.err == nil {
		o.err = o.buffered.Flush()
	}
	if o.err == nil {
		_, o.err = o.file.WriteAt(value.data, offset)
	}
}

// appendChunk appends data, compressed and led by its two sizes.
func (o *output) appendChunk(dst, data []byte) []byte {
	start := len(dst)
	dst = o.compressor.EncodeAll(data, append(dst, make([]byte, container.ChunkSizesSize)...))
	sizes := encoder{order: o.order, data: dst[start:start]}
	sizes.uint32(len(dst) - start - container.ChunkSizesSize).uint32(len(data))
	return dst
}

func (o *output) beginSection(id container.OptionID, description string, compressed bool) (start int64) {
	var flags uint16
	if compressed {
		flags = container.SectionCompressed
	}
	start = o.offset
	o.write(o.newEncoder().uint16(uint16(id)).uint16(flags).uint32(len(o.descriptions.data)).uint64(0).data)
	o.descriptions.cString(description)
	return start
}

func (o *output) endSection(start int64) {
	const sizeOffset = 8
	o.patch(start+sizeOffset, o.newEncoder().uint64(o.offset-start-container.SectionHeaderSize))
}

func (o *output) plainSection(id container.OptionID, description string, contents *encoder) (start int64) {
	start = o.beginSection(id, description, false)
	o.write(contents.data)
	o.endSection(start)
	return start
}

// section writes a section that is compressed if the file is.
func (o *output) section(id container.OptionID, description string, contents *encoder) (start int64) {
	if o.compressor == nil {
		return o.plainSection(id, description, contents)
	}
	start = o.beginSection(id, description, true)
	o.write(o.appendChunk(nil, contents.data))
	o.endSection(start)
	return start
}

// stringsSection writes the descriptions of all the sections, its own included.
func (o *output) stringsSection() { o.section(container.OptionStrings, "strings", &o.descriptions) }
