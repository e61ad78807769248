package stream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(text []byte) (int, error) { return f(text) }

// A synctest bubble fails if a goroutine is left blocked in it.
func TestWriteStopsEarlyAndLeavesNoGoroutine(t *testing.T) {
	for _, want := range []error{io.ErrClosedPipe, context.Canceled} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			source, writes := steadySource(1000, 5, 10), 0
			err := viewOf(source).Write(ctx, writerFunc(func(text []byte) (int, error) {
				if writes++; errors.Is(want, context.Canceled) {
					cancel()
					return len(text), nil
				}
				return 0, want
			}), appendLine, nil)
			require.ErrorIs(t, err, want)
			assert.Equal(t, 1, writes)
			assert.LessOrEqual(t, source.decodes.Load(), int64(3*roundBlocks))
		})
	}
}

func TestPassesReportADoneContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	v := viewOf(steadySource(3, 3, 1))
	require.ErrorIs(t, v.Index(ctx), context.Canceled)
	require.ErrorIs(t, v.Write(ctx, io.Discard, appendLine, nil), context.Canceled)
	_, err := v.Count(ctx, nil)
	require.ErrorIs(t, err, context.Canceled)
	_, err = v.Breakdown(ctx, model.AllTime(), nil)
	require.ErrorIs(t, err, context.Canceled)
}

func TestAFailingSourceKeepsItsEvents(t *testing.T) {
	source := steadySource(3*maxDamage, 2, 10)
	source.onDecode = func(block int) error { return fmt.Errorf("block %d: %w", block, io.ErrUnexpectedEOF) }
	v := viewOf(source)
	assert.Len(t, written(t, v.Follow(1)), 6*maxDamage)
	assert.EqualValues(t, 6*maxDamage, indexed(t, v).RowCount())
	require.Len(t, v.Damage(), maxDamage+1)
	require.ErrorIs(t, v.Damage()[0], io.ErrUnexpectedEOF)
	require.ErrorContains(t, v.Damage()[0], "test.dat: stream top, CPU 0: block")
}

func TestASourceThatChangesIsDamage(t *testing.T) {
	eachWorld(t, 25, wildClock, func(t *testing.T, w *world) {
		indexed(t, w.view)
		for _, source := range w.sources {
			for i := range source.blocks {
				source.blocks[i] = nil
				if other := w.newSource(w.someTime(), 50, true).blocks; len(other) > 0 {
					source.blocks[i] = other[0]
				}
			}
		}
		for lane := range w.sources {
			for _, row := range w.view.Rows(w.Int64N(w.view.RowCount()+1), 20) {
				w.view.RowNumber(row)
			}
			w.view.Nearest(lane, w.someTime())
			pixelsOf(t, w.view, lane, w.someGrid())
		}
		indexed(t, w.view.Follow(1))
		written(t, w.view)
		if len(w.facts) > 0 {
			require.ErrorIs(t, errors.Join(w.view.Damage()...), errChanged)
		}
	})
}

func TestAbsurdLossCountsDoNotWrap(t *testing.T) {
	loss := record{kind: LossType, lost: math.MaxUint64}
	v := indexed(t, viewOf(&memorySource{blocks: [][]record{{loss, loss}, {loss}}}))
	assert.EqualValues(t, int64(math.MaxInt64), v.Totals().Lost)
}
