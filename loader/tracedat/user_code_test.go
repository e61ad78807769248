package tracedat_test

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// The mappings are synthetic.
func TestAUserFrameIsInTheFileThatItsProcessLastMappedThere(t *testing.T) {
	data, err := os.ReadFile(testrecordings.Path("user-stacks.dat"))
	require.NoError(t, err)
	firstStack := func(change func(*tracedat.File)) stream.Row {
		file, err := tracedat.Open(bytes.NewReader(data), int64(len(data)))
		require.NoError(t, err)
		change(file)
		streams, err := file.Streams(t.Context())
		require.NoError(t, err)
		view := stream.NewView(streams, stream.Options{})
		require.NoError(t, view.Index(t.Context()))
		rows := view.Rows(0, int(view.RowCount()))
		return rows[slices.IndexFunc(rows, func(row stream.Row) bool { return row.Type.Name == "user_stack" })]
	}
	bare := firstStack(func(*tracedat.File) {})
	assert.Nil(t, bare.Stream.Symbols)
	address := bare.AppendStack(nil)[0].Address
	row := firstStack(func(file *tracedat.File) {
		mapping := func(tgid model.PID, since model.Time, end uint64, path string) tracedat.Mapping {
			return tracedat.Mapping{TGID: tgid, Since: since, Start: address - 0x10, End: end, Offset: 0x2000, BuildID: "abcd", Path: []byte(path)}
		}
		file.Processes = map[model.PID]model.PID{bare.PID: 9999}
		file.Mappings = []tracedat.Mapping{
			mapping(9999, bare.Time+1, address+1, "/later"), mapping(9999, 2, address+1, "/right"), mapping(9999, 1, address+1, "/replaced"),
			mapping(9999, 3, address, "/below"), mapping(9998, 3, address+1, "/stranger"),
		}
	})
	assert.Equal(t, model.Frame{Address: address, Module: "/right", Offset: 0x2010, BuildID: "abcd"}, row.AppendStack(nil)[0])
	assert.Equal(t, "/later", row.Stream.Symbols.Locate(row.PID, row.Time+1, address).Module)
	_, hasFormat := tracedat.FormatOf(row.Type)
	assert.True(t, hasFormat, "a cut needs it")
}
