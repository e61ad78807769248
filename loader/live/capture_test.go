package live_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/live"
	"github.com/tracefin/tracefin/loader/live/capturetest"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

var anySetup = capture.Setup{Instances: []capture.Instance{{Events: []capture.Event{{Name: "sched"}}}}}

func recording(name string) string { return filepath.Join("..", "..", "testdata", name+".dat") }

func newFake(t *testing.T, name string, rounds int) *capturetest.Recorder {
	t.Helper()
	fake, err := capturetest.New(recording(name), rounds)
	require.NoError(t, err)
	return fake
}

func start(t *testing.T, target capture.Target) (c *live.Capture, journal string) {
	t.Helper()
	journal = filepath.Join(t.TempDir(), "journal")
	c, err := live.Start(t.Context(), anySetup, target, journal)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Close()) })
	return c, journal
}

// rows returns all that the streams' events say.
func rows(t *testing.T, streams []*stream.Stream) (all []string) {
	t.Helper()
	view := stream.NewView(streams, stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	require.NoError(t, view.Visit(t.Context(), func(s *stream.Stream, kind *model.EventType) stream.Visitor {
		return func(row *stream.Row) {
			var names []byte
			for i := range kind.Decoder.Fields() {
				if namer, ok := kind.Decoder.(model.NameDecoder); ok {
					names = namer.AppendName(names, row.Payload, i)
				}
			}
			all = append(all, fmt.Sprintln(s.Name, row.CPU, int64(row.Time), row.PID, kind.Name, row.Text(), string(names), row.AppendStack(nil)))
		}
	}, nil))
	require.Empty(t, view.Damage())
	return all
}

func open(t *testing.T, path string) *loader.Trace {
	t.Helper()
	trace, err := loader.Open(t.Context(), path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, trace.Close()) })
	return trace
}

func save(t *testing.T, c *live.Capture) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "saved.dat"))
	require.NoError(t, err)
	require.NoError(t, c.Save(context.Background(), file))
	require.NoError(t, file.Close())
	return file.Name()
}

func TestTheStreamsTheJournalAndTheSavedFileHoldWhatWasSent(t *testing.T) {
	for _, name := range []string{"instances-v7-zlib", "instances-only-v7-zstd", "lost-overwritten", "printk", "arch-s390x", "arch-armv7l", "subbuf-16k-v7-zstd", "stacks"} {
		t.Run(name, func(t *testing.T) {
			want := rows(t, open(t, recording(name)).Streams())
			require.NotEmpty(t, want)
			fake := newFake(t, name, 5)
			c, journal := start(t, fake.Target())
			fake.Finish(nil)
			<-c.Done()
			require.NoError(t, c.Err())
			assert.Equal(t, want, rows(t, c.Streams()))
			for _, path := range []string{journal, save(t, c)} {
				trace := open(t, path)
				assert.Equal(t, want, rows(t, trace.Streams()))
				assert.Empty(t, trace.Damage())
				assert.Empty(t, trace.Notes())
			}
		})
	}
}
