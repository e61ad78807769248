package captureform

import (
	"context"
	"errors"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testuser"
	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/widgets/prompt"
)

type page struct {
	*testuser.User
	form    *Form
	started []capture.Setup
	refusal error
}

func onPage(t *testing.T, setup capture.Setup, target capture.Target, run func(*testing.T, *page)) {
	t.Helper()
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		p, window := &page{User: u}, u.App.NewWindow("")
		p.form = New(Config{
			Window: window, Post: u.Post, Shelf: capture.Shelf(t.TempDir()),
			Start: func(s capture.Setup, _ capture.Target) { p.started = append(p.started, s) },
			Describe: func(context.Context, capture.Target) (capture.Catalog, error) {
				return capture.Catalog{Events: []string{"irq:softirq_entry", "irq:softirq_exit", "irq:tasklet_entry", "kmem:kfree"}}, p.refusal
			},
		}, setup, target)
		window.SetContent(prompt.WithHints(p.form.Content()))
		window.Resize(fyne.NewSize(1300, 700))
		u.Settle()
		run(t, p)
	})
}

func (p *page) line() string { return p.form.line.Text }

func TestEverySettingSurvivesTheFormAndTheShelf(t *testing.T) {
	target := capture.Target{Launcher: capture.SSH, Host: "root@board", Program: "/opt/tracefin", RemoteSudo: true}
	for _, setup := range []capture.Setup{
		{
			Instances: []capture.Instance{
				{Events: []capture.Event{{Name: "sched_switch", Filter: "next_prio < 100"}}},
				{Name: "calls", Tracer: "function_graph", Functions: []string{"vfs_*", "tcp_*"}},
			},
			Command: []string{"sh", "-c", `echo "it's" #1 \`, ""}, OnlyCommand: true, AvoidCPUs: []int{3}, Stacks: true, CPUs: []int{0, 2}, Clock: "mono", BufferBytes: 1536 << 10, Text: true,
			Mode: capture.Flight, Duration: 90 * time.Second, MaxBytes: 1001, SnapshotLatency: 1500 * time.Microsecond, Snapshots: 2,
		},
		{
			Instances: []capture.Instance{capture.Presets()[0].Instance}, Mode: capture.Flight, SnapshotSlice: time.Second, SliceName: "frame *",
			SnapshotEvents: []capture.Event{{Name: "sched_wakeup", Filter: `comm == "a b"`}, {Name: "oom"}},
		},
		{Source: capture.Perf, SampleHz: 997, PIDs: []int{7, 8}, Mode: capture.OneShot, Instances: []capture.Instance{{}}},
	} {
		onPage(t, setup, target, func(t *testing.T, p *page) {
			p.Tap("Start recording", "Copy")
			assert.Equal(t, capture.CommandLine(setup, target, "trace.dat"), p.Clipboard())
			p.Tap("Save the setup…")
			p.Enter("mine")
			p.form.show(capture.Setup{})
			p.Tap("Start recording")
			p.Sees("There is nothing to record")
			p.Tap("Load a setup…")
			p.Enter("mine")
			p.Tap("Start recording")
			assert.Equal(t, []capture.Setup{setup, setup}, p.started)
		})
	}
}

func TestEventsAreChosenFromPresetsAndTheTree(t *testing.T) {
	onPage(t, capture.Setup{}, capture.Target{}, func(t *testing.T, p *page) {
		p.Tap("Real-time work", "Real-time work")
		assert.Equal(t, "tracefin record --preset default -o trace.dat", p.line())
		p.Tap("Causes of delays", "Scheduling", "Function graph", "Scheduling")
		assert.Equal(t, "tracefin record --preset function-graph -o trace.dat", p.line())
		p.Tap("Function graph")

		p.refusal = errors.New("permission is denied")
		p.Tap("List the machine's events")
		p.Sees("Permission is denied.")
		p.refusal = nil
		p.Tap("List the machine's events", "irq  (3)")
		assert.Equal(t, "tracefin record -e 'irq:*' -o trace.dat", p.line())

		p.Window.Canvas().Focus(p.form.events.search)
		p.Type("SOFT exit")
		p.SeesNo("kmem")
		p.Tap("softirq_exit")
		assert.Equal(t, "tracefin record -e irq:softirq_entry -e irq:tasklet_entry -o trace.dat", p.line())

		p.Tap("Add…")
		p.Enter("memory")
		p.form.events.search.SetText("kfr")
		p.form.events.search.OnSubmitted("")
		rows := testuser.All[*chosenRow](p.User)
		require.Len(t, rows, 1)
		rows[0].filter.SetText("ptr != 0")
		assert.Contains(t, p.line(), "tasklet_entry -B memory -e kmem:kfree -f 'ptr != 0' -o")
	})
}

func TestAWrongValueIsNamedAndStartsNothing(t *testing.T) {
	onPage(t, capture.Setup{Instances: []capture.Instance{capture.Presets()[0].Instance}, Mode: capture.Flight}, capture.Target{}, func(t *testing.T, p *page) {
		for _, f := range p.form.options.fields {
			if f.entry.Visible() {
				f.entry.SetText("'wrong")
				assert.Contains(t, p.line(), f.label+": ")
				p.form.Start()
				f.entry.SetText("")
			}
		}
		p.form.where.launcher.set(capture.SSH)
		p.form.Start()
		p.Sees("Name the host")
		assert.Empty(t, p.started)
	})
}
