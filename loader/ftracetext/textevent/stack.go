package textevent

import (
	"bytes"
	"strconv"

	"github.com/tracefin/tracefin/model"
)

// AppendStack implements [model.StackDecoder].
func (t *Type) AppendStack(dst []model.Frame, event *model.Event) []model.Frame {
	p, start := split(event.Payload), len(dst)
	if t.Role != Stack {
		return appendChain(dst, p.frames)
	}
	for line := range bytes.Lines(p.text) {
		_, place, isFrame := bytes.Cut(line, []byte("=>"))
		if frame, ok := parseFrame(bytes.TrimSpace(place), t.name == "kernel_stack"); isFrame && ok {
			// A user stack starts where the task was, and a kernel stack with a call.
			frame.Caller = frame.Kernel || len(dst) > start
			dst = append(dst, frame)
		}
	}
	return dst
}

// parseFrame reads what follows a stack's arrow. It reports false for the marks
// that stand for no frame.
//
//	name+0x1/0x2 [module] <ffffffff81000000>
//	name (ffffffff81000000)
//	/bin/sh[+0x1c2] <000055c46b17fa01>
func parseFrame(text []byte, inKernel bool) (frame model.Frame, ok bool) {
	frame.Kernel = inKernel
	if open := bytes.LastIndexAny(text, "<("); open >= 0 && open < len(text)-1 {
		if address, err := strconv.ParseUint(string(withoutBase(text[open+1:len(text)-1])), 16, 64); err == nil {
			frame.Address, text = address, bytes.TrimSpace(text[:open])
		}
	}
	path, offset, isMapped := bytes.Cut(text, []byte("[+0x"))
	switch {
	case string(text) == "[FTRACE TRAMPOLINE]", string(text) == "??":
		return frame, false
	case isMapped:
		frame.Module = string(path)
		frame.Offset, _ = strconv.ParseUint(string(bytes.TrimSuffix(offset, []byte("]"))), 16, 64)
	case len(text) > 0 && isDigit(text[0]), isAddress(text):
		frame.Address, _ = strconv.ParseUint(string(withoutBase(text)), 16, 64)
	default:
		function, module := splitSymbol(text)
		frame.Function, frame.Module = string(function), string(module)
	}
	const trampoline = 1<<31 - 1
	isMark := frame.Address == 1<<64-1 || inKernel && frame.Address == trampoline
	return frame, !isMark && (frame.Address != 0 || frame.Function != "" || frame.Module != "")
}

// splitSymbol takes apart "name+0x1/0x2 [module]". The module keeps its brackets.
func splitSymbol(text []byte) (function, module []byte) {
	function = text
	if end := bytes.IndexAny(text, "+/ ("); end >= 0 {
		function = text[:end]
		if start := bytes.Index(text, []byte(" [")); start >= 0 {
			module = text[start+1:]
			module = module[:bytes.IndexByte(module, ']')+1]
		}
	}
	return function, module
}
