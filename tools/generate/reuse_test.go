package generate_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/tools/generate"
)

// The second copy of a source uses the pids of the first again.
func TestAReusedPIDIsNamedFromItsFork(t *testing.T) {
	data, err := os.ReadFile("../../testdata/sched-v7-zstd.dat")
	require.NoError(t, err)
	source, err := generate.ReadSource(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	out, err := os.Create(filepath.Join(t.TempDir(), "twice.dat"))
	require.NoError(t, err)
	defer func() { assert.NoError(t, out.Close()) }()
	_, err = source.Write(t.Context(), out, generate.Shape{Events: 10_000})
	require.NoError(t, err)
	info, err := out.Stat()
	require.NoError(t, err)
	file, err := tracedat.Open(out, info.Size())
	require.NoError(t, err)
	streams, err := file.Streams(t.Context())
	require.NoError(t, err)
	view := stream.NewView(streams, stream.Options{})
	require.NoError(t, view.Index(t.Context()))

	changes := 0
	for _, row := range view.Rows(0, int(view.RowCount())) {
		if row.Type.Name != "sched_process_fork" {
			continue
		}
		field := func(name string) model.Value {
			return row.Type.Decoder.Value(row.Payload, slices.IndexFunc(row.Type.Decoder.Fields(), func(f model.Field) bool { return f.Name == name }))
		}
		child, name := model.PID(field("child_pid").Int()), string(field("child_comm").Bytes())
		assert.Equal(t, name, row.Stream.Tasks.Name(child, row.Time))
		if row.Stream.Tasks.Name(child, row.Time-1) != name {
			changes++
		}
	}
	assert.Positive(t, changes)
}
