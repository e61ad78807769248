package perfdata

import (
	"bytes"
	"context"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/stream"
)

func TestHeadersDescribeTheRecording(t *testing.T) {
	for name, want := range map[string]struct{ clock, machine, format string }{
		"sched":      {"mono", "little-endian, 2 CPUs", "perf.data"},
		"zstd":       {"perf", "little-endian, 2 CPUs", "perf.data, zstd"},
		"s390x-pipe": {"perf", "big-endian, 2 CPUs", "perf.data, written to a pipe"},
	} {
		l := loadRecording(t, name)
		assert.Equal(t, want.clock, l.stream.Clock, name)
		assert.Subset(t, l.stream.Details, []stream.Detail{{Name: "machine", Value: want.machine}, {Name: "format", Value: want.format}}, name)
		assert.Empty(t, l.Notes(), name)
	}
}

func TestFeaturesOfA32BitBigEndianRecorder(t *testing.T) {
	data := readPacked(t, "s390x.data")
	want := loadBytes(t, bytes.Clone(data))
	copy(data[shortHeaderSize:], slices.Concat(data[shortHeaderSize+4:][:4], data[shortHeaderSize:][:4]))
	got := loadBytes(t, data)
	assert.Empty(t, got.allDamage())
	assert.Equal(t, want.stream.Details, got.stream.Details)
}

func TestEventNames(t *testing.T) {
	for want, a := range map[string]attr{
		"perf:cycles":              {},
		"perf:cycles:u":            {name: "cycles/period=1000/u"},
		"perf:cycles:pp":           {name: "cycles:pp"},
		"perf:cpu_core/cycles/":    {name: "cpu_core/cycles/"},
		"perf:type_4_config_0x1c2": {kind: 4, config: 0x1c2},
		"perf:tracepoint_17":       {kind: kindTracepoint, config: 17},
		"irq:softirq_entry":        {kind: kindTracepoint, name: "irq:softirq_entry/period=2/"},
	} {
		system, name := a.systemAndName()
		assert.Equal(t, want, system+":"+name)
	}
}

func TestLossesAreCountedOnce(t *testing.T) {
	l := loadBytes(t, clockFile(
		made(recordLost, 0, words(1, 30), trailer(5, 1, 0)),
		made(recordLostSamples, 0, words(4), trailer(6, 1, 0)),
		made(recordLostSamples, miscFiltered, words(500), trailer(0, 0, 0)),
		made(recordLostSamples, 0, words(41), trailer(0, 0, 0)),
	))
	assert.Equal(t, []string{"30", "4"}, fieldOf(l.rows, "count"))
	assert.Equal(t, []string{"7 events were lost at times that the file does not tell, besides any losses shown"}, l.Notes())
	assert.Empty(t, loadRecording(t, "lost").Notes())
}

func TestWhatIsNotShownIsSteppedOver(t *testing.T) {
	hidden := madeSample(2, 1, 0, modeUser, 2)
	l := loadBytes(t, clockFile(
		madeSample(1, 1, 0, modeUser, 1), made(recordAuxTrace, 0, words(uint64(len(hidden)), 0, 0, 0, 0)), hidden,
		made(lastRecordKind, 0, words(9)), madeSample(3, 1, 0, modeUser, 3),
	))
	assert.Equal(t, []string{"0x1", "0x3"}, fieldOf(l.rows, "ip"))
	assert.Empty(t, l.allDamage())
	require.Len(t, l.Notes(), 1)
	assert.Contains(t, l.Notes()[0], "hardware trace")
}

func TestSamplesWithNoTimesKeepTheirOrder(t *testing.T) {
	l := loadBytes(t, piped(madeAttr(kindHardware, 0, sampleIP, 0), made(recordSample, 0, words(9)), made(recordSample, 0, words(8))))
	assert.Equal(t, []string{"0x9", "0x8"}, fieldOf(l.rows, "ip"))
	require.Len(t, l.Notes(), 1)
	assert.Contains(t, l.Notes()[0], "without times")
}

// compressed packs records as perf does since Linux 6.16, in a stream that is cut anywhere and never ended.
func compressed(t *testing.T, plain []byte) (records []byte) {
	t.Helper()
	var packed bytes.Buffer
	w, err := zstd.NewWriter(&packed, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	require.NoError(t, err)
	_, err = w.Write(plain)
	require.NoError(t, err)
	require.NoError(t, w.Flush())
	for chunk := range slices.Chunk(packed.Bytes(), 1001) {
		records = append(records, made(recordCompressed2, 0, words(uint64(len(chunk))), padded(string(chunk)))...)
	}
	return records
}

func TestLargeCompressedRecordsUseATemporaryFile(t *testing.T) {
	const samples, stack = 300, 32 << 10
	var plain []byte
	for i := range uint64(samples) {
		plain = append(plain, made(recordSample, modeUser, words(i), trailer(i+1, 1, 0), make([]byte, stack))...)
	}
	data, folder := clockFile(compressed(t, plain)), t.TempDir()
	t.Setenv("TMPDIR", folder)
	f, err := openBytes(t, data)
	require.NoError(t, err)
	t.Run("open", func(t *testing.T) {
		l := load(t, f)
		require.Len(t, l.rows, samples)
		assert.EqualValues(t, samples-1, l.rows[samples-1].Field("ip").Uint())
		assert.Less(t, len(l.rows[0].Payload), stack)
		assert.Empty(t, l.allDamage())
	})
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Empty(t, left)

	t.Setenv("TMPDIR", filepath.Join(folder, "missing"))
	_, err = openBytes(t, data)
	assert.ErrorContains(t, err, "cannot write a temporary file")
}

func TestAFolderIsFoundByItsMainFile(t *testing.T) {
	threads := filepath.Join(testdata, "threads.data")
	folder, found := FolderOf(filepath.Join(threads, mainName))
	assert.True(t, found)
	assert.Equal(t, threads, folder)
	_, found = FolderOf(testdata)
	assert.False(t, found)

	alone, err := os.ReadFile(filepath.Join(threads, mainName))
	require.NoError(t, err)
	assert.ErrorContains(t, loadBytes(t, alone).Damage()[0], "data.0")
}

func TestOpenStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	data := readPacked(t, "task.data")
	_, err := Open(ctx, bytes.NewReader(data), int64(len(data)))
	assert.ErrorIs(t, err, context.Canceled)
}

// recordsOf returns where the header of a little-endian file says that its records lie.
func recordsOf(data []byte) (start, end int) {
	start = int(binary.LittleEndian.Uint64(data[40:]))
	return start, start + int(binary.LittleEndian.Uint64(data[48:]))
}
