package export_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/app/internal/export"
	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

func jobOf(t *testing.T, format export.Format, selection model.Selection, streams ...*stream.Stream) *export.Job {
	t.Helper()
	whole := stream.NewView(streams, stream.Options{})
	require.NoError(t, whole.Index(t.Context()))
	return &export.Job{Format: format, Whole: whole, Selected: whole.Select(selection), Limits: selection}
}

func written(t *testing.T, job *export.Job) []byte {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, job.Write(t.Context(), &out))
	return out.Bytes()
}

func recordedJob(t *testing.T, format export.Format) *export.Job {
	t.Helper()
	trace, err := loader.Open(t.Context(), testrecordings.Path("rt-hog.dat"))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, trace.Close()) })
	job := jobOf(t, format, model.Selection{CPUs: []int{1}}, trace.Streams()...)
	job.Traces = []*loader.Trace{trace}
	return job
}

func TestACancelKeepsTheOldFile(t *testing.T) {
	for _, format := range export.Formats() {
		folder := t.TempDir()
		path := filepath.Join(folder, "old")
		require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
		ctx, cancel := context.WithCancel(t.Context())
		job := recordedJob(t, format)
		job.Progress = func(done float64) {
			if done > 0.5 {
				cancel()
			}
		}
		_, err := job.Save(ctx, path)
		cancel()
		require.ErrorIs(t, err, context.Canceled, format)
		left, err := filepath.Glob(filepath.Join(folder, "*"))
		require.NoError(t, err)
		assert.Equal(t, []string{path}, left)
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, "old", string(data))
	}
}

var errFull = errors.New("the disk is full")

// smallDisk has room for so many bytes.
type smallDisk int

func (d *smallDisk) Write(data []byte) (int, error) {
	if *d -= smallDisk(len(data)); *d < 0 {
		return 0, errFull
	}
	return len(data), nil
}

func TestAFullDiskIsAnErrorWhereverItStrikes(t *testing.T) {
	for _, format := range []export.Format{export.Chrome, export.Parquet, export.CSV} {
		job := recordedJob(t, format)
		size := len(written(t, job))
		for _, room := range []int{0, size / 2, size - 1} {
			require.ErrorIs(t, job.Write(t.Context(), new(smallDisk(room))), errFull, format)
		}
	}
}

func TestCSVKeepsATaskFromRunningInASpreadsheet(t *testing.T) {
	s := testtrace.Stream("top", []testtrace.Event{{Time: 5, PID: 7, Type: testtrace.Mark, Value: 1}})
	s.Tasks = stream.NewTasks(map[model.PID]string{7: "=cmd()"})
	job := jobOf(t, export.CSV, model.Selection{}, s)
	job.Placed = map[*stream.Stream]export.Placement{s: {Name: "a.dat:top"}}
	assert.Equal(t, "ts,stream,cpu,pid,comm,system,event,flags,info\n5,a.dat:top,0,7,'=cmd(),test,mark,d..1,value=1\n", string(written(t, job)))
}
