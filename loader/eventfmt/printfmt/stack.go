package printfmt

import (
	"iter"
	"math"

	"github.com/tracefin/tracefin/loader/eventfmt/printf"
)

// Trampoline is what the kernel stores in place of an address within ftrace's own generated code.
const Trampoline = math.MaxInt32

// Addresses yields an array of return addresses up to its end mark.
func (k *Kernel) Addresses(frames []byte) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		word := k.Word()
		for at := 0; at+word.Size <= len(frames); at += word.Size {
			address := k.Load(frames[at:], word)
			if address == 0 || address == word.Wrap(math.MaxUint64) || !yield(address) {
				return
			}
		}
	}
}

// AppendStack appends an array of return addresses, one frame a line. Those of
// the kernel get their symbols.
func (k *Kernel) AppendStack(dst, frames []byte, inKernel bool) []byte {
	start := len(dst)
	for address := range k.Addresses(frames) {
		if len(dst)-start >= maxText {
			break
		}
		if len(dst) > start {
			dst = append(dst, '\n')
		}
		dst = append(dst, "=> "...)
		switch {
		case !inKernel:
			dst = printf.AppendAddress(dst, address)
		case address == Trampoline:
			dst = append(dst, "[FTRACE TRAMPOLINE]"...)
		default:
			dst = printf.AppendSymbol(dst, address, k.Symbols)
		}
	}
	return dst
}
