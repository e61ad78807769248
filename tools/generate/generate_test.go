package generate_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/loader/tracedat/writer"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/tools/generate"
)

func sample(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", "testdata", name+".dat"))
	require.NoError(t, err)
	return data
}

func open(t *testing.T, trace []byte) *tracedat.File {
	t.Helper()
	file, err := tracedat.Open(bytes.NewReader(trace), int64(len(trace)))
	require.NoError(t, err)
	return file
}

func sourceOf(t *testing.T, trace []byte) *generate.Source {
	t.Helper()
	source, err := generate.ReadSource(bytes.NewReader(trace), int64(len(trace)))
	require.NoError(t, err)
	return source
}

func written(t *testing.T, write func(io.WriterAt) error) []byte {
	t.Helper()
	out, err := os.Create(filepath.Join(t.TempDir(), "made.dat"))
	require.NoError(t, err)
	require.NoError(t, write(out))
	require.NoError(t, out.Close())
	data, err := os.ReadFile(out.Name())
	require.NoError(t, err)
	return data
}

func made(t *testing.T, original []byte, shape generate.Shape) (trace []byte, events int64) {
	t.Helper()
	trace = written(t, func(w io.WriterAt) (err error) {
		events, err = sourceOf(t, original).Write(t.Context(), w, shape)
		return err
	})
	return trace, events
}

