package ctf

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

// These synthetic traces have packets of events that are one tick apart.
const gapMetadata = `/* CTF 1.8 */
typealias integer { size = 32; } := u32;
trace { byte_order = le; packet.header := struct { u32 magic, stream_instance_id; }; };
env { tracer_name = "lttng-modules"; };
stream {
	packet.context := struct { u32 timestamp_begin, timestamp_end, packet_size, events_discarded, cpu_id, NUMBER; };
	event.header := struct { u32 id, timestamp; };
};
event { name = tick; id = 0; };
`

type madePacket struct {
	number, begin, first, last, end, discarded uint32
}

func madeStream(cpu uint32, packets ...madePacket) (data []byte) {
	for _, p := range packets {
		words := []uint32{0xC1FC1FC1, cpu, p.begin, p.end, 8 * (32 + 8*(p.last-p.first+1)), p.discarded, cpu, p.number}
		for t := p.first; t <= p.last; t++ {
			words = append(words, 0, t)
		}
		data, _ = binary.Append(data, binary.LittleEndian, words)
	}
	return data
}

func gapsOf(l loaded) (gaps []string) {
	end := func(t model.Time) string {
		if t == model.MinTime || t == model.MaxTime {
			return ""
		}
		return fmt.Sprint(int64(t))
	}
	for _, g := range l.streams[0].Omits.Gaps {
		gaps = append(gaps, fmt.Sprintf("cpu%d %s %s-%s", g.CPU, g.Reason, end(g.Span.First), end(g.Span.Last)))
	}
	return gaps
}

func TestGapsThatPacketsTellOf(t *testing.T) {
	whole := madeStream(0, madePacket{0, 0, 1, 500, 1000, 0})
	for name, c := range map[string]struct {
		numbered bool
		second   []byte
		want     []string
	}{
		"none":                {true, madeStream(1, madePacket{0, 0, 5, 9, 10, 0}, madePacket{1, 20, 20, 30, 900, 0}), nil},
		"none and no numbers": {false, madeStream(1, madePacket{0, 2, 5, 9, 900, 0}), nil},
		"a snapshot":          {true, madeStream(1, madePacket{7, 300, 300, 400, 450, 0}), []string{"cpu1 wrapped -300", "cpu1 cut short 450-"}},
		"an old snapshot":     {false, madeStream(1, madePacket{0, 300, 300, 400, 1010, 0}), []string{"cpu1 wrapped -300", "cpu0 cut short 1000-"}},
		"missing packets":     {true, madeStream(1, madePacket{0, 0, 5, 9, 10, 0}, madePacket{3, 80, 80, 90, 1000, 0}), []string{"cpu1 lost 10-80"}},
		"discarded events": {
			true, madeStream(1, madePacket{0, 0, 5, 9, 10, 0}, madePacket{1, 15, 15, 200, 260, 4}, madePacket{2, 260, 260, 270, 1000, 4}),
			[]string{"cpu1 lost 10-15", "cpu1 lost 169-260"},
		},
		"a cut file":         {true, madeStream(1, madePacket{0, 0, 1, 90, 1000, 0})[:32+8*40+3], []string{"cpu1 cut short 40-"}},
		"an unreadable file": {true, make([]byte, 100), []string{"cpu1 damage -"}},
		"a damaged packet": {
			true, slices.Concat(madeStream(1, madePacket{0, 0, 5, 9, 10, 0}), make([]byte, 64), madeStream(1, madePacket{2, 70, 70, 80, 1000, 0})),
			[]string{"cpu1 damage 10-70"},
		},
	} {
		number := "padding"
		if c.numbered {
			number = "packet_seq_num"
		}
		fs := files{"metadata": []byte(strings.Replace(gapMetadata, "NUMBER", number, 1)), "c_0": whole, "c_1": c.second}
		assert.Equal(t, c.want, gapsOf(load(t, fs.write(t), usualPieceSize)), name)
	}
}

func TestWholeRecordingsHaveNoGapsAndEveryLossHasOne(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"kernel-channels", "ust", "ust-rotated", "perf", "crash-partial"} {
		assert.Empty(t, gapsOf(recorded(t, name).intact(t)), name)
	}
	for _, name := range []string{"kernel-discarded", "ust-discarded", "crash-wrapped"} {
		l, losses := recorded(t, name).intact(t), 0
		for _, row := range l.rows {
			if row.IsLoss() {
				losses++
				assert.True(t, slices.ContainsFunc(l.streams[0].Omits.Gaps, func(g model.Gap) bool {
					return g.CPU == row.CPU && g.Span.Contains(row.Time)
				}), "%s at %d", name, row.Time)
			}
		}
		require.Positive(t, losses)
	}
}

func TestADamagedRecordPutsTheOtherChannelsRowsInDoubt(t *testing.T) {
	damaged := madeStream(0, madePacket{0, 0, 1, 100, 100, 0}, madePacket{1, 100, 101, 110, 200, 0})
	damaged[32+8*20] = 9 // The event at time 21 has no such id.
	fs := files{
		"metadata": []byte(strings.NewReplacer("NUMBER", "padding", "stream_instance_id", "other").Replace(gapMetadata)),
		"a_0":      damaged, "b_0": madeStream(0, madePacket{0, 0, 1, 200, 200, 0}),
	}
	for _, size := range []int64{100, usualPieceSize} {
		l, _ := load(t, fs.write(t), size).streams[0].CPUs[0].Source.(*lane)
		for block := range l.Blocks() {
			var b batch
			_ = l.read(block, &b)
			for _, r := range b.rows {
				doubted := slices.ContainsFunc(b.doubts, func(s model.Span) bool { return s.Contains(r.key) })
				if r.role != nil && r.time != 100 {
					require.Equal(t, 20 < r.time && r.time < 100, doubted, "time %d, pieces of %d", r.time, size)
				}
			}
		}
	}
}
