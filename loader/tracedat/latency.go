package tracedat

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tracefin/tracefin/loader/ftracetext"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/stream"
)

func (m *streamMaker) latencyStream(ctx context.Context, b container.Buffer, name string) *stream.Stream {
	text, faults := m.file.LatencyText(ctx, b, &m.textRead)
	s := ftracetext.ReadLatency(ctx, text, ftracetext.Machine{Names: m.savedNames, Types: m.events.types})
	for i := range s.CPUs {
		if cpu := &s.CPUs[i]; len(faults) > 0 {
			cpu.Source = damagedText{cpu.Source, faults, len(text)}
		}
	}
	if len(s.CPUs) == 0 {
		for _, fault := range faults {
			m.file.Faults.Note(fmt.Errorf("stream %s: %w", name, fault.Err))
		}
	}
	return s
}

// damagedText has a fault reported by the block that is as far through the CPU's
// events as the fault is through the text.
type damagedText struct {
	stream.Source
	faults []container.TextFault
	size   int
}

func (d damagedText) Decode(block int, into *stream.Block) error {
	err := d.Source.Decode(block, into)
	for _, fault := range d.faults {
		if int64(fault.At)*int64(d.Blocks())/int64(d.size+1) == int64(block) {
			if fault.At == d.size {
				into.AddHole()
			}
			return cmp.Or(err, fault.Err)
		}
	}
	return err
}
