package ringbuf_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/ringbuf"
)

// FuzzPage checks that records lie in order within their page, and that the start
// of a page gives the first of them.
func FuzzPage(f *testing.F) {
	recorded, err := os.ReadFile("../../testdata/lost-live.dat")
	require.NoError(f, err)
	const pageSize = 4096
	for end := len(recorded); end > len(recorded)-4*pageSize; end -= pageSize {
		f.Add(recorded[end-pageSize:end], uint16(1000), false)
	}
	builder := ringbuf.NewBuilder(big32, 256)
	builder.MarkLost(7)
	for _, time := range []uint64{1 << 60, 1<<60 + 1<<30, 1<<60 + 5} {
		builder.Add(time, []byte("12345678"))
	}
	f.Add(builder.Flush(nil), uint16(40), true)

	f.Fuzz(func(t *testing.T, data []byte, cut uint16, bigEndian bool) {
		layout := little64
		if bigEndian {
			layout = big32
		}
		var whole, start ringbuf.Page
		_ = layout.Decode(data, &whole)
		end := uint32(layout.DataOffset)
		for _, record := range whole.Records {
			require.True(t, record.Offset > end && int(record.Offset+record.Size) <= len(data))
			end = record.Offset + record.Size
		}
		kept := min(int(cut), len(data))
		_ = layout.DecodeStart(data[:kept], len(data), &start)
		var want []ringbuf.Record
		for _, record := range whole.Records {
			if int(record.Offset+record.Size) <= kept {
				want = append(want, record)
			}
		}
		require.Equal(t, want, start.Records)
	})
}
