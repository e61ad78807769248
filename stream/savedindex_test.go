package stream

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

// reopened returns a new view of the world's sources, which has learned nothing.
func (w *world) reopened() *View {
	v := NewView(nil, Options{})
	for _, p := range w.view.parts {
		s := *p.stream
		s.Tasks = NewTasks(nil)
		v = v.Merge(v.With([]*Stream{&s}).Only(&s).Shift(p.offset))
	}
	return v
}

// saved gives the world names, processes and damage, and saves its index.
func (w *world) saved(t *testing.T) []byte {
	t.Helper()
	for _, source := range w.sources {
		for _, records := range source.blocks {
			for i := range records {
				records[i].name = pick(w.Rand, "", "", "", "sh", "sh", "cc")
			}
		}
		source.onDecode = func(block int) error { return map[int]error{3: errors.New("torn")}[block] }
	}
	w.view.Streams()[0].Tasks.SetProcess(2, 1, 0)
	var out bytes.Buffer
	require.NoError(t, indexed(t, w.view).SaveIndex(&out))
	return out.Bytes()
}

// answers asks an indexed view about everything.
func answers(t *testing.T, v *View, grid *Grid) (all []string) {
	t.Helper()
	all = append(all, fmt.Sprint(v.Progress(), v.Totals(), v.Extent(), v.Damage(), v.Streams()[0].Tasks.Process(2, 0)))
	for _, s := range v.Streams() {
		for _, count := range v.TypeCounts(s) {
			all = append(all, fmt.Sprint(count.Type.Name, count.Events))
		}
	}
	for _, g := range v.Gaps() {
		all = append(all, fmt.Sprint(g.Gap, g.Cause, g.Vague, g.Listed))
	}
	for lane := range v.Lanes() {
		all = append(all, fmt.Sprint(pixelsOf(t, v, lane, grid)))
	}
	for _, view := range []*View{v, indexed(t, v.Follow(2))} {
		for _, row := range view.Rows(0, math.MaxInt16) {
			all = append(all, row.Comm+string(appendLine(nil, &row)))
		}
	}
	return all
}

func TestARestoredViewAnswersAsTheSavedOne(t *testing.T) {
	for _, faults := range []clockFaults{steadyClock, wildClock} {
		eachWorld(t, 20, faults, func(t *testing.T, w *world) {
			saved, again := bytes.NewBuffer(append(w.saved(t), "more"...)), w.reopened()
			for _, source := range w.sources {
				source.decodes.Store(0)
			}
			require.NoError(t, again.RestoreIndex(saved))
			assert.Equal(t, "more", saved.String())
			indexed(t, again)
			for _, source := range w.sources {
				require.Zero(t, source.decodes.Load())
			}
			grid := w.someGrid()
			require.Equal(t, answers(t, w.view, grid), answers(t, again, grid))
		})
	}
}

func TestBadBytesLeaveAViewUnindexed(t *testing.T) {
	eachWorld(t, 10, steadyClock, func(t *testing.T, w *world) {
		saved := w.saved(t)
		for range 60 {
			bad, v := slices.Clone(saved), w.reopened()
			bad[frameHeadSize+w.IntN(len(bad)-frameHeadSize)] ^= 1 << w.IntN(8)
			require.ErrorIs(t, v.RestoreIndex(bytes.NewReader(bad)), errBadIndex)
			require.ErrorIs(t, v.RestoreIndex(bytes.NewReader(saved[:w.IntN(len(saved))])), errBadIndex)
			// With a checksum to match, the bytes may pass, but nothing may panic.
			binary.LittleEndian.PutUint32(bad[4:], crc32.Checksum(bad[frameHeadSize:], castagnoli))
			if v.RestoreIndex(bytes.NewReader(bad)) == nil {
				answers(t, v, w.someGrid())
				continue
			}
			require.Zero(t, v.Totals().Events)
			require.Empty(t, v.Streams()[0].Tasks.PIDs())
		}
	})
}

func TestAnIndexFitsOnlyAFreshViewOfTheSameShape(t *testing.T) {
	v := viewOf(steadySource(4, 2, 1))
	require.ErrorIs(t, v.SaveIndex(io.Discard), errNotIndexed)
	require.ErrorIs(t, indexed(t, v.Select(model.Selection{PIDs: []model.PID{1}})).SaveIndex(io.Discard), errNotIndexed)
	var saved bytes.Buffer
	require.NoError(t, indexed(t, v).SaveIndex(&saved))
	require.ErrorIs(t, v.RestoreIndex(bytes.NewReader(saved.Bytes())), errNotFresh)
	require.ErrorIs(t, viewOf(steadySource(5, 2, 1)).RestoreIndex(&saved), errBadIndex)
}
