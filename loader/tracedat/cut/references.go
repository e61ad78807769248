package cut

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// references is what the kept events refer to.
type references struct {
	names     *taskNames
	addresses *addresses
	// types holds the full names of those that occur.
	types map[string]bool
	// hasArguments is set if a traced function has them, which BTF names.
	hasArguments bool
	// span covers the rows, in the kept view's times.
	span     model.Span
	byStream map[*stream.Stream]*keptRows
}

// keptRows describes those of one stream.
type keptRows struct {
	*counts
	// shift is how much later the kept view shows them than they were recorded.
	shift  model.Time
	losses map[cpuTime]bool
	// steps holds each CPU's latest clock step, in the kept view's times.
	steps    map[int]*clockStep
	allSteps []*clockStep
}

type cpuTime struct {
	cpu  int
	time model.Time
}

// clockStep is a gap, and the recorded times of the kept rows that it displaces.
type clockStep struct {
	model.Gap
	rows model.Span
}

// steppedBack returns a gap for the rows behind each step that lies after a span. The
// cut has their times, and nothing that shows them to be wrong.
func (k *keptRows) steppedBack(span model.Span) (gaps []model.Gap) {
	for _, step := range k.allSteps {
		if step.Span.First > span.Last.Add(k.shift) && !step.rows.Empty() {
			gaps = append(gaps, model.Gap{CPU: step.CPU, Span: step.rows, Reason: model.GapClockStep})
		}
	}
	return gaps
}

func newReferences(f *tracedat.File, machine tracedat.Metadata) *references {
	r := &references{
		names: newTaskNames(), types: map[string]bool{}, span: model.NoTime(), byStream: map[*stream.Stream]*keptRows{},
		addresses: newAddresses(machine, f.OptionalTable(machine.Kallsyms)(), f.OptionalTable(machine.Printk)()),
	}
	r.addresses.watchUserSpace(processMapsOf(f), machine.Mappings)
	return r
}

func (r *references) gather(ctx context.Context, kept *stream.View, progress stream.Progress) error {
	for _, s := range kept.Streams() {
		r.byStream[s] = &keptRows{counts: newCounts(), shift: kept.Offset(s), losses: map[cpuTime]bool{}, steps: map[int]*clockStep{}}
	}
	return kept.VisitWithGaps(ctx, func(s *stream.Stream, t *model.EventType) stream.Visitor {
		rows, noteAddresses, fields, isFirst := r.byStream[s], r.addresses.noterOf(t), newTaskFields(t), true
		return func(row *stream.Row) {
			recorded := row.Recorded().Time
			r.span = model.Span{First: min(r.span.First, row.Time), Last: max(r.span.Last, row.Time)}
			if step := rows.steps[row.CPU]; step != nil && row.Time < step.Span.First {
				step.rows = model.Span{First: min(step.rows.First, recorded), Last: max(step.rows.Last, recorded)}
			}
			if row.IsLoss() {
				rows.losses[cpuTime{row.CPU, recorded}] = true
				return
			}
			if isFirst {
				r.types[t.FullName()], isFirst = true, false
				r.hasArguments = r.hasArguments || t.System == "ftrace" && slices.ContainsFunc(t.Decoder.Fields(), func(f model.Field) bool { return f.Name == "args" })
			}
			others := fields.of(row)
			rows.add(row, others)
			noteAddresses(row.Payload)
			r.names.note(s.Tasks, row.PID, row.Comm, recorded)
			for _, pid := range others {
				r.names.note(s.Tasks, pid, s.Tasks.Name(pid, recorded), recorded)
			}
		}
	}, func(gap stream.Gap) {
		if rows := r.byStream[gap.Stream]; gap.Reason == model.GapClockStep {
			step := &clockStep{gap.Gap, model.NoTime()}
			rows.steps[gap.CPU], rows.allSteps = step, append(rows.allSteps, step)
		}
	}, progress)
}

// hasTask reports whether a kept event is a task's, or has its pid in a field.
func (r *references) hasTask(pid model.PID) bool { return r.names.mentioned[pid] }

// narrow returns a machine with nothing that the events do not need.
func (r *references) narrow(machine tracedat.Metadata) tracedat.Metadata {
	machine.Cmdlines = r.names.cmdlines()
	machine.Kallsyms, machine.Printk = constant(r.addresses.kallsyms()), constant(r.addresses.printk())
	machine.Formats = slices.DeleteFunc(slices.Clone(machine.Formats), func(format tracedat.FormatText) bool {
		return !r.keepsFormat(fullName(format))
	})
	machine.Processes = maps.Clone(machine.Processes)
	maps.DeleteFunc(machine.Processes, func(pid, _ model.PID) bool { return !r.hasTask(pid) })
	processes, isUsed := map[model.PID]bool{}, r.addresses.pointsInto()
	for _, tgid := range machine.Processes {
		processes[tgid] = true
	}
	machine.Mappings = slices.DeleteFunc(slices.Clone(machine.Mappings), func(m tracedat.Mapping) bool {
		return !processes[m.TGID] && !r.hasTask(m.TGID) || !isUsed(m.Start, m.End)
	})
	// The second word is the host's name. This is what Linux calls a host that has none.
	if words := strings.Fields(machine.Uname); len(words) >= 3 {
		words[1] = "(none)"
		machine.Uname = strings.Join(words, " ")
	}
	return machine
}

// coreSystems are in every kernel, so their formats tell nothing of a machine, while
// those of modules and probes do. They show what was recorded and did not occur.
var coreSystems = []string{
	"ftrace", "sched", "task", "irq", "irq_vectors", "ipi", "timer", "workqueue", "block", "net", "power", "lock", "preemptirq", "raw_syscalls",
}

func (r *references) keepsFormat(fullName string) bool {
	system, _, _ := strings.Cut(fullName, ":")
	return r.types[fullName] || slices.Contains(coreSystems, system)
}

// fullName returns that of the event type that a format describes.
func fullName(format tracedat.FormatText) string {
	heading, _, _ := bytes.Cut(bytes.TrimSpace(format.Text), []byte("\n"))
	name := bytes.TrimSpace(bytes.TrimPrefix(heading, []byte("name:")))
	return (&model.EventType{System: format.System, Name: string(name)}).FullName()
}

// taskFields reads the fields of one event type that hold a pid.
type taskFields struct {
	indexes func() []int
	found   []model.PID
}

func newTaskFields(t *model.EventType) *taskFields {
	return &taskFields{indexes: sync.OnceValue(func() (indexes []int) {
		for i, field := range t.Decoder.Fields() {
			if field.Name == "pid" || strings.HasSuffix(field.Name, "_pid") {
				indexes = append(indexes, i)
			}
		}
		return indexes
	})}
}

// of returns the tasks other than the row's own. They hold until the next call.
func (f *taskFields) of(row *stream.Row) []model.PID {
	f.found = f.found[:0]
	for _, i := range f.indexes() {
		if pid := model.PID(row.Type.Decoder.Value(row.Payload, i).Int()); pid > model.Idle && pid != row.PID {
			f.found = append(f.found, pid)
		}
	}
	return f.found
}
