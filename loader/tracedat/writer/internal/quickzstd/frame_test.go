package quickzstd_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/tracedat/writer/internal/quickzstd"
)

const chunkSize = 10 * 4096

func roundTrip(t *testing.T, data []byte) (size int) {
	frame := quickzstd.Append([]byte("kept"), data)
	require.Equal(t, "kept", string(frame[:4]))
	back, err := zstd.DecodeTo(nil, frame[4:])
	require.NoError(t, err)
	require.True(t, bytes.Equal(data, back), "%d bytes came back as others", len(data))
	return len(frame) - 4
}

func realPages(t testing.TB) []byte {
	packed, err := os.ReadFile("../../../../../testdata/sched-v7.dat.zst")
	require.NoError(t, err)
	pages, err := zstd.DecodeTo(nil, packed)
	require.NoError(t, err)
	return pages
}

func TestARecordingComesBackAndIsSmaller(t *testing.T) {
	pages, size := realPages(t), 0
	for chunk := range slices.Chunk(pages, chunkSize) {
		size += roundTrip(t, chunk)
	}
	assert.Less(t, size, len(pages)/3)
	roundTrip(t, pages)
}

func TestLiteralsAndMatchesOfEveryLengthComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	length := func(bits int) int { return random.IntN(1 << random.IntN(bits+1)) }
	for range 300 {
		var data []byte
		bits, distance := 2+random.IntN(16), 1
		for size := length(18); len(data) < size; {
			for range length(bits) {
				data = append(data, byte(random.Uint32()))
			}
			if random.IntN(2) == 0 {
				distance = 1 + length(16)
			}
			for n := length(bits); n > 0 && distance <= len(data); n-- {
				data = append(data, data[len(data)-distance])
			}
		}
		assert.LessOrEqual(t, roundTrip(t, data), len(data)+9+3*(1+len(data)/65535))
	}
	for _, around := range []int{20, 1 << 16, 1 << 17} {
		for size := around - 20; size < around+20; size++ {
			roundTrip(t, make([]byte, size))
		}
	}
}

func FuzzAppend(f *testing.F) {
	f.Add(bytes.Repeat([]byte("one record, and the next one"), 9))
	f.Fuzz(func(t *testing.T, data []byte) { roundTrip(t, data) })
}
