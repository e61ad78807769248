package cut

import (
	"bytes"
	"encoding/binary"
	"io"
	"testing"

	"github.com/tracefin/tracefin/loader/eventfmt"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/model"
)

func TestACutKeepsOnlyTheSymbolsAndFormatsThatItMayName(t *testing.T) {
	machine := tracedat.Metadata{LongSize: 8, Formats: []tracedat.FormatText{
		{System: "irq", Text: []byte("name: off\nID: 1\nformat:\n\nprint fmt: \"unused %pS\", _stext + REC->unused\n")},
	}}
	used := newAddresses(machine, []byte("0000000000000000 A fixed\nffff000000001000 T _stext\nffff000000002000 t unused\n"+
		"ffff000000003000 t by_address\nffff000000004000 t by_offset\nffff000000005000 t spare\nffff000000006000 t last\t[module]\n"),
		[]byte("0xffff000000003010 : \"used\"\n0xffff000000003020 : \"secret\"\n"))
	used.noterOf(&model.EventType{Name: "other"})(binary.LittleEndian.AppendUint64(make([]byte, 4), 0xffff000000003010))
	used.noterOf(&model.EventType{System: "irq", Name: "off"})(binary.LittleEndian.AppendUint32(nil, 0x3008))
	assert.Equal(t, "ffff000000001000 T _stext\nffff000000003000 t by_address\nffff000000004000 t by_offset\nffff000000006000 t _end_of_symbols\n",
		string(used.kallsyms()))
	assert.Equal(t, "0xffff000000003010 : \"used\"\n", string(used.printk()))

	assert.Empty(t, newAddresses(machine, []byte("0000000000000000 T hidden\n0000000000000000 T too\n"), nil).kallsyms())
}

func TestACutSavesEachTasksLatestName(t *testing.T) {
	names := newTaskNames()
	names.note(nil, 7, "earlier", 10)
	names.note(nil, 8, "<...>", 10)
	names.note(nil, 2, "a\nb", 10)
	names.note(nil, 3, "a\n1 b", 10)
	names.note(nil, 7, "new", 20)
	assert.Equal(t, "7 new\n2 a\nb\n3 a 1 b\n", string(names.cmdlines()))
	assert.Equal(t, []container.Rename{{PID: 3, Since: 10, Name: []byte("a\n1 b")}, {PID: 7, Since: 10, Name: []byte("earlier")}, {PID: 7, Since: 20, Name: []byte("new")}},
		names.renames(nil, map[model.PID]int64{2: 1, 3: 1, 7: 2, 8: 1}))
}

func TestScrubbingClearsWhatTheKernelDidNotWrite(t *testing.T) {
	format, err := eventfmt.NewKernel(eventfmt.KernelConfig{LongSize: 8}).Parse("test", []byte("name: e\nID: 1\nformat:\n"+
		"\tfield:int common_pid;\toffset:0;\tsize:4;\tsigned:1;\n\tfield:char comm[8];\toffset:4;\tsize:8;\tsigned:0;\n"+
		"\tfield:u8 small;\toffset:12;\tsize:1;\tsigned:0;\n\tfield:__data_loc char[] path;\toffset:16;\tsize:4;\tsigned:0;\n"))
	require.NoError(t, err)
	eventType := &model.EventType{System: "test", Name: "e", Decoder: format}
	const payload = "1234sh\x00cretsxOLD\x14\x00\x02\x00a\x00"
	assert.Equal(t, "1234sh\x00\x00\x00\x00\x00\x00x\x00\x00\x00\x14\x00\x02\x00a\x00\x00\x00",
		string(newScrubber(eventType, func() bool { return true }).scrub([]byte(payload+"ZZ"))))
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
	f := &container.File{Data: io.NewSectionReader(bytes.NewReader(pages), 0, int64(len(pages)))}
	reader := f.NewBlockReader(container.CPUData{Extent: container.Extent{Size: int64(len(pages))}}, false, pageSize, pageSize)
	for first := range recorded {
		times := &rawTimes{reader: reader, layout: layout, pageSize: pageSize, clock: (&container.Corrections{Multiplier: 1, Shift: 2, Offset: 5}).ClockOf("", 0)}
		for _, raw := range recorded[first:] {
			found, err := times.of(model.Time(raw>>2) + 5)
			require.NoError(t, err)
			assert.Equal(t, raw, found)
		}
		_, err := times.of(0)
		require.ErrorIs(t, err, errTimeNotFound)
	}
}
