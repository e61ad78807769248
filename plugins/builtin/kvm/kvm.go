// Package kvm is the plugin that draws a virtual machine's CPUs on their host's threads.
package kvm

import (
	"context"
	"fmt"
	"image/color"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/lost"
	"github.com/tracefin/tracefin/plugins/internal/number"
	"github.com/tracefin/tracefin/plugins/internal/tally"
	"github.com/tracefin/tracefin/plugins/internal/thread"
)

const (
	entries = "kvm_entry kvm_x86_entry"
	exits   = "kvm_exit kvm_x86_exit"
)

// Plugin returns the plugin.
func Plugin() *plugins.Plugin {
	return &plugins.Plugin{Name: "kvm", About: "Each vCPU's time in its guest, its exits and the guest's tasks", Trusted: true, Attach: attach}
}

type analysis struct {
	stream  plugins.Stream
	losses  *lost.Log
	vcpus   *thread.Table[vcpu]
	reasons reasons
	// The first row of a lane has the kinds inGuest, exited and halted, and the second the rest.
	inGuest, exited, halted, guestTask, guestIdle plugins.Kind
}

type vcpu struct {
	pid  model.PID
	lane plugins.Lane
	last lost.Mark
	// Since its last event it is in the guest, or out for a reason, or at first neither.
	inGuest bool
	reason  *tally.Sum
}

func attach(s plugins.Stream) error {
	if !s.Has(exits) {
		return nil
	}
	a := &analysis{
		stream: s, losses: lost.Watch(s), reasons: newReasons(),
		inGuest:   s.Kind(plugins.Style{Name: "in guest", Color: color.RGBA{R: 0x6c, G: 0xc2, B: 0x8a, A: 0xff}}),
		exited:    s.Kind(plugins.Style{Name: "exit", Color: color.RGBA{R: 0xf4, G: 0xb8, B: 0x76, A: 0xff}}),
		halted:    s.Kind(plugins.Style{Name: "exit to wait", Color: color.RGBA{R: 0xd0, G: 0xd8, B: 0xe4, A: 0xff}}),
		guestTask: s.Kind(plugins.Style{Name: "guest's task"}),
		guestIdle: s.Kind(plugins.Style{Name: "guest is idle", Color: color.RGBA{R: 0xa9, G: 0xb1, B: 0xbd, A: 0xff}, Faint: true}),
	}
	a.vcpus = thread.NewTable(func(e *plugins.Event, owner plugins.Owner) *vcpu {
		return &vcpu{pid: e.PID, last: lost.At(e), lane: s.Lane(plugins.LaneSpec{Name: a.nameOf(e), Owner: owner, Display: plugins.Prominent})}
	})
	s.On(entries, func(e *plugins.Event) { a.cross(e, nil) })
	s.On(exits, func(e *plugins.Event) { a.cross(e, a.reasons.of(e)) })
	s.OnEnd(a.end)
	a.reasons.sums.Offer(s, "KVM exits by reason", tally.Layout{
		Columns: []string{"Reason", "Exits", "Total", "Worst"}, Note: "From each exit to the next entry, where the trace has that.",
	})
	return nil
}

func (a *analysis) nameOf(e *plugins.Event) string {
	// KVM's own number can have gaps, so the guest's comes first.
	for _, guest := range a.stream.Guests() {
		if cpu, found := guest.CPUs[e.PID]; found {
			return fmt.Sprintf("vCPU %d", cpu)
		}
	}
	if id, found := number.Int(e.Field("vcpu_id")); found {
		return fmt.Sprintf("vCPU %d", id)
	}
	return "vCPU"
}

// cross takes an exit with its reason, or an entry with none.
func (a *analysis) cross(e *plugins.Event, reason *tally.Sum) {
	v, enters := a.vcpus.Of(e), reason == nil
	end, crossed := a.losses.Between(v.last, lost.At(e))
	switch {
	case v.inGuest != enters && !crossed:
		a.leave(v, e, end)
	case crossed:
		a.leave(v, nil, end)
	default:
		// The event between is missing, so the length is not known.
		a.leave(v, nil, v.last.Time)
	}
	v.last, v.inGuest, v.reason = lost.At(e), enters, reason
}

// leave draws what a vCPU was in up to a time, and counts it if it is an exit. The
// event that ends it is nil where the trace lacks that.
func (a *analysis) leave(v *vcpu, e *plugins.Event, end model.Time) {
	switch {
	case v.inGuest && (e != nil || end > v.last.Time):
		v.lane.Add(plugins.Span{Start: v.last.Time, End: end, Kind: a.inGuest})
	case v.reason != nil:
		kind := a.exited
		if isHalt(v.reason.Name) {
			kind = a.halted
		}
		v.lane.Add(plugins.Span{Start: v.last.Time, End: end, Kind: kind, Label: v.reason.Name})
		if e == nil {
			e = &plugins.Event{Event: model.Event{Time: v.last.Time, CPU: v.last.CPU, PID: v.pid}}
		}
		v.reason.Add(v.last.Time, e, max(e.Time-v.last.Time, 0))
	}
}

func (a *analysis) end(ctx context.Context, end model.Time) {
	guests := a.stream.Guests()
	for _, v := range a.vcpus.All() {
		// After its last exit the thread may be gone.
		if v.inGuest {
			a.leave(v, nil, a.losses.Until(v.last, end))
		} else {
			a.leave(v, nil, v.last.Time)
		}
		for _, guest := range guests {
			if cpu, found := guest.CPUs[v.pid]; found && guest.Has(switchEvent) {
				a.drawTasks(ctx, v.lane, guest, cpu)
				break
			}
		}
	}
}
