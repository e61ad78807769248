package eventfmt

import (
	"math/bits"
	"strings"

	"github.com/tracefin/tracefin/loader/eventfmt/field"
	"github.com/tracefin/tracefin/loader/eventfmt/printfmt"
)

// AppendName implements [model.NameDecoder]. A symbol comes without its offset and module.
func (f *Format) AppendName(dst, payload []byte, index int) []byte {
	f.namesOnce.Do(f.compileNames)
	if index < 0 || index >= len(f.names) || f.names[index] == nil {
		return dst
	}
	if layout := &f.layouts[index]; layout.Offset+layout.Size > len(payload) {
		return dst
	}
	return f.names[index](dst, payload)
}

func (f *Format) compileNames() {
	f.fieldsOnce.Do(f.parseFields)
	common := len(f.all) - len(f.fields)
	f.names = printfmt.CompileNames(string(f.printFormat), f.all, &f.kernel.target)[common:]
	for i := range f.names {
		if declared := &f.all[common+i]; f.names[i] == nil && declared.Layout.IsNumber() {
			f.names[i] = f.builtInNamer(declared)
		}
	}
}

// builtInNamer serves the events that the kernel prints with code instead of a print format.
func (f *Format) builtInNamer(declared *field.Field) printfmt.Namer {
	name, layout := declared.Name, &declared.Layout
	switch {
	case name == "__probe_ip" || name == "__probe_func" || name == "__probe_ret_ip":
		return f.kernel.target.SymbolNamer(layout)
	case f.System != ftraceSystem:
		return nil
	case layout.IsAddress():
		return f.kernel.target.SymbolNamer(layout)
	case f.Name == "timerlat" && name == "context":
		return func(dst, payload []byte) []byte {
			contexts := [...]string{"irq", "thread", "user-ret", ""}
			return append(dst, contexts[min(uint64(layout.Int(payload)), uint64(len(contexts)-1))]...)
		}
	case strings.HasSuffix(name, "_state"):
		return f.tracerStateNamer(layout)
	}
	return nil
}

// tracerStateNamer names a task's state in the wakeup tracers' records. It is the
// letter's index since Linux 4.14, and was the state's bits before.
func (f *Format) tracerStateNamer(layout *Layout) printfmt.Namer {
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
