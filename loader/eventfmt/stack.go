package eventfmt

import (
	"github.com/tracefin/tracefin/loader/eventfmt/printfmt"
	"github.com/tracefin/tracefin/model"
)

// frames returns the return addresses in a stack's record. The fields must have been parsed.
func (f *Format) frames(payload []byte) []byte {
	callers := f.find("caller")
	if callers == nil {
		return nil
	}
	frames, size := callers.Bytes(payload), f.kernel.target.LongSize
	// Some kernels reserve more than they fill, and leave old data in the rest.
	if count := f.find("size"); count != nil {
		if n := count.Int(payload); n > 0 && n < int64(len(frames)/size) {
			frames = frames[:int(n)*size]
		}
	}
	return frames
}

// AppendStack implements [model.StackDecoder]. Only kernel_stack and user_stack have frames.
func (f *Format) AppendStack(dst []model.Frame, event *model.Event) []model.Frame {
	if !f.isStack() {
		return dst
	}
	f.fieldsOnce.Do(f.parseFields)
	target, inKernel, start := &f.kernel.target, f.Name == "kernel_stack", len(dst)
	for address := range target.Addresses(f.frames(event.Payload)) {
		// A user stack starts where the task was, and a kernel stack with a call.
		frame := model.Frame{Address: address, Kernel: inKernel, Caller: inKernel || len(dst) > start}
		if inKernel {
			if address == printfmt.Trampoline {
				continue
			}
			frame.Function, frame.Module = target.Symbols.Locate(address)
		}
		dst = append(dst, frame)
	}
	return dst
}
