package textevent

import (
	"bytes"
	"iter"
	"slices"
	"strconv"

	"github.com/tracefin/tracefin/model"
)

// place is one line of perf script's call chain, or the end of a sample's own line:
//
//	ffffffff8101 schedule+0x5b ([kernel.kallsyms])
type place struct {
	number uint64
	// isAbsolute is false in a chain's user frames, whose numbers are offsets into their files.
	isAbsolute, inKernel, inlined bool
	// symbol has its offset. It and file are empty if perf did not know them.
	symbol, file []byte
}

// isChain tells a chain from the one place on an event's own line.
func isChain(frames []byte) bool { return len(frames) > 0 && frames[0] == '\n' }

// IsFrame reports whether a line is one of a call chain.
func IsFrame(line []byte) bool {
	text := bytes.TrimLeft(line, " \t")
	digits := span(text, 0, isHex)
	return len(text) < len(line) && digits > 0 && digits <= 16 && (digits == len(text) || text[digits] == ' ')
}

func eachPlace(frames []byte) iter.Seq[place] {
	return func(yield func(place) bool) {
		// The kernel's frames come first. After them, a high address is a stray word from the user's stack.
		mayBeKernel := true
		for line := range bytes.Lines(frames) {
			if p, ok := parsePlace(bytes.TrimSpace(line), isChain(frames)); ok {
				if p.inKernel = p.inKernel && (mayBeKernel || len(p.file) > 0); !yield(p) {
					return
				}
				mayBeKernel = p.inKernel
			}
		}
	}
}

func parsePlace(text []byte, inChain bool) (p place, ok bool) {
	digits, rest, _ := bytes.Cut(text, []byte(" "))
	number, err := strconv.ParseUint(string(digits), 16, 64)
	if err != nil {
		return p, false
	}
	p.number, p.symbol = number, rest
	if open := fileStart(rest); open >= 0 {
		p.symbol, p.file = bytes.TrimSpace(rest[:open]), rest[open+1:len(rest)-1]
	}
	if string(p.symbol) == "[unknown]" {
		p.symbol = nil
	}
	if p.inlined = string(p.file) == "inlined"; p.inlined || isAnonymous(p.file) {
		p.file = nil
	}
	p.inKernel = number>>56 == 0xff || isKernelImage(p.file) || kernelModule(p.file) != nil || isModuleName(p.file)
	p.isAbsolute = p.inKernel || !inChain || len(p.file) == 0 && !p.inlined
	return p, true
}

// fileStart returns where the parenthesis before a file's name is, or -1. A symbol may have some too.
func fileStart(text []byte) int {
	if len(text) == 0 || text[len(text)-1] != ')' {
		return -1
	}
	for i, depth := len(text)-1, 0; i >= 0; i-- {
		switch text[i] {
		case ')':
			depth++
		case '(':
			if depth--; depth == 0 && (i == 0 || text[i-1] == ' ') {
				return i
			}
		}
	}
	return -1
}

// isAnonymous is true of what perf prints for memory that is no file's, such as a JIT compiler's code.
func isAnonymous(file []byte) bool {
	return slices.ContainsFunc([]string{"[unknown]", "[heap]", "[stack", "[anon", "//anon", "/tmp/perf-", "[JIT]"}, func(start string) bool {
		return bytes.HasPrefix(file, []byte(start))
	})
}

func isKernelImage(file []byte) bool {
	return bytes.HasPrefix(file, []byte("[kernel.")) || bytes.HasPrefix(file[bytes.LastIndexByte(file, '/')+1:], []byte("vmlinux"))
}

// isModuleName is true of "[ext4]", and not of the code that the kernel maps into processes.
func isModuleName(file []byte) bool {
	return len(file) > 0 && file[0] == '[' && !slices.Contains([]string{"[vdso]", "[vdso32]", "[vectors]", "[sigpage]", "[uprobes]"}, string(file))
}

// kernelModule returns the name in a module's path, or nil.
func kernelModule(file []byte) []byte {
	name, packing, found := bytes.Cut(file[bytes.LastIndexByte(file, '/')+1:], []byte(".ko"))
	if !found || len(packing) > 0 && packing[0] != '.' {
		return nil
	}
	return name
}

// appendLocation appends "symbol+0x1f", or else "file+0x1f", or else the bare address.
func (p *place) appendLocation(dst []byte) []byte {
	switch {
	case len(p.symbol) > 0:
		return append(dst, p.symbol...)
	case !p.isAbsolute && len(p.file) > 0:
		dst = append(append(dst, p.file...), '+')
	}
	return strconv.AppendUint(append(dst, "0x"...), p.number, 16)
}

func appendLocations(dst, frames []byte, lead string) []byte {
	for p := range eachPlace(frames) {
		dst = p.appendLocation(append(dst, lead...))
	}
	return dst
}

func (t *Type) adoptChain(frames []byte) {
	if !isChain(frames) {
		return
	}
	name := "stack"
	if t.fieldIndex(name) >= 0 {
		name = "perf_stack"
	}
	t.chain = t.addField(name, phrase)
}

func chainValue(frames []byte) model.Value {
	lines := appendLocations(nil, frames, "\n")
	return model.TextValue(lines[min(1, len(lines)):])
}

func appendChain(dst []model.Frame, frames []byte) []model.Frame {
	start, before := len(dst), place{}
	for p := range eachPlace(frames) {
		function := p.symbol
		if offset := bytes.LastIndex(function, []byte("+0x")); offset > 0 {
			function = function[:offset]
		}
		// A task's own code starts anew where it entered the kernel.
		frame := model.Frame{Function: string(function), Kernel: p.inKernel, Caller: len(dst) > start && before.inKernel == p.inKernel}
		if before.inlined {
			frame.Caller = dst[len(dst)-1].Caller
		}
		switch module := kernelModule(p.file); {
		case module != nil:
			frame.Module = "[" + string(bytes.ReplaceAll(module, []byte("-"), []byte("_"))) + "]"
		case !isKernelImage(p.file):
			frame.Module = string(p.file)
		}
		if p.isAbsolute {
			frame.Address = p.number
		} else {
			frame.Offset = p.number
		}
		dst, before = append(dst, frame), p
	}
	return dst
}
