package ctf

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Streams returns a stream for each trace. It reads the header of every packet.
func (f *Folder) Streams(ctx context.Context) ([]*stream.Stream, error) {
	var streams, unnamed []*stream.Stream
	taken, kernels, boots := map[string]int{}, map[string]*stream.Tasks{}, map[*stream.Stream]string{}
	tables := map[*stream.Stream]*eventTable{}
	for _, t := range f.traces {
		name := t.name()
		if taken[name]++; taken[name] > 1 {
			name = fmt.Sprintf("%s#%d", name, taken[name])
		}
		events, err := newEventTable(t.layout, t.Environment)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		clock := t.layout.Streams[0].Clock
		s := &stream.Stream{
			Name: name, Clock: clock.Name, Unit: model.Nanoseconds, Details: t.details(),
			Types: events.types, Tasks: stream.NewTasks(nil),
		}
		channels := f.channels(ctx, t, events)
		lanes := f.lanes(channels)
		for _, l := range lanes {
			s.CPUs = append(s.CPUs, stream.CPU{Number: l.cpu, Source: l})
		}
		events.states.learnFrom(lanes)
		s.Symbols = f.newSymbolizer(t, events, lanes)
		s.Omits.Gaps, events.processes, tables[s] = t.gapsOf(channels), s.Tasks, events
		if told := t.recovery.details(); told != nil {
			s.Details = append(s.Details, told...)
			f.notes = append(f.notes, fmt.Sprintf("stream %s: recovered %s; not recovered: %s", name, told[0].Value, told[1].Value))
		}
		// LTTng's clocks have the id of the boot.
		if boots[s] = clock.UUID; len(events.switches) > 0 && clock.UUID != "" {
			kernels[clock.UUID] = s.Tasks
		} else if !events.hasNames {
			unnamed = append(unnamed, s)
		}
		streams = append(streams, s)
	}
	// A trace with names keeps them to itself, since its ids may be a container's.
	for _, s := range unnamed {
		if borrowed := kernels[boots[s]]; borrowed != nil {
			s.Tasks, tables[s].processes = borrowed, nil
		}
	}
	return streams, ctx.Err()
}

// maxMerged bounds the channels of one lane, since each block reads a piece of each.
const maxMerged = 1 << 13

func (f *Folder) lanes(channels []*channel) (lanes []*lane) {
	byCPU := map[int][]*channel{}
	for _, c := range channels {
		for _, cpu := range c.lanes() {
			byCPU[cpu] = append(byCPU[cpu], c)
		}
	}
	for _, cpu := range slices.Sorted(maps.Keys(byCPU)) {
		merged := byCPU[cpu]
		if len(merged) > maxMerged {
			f.fault(merged[maxMerged].runs[0].file.name,
				fmt.Errorf("the data streams of CPU %d are over the limit of %d, so %d from this one on are left out", cpu, maxMerged, len(merged)-maxMerged))
			merged[maxMerged].gaps = []model.Gap{{Span: model.AllTime(), Reason: model.GapLeftOut}}
			merged = merged[:maxMerged]
		}
		lanes = append(lanes, newLane(cpu, merged))
	}
	return lanes
}

// name is what the paths of a trace's folders end with.
func (t *trace) name() string {
	ending := strings.Split(filepath.ToSlash(t.folders[0]), "/")
	for _, folder := range t.folders[1:] {
		for len(ending) > 0 && !strings.HasSuffix("/"+filepath.ToSlash(folder), "/"+strings.Join(ending, "/")) {
			ending = ending[1:]
		}
	}
	if name := strings.Join(ending, "/"); name != "" && name != "." {
		return name
	}
	return cmp.Or(t.Environment["domain"], "ctf")
}

func (t *trace) details() []stream.Detail {
	details := []stream.Detail{{Name: "format", Value: "CTF " + t.Version}}
	clock := t.layout.Streams[0].Clock
	if offset := model.Time(clock.Nanoseconds(0)); offset != 0 {
		details = append(details, stream.Detail{Name: "clock offset", Value: string(model.Nanoseconds.Append(nil, offset, 9)) + " s"})
	}
	for _, key := range slices.Sorted(maps.Keys(t.Environment)) {
		details = append(details, stream.Detail{Name: key, Value: t.Environment[key]})
	}
	return details
}
