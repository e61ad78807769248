package record

import (
	"encoding/binary"
	"iter"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/table"
)

// A stack travels as one text of the store, so that a record has a fixed size and
// a stack that was seen before costs one look-up.
const (
	maxFrameSize = 1 + 2*binary.MaxVarintLen64 + 3*binary.MaxVarintLen32
	// maxFrames is the depth from which a stack's outer frames are left out.
	maxFrames = table.MaxText / maxFrameSize
)

// Frame is a [model.Frame] whose texts are in a store.
type Frame struct {
	Address, Offset           uint64
	Function, Module, BuildID table.TextID
	Flags                     uint8
}

// The flags of a frame.
const (
	KernelFrame = 1 << iota
	CallerFrame
	LinkedFrame
)

// The modes of a [Sample] that is of time off a CPU, and so no profile of the CPU.
const (
	// OffCPU is one sleep, which ends at the record's time.
	OffCPU = 1 + iota
	// OffCPUTotal is a sum over the whole recording.
	OffCPUTotal
)

// Unfinished is the mode of a [Sample] whose stack events may be in the next block.
const Unfinished = OffCPUTotal + 1

// AppendFrames appends the text that stands for a stack, which has the innermost frame
// first. Processes that run the same code get the same text.
func AppendFrames(dst []byte, frames []model.Frame, intern func(string) table.TextID) []byte {
	// A frame's texts are mostly those of its caller.
	var (
		texts [3]string
		ids   [3]table.TextID
	)
	for i := min(len(frames), maxFrames) - 1; i >= 0; i-- {
		f := frames[i].Code()
		var flags uint8
		for bit, set := range [...]bool{f.Kernel, f.Caller, f.Linked} {
			if set {
				flags |= 1 << bit
			}
		}
		// The kernel's addresses are short as negative numbers.
		dst = binary.AppendUvarint(binary.AppendVarint(append(dst, flags), int64(f.Address)), f.Offset)
		for which, text := range [...]string{f.Function, f.Module, f.BuildID} {
			if text != texts[which] {
				texts[which], ids[which] = text, intern(text)
			}
			dst = binary.AppendUvarint(dst, uint64(ids[which]))
		}
	}
	return dst
}

// Frames yields those of such a text, the outermost first.
func Frames(text string) iter.Seq[Frame] {
	return func(yield func(Frame) bool) {
		rest := []byte(text)
		next := func() uint64 {
			n, size := binary.Uvarint(rest)
			rest = rest[size:]
			return n
		}
		for len(rest) > 0 {
			f := Frame{Flags: rest[0]}
			address, size := binary.Varint(rest[1:])
			f.Address, rest = uint64(address), rest[1+size:]
			f.Offset, f.Function, f.Module, f.BuildID = next(), table.TextID(next()), table.TextID(next()), table.TextID(next())
			if !yield(f) {
				return
			}
		}
	}
}

// Model returns the frame with its texts.
func (f Frame) Model(texts *table.Texts) model.Frame {
	return model.Frame{
		Address: f.Address, Offset: f.Offset, Function: texts.Text(f.Function), Module: texts.Text(f.Module), BuildID: texts.Text(f.BuildID),
		Kernel: f.Flags&KernelFrame != 0, Caller: f.Flags&CallerFrame != 0, Linked: f.Flags&LinkedFrame != 0,
	}
}
