package tracedat

import (
	"bytes"
	"encoding/binary"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/model"
)

func TestACutKeepsOnlyTheSymbolsThatItMayName(t *testing.T) {
	f := &File{order: binary.LittleEndian, Metadata: Metadata{LongSize: 8, Formats: []FormatText{
		{"irq", []byte("name: off\nID: 1\nformat:\n\nprint fmt: \"unused %pS\", _stext + REC->unused\n")},
	}}}
	used := newSymbolsUsed(f, []byte("0000000000000000 A fixed\nffff000000001000 T _stext\nffff000000002000 t unused\n"+
		"ffff000000003000 t by_address\nffff000000004000 t by_offset\nffff000000005000 t spare\nffff000000006000 t last\t[module]\n"))
	used.noterOf(&model.EventType{Name: "other"})(binary.LittleEndian.AppendUint64(make([]byte, 4), 0xffff000000003010))
	used.noterOf(&model.EventType{System: "irq", Name: "off"})(binary.LittleEndian.AppendUint32(nil, 0x3008))
	assert.Equal(t, "ffff000000001000 T _stext\nffff000000003000 t by_address\nffff000000004000 t by_offset\nffff000000006000 t last\t[module]\n",
		string(used.kallsyms()))

	assert.Empty(t, newSymbolsUsed(f, []byte("0000000000000000 T hidden\n0000000000000000 T too\n")).kallsyms())
}

func TestACutSavesEachTasksLatestName(t *testing.T) {
	names := newNamesBorne([]byte("1 init\n7 old\n8 kept\n"))
	names.note(7, "new", 20)
	names.note(7, "earlier", 10)
	names.note(8, "<...>", 10)
	names.note(2, "a\nb", 10)
	names.note(3, "a\n1 b", 10)
	assert.Equal(t, "1 init\n7 new\n8 kept\n2 a\nb\n3 a 1 b\n", string(names.cmdlines()))
}

func TestRawTimesAreFoundWhereTheClockSteppedBack(t *testing.T) {
	const pageSize = 64
	layout := ringbuf.Layout{LongSize: 8, DataOffset: 16}
	recorded := []uint64{301, 902, 1202, 31, 62, 91, 1501}
	builder := ringbuf.NewBuilder(layout, pageSize)
	var pages []byte
	for _, raw := range recorded {
		require.True(t, builder.Add(raw, make([]byte, 4)))
		pages = builder.Flush(pages)
	}
	f := &File{data: io.NewSectionReader(bytes.NewReader(pages), 0, int64(len(pages)))}
	reader, err := f.newPlainReader(cpuData{extent: extent{0, int64(len(pages))}}, pageSize)
	require.NoError(t, err)
	for first := range recorded {
		times := &rawTimes{reader: reader, layout: layout, pageSize: pageSize, clock: clock{multiplier: 1, shift: 2, offset: 5}}
		for _, raw := range recorded[first:] {
			found, err := times.of(model.Time(raw>>2) + 5)
			require.NoError(t, err)
			assert.Equal(t, raw, found)
		}
		_, err = times.of(0)
		require.ErrorIs(t, err, errTimeNotFound)
	}
}
