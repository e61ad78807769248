package ctf

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

func TestRowsDependOnNeitherTheSizeNorTheOrderOfBlocks(t *testing.T) {
	for name, sizes := range map[string][]int64{"kernel-channels": {9000}, "kernel-discarded": {1500}, "ust": {1500, 9000}, "crash-wrapped": {1500}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path, random := recorded(t, name).write(t), rand.New(rand.NewPCG(1, 2))
			want := load(t, path, 1<<30).lines()
			for _, size := range sizes {
				folder, err := Open(t.Context(), path)
				require.NoError(t, err)
				folder.pieceSize = size
				streams, err := folder.Streams(t.Context())
				require.NoError(t, err)
				for _, cpu := range streams[0].CPUs {
					for _, block := range random.Perm(cpu.Source.Blocks()) {
						require.NoError(t, cpu.Source.Decode(block, &stream.Block{}))
					}
				}
				require.True(t, slices.Equal(want, indexed(t, streams).lines()), "pieces of %d bytes", size)
			}
		})
	}
}

func TestALargePacketMakesSeveralBlocks(t *testing.T) {
	folder, err := Open(t.Context(), recorded(t, "kernel").write(t))
	require.NoError(t, err)
	streams, err := folder.Streams(t.Context())
	require.NoError(t, err)
	l, _ := streams[0].CPUs[1].Source.(*lane)
	require.Greater(t, l.channels[0].runs[0].pieces, 3)
	for block := range l.Blocks() {
		var b batch
		require.NoError(t, l.read(block, &b))
		assert.Less(t, len(b.rows), 5000)
	}
}

// The context is renamed, so that the tasks have to be worked out.
func TestTasksFromSwitchesAreThoseOfTheContext(t *testing.T) {
	t.Parallel()
	fs := recorded(t, "kernel-channels")
	metadata := fs["kernel/metadata"]
	context := bytes.Index(metadata, []byte("event.context :="))
	copy(metadata[context+bytes.Index(metadata[context:], []byte("_tid;")):], "_tix;")
	path := fs.write(t)
	for _, size := range []int64{8000, usualPieceSize} {
		compared := 0
		for _, row := range load(t, path, size).rows {
			if want := row.Field("context.tix"); want.Kind() != model.KindNone {
				if compared++; row.PID != model.PID(want.Int()) {
					t.Fatalf("%d %s: task %d, and not %d", row.Time, row.Type.Name, row.PID, want.Int())
				}
			}
		}
		require.Greater(t, compared, 10_000)
	}
}

// A task's own exit names it, which checks tasks and names without a context.
func TestTasksAreNamed(t *testing.T) {
	t.Parallel()
	l, exits := recorded(t, "kernel").intact(t), 0
	for _, row := range l.rows {
		switch row.Type.Name {
		case "sched_process_exit":
			exits++
			assert.EqualValues(t, row.Field("tid").Int(), row.PID)
			assert.Equal(t, row.Field("comm").String(), row.Comm)
		case "request_begin":
			assert.EqualValues(t, row.Field("context.vtid").Int(), row.PID)
			assert.Equal(t, "ust-app", row.Comm)
		}
	}
	assert.Greater(t, exits, 5)
}

const switchMetadata = `/* CTF 1.8 */
typealias integer { size = 8; } := u8;
trace { byte_order = le; };
stream {
	packet.context := struct { u8 timestamp_begin, timestamp_end, packet_size, events_discarded, cpu_id; };
	event.header := struct { u8 id, timestamp; };
};
event { name = tick; id = 0; };
event { name = sched_switch; id = 1; fields := struct { u8 _prev_tid, _next_tid; }; };
`

