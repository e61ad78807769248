package eventfmt

import (
	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
	"github.com/tracefin/tracefin/loader/eventfmt/field"
	"github.com/tracefin/tracefin/loader/eventfmt/printf"
	"github.com/tracefin/tracefin/model"
)

// ftraceSystem holds the tracers' own events. The kernel prints them with code,
// so a few of their formats do not tell the whole record.
const ftraceSystem = "ftrace"

func (f *Format) isStack() bool {
	return f.System == ftraceSystem && (f.Name == "kernel_stack" || f.Name == "user_stack")
}

// correct mends the fields whose declarations mislead.
func (f *Format) correct(declared *field.Field) {
	word := f.kernel.target.Word()
	switch {
	case f.isStack() && declared.Name == "caller":
		declared.Layout = declared.Layout.Rest(word, model.KindAddress)
	case f.System == ftraceSystem && f.Name == "raw_data" && declared.Name == "buf":
		declared.Layout = declared.Layout.Rest(ctype.Type{Size: 1}, model.KindUint)
	case f.System == "raw_syscalls" && declared.Name == "args":
		// Some 3.x kernels declare every array as one and the same array of char.
		declared.Layout = declared.Layout.Array(word, model.KindUint)
	}
}

// ftraceText returns nil for an event whose print format is enough.
func (f *Format) ftraceText() func(dst, payload []byte) []byte {
	switch {
	case f.isStack():
		return f.stackText()
	case f.Name == "bprint":
		return f.bprintText()
	}
	return nil
}

func (f *Format) stackText() func(dst, payload []byte) []byte {
	if f.find("caller") == nil {
		return nil
	}
	target, inKernel := &f.kernel.target, f.Name == "kernel_stack"
	return func(dst, payload []byte) []byte { return target.AppendStack(dst, f.frames(payload), inKernel) }
}

func (f *Format) bprintText() func(dst, payload []byte) []byte {
	caller, format, packed := f.find("ip"), f.find("fmt"), f.find("buf")
	if caller == nil || format == nil || packed == nil {
		return nil
	}
	kernel := f.kernel
	return func(dst, payload []byte) []byte {
		dst = printf.AppendSymbol(dst, uint64(caller.Int(payload)), kernel.target.Symbols)
		return kernel.printk.Append(append(dst, ": "...), uint64(format.Int(payload)), packed.Bytes(payload))
	}
}
