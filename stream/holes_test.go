package stream

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

// tornSource cannot read the records at some times.
type tornSource struct {
	*memorySource
	torn func(model.Time) bool
	// silent keeps it from telling where.
	silent bool
}

func (s *tornSource) Decode(block int, into *Block) (err error) {
	for _, r := range s.blocks[block] {
		if !s.torn(r.time) {
			into.Add(r.time, r.kind, r.pid, 0, 0)
		} else if err = fmt.Errorf("block %d is torn", block); !s.silent {
			into.AddHole()
		}
	}
	return err
}

// tornView has blocks of ten rows, a row a nanosecond up to 99, on an intact lane and a torn one.
func tornView(torn *tornSource) *View {
	torn.memorySource = steadySource(10, 10, 1)
	s := streamOf("top", steadySource(10, 10, 1), torn.memorySource)
	s.CPUs[1].Source = torn
	return NewView([]*Stream{s}, Options{})
}

func spansOf(holes []Hole) (spans []model.Span) {
	for _, hole := range holes {
		spans = append(spans, hole.Span)
	}
	return spans
}

func TestAHoleRunsBetweenTheEventsAroundIt(t *testing.T) {
	for first := range model.Time(100) {
		for _, length := range []model.Time{1, 7, 35, 100} {
			last := min(first+length, 100) - 1
			v := tornView(&tornSource{torn: model.Span{First: first, Last: last}.Contains})
			want := model.Span{First: max(first-1, 0), Last: min(last+1, 99)}
			for _, view := range []*View{indexed(t, v), indexed(t, v.Follow(1))} {
				holes := view.Shift(1000).Holes()
				require.Equal(t, []model.Span{want.Shift(1000)}, spansOf(holes), "%d to %d", first, last)
				assert.Equal(t, Hole{v.Lanes()[1], holes[0].Span, last == 99, false, holes[0].Cause}, holes[0])
				require.EqualError(t, holes[0].Cause, fmt.Sprintf("block %d is torn", first/10))
			}
			assert.Empty(t, v.Select(model.Selection{CPUs: []int{0}}).Holes())
		}
	}
}

func TestEachHoleOfABlockIsPlaced(t *testing.T) {
	v := indexed(t, tornView(&tornSource{torn: func(t model.Time) bool { return slices.Contains([]model.Time{22, 26, 29, 50}, t) }}))
	assert.Equal(t, []model.Span{{First: 21, Last: 23}, {First: 25, Last: 27}, {First: 28, Last: 30}, {First: 49, Last: 51}}, spansOf(v.Holes()))
	require.EqualError(t, v.Holes()[1].Cause, "one of 3 faults close together, among them: block 2 is torn")
}

func TestAFaultWithNoPlaceCoversItsBlock(t *testing.T) {
	holes := indexed(t, tornView(&tornSource{torn: func(t model.Time) bool { return t == 44 }, silent: true})).Holes()
	require.Equal(t, []model.Span{{First: 40, Last: 49}}, spansOf(holes))
	assert.True(t, holes[0].Vague)
}

func TestABlockThatFailsLaterKeepsItsPlace(t *testing.T) {
	source := steadySource(10, 10, 1)
	v := indexed(t, viewOf(source))
	assert.Empty(t, v.Holes())
	source.blocks[7], source.onDecode = nil, func(int) error { return errors.New("gone") }
	v.Nearest(0, 75)
	assert.Contains(t, spansOf(v.Holes()), model.Span{First: 70, Last: 79})
}