// A record that still fits in a full packet may follow a switch that did not.
func TestATaskIsNotCarriedAcrossALoss(t *testing.T) {
	data := slices.Concat(
		[]byte{1, 2, 56, 0, 3, 0, 1},
		[]byte{2, 4, 72, 0, 3, 1, 3, 7, 8},
		[]byte{4, 6, 56, 5, 3, 0, 5},
		[]byte{6, 8, 56, 6, 3, 0, 7},
		[]byte{8, 10, 56, 6, 3, 0, 9},
		[]byte{10, 12, 72, 6, 3, 1, 11, 9, 0},
		[]byte{250, 5, 56, 6, 3, 0, 4},
	)
	path := files{"metadata": []byte(switchMetadata), "data": data}.write(t)
	for _, size := range []int64{3, 9, 100} {
		assert.Equal(t, []string{
			"1 cpu3 pid7 tick ", "3 cpu3 pid7 sched_switch prev_tid=7 next_tid=8", "5 cpu3 pid-1 tick ",
			"6 cpu3 pid-1 lost_events 5 events lost", "7 cpu3 pid-1 tick ", "8 cpu3 pid-1 lost_events 1 event lost",
			"9 cpu3 pid9 tick ", "11 cpu3 pid9 sched_switch prev_tid=9 next_tid=0", "260 cpu3 pid0 tick ",
		}, load(t, path, size).lines(), size)
	}
}

func TestChannelsWithManyTiesKeepEveryRowOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20 {
		fs, events := files{"metadata": []byte(switchMetadata)}, 0
		for _, name := range []string{"a", "b", "c"} {
			now := byte(0)
			for range 1 + random.IntN(6) {
				packet := []byte{now, 0, 0, 0, 0}
				for range random.IntN(12) {
					now += byte(random.IntN(4) / 3)
					packet, events = append(packet, 0, now), events+1
				}
				now += byte(random.IntN(2))
				packet[1], packet[2] = now, byte(8*len(packet))
				fs[name] = append(fs[name], packet...)
			}
		}
		l := load(t, fs.write(t), 4+random.Int64N(30))
		require.Len(t, l.rows, events)
		require.True(t, slices.IsSortedFunc(l.rows, func(a, b stream.Row) int { return int(a.Time - b.Time) }))
	}
}

func TestEventsThatTellTheirCPUGetItsLane(t *testing.T) {
	l := files{"metadata": []byte(`/* CTF 1.8 */
		typealias integer { size = 8; } := u8;
		stream { event.header := struct { u8 timestamp; }; };
		event { name = "a:b"; fields := struct { u8 perf_tid, perf_cpu, x; }; };`),
		"perf_stream_0": {200, 5, 2, 1, 10, 6, 0, 2, 11, 5, 2, 3},
	}.intact(t)
	assert.Equal(t, []string{"200 cpu2 pid5 b x=1", "266 cpu0 pid6 b x=2", "267 cpu2 pid5 b x=3"}, l.lines())
}

func TestCPUAsAContext(t *testing.T) {
	l := files{"metadata": []byte(byteAlias + `
		stream { event.header := struct { u8 timestamp; }; event.context := struct { u8 _cpu_id, _vtid; }; };
		event { name = "app:e"; fields := struct { u8 n; }; };`),
		"chan_0": {1, 2, 50, 1, 2, 0, 51, 2, 3, 2, 50, 3},
	}.intact(t)
	assert.Equal(t, []string{"1 cpu2 pid50 e n=1", "2 cpu0 pid51 e n=2", "3 cpu2 pid50 e n=3"}, l.lines())
}

func TestAThousandStreamsInOneLaneAreReadAFewTimesEach(t *testing.T) {
	const streams, each = 1000, 40
	fs := files{"metadata": []byte(byteAlias + `typealias integer { size = 32; } := u32;
		stream { packet.context := struct { u32 timestamp_begin; }; event.header := struct { u32 timestamp; }; }; event { name = e; };`)}
	for s := range uint32(streams) {
		data := binary.LittleEndian.AppendUint32(nil, s)
		for i := range uint32(each) {
			data = binary.LittleEndian.AppendUint32(data, i*streams+s)
		}
		fs[fmt.Sprint("s", s)] = data
	}
	l := load(t, fs.write(t), 64)
	require.Len(t, l.rows, streams*each)
	for i := range l.rows {
		require.EqualValues(t, i, l.rows[i].Time)
	}
	assert.Equal(t, 6, l.streams[0].CPUs[0].Source.Blocks(), "each block reads every stream, so they must be few")
}
