package writer_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/loader/tracedat/writer"
	"github.com/tracefin/tracefin/stream"
)

func writerSample(name string) string {
	return filepath.Join("..", "..", "..", "testdata", name+".dat")
}

func openForCopy(t *testing.T, path string) *tracedat.File {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	file, err := tracedat.Open(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	return file
}

func writeToFile(t *testing.T, machine *tracedat.Metadata, buffers []writer.Buffer, compression writer.Compression) string {
	t.Helper()
	out, err := os.Create(filepath.Join(t.TempDir(), "written.dat"))
	require.NoError(t, err)
	require.NoError(t, writer.Write(t.Context(), out, machine, buffers, compression))
	require.NoError(t, out.Close())
	return out.Name()
}

func everyRow(t *testing.T, file *tracedat.File) string {
	t.Helper()
	streams, err := file.Streams(t.Context())
	require.NoError(t, err)
	view := stream.NewView(streams, stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	var text bytes.Buffer
	require.NoError(t, view.Write(t.Context(), &text, func(dst []byte, row *stream.Row) []byte {
		return fmt.Appendln(dst, row.Stream.Name, row.CPU, int64(row.Time), row.PID, row.Comm, row.Type.Name, row.Text())
	}, nil))
	require.Empty(t, slices.Concat(file.Damage(), view.Damage()))
	return text.String()
}

func eachCopy(t *testing.T, check func(t *testing.T, original, written string)) {
	for _, name := range []string{
		"instances-v7-zstd", "instances-only-v7-zstd", "instances-v7-zlib", "arch-s390x", "arch-armv7l", "arch-ppc64le",
		"subbuf-16k-v7-zstd", "lost-overwritten", "idle-gaps", "printk", "clock-mono", "empty",
	} {
		for label, compression := range map[string]writer.Compression{"zstd": writer.Zstd, "uncompressed": writer.Uncompressed} {
			t.Run(name+"/"+label, func(t *testing.T) {
				t.Parallel()
				file := openForCopy(t, writerSample(name))
				check(t, writerSample(name), writeToFile(t, &file.Metadata, writer.BuffersOf(file), compression))
			})
		}
	}
}

func TestWrittenFileReadsAsItsOriginal(t *testing.T) {
	eachCopy(t, func(t *testing.T, original, written string) {
		want, got := openForCopy(t, original), openForCopy(t, written)
		assert.Equal(t, everyRow(t, want), everyRow(t, got))
		want.Kallsyms, want.Printk, got.Kallsyms, got.Printk = nil, nil, nil, nil
		assert.Equal(t, want.Metadata, got.Metadata)
	})
}

func TestTraceCmdReadsWrittenFileAsItsOriginal(t *testing.T) {
	if _, err := exec.LookPath("trace-cmd"); err != nil {
		t.Skip("trace-cmd is not installed")
	}
	eachCopy(t, func(t *testing.T, original, written string) {
		report := func(path string) ([]byte, error) {
			return exec.CommandContext(t.Context(), "trace-cmd", "report", "-t", "-i", path).Output()
		}
		want, err := report(original)
		if err != nil {
			t.Skip("this trace-cmd cannot read the original")
		}
		got, err := report(written)
		require.NoError(t, err)
		assert.Equal(t, string(want), string(got))
	})
}

func writesPieces(data []byte, size int) func(io.Writer) error {
	return func(w io.Writer) error {
		for piece := range slices.Chunk(data, size) {
			if _, err := w.Write(piece); err != nil {
				return err
			}
		}
		return nil
	}
}

func TestWriteKeepsPagesInOrderWhateverThePieces(t *testing.T) {
	const pageSize = 64
	for _, count := range []int{1, tracedat.ChunkPages, 5003} {
		var pages []byte
		for i := range count {
			pages = fmt.Appendf(pages, "%*d", pageSize, i)
		}
		for _, piece := range []int{7, len(pages)} {
			path := writeToFile(t, &tracedat.Metadata{LongSize: 8, PageSize: pageSize}, []writer.Buffer{{
				Name: "only", Clock: "boot",
				CPUs: []writer.CPUPages{{Number: 9, WriteTo: writesPieces(pages, piece)}, {Number: 2, WriteTo: writesPieces(nil, 1)}},
			}}, writer.Zstd)
			file := openForCopy(t, path)
			buffers := writer.BuffersOf(file)
			require.Len(t, buffers, 2, "an empty top buffer is added")
			require.Len(t, buffers[1].CPUs, 1, "a CPU with no pages is left out")
			assert.Equal(t, "boot", buffers[1].Clock)
			assert.Equal(t, 9, buffers[1].CPUs[0].Number)
			assert.Equal(t, 10, file.CPUs)
			var read bytes.Buffer
			require.NoError(t, buffers[1].CPUs[0].WriteTo(&read))
			assert.Equal(t, pages, read.Bytes())
		}
	}
}

// smallDisk discards what is written, and fails beyond its size.
type smallDisk int64

func (d smallDisk) WriteAt(data []byte, offset int64) (int, error) {
	if offset+int64(len(data)) > int64(d) {
		return 0, errors.New("the disk is full")
	}
	return len(data), nil
}

func TestWriteReportsWhatGoesWrong(t *testing.T) {
	machine := &tracedat.Metadata{LongSize: 8, PageSize: 4096}
	cpu := writer.CPUPages{WriteTo: writesPieces(make([]byte, 4096), 4096)}
	top := func(cpus ...writer.CPUPages) []writer.Buffer { return []writer.Buffer{{CPUs: cpus}} }
	for _, compression := range []writer.Compression{writer.Zstd, writer.Uncompressed} {
		for message, buffers := range map[string][]writer.Buffer{
			"not whole pages":       top(writer.CPUPages{WriteTo: writesPieces(make([]byte, 100), 100)}),
			"CPU 3: unexpected EOF": top(writer.CPUPages{Number: 3, WriteTo: func(io.Writer) error { return io.ErrUnexpectedEOF }}),
			"listed twice":          top(cpu, cpu),
			"is taken":              {{Name: "a"}, {Name: "a"}},
			"page sizes":            {{PageSize: 1}},
		} {
			require.ErrorContains(t, writer.Write(t.Context(), smallDisk(1<<20), machine, buffers, compression), message)
		}
		require.ErrorContains(t, writer.Write(t.Context(), smallDisk(4100), machine, top(cpu), compression), "the disk is full")

		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		require.ErrorIs(t, writer.Write(cancelled, smallDisk(1<<20), machine, top(cpu), compression), context.Canceled)
	}
}
