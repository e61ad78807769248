package ctf

import (
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/ctf/shmring"
	"github.com/tracefin/tracefin/stream"
)

func TestRecoveryTellsWhatIsMissingAndChangesNothing(t *testing.T) {
	for name, want := range map[string]struct {
		note   string
		losses bool
	}{
		"crash-wrapped":  {`recovered 6 whole sub-buffers and the committed \S+ KiB of 2 unfinished, from 2 ring buffers; not recovered: \S+ KiB overwritten`, true},
		"crash-partial":  {`recovered 0 whole sub-buffers and the committed \S+ KiB of 2 unfinished, from 2 ring buffers; not recovered: nothing`, false},
		"crash-consumed": {`not recovered: \S+ KiB already handed to the consumer`, false},
	} {
		fs := recorded(t, name)
		root := fs.write(t)
		l := load(t, root, usualPieceSize)
		require.Len(t, l.notes, 1)
		assert.Regexp(t, want.note, l.notes[0])
		assert.Equal(t, want.losses, l.rows[0].IsLoss(), name)
		assert.True(t, slices.ContainsFunc(l.streams[0].Details, func(d stream.Detail) bool { return d.Name == "not recovered" }))
		for path, data := range fs {
			assert.True(t, slices.Equal(data, read(t, filepath.Join(root, path))), path)
		}
	}
}

// syntheticRing is an overwriting ring of four sub-buffers, which are stored in
// reverse order. Each holds a header and then records that state their position.
type syntheticRing struct {
	order             binary.AppendByteOrder
	word              int
	consumed, written uint64
	// stalledAt is the position of a record whose writer died, if not 0.
	stalledAt uint64
}

const (
	ringSlots, slotBytes, slotHeader = 4, 64, 32
	ringMetadata                     = `/* CTF 1.8 */
typealias integer { size = 32; } := u32;
typealias integer { size = 64; } := u64;
trace { major = 1; minor = 8; byte_order = ORDER; packet.header := struct { u32 magic; }; };
stream {
	packet.context := struct { u32 cpu_id; u64 timestamp_begin; u64 content_size; u64 packet_size; };
	event.header := struct { u32 timestamp; };
};
event { name = at; fields := struct { u32 position; }; };
`
)

func (r syntheticRing) files() files {
	const tablesAt, dataAt = 128, 512
	put := func(size int, values ...uint64) (b []byte) {
		for _, value := range values {
			whole := r.order.AppendUint64(nil, value)
			if r.order == binary.BigEndian {
				whole = whole[8-size:]
			}
			b = append(b, whole[:size]...)
		}
		return b
	}
	file, word := make([]byte, dataAt+ringSlots*slotBytes), uint64(r.word)
	// After the two positions, each slot has four words: its commit count, its
	// owner, and a backend that leads to the last, which leads to data.
	const entriesAt, stride = tablesAt + 16, 32
	copy(file, slices.Concat([]byte(shmring.Magic), put(8, uint64(len(file))), put(2, 0x1234, 0, 0), put(1, word, 0),
		put(4, tablesAt, tablesAt+8, entriesAt, 0, entriesAt, 8, entriesAt, 16, 24, 16, 24),
		put(1, word, word, word, word, word, word, 8, 8), put(4, stride, stride, stride),
		put(8, ringSlots*slotBytes, slotBytes, ringSlots), put(4, 0)))
	copy(file[tablesAt:], put(r.word, r.written))
	copy(file[tablesAt+8:], put(r.word, r.consumed))
	for start := r.consumed; start < r.written; start += slotBytes {
		slot, committed := start/slotBytes%ringSlots, min(r.written-start, slotBytes)
		if r.stalledAt/slotBytes == start/slotBytes && r.stalledAt > 0 {
			committed = r.stalledAt - start
		}
		entry, backend, lap := entriesAt+slot*stride, ringSlots-1-slot, start/(ringSlots*slotBytes)
		copy(file[entry:], put(r.word, lap*slotBytes+committed))
		copy(file[entry+8:], put(r.word, backend|1<<(4*word)))
		own := entriesAt + backend*stride
		copy(file[own+16:], put(r.word, own))
		copy(file[own+24:], put(r.word, dataAt+backend*slotBytes))
		bits := ^uint64(0)
		if committed == slotBytes {
			bits = 8 * slotBytes
		}
		packet := slices.Concat(put(4, 0xC1FC1FC1, 1), put(8, start, bits, bits))
		for at := start + slotHeader; at < start+slotBytes; at += 8 {
			packet = append(packet, put(4, at, at)...)
		}
		copy(file[dataAt+backend*slotBytes:], packet)
	}
	order := strings.ToLower(fmt.Sprint(r.order))[:1] + "e"
	return files{"metadata": []byte(strings.Replace(ringMetadata, "ORDER", order, 1)), "ring_1": file}
}

