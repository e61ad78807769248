package tracedat

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
	"github.com/tracefin/tracefin/loader/ftracetext"
	"github.com/tracefin/tracefin/stream"
)

// textTally counts the bytes of a file's latency buffers.
type textTally struct {
	packed, unpacked int64
}

// textFault is damage at an offset into a latency buffer's text.
type textFault struct {
	error
	at int
}

// latencyText returns a latency buffer's whole lines.
func (f *File) latencyText(ctx context.Context, b buffer, tally *textTally) (text []byte, faults []textFault) {
	data := cpuData{extent: *b.text, bound: f.landmarkFrom(b.text.offset)}
	if data.size == 0 && (b.start != 0 || b.isAssumed) {
		data.size, data.isCut = max(data.bound-data.offset, 0), b.isCut
	}
	blockSize := 1 // One chunk at a time, so that a hole is at the end of what is read.
	if !b.chunked {
		blockSize, text = usualBlockSize, slices.Grow(text, int(max(min(data.size, data.bound-data.offset, maxLatencyText-tally.unpacked), 0)))
	}
	reader := f.newBlockReader(data, b.chunked, blockSize, 1)
	var packed, piece []byte
	for block, afterHole := 0, false; block < reader.blocks() && ctx.Err() == nil; block++ {
		var err error
		packed = packed[:0]
		piece, err = reader.read(block, piece[:0], &packed)
		tally.packed += int64(cmp.Or(len(packed), len(piece)))
		tally.unpacked += int64(len(piece))
		over := checkTextRatio(tally.unpacked, tally.packed)
		if tally.unpacked > maxLatencyText {
			over = limit.Over("it", maxLatencyText, "bytes")
		}
		if over != nil {
			return wholeLines(text), append(faults, textFault{fmt.Errorf("the text %s: %w", reader.describe(block, 0), over), len(text)})
		}
		lines := piece
		if afterHole {
			lines, afterHole = fromNextEvent(lines)
		}
		if text = append(text, lines...); err == nil && block == reader.blocks()-1 && len(wholeLines(text)) < len(text) && f.endsFile(data) {
			err = fmt.Errorf("the text at byte %d: %w", f.data.Size(), errCutShort)
		}
		if err != nil {
			if text, afterHole = wholeLines(text), true; len(faults) < 100 {
				faults = append(faults, textFault{err, len(text)})
			}
		}
	}
	return text, faults
}

// endsFile reports whether nothing but its last newline would show that a text is whole.
func (f *File) endsFile(text cpuData) bool { return f.version == "6" && text.end() == f.data.Size() }

func wholeLines(text []byte) []byte { return text[:bytes.LastIndexByte(text, '\n')+1] }

// fromNextEvent skips the rest of a line, and any frames of a stack that began before
// it. It reports true if that is all there is.
func fromNextEvent(text []byte) (rest []byte, isSpent bool) {
	for found := true; found; {
		if _, text, found = bytes.Cut(text, []byte("\n")); len(text) > 0 && !bytes.HasPrefix(text, []byte(" => ")) {
			return text, false
		}
	}
	return nil, true
}

func (m *streamMaker) latencyStream(ctx context.Context, b buffer, name string) *stream.Stream {
	text, faults := m.file.latencyText(ctx, b, &m.textRead)
	s := ftracetext.ReadLatency(ctx, text, ftracetext.Machine{Names: m.savedNames, Types: m.events.types})
	for i := range s.CPUs {
		if cpu := &s.CPUs[i]; len(faults) > 0 {
			cpu.Source = damagedText{cpu.Source, faults, len(text)}
		}
	}
	if len(s.CPUs) == 0 {
		for _, fault := range faults {
			m.file.damage.Note(fmt.Errorf("stream %s: %w", name, fault.error))
		}
	}
	return s
}

// damagedText has a fault reported by the block that is as far through the CPU's
// events as the fault is through the text.
type damagedText struct {
	stream.Source
	faults []textFault
	size   int
}

func (d damagedText) Decode(block int, into *stream.Block) error {
	err := d.Source.Decode(block, into)
	for _, fault := range d.faults {
		if int64(fault.at)*int64(d.Blocks())/int64(d.size+1) == int64(block) {
			if fault.at == d.size {
				into.AddHole()
			}
			return cmp.Or(err, fault.error)
		}
	}
	return err
}
