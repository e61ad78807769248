package perfdata

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

func TestALimitIsNamed(t *testing.T) {
	bomb := compressed(t, bytes.Repeat(made(lastRecordKind, 0, make([]byte, 60_000)), 400))
	hugeWindow := made(recordCompressed, 0, []byte{0x28, 0xb5, 0x2f, 0xfd, 0, 20 << 3, 0, 0})
	for limit, records := range map[string][]byte{
		"unpack to over the limit of 2048 times their size": bomb,
		"zstd window is over the limit of 128 MiB":          hugeWindow,
		"its CPU, 8192, is beyond the limit of 8192 CPUs":   madeSample(1, 1, maxCPUs, modeUser, 1),
		"over the limit of 60000 events":                    bytes.Repeat(madeAttr(kindSoftware, 0, usualSample, 0), maxAttrs),
	} {
		f, err := openBytes(t, clockFile(records))
		require.NoError(t, err)
		assert.ErrorContains(t, errors.Join(f.Damage()...), limit)
		assert.Less(t, f.unpacked.Size(), int64(400*60_000))
		require.NoError(t, f.Close())
	}
}

func TestGroupsBeyondTheLimitEndTheReading(t *testing.T) {
	data := piped(madeAttr(kindSoftware, 0, usualSample|sampleRead, readGroup|readID, 7),
		bytes.Repeat(made(recordSample, modeUser, words(0), trailer(1, 1, 0), words(1, 5, 7)), 3))
	f := &File{lanes: map[int]*lane{}}
	s := scanner{File: f, readings: map[counter]reading{}, pieces: newPieceMaker(nil), baselines: maxBaselines}
	require.NoError(t, s.scan(t.Context(), &part{data: bytes.NewReader(data), start: pipeHeaderSize, end: int64(len(data))}))
	require.NoError(t, s.finish())
	l := load(t, f)
	assert.Len(t, l.rows, 1)
	assert.ErrorContains(t, errors.Join(l.allDamage()...), "from byte 160 on are left out: its groups are over the limit")
}

func TestALongPathIsClipped(t *testing.T) {
	path := strings.Repeat("x", 60_000)
	l := loadBytes(t, clockFile(madeMapping(1, 1, modeUser, 16, 16, 0, path), madeSample(2, 1, 0, modeUser, 17)))
	assert.Equal(t, []string{path[:maxNameBytes] + "+0x1"}, fieldOf(l.rows, "location"))
}

func TestTheEndOfAHugeStackIsBareAddresses(t *testing.T) {
	const frames = 8000
	l := loadBytes(t, piped(madeAttr(kindSoftware, 0, usualSample|sampleCallchain, 0),
		madeMapping(1, 1, modeUser, 16, 16, 0, strings.Repeat("x", maxNameBytes)),
		made(recordSample, modeUser, words(17), trailer(2, 1, 0), words(frames), bytes.Repeat(words(17), frames))))
	stack := fieldOf(l.rows, "stack")[0]
	assert.Equal(t, 32, strings.Count(stack, "x+0x1\n"))
	assert.Equal(t, frames-32, strings.Count(stack, "\n0x11"))
}

func TestFindingAMappingTakesFewSteps(t *testing.T) {
	const mappings, page = 5000, 4096
	random := rand.New(rand.NewPCG(5, 6))
	for name, place := range map[string]func(i uint64) (start, pages uint64){
		"one address":      func(uint64) (uint64, uint64) { return 0, 1 },
		"growing up":       func(i uint64) (uint64, uint64) { return 0, i + 1 },
		"growing down":     func(i uint64) (uint64, uint64) { return mappings - i, i + 1 },
		"within one large": func(i uint64) (uint64, uint64) { return 2 * i, map[bool]uint64{true: 3 * mappings, false: 1}[i == 0] },
		"an arena reused":  func(uint64) (uint64, uint64) { return random.Uint64N(300), 1 + random.Uint64N(16) },
	} {
		var space addressSpace
		for i := range uint64(mappings) {
			start, pages := place(i)
			space.add(mapping{start: start * page, end: (start + pages) * page, time: model.Time(i)})
		}
		byTime := slices.Clone(space)
		space.seal()
		for range 200 {
			s, time := search{address: byTime[random.IntN(mappings)].start + random.Uint64N(2*page)}, random.IntN(mappings)
			want := time
			for want >= 0 && (s.address < byTime[want].start || s.address >= byTime[want].end) {
				want--
			}
			got := -1
			if m := s.in(space, model.Time(time)); m != nil {
				got = int(m.time)
			}
			require.Equal(t, want, got, name)
			require.Less(t, s.steps, maxSteps/4, name)
		}
	}
}
