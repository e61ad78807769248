package journal_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/journal"
	"github.com/tracefin/tracefin/loader/live"
	"github.com/tracefin/tracefin/loader/live/capturetest"
	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// lacking is what a stream is known to lack, and the tgid of thread 8.
type lacking struct {
	ByTask, Children bool
	Tasks            []model.PID
	Filtered         []string
	Gaps             map[int]model.GapReason
	TGID             model.PID
}

func lackingOf(t *testing.T, streams []*stream.Stream) lacking {
	view, omits := stream.NewView(streams, stream.Options{}), streams[0].Omits
	require.NoError(t, view.Index(t.Context()))
	found := lacking{omits.ByTask, omits.Children, omits.Tasks, omits.Filtered, map[int]model.GapReason{}, streams[0].Tasks.Process(8, 0)}
	for _, gap := range view.Gaps() {
		found.Gaps[gap.CPU] = gap.Reason
	}
	return found
}

func TestWhatARecordingLacksIsKnownLiveInItsJournalAndOnceSaved(t *testing.T) {
	for _, failure := range []error{nil, errors.New("the link is down")} {
		fake, err := capturetest.New("../../testdata/sched-v7-zstd.dat", 2)
		require.NoError(t, err)
		fake.Buffers[0].Scope = capture.Scope{LeftOut: []int{9}, ByTask: true, Tasks: []int{8, 7}, Children: true, Filtered: []string{"sched:sched_waking"}}
		path := filepath.Join(t.TempDir(), "journal")
		c, err := live.Start(t.Context(), capture.Setup{Instances: []capture.Instance{{Tracer: "nop"}}}, fake.Target(), path)
		require.NoError(t, err)
		for more := true; more; {
			more = fake.Round()
		}
		size := c.Bytes()
		fake.Round()
		assert.Equal(t, size, c.Bytes(), "a round with no events writes nothing")
		fake.Send(func(to capture.Sink) error {
			return errors.Join(to.Table(capture.TGIDs, []byte("8 7\n")), to.Table(capture.CutShort, []byte("0 1\n")))
		})
		fake.Finish(failure)
		<-c.Done()

		want := lacking{true, true, []model.PID{7, 8}, []string{"sched:sched_waking"}, map[int]model.GapReason{1: model.GapCutShort, 9: model.GapLeftOut}, 7}
		for _, cpu := range fake.Buffers[0].CPUs {
			if failure != nil {
				want.Gaps[cpu] = model.GapCutShort
			}
		}
		assert.Equal(t, want, lackingOf(t, c.Streams()), "live")

		data, err := os.ReadFile(path)
		require.NoError(t, err)
		kept, err := journal.Open(t.Context(), bytes.NewReader(data), int64(len(data)))
		require.NoError(t, err)
		streams, err := kept.Streams(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, lackingOf(t, streams), "the journal")

		out, err := os.Create(path + ".dat")
		require.NoError(t, err)
		require.NoError(t, c.Save(t.Context(), out))
		info, err := out.Stat()
		require.NoError(t, err)
		saved, err := tracedat.Open(out, info.Size())
		require.NoError(t, err)
		streams, err = saved.Streams(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, lackingOf(t, streams), "saved")
		require.NoError(t, errors.Join(out.Close(), c.Close()))
	}
}

func openFixture(t *testing.T, path string) (*journal.File, []*stream.Stream) {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	data, err = zstd.DecodeTo(nil, data)
	require.NoError(t, err)
	kept, err := journal.Open(t.Context(), bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	streams, err := kept.Streams(t.Context())
	require.NoError(t, err)
	return kept, streams
}

// The fixture is a recording of 3,000 writes, whose frames hold several pages.
func TestVersion3Opens(t *testing.T) {
	kept, streams := openFixture(t, "testdata/v3.journal.zst")
	events, err := stream.NewView(streams, stream.Options{}).Count(t.Context(), nil)
	require.NoError(t, err)
	assert.EqualValues(t, 3000, events)
	assert.Empty(t, kept.Damage())
}

// The fixture is a replay of own-option-v1.dat, with a synthetic scope.
func TestVersion2Opens(t *testing.T) {
	_, streams := openFixture(t, "testdata/v2.journal.zst")
	assert.Equal(t, lacking{true, true, []model.PID{7, 8}, []string{"sched:sched_waking"}, map[int]model.GapReason{0: model.GapCutShort, 9: model.GapLeftOut}, 7},
		lackingOf(t, streams))
	events, err := stream.NewView(streams, stream.Options{}).Count(t.Context(), nil)
	require.NoError(t, err)
	assert.EqualValues(t, 30, events)
}
