package eventfmt

import (
	"strconv"

	"github.com/tracefin/tracefin/loader/eventfmt/btf"
	"github.com/tracefin/tracefin/loader/eventfmt/printf"
)

// recordedArguments is how many registers the function tracers keep, whatever a function takes.
const recordedArguments = 6

// withArguments adds to the text of a function's call the arguments that its print format
// leaves out, as in "(fd=3, buf=0x7f00)". With no type information it shows every register.
func (f *Format) withArguments(text func(dst, payload []byte) []byte) func(dst, payload []byte) []byte {
	arguments, function := f.find("args"), f.find("ip")
	if function == nil {
		function = f.find("func")
	}
	if f.System != ftraceSystem || arguments == nil || function == nil {
		return text
	}
	target := &f.kernel.target
	return func(dst, payload []byte) []byte {
		dst = text(dst, payload)
		registers, word := arguments.Bytes(payload), target.Word()
		if len(registers) < recordedArguments*word.Size {
			return dst
		}
		var space [recordedArguments]btf.Parameter
		name, _, _ := target.Symbols.Find(uint64(function.Int(payload)))
		parameters, known := f.kernel.functions().AppendParameters(space[:0], name)
		if !known {
			parameters = space[:]
		}
		dst = append(dst, " ("...)
		for i, parameter := range parameters {
			if i > 0 {
				dst = append(dst, ", "...)
			}
			if len(parameter.Name) > 0 {
				dst = append(append(dst, parameter.Name...), '=')
			}
			if word.Signed = parameter.Decimal; word.Signed {
				dst = strconv.AppendInt(dst, int64(target.Load(registers[i*word.Size:], word)), 10)
			} else {
				dst = printf.AppendAddress(dst, target.Load(registers[i*word.Size:], word))
			}
		}
		return append(dst, ')')
	}
}
