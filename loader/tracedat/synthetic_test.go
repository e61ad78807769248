package tracedat_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Option ids, from trace-cmd.dat.v7(5).
const (
	doneID      = 0
	dateID      = 1
	bufferID    = 3
	clockID     = 4
	offsetID    = 7
	cpuCountID  = 8
	timeShiftID = 12
	tsc2nsecID  = 14
	headersID   = 16
	formatsID   = 18
	cmdlinesID  = 21
)

// fields lays out strings, bytes and sized numbers, little-endian.
func fields(values ...any) (data []byte) {
	for _, value := range values {
		if text, ok := value.(string); ok {
			value = []byte(text)
		}
		var err error
		if data, err = binary.Append(data, binary.LittleEndian, value); err != nil {
			panic(err)
		}
	}
	return data
}

func optionOf(id uint16, values ...any) []byte {
	data := fields(values...)
	return fields(id, uint32(len(data)), data)
}

// synthetic describes a minimal file: no formats, and one page a CPU.
type synthetic struct {
	clock    string
	cmdlines string
	options  [][]byte
	// times holds each CPU's raw times.
	times [][]uint64
}

const syntheticPageSize = 4096

func (s synthetic) pages() (pages []byte) {
	builder := ringbuf.NewBuilder(ringbuf.Layout{LongSize: 8, DataOffset: 16}, syntheticPageSize)
	for _, times := range s.times {
		for _, time := range times {
			builder.Add(time, make([]byte, 8))
		}
		pages = builder.Flush(pages)
	}
	return pages
}

func fileStart(version string) []byte {
	return fields(tracedat.Magic, version, "\x00", uint8(0), uint8(8), uint32(syntheticPageSize))
}

func (s synthetic) version6() []byte {
	const noFormatsOrTables = 16
	data := fields(fileStart("6"), "header_page\x00", int64(0), "header_event\x00", int64(0), make([]byte, noFormatsOrTables),
		int64(len(s.cmdlines)), s.cmdlines, uint32(len(s.times)),
		"options  \x00", optionOf(clockID, "local ["+s.clock+"]\x00"), slices.Concat(s.options...), uint16(doneID), "flyrecord\x00")
	first := len(data) + 16*len(s.times)
	for cpu := range s.times {
		data = append(data, fields(int64(first+cpu*syntheticPageSize), int64(syntheticPageSize))...)
	}
	return append(data, s.pages()...)
}

func sectionOf(id uint16, values ...any) []byte {
	data := fields(values...)
	return fields(id, uint16(0), uint32(0), int64(len(data)), data)
}

// version7 has two options sections. The first holds the buffer, and the second
// the other options and, in the file's last eight bytes, the offset of the next.
func (s synthetic) version7() (data []byte, firstOptions int64) {
	start := fields(fileStart("7"), "none\x00\x00")
	headers, formats := sectionOf(headersID, "header_page\x00", int64(0), "header_event\x00", int64(0)), sectionOf(formatsID, uint32(0))
	headersAt := int64(len(start) + 8)
	formatsAt := headersAt + int64(len(headers))
	bufferAt := formatsAt + int64(len(formats))
	buffer, cmdlines := sectionOf(bufferID, s.pages()), sectionOf(cmdlinesID, int64(len(s.cmdlines)), s.cmdlines)
	cmdlinesAt := bufferAt + int64(len(buffer))
	firstOptions = cmdlinesAt + int64(len(cmdlines))

	description := fields(bufferAt, "\x00", s.clock, "\x00", uint32(syntheticPageSize), uint32(len(s.times)))
	for cpu := range s.times {
		description = append(description, fields(uint32(cpu), bufferAt+16+int64(cpu*syntheticPageSize), int64(syntheticPageSize))...)
	}
	first := func(next int64) []byte {
		return sectionOf(doneID, optionOf(bufferID, description), optionOf(cmdlinesID, cmdlinesAt),
			optionOf(headersID, headersAt), optionOf(formatsID, formatsAt), optionOf(doneID, next))
	}
	return fields(start, firstOptions, headers, formats, buffer, cmdlines, first(firstOptions+int64(len(first(0)))),
		sectionOf(doneID, slices.Concat(s.options...), optionOf(doneID, int64(0)))), firstOptions
}

// opened is a file's top buffer.
type opened struct {
	*stream.Stream
	times  [][]model.Time
	damage []error
}

func openSynthetic(t *testing.T, data []byte) opened {
	t.Helper()
	file, err := tracedat.Open(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	streams, err := file.Streams(t.Context())
	require.NoError(t, err)
	require.Len(t, streams, 1)
	view := stream.NewView(streams, stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	found := opened{streams[0], make([][]model.Time, len(streams[0].CPUs)), append(file.Damage(), view.Damage()...)}
	for _, row := range view.Rows(0, int(view.RowCount())) {
		found.times[row.CPU] = append(found.times[row.CPU], row.Time)
	}
	return found
}

// inBothVersions requires the file to open with no damage.
func (s synthetic) inBothVersions(t *testing.T, check func(t *testing.T, top opened)) {
	t.Helper()
	version7, _ := s.version7()
	for name, data := range map[string][]byte{"v6": s.version6(), "v7": version7} {
		t.Run(name, func(t *testing.T) {
			top := openSynthetic(t, data)
			require.Empty(t, top.damage)
			check(t, top)
		})
	}
}