func TestRecoveryFromRingsOfEveryShape(t *testing.T) {
	const wrap = 1 << 32
	for _, c := range []struct {
		ring syntheticRing
		want []uint64
		note string
	}{
		{syntheticRing{}, nil, "0 whole sub-buffers, from 1 ring buffer; not recovered: nothing"},
		{syntheticRing{written: 112}, []uint64{32, 40, 48, 56, 96, 104}, "1 whole sub-buffer and the committed 48 B of 1 unfinished"},
		{syntheticRing{written: 104, stalledAt: 48}, []uint64{32, 40, 96}, "16 B still being written"},
		{syntheticRing{consumed: 448, written: 552}, []uint64{480, 488, 496, 504, 544}, "448 B overwritten"},
		{syntheticRing{consumed: wrap - 64, written: wrap + 40}, []uint64{wrap - 32, wrap - 24, wrap - 16, wrap - 8, wrap + 32}, "4.0 GiB overwritten"},
		{syntheticRing{written: 360}, []uint64{160, 168, 176, 184, 224, 232, 240, 248, 288, 296, 304, 312, 352}, "an overflow of 2 sub-buffers"},
	} {
		for _, c.ring.order = range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
			for _, c.ring.word = range []int{4, 8} {
				l := c.ring.files().intact(t)
				var got []uint64
				for _, row := range l.events() {
					got = append(got, uint64(row.Time))
					assert.Equal(t, uint64(row.Time)%wrap, row.Field("position").Uint())
				}
				assert.Equal(t, c.want, got, "%+v", c.ring)
				assert.Contains(t, l.notes[0], c.note)
			}
		}
	}
}

func TestARingThatIsCutShortKeepsTheRest(t *testing.T) {
	fs := syntheticRing{order: binary.LittleEndian, word: 8, written: 112}.files()
	fs["ring_1"] = fs["ring_1"][:len(fs["ring_1"])-slotBytes]
	l := load(t, fs.write(t), usualPieceSize)
	assert.ErrorContains(t, l.damage, "ring_1: a sub-buffer lies at byte 704, past the end")
	assert.Len(t, l.events(), 2)
}

// The fixture is of version 0.0. Version 1.0 has the same header.
func TestCrashABIOfLTTng215(t *testing.T) {
	const majorAt = len(shmring.Magic) + 10
	fs := recorded(t, "crash-wrapped")
	want := fs.intact(t).lines()
	for _, name := range []string{"main_0", "main_1"} {
		fs[fs.path(t, name)][majorAt] = 1
	}
	assert.Len(t, fs.intact(t).events(), 954)
	assert.True(t, slices.Equal(want, fs.intact(t).lines()))

	// A discarding ring now has marks in the upper half of an owner too.
	const modeAt = 120
	fs = syntheticRing{order: binary.LittleEndian, word: 8, written: 3 * slotBytes}.files()
	want = fs.intact(t).lines()
	for _, data := range fs {
		if isRing(data) {
			data[majorAt], data[modeAt] = 1, 1
		}
	}
	assert.Equal(t, want, fs.intact(t).lines())
}
