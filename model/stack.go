package model

// Frame is one frame of a call stack.
type Frame struct {
	// Address is the instruction's, in the task's address space, or 0 if the trace has only a name.
	Address uint64
	// Function is "" if the trace does not name it.
	Function string
	// Module is the path of the mapped file, a kernel module's name in brackets,
	// or "" for the kernel itself and where the trace does not tell.
	Module string
	// Offset is the address as an offset into Module's file, for a user frame.
	Offset uint64
	Kernel bool
}

// StackDecoder is a [Decoder] whose events can carry a call stack.
type StackDecoder interface {
	Decoder
	// AppendStack appends an event's frames, the innermost first.
	AppendStack(dst []Frame, event *Event) []Frame
}

// AppendStack appends the frames of the stack that e carries, if any, the innermost first.
func (e *Event) AppendStack(dst []Frame) []Frame {
	if stacks, ok := e.Type.Decoder.(StackDecoder); ok {
		return stacks.AppendStack(dst, e)
	}
	return dst
}
