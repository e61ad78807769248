package loader_test

import (
	"context"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/stream"
)

const damagedName = "damaged.dat"

// smallRecordings covers both versions, each compression, and a latency buffer.
var smallRecordings = []string{"idle-gaps", "user-stacks", "instances-v7-zlib", "hwlat", "latency-graph"}

// readDamaged reads all that it can, and requires every fault to name the file.
func readDamaged(t *testing.T, data []byte) (entries []entry, faults []error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	if trace, err := loader.OpenBytes(ctx, damagedName, data); err != nil {
		faults = []error{err}
	} else {
		view := stream.NewView(trace.Streams(), stream.Options{})
		require.NoError(t, view.Index(ctx))
		entries = entriesOf(view)
		faults = append(trace.Damage(), view.Damage()...)
	}
	require.NoError(t, ctx.Err())
	for _, fault := range faults {
		require.ErrorContains(t, fault, damagedName)
	}
	return entries, faults
}

// This test is not parallel, since it measures what the whole process allocates.
func TestCorruptionCostsLittleMemory(t *testing.T) {
	const mostBytes = 64 << 20
	for _, name := range smallRecordings {
		t.Run(name, func(t *testing.T) {
			original, random := readRecording(t, name), rand.New(rand.NewPCG(3, 4))
			for _, data := range corruptions(original, random) {
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				readDamaged(t, data)
				runtime.ReadMemStats(&after)
				assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(mostBytes))
			}
		})
	}
}

// corruptions changes a few bytes at random, and then the size that each
// compressed part claims to unpack to, which chance would seldom hit.
func corruptions(original []byte, random *rand.Rand) (all [][]byte) {
	const ends = 400 // The headers and the options lie at the two ends.
	for range 15 {
		data := slices.Clone(original)
		at := []int{random.IntN(len(data)), random.IntN(ends), len(data) - 1 - random.IntN(ends)}[random.IntN(3)]
		for i := range min(1+random.IntN(4), len(data)-at) {
			data[at+i] = []byte{0, 0x0f, 0xff, byte(random.Uint32())}[random.IntN(4)]
		}
		all = append(all, data)
	}
	for at := 1; at+4 < len(original) && len(all) < 25; at++ {
		if start := string(original[at-1 : at+4]); start == "\x00\x28\xb5\x2f\xfd" || start[:3] == "\x00\x78\xda" {
			data := slices.Clone(original)
			data[at-1] = 0x0f
			all = append(all, data)
		}
	}
	return all
}

func FuzzOpenAndIndex(f *testing.F) {
	for _, name := range smallRecordings {
		f.Add(readRecording(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) { readDamaged(t, data) })
}
