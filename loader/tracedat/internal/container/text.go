package container

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
)

// TextTally counts the bytes of a file's latency buffers.
type TextTally struct {
	compressed, decompressed int64
}

// TextFault is damage at an offset into a latency buffer's text.
type TextFault struct {
	Err error
	At  int
}

// LatencyText returns a latency buffer's whole lines.
func (f *File) LatencyText(ctx context.Context, b Buffer, tally *TextTally) (text []byte, faults []TextFault) {
	data := CPUData{Extent: *b.Text, Bound: f.LandmarkFrom(b.Text.Offset)}
	if data.Size == 0 && (b.Start != 0 || b.IsAssumed) {
		data.Size, data.IsCut = max(data.Bound-data.Offset, 0), b.IsCut
	}
	blockSize := 1 // One chunk at a time, so that a hole is at the end of what is read.
	if !b.Chunked {
		blockSize, text = UsualBlockSize, slices.Grow(text, int(max(min(data.Size, data.Bound-data.Offset, maxLatencyText-tally.decompressed), 0)))
	}
	reader := f.NewBlockReader(data, b.Chunked, blockSize, 1)
	var compressed, piece []byte
	for block, afterHole := 0, false; block < reader.Blocks() && ctx.Err() == nil; block++ {
		var err error
		compressed = compressed[:0]
		piece, err = reader.Read(block, piece[:0], &compressed)
		tally.compressed += int64(cmp.Or(len(compressed), len(piece)))
		tally.decompressed += int64(len(piece))
		over := checkTextRatio(tally.decompressed, tally.compressed)
		if tally.decompressed > maxLatencyText {
			over = limit.Over("it", maxLatencyText, "bytes")
		}
		if over != nil {
			return wholeLines(text), append(faults, TextFault{fmt.Errorf("the text %s: %w", reader.Describe(block, 0), over), len(text)})
		}
		lines := piece
		if afterHole {
			lines, afterHole = fromNextEvent(lines)
		}
		if text = append(text, lines...); err == nil && block == reader.Blocks()-1 && len(wholeLines(text)) < len(text) && f.endsFile(data) {
			err = fmt.Errorf("the text at byte %d: %w", f.Data.Size(), errCutShort)
		}
		if err != nil {
			if text, afterHole = wholeLines(text), true; len(faults) < 100 {
				faults = append(faults, TextFault{err, len(text)})
			}
		}
	}
	return text, faults
}

// endsFile reports whether nothing but its last newline would show that a text is whole.
func (f *File) endsFile(text CPUData) bool { return f.Version == "6" && text.End() == f.Data.Size() }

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
