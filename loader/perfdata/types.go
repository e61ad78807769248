package perfdata

import (
	"sync"

	"github.com/tracefin/tracefin/loader/eventfmt"
	kallsyms "github.com/tracefin/tracefin/loader/eventfmt/symbols"
	"github.com/tracefin/tracefin/loader/symbols"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// typeTable is the stream's event types.
type typeTable struct {
	all                 []*model.EventType
	switchIn, switchOut stream.TypeIndex
	// firstMember is the type of the counter that [File.members] numbers 0.
	firstMember stream.TypeIndex
}

func (t *typeTable) add(system, name string, decoder model.Decoder) stream.TypeIndex {
	t.all = append(t.all, &model.EventType{System: system, Name: name, Decoder: decoder})
	return stream.TypeIndex(len(t.all) - 1)
}

// tracepointKind is what a tracepoint's fields depend on.
type tracepointKind struct {
	format   *eventfmt.Format
	hasChain bool
}

func (f *File) newTypeTable(carried func() []byte, symbolizer *symbols.Symbolizer) *typeTable {
	kernelSymbols := sync.OnceValue(func() []byte {
		if text := carried(); len(text) > 0 {
			return text
		}
		return f.cachedKallsyms()
	})
	formats, faults := f.tracing.parse(eventfmt.KernelConfig{
		Release: f.features.release, Kallsyms: kernelSymbols, Printk: func() []byte { return f.readTable(f.tracing.Printk) },
	})
	for _, err := range faults {
		f.damage.Note(err)
	}
	t, code := &typeTable{}, &locator{File: f, kallsyms: kallsyms.NewTable(kernelSymbols), symbolizer: symbolizer}
	made := map[tracepointKind]*tracepointDecoder{}
	for _, a := range f.attrs.all {
		system, name := a.systemAndName()
		format := formats[a.config]
		if a.kind != kindTracepoint {
			format = nil
		}
		if format != nil {
			system, name = format.System, format.Name
		}
		if format != nil && a.has(sampleRaw) {
			kind := tracepointKind{format, a.has(sampleCallchain)}
			made[kind] = newTracepointDecoder(a, code, format, made[kind])
			a.index = t.add(system, name, made[kind])
		} else {
			a.index = t.add(system, name, newSampleDecoder(a, code))
		}
	}
	if f.switches {
		t.switchIn = t.add(perfSystem, "switch_in", switchDecoder{order: f.order})
		t.switchOut = t.add(perfSystem, "switch_out", switchDecoder{order: f.order, out: true})
	}
	t.firstMember = stream.TypeIndex(len(t.all))
	t.all = append(t.all, make([]*model.EventType, len(f.members))...)
	for m, number := range f.members {
		own := t.all[m.counter.index]
		t.all[int(t.firstMember)+number] = &model.EventType{System: own.System, Name: own.Name, Decoder: newSampleDecoder(m.leader, code)}
	}
	return t
}
