package journal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/wire"
	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/loader/tracedat/writer"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

const pageSize = 4096

var pageLayout = ringbuf.Layout{LongSize: 8, DataOffset: 16}

func create(t testing.TB) *Writer {
	w, err := Create(filepath.Join(t.TempDir(), "journal"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = w.Close() })
	require.NoError(t, w.Begin(capture.Machine{LongSize: 8, PageSize: pageSize, CPUs: 3},
		[]capture.Buffer{{Clock: "mono", PageSize: pageSize, CPUs: []int{0, 2}}, {Name: "words", IsText: true}}))
	return w
}

func contents(t testing.TB, w *Writer) []byte {
	data, err := os.ReadFile(w.file.Name())
	require.NoError(t, err)
	return data
}

func TestALaneReadsAsItsWholePagesAndItsBlocksNeverChange(t *testing.T) {
	random, w := rand.New(rand.NewPCG(1, 2)), create(t)
	pages := w.Buffers()[0].CPUs[1].Pages
	var want []byte
	var blocks [][2]int64
	for range 30 {
		for range random.IntN(40) {
			count, cpu := max(1, random.IntN(200)-capture.MaxRun/pageSize*5), 2*min(random.IntN(5), 1)
			sent := make([]byte, min(count*pageSize, capture.MaxRun))
			for page := range slices.Chunk(sent, pageSize) {
				copy(page, bytes.Repeat([]byte{byte(random.Int()), 0}, random.IntN(pageSize/2+1)))
				// Only a page that comes alone can be all zeros.
				page[1] = byte(min(count-1, 1))
			}
			if require.NoError(t, w.Pages(0, cpu, sent)); cpu == 2 {
				want = append(want, sent...)
			}
		}
		require.Equal(t, len(blocks), pages.Blocks())
		require.NoError(t, w.Status(capture.Status{}))
		require.EqualValues(t, len(want), pages.Size())
		for block, end := 0, int64(0); block < pages.Blocks(); block++ {
			offset, size := pages.Block(block)
			if block == len(blocks) {
				blocks = append(blocks, [2]int64{end, size})
			}
			require.Equal(t, blocks[block], [2]int64{offset, size})
			require.True(t, size > 0 && size <= int64(pageSize*tracedat.BlockPages(pageSize)))
			end += size
		}
		for range 10 {
			offset, got := random.IntN(len(want)+1), bytes.Repeat([]byte{0xee}, random.IntN(9*pageSize))
			n, err := pages.ReadAt(got, int64(offset))
			require.True(t, bytes.Equal(want[offset:min(len(want), offset+len(got))], got[:n]))
			require.Equal(t, n < len(got), errors.Is(err, io.EOF))
		}
	}
}

// quiet records rounds of a few events each, with losses and steps back in time
// among them. It returns the rows, and how many there are at each of the file's sizes.
func quiet(t testing.TB, w *Writer, rounds int) (want []string, rowsAt map[int64]int) {
	random, builder, now := rand.New(rand.NewPCG(3, 4)), ringbuf.NewBuilder(pageLayout, pageSize), uint64(1e12)
	rowsAt = map[int64]int{}
	for round := range rounds {
		if round%97 == 5 {
			builder.MarkLost(7)
			want = append(want, "lost 7")
		}
		for range 1 + random.IntN(3) {
			if now += random.Uint64N(3e8); random.IntN(100) == 0 {
				now -= 4e8
			}
			payload := binary.LittleEndian.AppendUint64(nil, random.Uint64())
			require.True(t, builder.Add(now, payload))
			want = append(want, fmt.Sprintf("%d %x", now, payload))
		}
		require.NoError(t, w.Pages(0, 2, builder.Flush(nil)))
		rowsAt[w.encoder.Offset()] = len(want)
		require.NoError(t, w.Status(capture.Status{}))
	}
	builder.MarkLost(9) // A page of nothing but a loss.
	require.NoError(t, w.Pages(0, 2, builder.Flush(nil)))
	rowsAt[w.encoder.Offset()] = len(want) + 1
	require.NoError(t, w.End(nil))
	return append(want, "lost 9"), rowsAt
}

func rows(t *testing.T, file *tracedat.File) []string {
	streams, err := file.Streams(t.Context())
	require.NoError(t, err)
	all := []string{}
	require.NoError(t, stream.NewView(streams, stream.Options{}).Visit(t.Context(), func(*stream.Stream, *model.EventType) stream.Visitor {
		return func(row *stream.Row) {
			if row.IsLoss() {
				all = append(all, fmt.Sprint("lost ", row.Field("count").Uint()))
			} else {
				all = append(all, fmt.Sprintf("%d %x", int64(row.Time), row.Payload))
			}
		}
	}, nil))
	return all
}

