package perfdata

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

// planned is a sample whose address is its position in the file.
type planned struct {
	time model.Time
	cpu  int
	ip   uint64
}

// drain plans the samples of rings that are emptied in rounds.
func drain(random *rand.Rand, rings, most, total int, cpuOf func(ring int) int, backward bool) (all []planned) {
	const round = 5000
	for start := 1; len(all) < total; start += round {
		for ring := range rings {
			batch := make([]planned, random.IntN(most+1))
			for i := range batch {
				batch[i] = planned{time: model.Time(start + random.IntN(round+1)), cpu: cpuOf(ring)}
			}
			if slices.SortFunc(batch, func(a, b planned) int { return cmp.Compare(a.time, b.time) }); backward {
				slices.Reverse(batch)
			}
			all = append(all, batch...)
		}
	}
	return all
}

func TestSamplesComeOutOnceAndInOrder(t *testing.T) {
	const total = 12_000
	own, none := func(ring int) int { return ring }, func(int) int { return noCPU }
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		name string
		plan []planned
	}{
		{"by CPU", drain(random, 3, 900, total, own, false)},
		{"CPUs in turn", drain(random, 40, 1, total, own, false)},
		{"no CPU", drain(random, 12, 700, total, none, false)},
		{"backward", drain(random, 2, 6000, total, own, true)},
		{"all at one time", make([]planned, total)},
	} {
		t.Run(c.name, func(t *testing.T) {
			var records [][]byte
			for i := range c.plan {
				c.plan[i].ip = uint64(i)
				records = append(records, madeSample(uint64(c.plan[i].time), 1, c.plan[i].cpu, modeUser, uint64(i)))
			}
			l := loadBytes(t, clockFile(records...))
			var got []planned
			for _, row := range l.rows {
				got = append(got, planned{row.Time, row.CPU, row.Field("ip").Uint()})
			}
			slices.SortStableFunc(c.plan, func(a, b planned) int { return cmp.Or(cmp.Compare(a.time, b.time), a.cpu-b.cpu) })
			assert.True(t, slices.Equal(c.plan, got))
			assert.Empty(t, l.allDamage())
			blocks := 0
			for _, cpu := range l.stream.CPUs {
				blocks += cpu.Source.Blocks()
			}
			assert.GreaterOrEqual(t, blocks, total/(2*blockWeight))
		})
	}
}

func TestCPUsThatTakeTurnsCostNeitherMemoryNorReading(t *testing.T) {
	const cpus, samples = 200, 120_000
	records := make([][]byte, samples)
	for i := range records {
		records[i] = madeSample(uint64(i/7+1), 1, i%cpus, modeUser, uint64(i))
	}
	data := clockFile(records...)
	l := loadBytes(t, data)
	require.Len(t, l.rows, samples)
	next := map[int]uint64{}
	for i := range l.rows {
		row := &l.rows[i]
		if row.Field("ip").Uint() != next[row.CPU]*cpus+uint64(row.CPU) {
			require.Fail(t, "out of order", "row %d", i)
		}
		next[row.CPU]++
	}
	pieces, read := 0, 0
	for _, lane := range l.lanes {
		pieces += len(lane.pieces)
		for _, p := range lane.pieces {
			read += int(p.size)
		}
	}
	assert.Less(t, pieces, freeLight+samples/32)
	assert.Less(t, read, len(data))
	assert.Empty(t, l.allDamage())
}

func TestTimesTooDisorderedToSortKeepTheirBlocksSmall(t *testing.T) {
	var l lane
	maker, record := pieceMaker{part: &part{}, copies: &part{}}, make([]byte, 8)
	for i := range int64(4 * maxOverlap * pieceWeight) {
		_, _ = maker.add(&l, model.Time(i%2*1e9+i), i*8, record, 1) // Only copying can fail.
	}
	require.False(t, l.cutBlocks())
	var listed []int32
	for _, b := range l.blocks {
		assert.Len(t, b.pieces, blockWeight/pieceWeight)
		listed = append(listed, b.pieces...)
	}
	assert.Len(t, slices.Compact(listed), len(l.pieces))
}

func TestAGroupsPeriodsAreRisesAcrossBlocksAndCPUs(t *testing.T) {
	const samples, leader, faults = 5000, 7, 8
	records := [][]byte{
		madeAttr(kindSoftware, 0, sampleIdentifier|usualSample|sampleRead, readGroup|readID, leader),
		madeAttr(kindSoftware, 2, sampleIdentifier|usualSample, readGroup|readID, faults),
	}
	random := rand.New(rand.NewPCG(3, 4))
	var want []planned
	var clock, faulted uint64
	for time := uint64(1); time <= samples; time++ {
		cpu, ran, more := int(time/5%2), 1+random.Uint64N(100), random.Uint64N(3)
		clock, faulted = clock+ran, faulted+more
		records = append(records, made(recordSample, modeUser, words(leader, 0), trailer(time, 1, cpu), words(2, clock, leader, faulted, faults)))
		if want = append(want, planned{model.Time(time), cpu, ran}); more > 0 {
			want = append(want, planned{model.Time(time), cpu, more})
		}
	}
	var got []planned
	for _, row := range loadBytes(t, piped(records...)).rows {
		got = append(got, planned{row.Time, row.CPU, row.Field("period").Uint()})
	}
	assert.True(t, slices.Equal(want, got))
}
