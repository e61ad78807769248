// Package irq is the plugin that draws interrupts and softirqs.
package irq

import (
	"context"
	"image/color"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/interrupt"
	"github.com/tracefin/tracefin/plugins/internal/lost"
	"github.com/tracefin/tracefin/plugins/internal/tally"
)

// Plugin returns the plugin.
func Plugin() *plugins.Plugin {
	return &plugins.Plugin{Name: "irq", About: "Interrupts and softirqs on each CPU, and their times by handler", Trusted: true, Attach: attach}
}

type analysis struct {
	stream plugins.Stream
	reader *interrupt.Reader
	losses *lost.Log
	cpus   map[int]*cpu
	sums   tally.Book
	// The kinds tell a softirq, a device's interrupt and one of the CPU's own apart.
	soft, device, own plugins.Kind
	next              *plugins.Field
}

func attach(s plugins.Stream) error {
	var entries, exits []string
	for entry := range strings.FieldsSeq(interrupt.Events) {
		// Entries alone would each seem to last until the next.
		if stem, enters := strings.CutSuffix(entry, "_entry"); enters && s.Has(entry) && s.Has(stem+"_exit") {
			entries, exits = append(entries, entry), append(exits, stem+"_exit")
		}
	}
	if len(entries) == 0 {
		return nil
	}
	a := &analysis{
		stream: s, reader: interrupt.NewReader(), losses: lost.Watch(s), cpus: map[int]*cpu{},
		soft:   s.Kind(plugins.Style{Name: "softirq", Color: color.RGBA{R: 0xf0, G: 0xcf, B: 0x65, A: 0xff}}),
		device: s.Kind(plugins.Style{Name: "interrupt", Color: color.RGBA{R: 0xf2, G: 0x8f, B: 0x7c, A: 0xff}}),
		own:    s.Kind(plugins.Style{Name: "CPU interrupt", Color: color.RGBA{R: 0xc3, G: 0xa1, B: 0xee, A: 0xff}}),
		next:   plugins.NewField("next_pid", "next_tid"),
	}
	s.On(strings.Join(entries, " "), a.enter)
	s.On(strings.Join(exits, " "), a.exit)
	if s.Has("softirq_entry irq_softirq_entry") {
		s.On("sched_switch", a.switchTasks)
	}
	s.OnEnd(func(_ context.Context, end model.Time) {
		for _, c := range a.cpus {
			c.cut(a.losses.Until(c.last, end))
		}
	})
	s.Derive(strings.Join(exits, " "), "duration", a.durationAt)
	a.sums.Offer(s, "Interrupts by handler", tally.Layout{
		Columns: []string{"Handler", "Count", "Total", "Worst"},
		Note:    "A time includes interrupts within it, and leaves out where a softirq was preempted.",
	})
	return nil
}

func (a *analysis) kindOf(t *model.EventType) plugins.Kind {
	switch {
	case strings.HasPrefix(t.Name, "irq_handler_"):
		return a.device
	case strings.HasPrefix(t.Name, "softirq_"), strings.HasPrefix(t.Name, "irq_softirq_"):
		return a.soft
	default:
		return a.own
	}
}

// reach returns an event's CPU, without what a loss has put in doubt.
func (a *analysis) reach(e *plugins.Event) *cpu {
	c := a.cpus[e.CPU]
	if c == nil {
		c = &cpu{lane: a.stream.Lane(plugins.LaneSpec{Name: "interrupts", Owner: plugins.OfCPU(e.CPU)})}
		a.cpus[e.CPU] = c
	} else if cut, crossed := a.losses.Between(c.last, lost.At(e)); crossed {
		c.cut(cut)
	}
	c.last = lost.At(e)
	return c
}

func (a *analysis) enter(e *plugins.Event) {
	edge := a.reader.Read(e)
	a.reach(e).enter(handler{name: edge.Name, kind: a.kindOf(e.Type), soft: edge.Soft, pid: e.PID, entered: e.Time, since: e.Time})
}

func (a *analysis) exit(e *plugins.Event) {
	edge := a.reader.Read(e)
	if h, found := a.reach(e).exit(edge, e); found {
		a.sums.Of(h.name).Add(h.entered, e, h.ran)
	}
}

func (a *analysis) switchTasks(e *plugins.Event) {
	if c := a.cpus[e.CPU]; c != nil && len(c.open)+len(c.preempted) > 0 {
		a.reach(e).preempt(e.Time)
		c.resume(model.PID(a.next.Int(e)), e.Time)
	}
}

func (a *analysis) durationAt(e *plugins.Event) model.Value {
	if c := a.cpus[e.CPU]; c != nil {
		for span := range c.lane.Over(model.Span{First: e.Time, Last: e.Time}) {
			if span.End == e.Time && span.Value != unfinished && span.Kind == a.kindOf(e.Type) {
				return model.IntValue(int64(span.End-span.Start) + span.Value)
			}
		}
	}
	return model.Value{}
}
