package perfdata

import (
	"math/bits"

	"github.com/tracefin/tracefin/loader/symbols"
	"github.com/tracefin/tracefin/model"
)

// AppendStack implements [model.StackDecoder]. A sample with no call chain has one frame.
func (d *sampleDecoder) AppendStack(dst []model.Frame, event *model.Event) []model.Frame {
	s, mode, ok := d.open(event.Payload)
	if !ok {
		return dst
	}
	at, start := d.momentOf(&s), len(dst)
	d.code.order.eachFrame(s.chain, mode, func(f frame) { dst = append(dst, d.code.frameOf(f, at)) })
	if machine := d.code.machine(); machine != nil && s.registers != nil && (len(dst) == start || dst[len(dst)-1].Kernel) {
		if len(dst) == start && mode == modeKernel {
			dst = d.appendIP(dst, &s, mode, at)
		}
		dst = d.code.symbolizer.Unwind(dst, d.snapshot(&s, machine), func(address uint64) model.Frame {
			return d.code.frameOf(frame{address: address, mode: modeUser}, at)
		})
	}
	if len(dst) == start && !d.attr.offCPU {
		dst = d.appendIP(dst, &s, mode, at)
	}
	return dst
}

func (d *sampleDecoder) appendIP(dst []model.Frame, s *sample, mode uint16, at moment) []model.Frame {
	if !d.attr.has(sampleIP) {
		return dst
	}
	return append(dst, d.code.frameOf(frame{address: d.code.order.uint64(s.head[d.attr.head.ip:]), mode: mode}, at))
}

// machine returns nil if its stacks cannot be unwound.
func (f *File) machine() *symbols.Machine {
	switch f.features.arch {
	case "x86_64":
		return symbols.AMD64
	case "aarch64", "arm64":
		return symbols.ARM64
	}
	return nil
}

// amd64Columns holds DWARF's number for each of perf's registers, or -1. On arm64 the two agree.
var amd64Columns = [...]int{0, 3, 2, 1, 4, 5, 6, 7, 16, -1, -1, -1, -1, -1, -1, -1, 8, 9, 10, 11, 12, 13, 14, 15}

func (d *sampleDecoder) snapshot(s *sample, machine *symbols.Machine) *symbols.Snapshot {
	const arm64PC = 32
	snapshot, values := &symbols.Snapshot{Machine: machine, Stack: s.stack}, s.registers
	for mask := d.attr.registerMask; mask != 0; mask, values = mask&(mask-1), values[8:] {
		column := -1
		if register := bits.TrailingZeros64(mask); machine == symbols.AMD64 && register < len(amd64Columns) {
			column = amd64Columns[register]
		} else if machine == symbols.ARM64 && register <= arm64PC {
			column = register
		}
		if column >= 0 {
			snapshot.Registers.Set(uint64(column), d.code.order.uint64(values), true)
		}
	}
	return snapshot
}
