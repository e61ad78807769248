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
	frameSize = 8 + 8 + 3*4 + 1
	// maxFrames is the depth from which a stack's outer frames are left out.
	maxFrames = table.MaxText / frameSize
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

// AppendFrames appends the text that stands for a stack.
func AppendFrames(dst []byte, frames []model.Frame, intern func(string) table.TextID) []byte {
	for _, f := range frames[:min(len(frames), maxFrames)] {
		dst = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, f.Address), f.Offset)
		for _, text := range [...]string{f.Function, f.Module, f.BuildID} {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(intern(text)))
		}
		var flags uint8
		for bit, set := range [...]bool{f.Kernel, f.Caller, f.Linked} {
			if set {
				flags |= 1 << bit
			}
		}
		dst = append(dst, flags)
	}
	return dst
}

// Frames yields those of such a text, the outermost first.
func Frames(text string) iter.Seq[Frame] {
	return func(yield func(Frame) bool) {
		order := binary.LittleEndian
		for end := len(text); end >= frameSize; end -= frameSize {
			b := []byte(text[end-frameSize : end])
			if !yield(Frame{
				order.Uint64(b), order.Uint64(b[8:]),
				table.TextID(order.Uint32(b[16:])), table.TextID(order.Uint32(b[20:])), table.TextID(order.Uint32(b[24:])), b[28],
			}) {
				return
			}
		}
	}
}