func save(t *testing.T, w *Writer) (saved *tracedat.File, data []byte) {
	out, err := os.Create(filepath.Join(t.TempDir(), "saved.dat"))
	require.NoError(t, err)
	require.NoError(t, errors.Join(w.Save(t.Context(), out), out.Close()))
	data, err = os.ReadFile(out.Name())
	require.NoError(t, err)
	saved, err = tracedat.Open(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	return saved, data
}

func TestSavingPacksAQuietSystemsPagesAndKeepsTheStats(t *testing.T) {
	w := create(t)
	require.NoError(t, w.Table(capture.CPUStats, []byte("CPU: 0\nentries: 1\nCPU: 2\nentries: 3\nBuffer: words\nCPU: 0\nentries: 4\n")))
	want, _ := quiet(t, w, 1000)
	saved, data := save(t, w)
	assert.Equal(t, want, rows(t, saved))

	var pages bytes.Buffer
	require.NoError(t, writer.BuffersOf(saved)[0].CPUs[0].WriteTo(&pages))
	assert.Less(t, pages.Len()/pageSize, 60)
	for _, option := range []string{"CPU: 2\nentries: 3\n", "\nBuffer: words\n\n", "CPU: 0\nentries: 4\n"} {
		assert.True(t, bytes.Contains(data, fmt.Appendf(nil, "\x02\x00%c\x00\x00\x00%s\x00", len(option)+1, option)), option)
	}
}

func TestSavingKeepsTheOrderOfFullAndSparsePages(t *testing.T) {
	w, builder := create(t), ringbuf.NewBuilder(pageLayout, pageSize)
	var want []string
	for _, events := range []int{300, 300, 2, 1, 300, 3, 300} {
		for range events {
			now := uint64(1e9 + len(want))
			payload := binary.LittleEndian.AppendUint64(nil, now)
			require.True(t, builder.Add(now, payload))
			want = append(want, fmt.Sprintf("%d %x", now, payload))
		}
		require.NoError(t, w.Pages(0, 2, builder.Flush(nil)))
	}
	require.NoError(t, w.End(nil))
	saved, _ := save(t, w)
	assert.Equal(t, want, rows(t, saved))
}

func TestAJournalCutAnywhereOpensUpToItsLastWholeFrame(t *testing.T) {
	w := create(t)
	begun := w.Size()
	want, rowsAt := quiet(t, w, 6)
	data, count := contents(t, w), 0
	for size := range int64(len(data)) {
		f, err := Open(t.Context(), bytes.NewReader(data), size)
		if size < begun {
			require.ErrorContains(t, err, "holds no recording")
			continue
		}
		require.NoError(t, err)
		count = max(count, rowsAt[size])
		require.Equal(t, want[:count], rows(t, f.Dat()))
		require.Equal(t, 1, len(f.Damage())+len(f.Notes()))
	}
	// A crash leaves zeros where the file had not reached the disk.
	data = append(data[:len(data)-5], make([]byte, 100)...)
	f, err := Open(t.Context(), bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	assert.Equal(t, want, rows(t, f.Dat()))
	assert.ErrorContains(t, errors.Join(f.Damage()...), "read only up to byte")
}

func TestPagesThatTheDiskRefusedAreNeverShown(t *testing.T) {
	w := create(t)
	require.NoError(t, errors.Join(w.Pages(0, 0, []byte("page")), w.Close()))
	assert.ErrorContains(t, w.Status(capture.Status{}), "cannot write "+w.file.Name())
	assert.ErrorContains(t, w.End(nil), "cannot write")
	assert.Zero(t, w.Buffers()[0].CPUs[0].Pages.Blocks())
}

// nowhere is a file that keeps nothing.
type nowhere struct{}

func (nowhere) WriteAt(data []byte, _ int64) (int, error) { return len(data), nil }

func FuzzOpen(f *testing.F) {
	w := create(f)
	require.NoError(f, errors.Join(w.Text(1, []byte("a-1 [000] 1.0: b: c\n")), w.Table(capture.Cmdlines, []byte("1 a\n"))))
	quiet(f, w, 7)
	f.Add(contents(f, w))
	packed, err := os.ReadFile("../../testdata/journal/v1.journal.zst")
	require.NoError(f, err)
	recorded, err := zstd.DecodeTo(nil, packed)
	require.NoError(f, err)
	f.Add(recorded)
	f.Fuzz(func(t *testing.T, data []byte) {
		opened, err := Open(t.Context(), bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return
		}
		streams, err := opened.Streams(t.Context())
		require.NoError(t, err)
		view := stream.NewView(streams, stream.Options{})
		require.NoError(t, view.Index(t.Context()))
		// A live capture reads and saves the same frames in another way.
		decoder := wire.NewDecoder(bytes.NewReader(data))
		x := newIndex(bytes.NewReader(data), decoder.Offset)
		_ = decoder.Replay(x)
		x.show()
		_ = x.Save(t.Context(), nowhere{})
	})
}
