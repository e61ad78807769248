package eventfmt

import (
	"math/bits"
	"strings"

	"github.com/tracefin/tracefin/loader/eventfmt/field"
	"github.com/tracefin/tracefin/loader/eventfmt/printfmt"
)

// AppendName implements [model.NameDecoder]. A symbol comes without its offset and module.
func (f *Format) AppendName(dst, payload []byte, index int) []byte {
	f.textOnce.Do(f.compileText)
	if index < 0 || index >= len(f.names) || f.names[index] == nil {
		return dst
	}
	if layout := &f.layouts[index]; layout.Offset+layout.Size > len(payload) {
		return dst
	}
	return f.names[index](dst, payload)
}

// findNames works out how each field is named. The program is nil if there is none.
func (f *Format) findNames(program *printfmt.Program) {
	own := f.all[len(f.all)-len(f.fields):]
	f.names = make([]func(dst, payload []byte) []byte, len(own))
	for i := range own {
		if program != nil {
			f.names[i] = program.Namer(&own[i].Layout, &f.kernel.target)
		}
		if f.names[i] == nil && own[i].Layout.IsNumber() {
			f.names[i] = f.builtInNamer(&own[i])
		}
	}
}

// builtInNamer serves the events that the kernel prints with code instead of a print format.
func (f *Format) builtInNamer(declared *field.Field) func(dst, payload []byte) []byte {
	name, layout := declared.Name, &declared.Layout
	switch {
	case name == "__probe_ip" || name == "__probe_func" || name == "__probe_ret_ip":
		return f.kernel.target.SymbolNamer(layout)
	case f.System != ftraceSystem:
		return nil
	case layout.IsAddress():
		return f.kernel.target.SymbolNamer(layout)
	case strings.HasSuffix(name, "_state"):
		return f.tracerStateNamer(layout)
	}
	return nil
}

// tracerStateNamer names a task's state in the wakeup tracers' records. It is the
// letter's index since Linux 4.14, and was the state's bits before.
func (f *Format) tracerStateNamer(layout *Layout) func(dst, payload []byte) []byte {
	isBits := f.kernel.version.before(4, 14)
	return func(dst, payload []byte) []byte {
		letters, state := "RSDTtXZPI", uint64(layout.Int(payload))
		if isBits {
			letters, state = "RSDTtXZxK", uint64(bits.Len64(state&-state))
		}
		if state >= uint64(len(letters)) {
			return dst
		}
		return append(dst, letters[state])
	}
}
