//go:build linux

package recorder

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/wire"
)

// meter is a sink that counts what is recorded, and passes on no more than the setup allows.
type meter struct {
	capture.Sink
	buffers []capture.Buffer
	// maxLane is a one-shot recording's limit on each CPU of each buffer.
	maxTotal, maxLane int64

	total int64
	lanes map[laneID]int64
	// refused holds the lanes that had more than was let through.
	refused map[laneID]bool
	// full is set once a limit is reached, which ends the recording.
	full bool
}

type laneID struct{ buffer, cpu int }

func newMeter(sink capture.Sink, setup capture.Setup, buffers []capture.Buffer, bufferBytes int64) *meter {
	m := &meter{Sink: sink, buffers: buffers, maxTotal: cmp.Or(setup.MaxBytes, math.MaxInt64), lanes: map[laneID]int64{}, refused: map[laneID]bool{}}
	if setup.Mode == capture.OneShot {
		m.maxLane = bufferBytes
	}
	return m
}

// shut lets no more events through.
func (m *meter) shut() { m.maxTotal = 0 }

func (m *meter) Pages(buffer, cpu int, pages []byte) error {
	lane, whole, admitted := laneID{buffer, cpu}, m.buffers[buffer].PageSize, 0
	// Far from any limit, only the last page needs weighing: the others are full.
	if full := (len(pages) - 1) / whole * whole; m.maxLane == 0 && m.total+int64(full) < m.maxTotal {
		m.total, admitted = m.total+int64(full), full
	}
	for page := range slices.Chunk(pages[admitted:], whole) {
		if !m.admit(lane, weigh(page, whole)) {
			break
		}
		admitted += len(page)
	}
	if admitted == 0 {
		return nil
	}
	return m.Sink.Pages(buffer, cpu, pages[:admitted])
}

// weigh counts a page that is over half full as whole, as it was in the kernel.
// So a limit is reached before the kernel drops anything.
func weigh(page []byte, whole int) int {
	if used := len(wire.Trim(page)); used <= whole/2 {
		return used
	}
	return whole
}

func (m *meter) Text(buffer int, lines []byte) error {
	// Text is not told apart by CPU.
	if !m.admit(laneID{buffer: buffer}, len(lines)) {
		return nil
	}
	return m.Sink.Text(buffer, lines)
}

// admit lets through the piece that reaches a limit, and none after it.
func (m *meter) admit(lane laneID, size int) bool {
	if m.total >= m.maxTotal || m.maxLane > 0 && m.lanes[lane] >= m.maxLane {
		m.refused[lane] = true
		return false
	}
	m.total += int64(size)
	if m.maxLane > 0 {
		m.lanes[lane] += int64(size)
	}
	m.full = m.full || m.total >= m.maxTotal || m.maxLane > 0 && m.lanes[lane] >= m.maxLane
	return true
}

// reportCutShort tells of the CPUs whose last events were held back, so that they do not pass for idle.
func (m *meter) reportCutShort() error {
	var lines []byte
	for position, b := range m.buffers {
		for _, cpu := range b.CPUs {
			if m.refused[laneID{position, cpu}] && !b.IsText {
				lines = fmt.Appendf(lines, "%d %d\n", position, cpu)
			}
		}
	}
	if lines == nil {
		return nil
	}
	return m.Table(capture.CutShort, lines)
}
