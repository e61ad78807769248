package tracedat_test

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/stream"
)

// readAll decodes every block, and returns every fault.
func readAll(ctx context.Context, data []byte) error {
	file, err := tracedat.Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	return decodeAll(ctx, file)
}

func decodeAll(ctx context.Context, file *tracedat.File) error {
	streams, err := file.Streams(ctx)
	faults := []error{err}
	for _, s := range streams {
		for _, cpu := range s.CPUs {
			for block := range cpu.Source.Blocks() {
				faults = append(faults, cpu.Source.Decode(block, &stream.Block{}))
			}
		}
	}
	return errors.Join(append(faults, file.Damage()...)...)
}

func chunkOf(data []byte) []byte {
	compressed := zstd.EncodeTo(nil, data)
	return fields(uint32(len(compressed)), uint32(len(data)), compressed)
}

// compressedFile has one compressed section at compressedAt, and then some options.
func compressedFile(id uint16, contents []byte, options ...[]byte) []byte {
	return fields(fileStart("7"), "zstd\x00\x00", int64(compressedAt+16+len(contents)), id, uint16(1), uint32(0), int64(len(contents)), contents,
		sectionOf(doneID, slices.Concat(options...), optionOf(doneID, int64(0))))
}

const compressedAt = 32

func compressedPages(chunk []byte) []byte {
	return compressedFile(bufferID, fields(uint32(1), chunk),
		optionOf(bufferID, int64(compressedAt), "\x00\x00", uint32(syntheticPageSize), uint32(1), uint32(0), int64(compressedAt+16), int64(len(chunk))))
}

func TestWhatIsOverALimitIsNamed(t *testing.T) {
	const textID = 22
	page := synthetic{times: [][]uint64{make([]uint64, 300)}}.pages()
	emptyBuffer := optionOf(bufferID, int64(0), "a\x00\x00", uint32(syntheticPageSize), uint32(0))
	wideBuffer := optionOf(bufferID, int64(0), "a\x00\x00", uint32(syntheticPageSize), uint32(70_000), bytes.Repeat(fields(uint32(0), int64(1), int64(1)), 70_000))
	for _, c := range []struct {
		limit string
		file  []byte
	}{
		{"65536 CPUs", fields(synthetic{}.version6()[:len(fileStart("6"))+65], uint32(1<<30), "flyrecord\x00")},
		{"4096 buffers", compressedFile(99, []byte{0}, bytes.Repeat(emptyBuffer, 5000))},
		{"4096 buffers", synthetic{options: [][]byte{bytes.Repeat(optionOf(bufferID, int64(0), "a\x00"), 5000)}}.version6()},
		{"65536 with data", compressedFile(99, []byte{0}, wideBuffer)},
		{"200 to 1", compressedFile(cmdlinesID, chunkOf(make([]byte, 5<<20)))},
		{"134217728 bytes", compressedFile(cmdlinesID, fields(uint32(4), uint32(1<<31), "abcd"))},
		{"200 to 1", compressedFile(textID, fields(uint32(8), bytes.Repeat(chunkOf(fields(noise(1024), strings.Repeat("\n", 1<<20-1024))), 8)), optionOf(textID, int64(compressedAt), "\x00\x00"))},
		{"4096 to 1", compressedPages(chunkOf(make([]byte, 1<<20)))},
		{"1048576 bytes", compressedPages(fields(uint32(100), uint32(1<<31), make([]byte, 100)))},
		{"65536 tiny events", compressedPages(chunkOf(fields(bytes.Repeat(page, 250), noise(1024), make([]byte, 3072))))},
	} {
		assert.ErrorContains(t, readAll(t.Context(), c.file), "over the limit of "+c.limit)
	}
}

// noise returns bytes that do not compress.
func noise(size int) (data []byte) {
	for state := uint32(1); len(data) < size; {
		state = state*1664525 + 1013904223
		data = append(data, byte(state>>24))
	}
	return data
}

func TestCPUsThatShareTheirPagesAreReadOnce(t *testing.T) {
	data := synthetic{times: [][]uint64{{1000}, {2000}}}.version6()
	table := bytes.Index(data, []byte("flyrecord")) + 10
	copy(data[table+16:], data[table:table+16])
	top := openSynthetic(t, data[:len(data)-syntheticPageSize])
	assert.Len(t, slices.Concat(top.times...), 1)
	require.Len(t, top.damage, 1)
	assert.ErrorContains(t, top.damage[0], "CPU 1: the data cannot lie at byte")
}
