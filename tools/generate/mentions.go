package generate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/loader/eventfmt"
	"github.com/tracefin/tracefin/loader/ringbuf"
)

// sourceTask is a task of the source, other than the idle one.
type sourceTask struct {
	pid int64
	// runs is how often it leaves a CPU.
	runs int64
}

// mention is a field of a record that holds a task's pid.
type mention struct {
	record ringbuf.Record
	field  *taskField
	// task is a position in the census.
	task int
	// run is how often the task has left a CPU before.
	run int64
}

// taskField is a pid in an event's format, with the names that go with it.
type taskField struct {
	pid   eventfmt.Layout
	names []eventfmt.Layout
	// endsRun is set for the task that a switch takes off the CPU.
	endsRun bool
	// cpus are the event's fields that tell which CPU the task is on.
	cpus []eventfmt.Layout
}

// census is the source's tasks, and every place that mentions one.
type census struct {
	tasks    []sourceTask
	byPID    map[int64]int
	mentions map[*sourcePage][]mention
}

func takeCensus(s *Source) *census {
	type located struct {
		ringbuf.Record
		page *sourcePage
	}
	var records []located
	for _, cpu := range s.cpus {
		for _, page := range cpu.pages {
			for _, record := range page.Records {
				records = append(records, located{record, page})
			}
		}
	}
	slices.SortStableFunc(records, func(a, b located) int { return cmp.Compare(a.Time, b.Time) })

	c := &census{byPID: map[int64]int{}, mentions: map[*sourcePage][]mention{}}
	typeField, fields := s.taskFields()
	for _, r := range records {
		data := payload(r.page.data, r.Record)
		for _, field := range fields[typeField.Int(data)] {
			if pid := field.pid.Int(data); pid > 0 {
				c.add(r.page, r.Record, field, pid)
			}
		}
	}
	return c
}

func (c *census) add(page *sourcePage, record ringbuf.Record, field *taskField, pid int64) {
	index, known := c.byPID[pid]
	if !known {
		index = len(c.tasks)
		c.tasks, c.byPID[pid] = append(c.tasks, sourceTask{pid: pid}), index
	}
	c.mentions[page] = append(c.mentions[page], mention{record, field, index, c.tasks[index].runs})
	if field.endsRun {
		c.tasks[index].runs++
	}
}

// taskFields returns where a record holds its event's id, and the task fields by
// id. common_pid comes first, so that it counts before a switch ends the run.
func (s *Source) taskFields() (typeField eventfmt.Layout, byID map[int64][]*taskField) {
	kernel := eventfmt.NewKernel(eventfmt.KernelConfig{BigEndian: s.layout.BigEndian, LongSize: s.layout.LongSize})
	byID = map[int64][]*taskField{}
	for _, text := range s.machine.Formats {
		format, err := kernel.Parse(text.System, text.Text)
		if err != nil {
			continue // Its events are copied as they are.
		}
		if layout, ok := format.Layout("common_type"); ok {
			typeField = layout
		}
		names := []string{"common_pid"}
		for _, field := range format.Fields() {
			names = append(names, field.Name)
		}
		for _, name := range names {
			if field := newTaskField(format, name); field != nil {
				byID[int64(format.ID)] = append(byID[int64(format.ID)], field)
			}
		}
	}
	return typeField, byID
}

// newTaskField returns nil for a field that is not a pid.
func newTaskField(format *eventfmt.Format, name string) *taskField {
	pid, found := format.Layout(name)
	if !found || name != "pid" && !strings.HasSuffix(name, "_pid") || !pid.IsNumber() || pid.Size != pidSize {
		return nil
	}
	field := &taskField{pid: pid, endsRun: format.Name == "sched_switch" && name == "prev_pid"}
	for _, suffix := range []string{"comm", "oldcomm", "newcomm"} {
		if layout, ok := format.Layout(strings.TrimSuffix(name, "pid") + suffix); ok && !layout.IsNumber() {
			field.names = append(field.names, layout)
		}
	}
	for _, cpu := range []string{"target_cpu", "orig_cpu", "dest_cpu"} {
		if layout, ok := format.Layout(cpu); ok && name == "pid" && layout.Size == pidSize {
			field.cpus = append(field.cpus, layout)
		}
	}
	return field
}
