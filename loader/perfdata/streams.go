package perfdata

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Streams returns the file's one stream. It must be called only once.
func (f *File) Streams(context.Context) ([]*stream.Stream, error) {
	f.threads = f.tasks.newTasks()
	carried := sync.OnceValue(f.carriedKallsyms)
	symbolizer := f.newSymbolizer(carried, f.threads)
	types := f.newTypeTable(carried, symbolizer)
	s := &stream.Stream{
		Name: "top", Clock: f.attrs.all[0].clock, Unit: model.Nanoseconds, Details: f.details(),
		Types: types.all, Tasks: f.threads, Omits: f.omissions(types), Symbols: symbolizer,
	}
	for _, cpu := range slices.Sorted(maps.Keys(f.lanes)) {
		f.lanes[cpu].types = types
		s.CPUs = append(s.CPUs, stream.CPU{Number: cpu, Source: f.lanes[cpu]})
	}
	return []*stream.Stream{s}, nil
}

func (f *File) details() []stream.Detail {
	told := &f.features
	machine, format := "little-endian", "perf.data"
	if f.order.big {
		machine = "big-endian"
	}
	if told.cpus > 0 && told.cpus <= maxCPUs {
		machine += ", " + english.Plural(int(told.cpus), "CPU", "CPUs")
	}
	if f.piped {
		format += ", written to a pipe"
	}
	if f.unpacked.Size() > 0 {
		format += ", zstd"
	}
	details := []stream.Detail{
		{Name: "kernel", Value: strings.Join(strings.Fields(told.host+" "+told.release+" "+told.arch), " ")},
		{Name: "machine", Value: machine},
		{Name: "format", Value: format},
		{Name: "recorder", Value: told.version},
		{Name: "command", Value: told.command},
	}
	return slices.DeleteFunc(details, func(d stream.Detail) bool { return d.Value == "" })
}
