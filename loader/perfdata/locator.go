package perfdata

import (
	"cmp"
	"slices"
	"strconv"

	kallsyms "github.com/tracefin/tracefin/loader/eventfmt/symbols"
	"github.com/tracefin/tracefin/loader/symbols"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// locator says what code lies at an address.
type locator struct {
	*File
	// kallsyms is for an event's text, and symbolizer for its frames.
	kallsyms   *kallsyms.Table
	symbolizer *symbols.Symbolizer
}

// moment is what a sample's addresses depend on.
type moment struct {
	process model.PID
	time    model.Time
}

// mappingOf returns nil for an address where nothing is known to have been.
func (f *File) mappingOf(at frame, when moment) *mapping {
	switch at.mode {
	case modeKernel:
		return (&search{address: at.address}).in(f.kernel.space, when.time)
	case modeUser:
		return f.tasks.findMapping(when.process, at.address, when.time)
	}
	return nil
}

// append appends "symbol+0x1f", or else "object+0x1f", or else the bare address.
func (l *locator) append(dst []byte, f frame, at moment) []byte {
	if f.mode == modeKernel {
		if name, offset, ok := l.kallsyms.Find(f.address); ok {
			return appendHex(append(append(dst, clipped(name)...), '+'), offset)
		}
	}
	found := l.mappingOf(f, at)
	if found == nil || found.object.path == "" {
		return appendHex(dst, f.address)
	}
	return appendHex(append(append(dst, found.object.path...), '+'), f.address-found.base)
}

func appendHex(dst []byte, n uint64) []byte { return strconv.AppendUint(append(dst, "0x"...), n, 16) }

func (f *File) frameOf(at frame, when moment) model.Frame {
	frame := model.Frame{Address: at.address, Kernel: at.mode == modeKernel, Caller: at.caller}
	found := f.mappingOf(at, when)
	if found == nil {
		return frame
	}
	switch o := found.object; o.kind {
	case kernelCode:
	case kernelProgram:
		frame.Function = o.path
	case generatedCode:
		frame.Module, frame.Offset = o.module, at.address
	default:
		frame.Module, frame.Offset, frame.BuildID = o.module, at.address-found.base, cmp.Or(o.buildID, f.buildIDs[o.path])
	}
	return frame
}

func (f *File) newSymbolizer(carried func() []byte, tasks *stream.Tasks) *symbols.Symbolizer {
	config := symbols.Config{
		Host: f.features.host, Mappings: f.tasks.mapped,
		Kernel: symbols.Kernel{
			Release: f.features.release, BuildID: f.kernelBuildID(), Anchor: f.kernel.anchor, AnchorAddress: f.kernel.anchorAddress,
			Kallsyms: carried, Modules: f.kernel.modules,
		},
		Unwinds: f.machine() != nil && slices.ContainsFunc(f.attrs.all, (*attr).savesStack),
		Locate: func(pid model.PID, t model.Time, address uint64) model.Frame {
			return f.frameOf(frame{address: address, mode: modeUser}, moment{tasks.Process(pid, t), t})
		},
	}
	return symbols.New(config)
}
