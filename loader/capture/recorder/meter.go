//go:build linux

package recorder

import (
	"bytes"
	"cmp"
	"fmt"
	"math"

	"github.com/tracefin/tracefin/loader/capture"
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

func (m *meter) Page(buffer, cpu int, page []byte) error {
	size, whole := len(page), m.buffers[buffer].PageSize
	if size == whole && !bytes.ContainsFunc(page[whole/2:], func(r rune) bool { return r != 0 }) {
		size = len(bytes.TrimRight(page[:whole/2], "\x00"))
	} else if size > whole/2 {
		// It took a whole page of the kernel's, so the limit is reached before the kernel drops anything.
		size = whole
	}
	if !m.admit(laneID{buffer, cpu}, size) {
		return nil
	}
	return m.Sink.Page(buffer, cpu, page)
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
