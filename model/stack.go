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
	// For a kernel module it counts from where the module was loaded.
	Offset uint64
	// BuildID is that of Module's file in hexadecimal, or "" if the trace does not tell.
	BuildID string
	Kernel  bool
	// Caller is set if the address is a return address, so the call lies just before it.
	Caller bool
	// Linked is set if Offset is not into the file, but is an address as the linker gave it,
	// less that of the first segment if the file is position-independent.
	Linked bool
}

// Code returns the frame without what differs between two processes that run the
// same instruction. A [Symbolizer] gives both the same names.
func (f Frame) Code() Frame {
	if f.Module != "" && !f.Kernel {
		f.Address = 0
	}
	return f
}

// Symbol is a function that a frame lies in. Its texts come from files that the
// trace names: see [Printable] before showing them.
type Symbol struct {
	// Function is demangled, and has no parameters.
	Function string
	// File and Line are the place within the function, or "" and 0 if they are not known.
	File string
	Line int
	// Inlined is set if the function was inlined into the next symbol's.
	Inlined bool
}

// Symbolizer names the frames of one stream from files outside the trace. It is
// safe for concurrent use. Its methods may read large files, so they do not
// belong on the UI thread.
type Symbolizer interface {
	// Resolve returns a frame's functions, the innermost inlined one first, or
	// nothing if it has no name. The result must not be changed.
	Resolve(frame Frame) []Symbol
	// Locate returns the frame of a user address that a thread had in an event's
	// field, at a time on the stream's own clock. If the trace does not tell what
	// was mapped there, the frame has only the address.
	Locate(pid PID, t Time, address uint64) Frame
	// Search sets the sysroots, folders and files to look in before the usual
	// places, and forgets what was found. It fails if a path cannot be used.
	Search(paths []string) error
	// Missing lists, in order, the modules for which no symbols were found so far.
	Missing() []string
	// Unwinds reports whether the stream's stacks, or the names of its calls, are worked out from those files.
	// If so they must be read again after Search, and must not be cached on disk.
	Unwinds() bool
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
