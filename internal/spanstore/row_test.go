package spanstore

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

func randomRow(random *rand.Rand) (*Row, []Record) {
	row, t := &Row{}, model.Time(random.Int64N(2e9)-1e9)
	records := make([]Record, []int{0, 1, 32, 33, 512, 513, 9000}[random.IntN(7)])
	length := func() model.Time { return model.Time(random.Int64N(1 << random.IntN(20))) }
	for i := range records {
		r := &records[i]
		r.Start = t + length()*model.Time(random.IntN(2))
		r.End, r.Kind, r.Label = r.Start+length(), random.Uint32N(3), random.Uint32()>>random.IntN(33)
		r.Value, r.Faint, t = int64(random.Uint64())>>random.IntN(64), random.IntN(3) == 0, r.End
		row.Add(r)
	}
	row.Close()
	return row, records
}

func TestARowAnswersAsAPlainListDoes(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 1))
		row, records := randomRow(random)
		require.Equal(t, len(records), row.Len())
		require.True(t, slices.Equal(records, slices.Collect(row.Over(model.AllTime()))), "seed %d", seed)
		if len(records) == 0 {
			continue
		}
		a, b := records[random.IntN(len(records))].End, records[random.IntN(len(records))].Start
		span := model.Span{First: min(a, b), Last: max(a, b)}
		touching := slices.DeleteFunc(slices.Clone(records), func(r Record) bool { return r.End < span.First || r.Start > span.Last })
		require.True(t, slices.Equal(touching, slices.Collect(row.Over(span))), "seed %d", seed)

		// Whatever the grain, the pieces add up to the records, and each is within one.
		var pieces []Summary
		grain := model.Time(1) << random.IntN(32)
		row.Draw(model.AllTime(), grain, func(s *Summary) {
			require.Less(t, s.End-s.Start, grain)
			pieces = append(pieces, *s)
		}, func(r *Record) { pieces = append(pieces, r.Summary()) })
		got, want := pieces[0], records[0].Summary()
		for i := range pieces[1:] {
			require.LessOrEqual(t, got.End, pieces[i+1].Start)
			got.join(&pieces[i+1])
		}
		for i := range records[1:] {
			want.add(&records[i+1])
		}
		got.Low, got.High = 0, 0
		require.Equal(t, want, got, "seed %d", seed)
	}
}

func TestOneShortSpanOutranksAnyFaintOnes(t *testing.T) {
	var row Row
	for i := range model.Time(5000) {
		row.Add(&Record{Start: 1000 * i, End: 1000*i + 900, Faint: true})
		if i == 3210 {
			row.Add(&Record{Start: 1000*i + 950, End: 1000*i + 950, Kind: 7})
		}
	}
	row.Close()
	whole := row.Whole()
	assert.False(t, whole.Faint())
	assert.EqualValues(t, 7, whole.Kind)
}

func TestStepsKeepTheirLevels(t *testing.T) {
	var row Row
	levels := slices.Repeat([]float64{0, -3, 0.1, 1e300, math.MaxInt64, -2.5}, 20)
	for i, level := range levels {
		row.AddStep(model.Time(i), model.Time(i+1), level)
	}
	row.Close()
	var read []float64
	for r := range row.Over(model.AllTime()) {
		read = append(read, r.Level())
	}
	assert.Equal(t, levels, read)
	assert.Equal(t, [2]float64{-3, 1e300}, [2]float64{row.Whole().Low, row.Whole().High})
}