func load(t *testing.T, trace []byte) (*stream.View, []stream.Row) {
	t.Helper()
	file := open(t, trace)
	streams, err := file.Streams(t.Context())
	require.NoError(t, err)
	view := stream.NewView(streams, stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	require.Empty(t, slices.Concat(file.Damage(), view.Damage()))
	return view, view.Rows(0, int(view.RowCount()))
}

func requireCopies(t *testing.T, original []byte) {
	t.Helper()
	view, want := load(t, original)
	once := view.Totals().Events
	trace, events := made(t, original, generate.Shape{Events: 2*once + 1})
	require.Equal(t, 3*once, events)
	_, got := load(t, trace)
	require.Len(t, got, 3*len(want))
	period := got[len(want)].Time - got[0].Time
	for i, row := range got {
		twin := want[i%len(want)]
		require.Equal(t, twin.Time+model.Time(i/len(want))*period, row.Time)
		require.Equal(t, twin.CPU, row.CPU)
		require.Equal(t, twin.Payload, row.Payload)
	}
}

func TestCopiesFollowEachOther(t *testing.T) {
	for _, name := range []string{"sched-v7-zstd", "arch-s390x", "idle-gaps", "lost-overwritten"} {
		t.Run(name, func(t *testing.T) { requireCopies(t, sample(t, name)) })
	}
}

func TestAbsoluteTimesMoveToo(t *testing.T) {
	original := sample(t, "idle-gaps")
	_, rows := load(t, original)
	machine := open(t, original).Metadata
	layout, _ := machine.PageLayout()
	builder := ringbuf.NewBuilder(layout, machine.PageSize)
	// A step back can only be written as an absolute time.
	for _, time := range []uint64{1000, 3000, 2000, 4000} {
		require.True(t, builder.Add(time, rows[0].Payload))
	}
	requireCopies(t, written(t, func(w io.WriterAt) error {
		return writer.Write(t.Context(), w, &machine, []writer.Buffer{{CPUs: []writer.CPUPages{{WriteTo: func(w io.Writer) error {
			_, err := w.Write(builder.Flush(nil))
			return err
		}}}}}, writer.Zstd)
	}))
}

func TestCPUsAndInstancesMultiplyTheLanes(t *testing.T) {
	trace, events := made(t, sample(t, "sched-v7-zstd"), generate.Shape{CPUs: 6, Instances: 1})
	view, rows := load(t, trace)
	assert.Equal(t, events, view.Totals().Events)
	assert.Len(t, view.Streams(), 2)
	assert.Len(t, view.Lanes(), 12)

	const sourceCPUs = 4
	replicaOf := map[model.PID]int{}
	for _, row := range rows {
		if replica, seen := replicaOf[row.PID]; seen && row.PID != model.Idle {
			require.Equal(t, replica, row.CPU/sourceCPUs, "added CPUs have tasks of their own")
		}
		if row.Type.Name == "sched_wakeup" {
			require.Regexp(t, fmt.Sprintf(`target_cpu=00[%d-%d]`, row.CPU/sourceCPUs*4, row.CPU/sourceCPUs*4+3), string(row.Type.Decoder.AppendText(nil, row.Payload)))
		}
		replicaOf[row.PID] = row.CPU / sourceCPUs
	}
}

// brokenHandovers counts the switches away from another task than the one switched to.
func brokenHandovers(rows []stream.Row) (broken int) {
	running := map[int]int64{}
	for _, row := range rows {
		if row.Type.Name == "sched_switch" {
			if pid, known := running[row.CPU]; known && pid != row.Field("prev_pid").Int() {
				broken++
			}
			running[row.CPU] = row.Field("next_pid").Int()
		}
	}
	return broken
}

func TestManyTasksStayConsistent(t *testing.T) {
	const wanted = 300
	for _, name := range []string{"sched-v7-zstd", "arch-s390x"} {
		t.Run(name, func(t *testing.T) {
			plain, _ := made(t, sample(t, name), generate.Shape{Events: 20_000})
			_, plainRows := load(t, plain)
			trace, _ := made(t, sample(t, name), generate.Shape{Events: 20_000, Tasks: wanted})
			_, rows := load(t, trace)
			assert.Equal(t, brokenHandovers(plainRows), brokenHandovers(rows))

			pidOf, pids := map[string]model.PID{}, map[model.PID]bool{}
			for _, row := range rows {
				if row.Type.Name != "sched_switch" || row.PID == model.Idle {
					continue
				}
				require.EqualValues(t, row.PID, row.Field("prev_pid").Int())
				name := row.Field("prev_comm").String()
				if pid, seen := pidOf[name]; seen {
					require.Equal(t, pid, row.PID, "no two tasks share a name")
				}
				pidOf[name], pids[row.PID] = row.PID, true
			}
			assert.GreaterOrEqual(t, len(pids), wanted)
			assert.Less(t, len(pids), 2*wanted)
		})
	}
}

func TestImpossibleShapesAreRefused(t *testing.T) {
	source := sourceOf(t, sample(t, "sched-v7-zstd"))
	_, err := source.Write(t.Context(), nil, generate.Shape{Tasks: 1_000_000})
	require.ErrorContains(t, err, "for only")
	_, err = source.Write(t.Context(), nil, generate.Shape{CPUs: -1})
	require.ErrorContains(t, err, "negative")

	empty := sample(t, "empty")
	_, err = generate.ReadSource(bytes.NewReader(empty), int64(len(empty)))
	require.ErrorContains(t, err, "no events")
}

func TestShortSourcesAreKnownToFlatterCompression(t *testing.T) {
	assert.False(t, sourceOf(t, sample(t, "sched-v7-zstd")).RepeatsWithinChunks())
	assert.True(t, sourceOf(t, sample(t, "idle-gaps")).RepeatsWithinChunks())
}

func TestFloorSeesWhatTheLoaderSees(t *testing.T) {
	for _, name := range []string{"instances-v7-zstd", "markers", "arch-armv7l", "subbuf-16k-v7-zstd", "lost-overwritten"} {
		var want generate.Walked
		_, rows := load(t, sample(t, name))
		for _, row := range rows {
			if !row.IsLoss() {
				want.Events, want.TimeSum = want.Events+1, want.TimeSum+uint64(row.Time)
			}
		}
		got, err := generate.Floor(sample(t, name))
		require.NoError(t, err)
		assert.Equal(t, want, got, name)
	}
	for name, message := range map[string]string{"arch-s390x": "big-endian", "idle-gaps": "zstd"} {
		_, err := generate.Floor(sample(t, name))
		require.ErrorContains(t, err, message)
	}
}
