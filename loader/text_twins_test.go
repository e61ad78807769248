package loader_test

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

func textPath(name string) string { return filepath.Join(testdata, "text", name+".txt.zst") }

// openedRows returns all the rows of a file, and its notes. Any damage fails the test.
func openedRows(t *testing.T, path string) ([]stream.Row, []string) {
	t.Helper()
	trace, err := loader.Open(t.Context(), path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, trace.Close()) })
	view := stream.NewView(trace.Streams(), stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	rows := view.Rows(0, int(view.RowCount()))
	require.Empty(t, append(trace.Damage(), view.Damage()...))
	return rows, trace.Notes()
}

func eventsByLane(rows []stream.Row) map[lane][]stream.Row {
	lanes := map[lane][]stream.Row{}
	for _, row := range rows {
		if key := (lane{row.Stream.Name, row.CPU}); !row.IsLoss() {
			lanes[key] = append(lanes[key], row)
		}
	}
	return lanes
}

// analysedFields are those that analyses ask for, by the start of an event's
// name. A text must give them all.
var analysedFields = map[string]string{
	"sched_switch": "prev_comm prev_pid prev_prio next_comm next_pid next_prio", "sched_wak": "comm pid prio target_cpu",
	"sched_migrate_task": "comm pid prio orig_cpu dest_cpu", "sched_process_exec": "filename pid old_pid",
	"sched_process_fork": "parent_comm parent_pid child_comm child_pid", "task_rename": "pid oldcomm newcomm",
	"irq_handler_entry": "irq name", "irq_handler_exit": "irq ret", "softirq_e": "vec", "softirq_raise": "vec",
	"local_timer_": "vector", "reschedule_": "vector", "cpu_idle": "state cpu_id", "print": "buf",
	"sys_enter_openat": "dfd filename flags mode", "sys_exit_": "ret", "sys_enter$": "id args", "sys_exit$": "id ret",
	"kvm_entry": "vcpu_id rip", "kvm_exit": "vcpu_id guest_rip info1 error_code", "funcgraph_": "depth",
	"timerlat": "seqnum context timer_latency", "osnoise": "noise max_sample hw_count irq_count thread_count",
	"hwlat": "seqnum duration outer_duration", "irq_noise": "desc vector start duration", "thread_noise": "comm pid start duration",
}

// textTwin is a text of the same recording as a trace.dat.
type textTwin struct {
	text, binary string
	// precision is how far the times may differ. It is -1 where the text has no
	// times, or counts them from its start.
	precision model.Time
}

func textTwins() (twins []textTwin) {
	for _, name := range []string{"rt-hog", "kvm", "names", "markers", "timerlat", "osnoise", "hwlat", "stacks", "lost-overwritten"} {
		binary := filepath.Join(testdata, name+".dat")
		twins = append(twins, textTwin{expectedPath(name, kernelText), binary, 500}, textTwin{expectedPath(name, traceCmdReport), binary, 0})
	}
	for _, name := range []string{"clock-counter", "instances-v7-zlib", "user-stacks", "rt-wakeup-dl"} {
		twins = append(twins, textTwin{expectedPath(name, traceCmdReport), filepath.Join(testdata, name+".dat"), 0})
	}
	mixed, graph := filepath.Join(testdata, "text", "mixed.dat"), filepath.Join(testdata, "text", "graph.dat")
	return append(twins,
		textTwin{expectedPath("arch-armv7l", kernelText), filepath.Join(testdata, "arch-armv7l.dat"), 500},
		textTwin{textPath("mixed"), mixed, 500}, textTwin{textPath("mixed-tgid"), mixed, 500},
		textTwin{textPath("mixed-no-flags"), mixed, 500}, textTwin{textPath("mixed-latency"), mixed, -1},
		textTwin{textPath("mixed-verbose"), mixed, -1}, textTwin{textPath("mixed-report"), mixed, 0},
		textTwin{textPath("mixed-report-latency"), mixed, 500}, textTwin{textPath("mixed-report-raw"), mixed, 500},
		textTwin{textPath("graph-plain"), graph, -1}, textTwin{textPath("graph-times"), graph, 1000},
		textTwin{textPath("graph-tasks"), graph, 1000}, textTwin{textPath("graph-report"), graph, 0},
	)
}

func TestTextGivesTheEventsOfItsBinaryTwin(t *testing.T) {
	for _, twin := range textTwins() {
		t.Run(filepath.Base(twin.text), func(t *testing.T) {
			t.Parallel()
			binaryRows, _ := openedRows(t, twin.binary)
			textRows, notes := openedRows(t, twin.text)
			assert.Empty(t, slices.DeleteFunc(notes, func(note string) bool { return strings.Contains(note, "has no times") }))
			wanted, found := eventsByLane(binaryRows), eventsByLane(textRows)
			require.Len(t, found, len(wanted))
			for key, rows := range wanted {
				require.Equal(t, len(rows), len(found[key]), "%v", key)
				for i := range rows {
					if what := twin.difference(&rows[i], &found[key][i]); what != "" {
						t.Fatalf("%s differs\nbinary: %s\ntext:   %s", what, describeTwin(&rows[i]), describeTwin(&found[key][i]))
					}
				}
			}
		})
	}
}

func describeTwin(row *stream.Row) string {
	return model.Nanoseconds.Format(row.Time) + " " + row.Comm + " " + row.Type.FullName() + " " +
		string(model.AppendRawFields(nil, row.Type.Decoder, row.Payload))
}

// difference returns "" for rows that agree.
func (twin textTwin) difference(binary, text *stream.Row) string {
	// A leaf's line has one time, and its exit is a duration after that.
	timed := twin.precision >= 0 && text.Type.Name != "funcgraph_exit"
	switch {
	case text.Type.Name != binary.Type.Name:
		return "the event"
	case text.Type.System != binary.Type.System && text.Type.System != "":
		return "the system"
	case text.PID != binary.PID:
		return "the task"
	case timed && max(text.Time-binary.Time, binary.Time-text.Time) > twin.precision:
		return "the time"
	case text.Comm != binary.Comm:
		return "the task's name"
	}
	for prefix, fields := range analysedFields {
		if !strings.HasPrefix(binary.Type.Name+"$", prefix) {
			continue
		}
		if text.Type.System == "" {
			return "the system"
		}
		for field := range strings.FieldsSeq(fields) {
			if !sameTwinValue(binary.Field(field), text.Field(field)) {
				return field
			}
		}
	}
	return ""
}

func sameTwinValue(binary, text model.Value) bool {
	switch binary.Kind() {
	case model.KindText:
		return text.Kind() == model.KindText && bytes.Equal(binary.Bytes(), text.Bytes())
	case model.KindArray:
		return text.Kind() == model.KindArray && binary.String() == text.String()
	}
	return binary.Kind() != model.KindNone && text.Kind() != model.KindNone && text.Kind() != model.KindText && binary.Uint() == text.Uint()
}
