package perfring

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/cpu"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/ringbuf"
)

func pageLayout(longSize int) ringbuf.Layout {
	return ringbuf.Layout{BigEndian: cpu.IsBigEndian, LongSize: longSize, DataOffset: 8 + longSize}
}

// row is an event, or without a payload a loss.
type row struct {
	buffer, cpu int
	time, lost  uint64
	payload     []byte
}

// collector is a sink that decodes its pages.
type collector struct {
	capture.Sink
	layout   ringbuf.Layout
	pageSize int

	rows     []row
	notes    []string
	cmdlines string
}

func (c *collector) Pages(buffer, cpu int, data []byte) error {
	if len(data) > c.pageSize {
		return fmt.Errorf("a page of %d bytes", len(data))
	}
	data = append(bytes.Clone(data), make([]byte, c.pageSize-len(data))...)
	var page ringbuf.Page
	err := c.layout.Decode(data, &page)
	if page.Lost {
		c.rows = append(c.rows, row{buffer: buffer, cpu: cpu, time: page.Time, lost: page.LostCount})
	}
	for _, r := range page.Records {
		c.rows = append(c.rows, row{buffer: buffer, cpu: cpu, time: r.Time, payload: data[r.Offset:][:r.Size]})
	}
	return err
}

func (c *collector) Note(note string) error {
	c.notes = append(c.notes, note)
	return nil
}

func (c *collector) Table(_ capture.Table, text []byte) error {
	c.cmdlines = string(text)
	return nil
}

// tally is what became of events that were numbered from 0.
type tally struct {
	arrived, lost, uncounted uint64
	// misplaced counts the events whose number is not the sum of the events and losses before them.
	misplaced int
}

// tallyRows fails unless the events come once each and in order, with a loss wherever some are missing.
func tallyRows(t *testing.T, rows []row, number func(payload []byte) uint64) (sum tally) {
	t.Helper()
	next, afterLoss := uint64(0), false
	for _, r := range rows {
		if r.payload == nil {
			sum.lost, afterLoss = sum.lost+r.lost, true
			if r.lost == 0 {
				sum.uncounted++
			}
			continue
		}
		n := number(r.payload)
		if n < next || n > next && !afterLoss {
			require.Failf(t, "out of sequence", "event %d comes where %d should", n, next)
		}
		if n != sum.arrived+sum.lost {
			sum.misplaced++
		}
		sum.arrived++
		next, afterLoss = n+1, false
	}
	return sum
}
