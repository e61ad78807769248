// Package kvm is the analysis of a virtual machine's CPUs, on their host's threads.
package kvm

import (
	"cmp"
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/present"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/stream/table"
)

const name = "kvm"

// Plugin returns the plugin.
func Plugin() *plugins.Plugin {
	return &plugins.Plugin{Name: name, About: "Each vCPU's time in its guest, its exits and the guest's tasks", Trusted: true, Attach: attach}
}

var styles = []plugins.Style{
	tables.InGuest: {Name: "in guest", Color: present.RGB(0x6cc28a)},
	tables.Exited:  {Name: "exit", Color: present.RGB(0xf4b876)},
	tables.Halted:  {Name: "exit to wait", Color: present.RGB(0xd0d8e4)},
}

func attach(s plugins.Stream) error {
	set := s.Tables()
	drawings := present.Drawings(set, name, styles)
	for _, drawing := range drawings {
		pid, _ := drawing.Owner.Task()
		if guest, cpu := guestOf(set, pid); guest != nil {
			drawWithTasks(s, drawing, guest, cpu)
		} else {
			s.Draw(drawing)
		}
	}
	if len(drawings) > 0 {
		present.Summary{
			Title: "KVM exits by reason", Columns: []string{"Reason", "Exits", "Total", "Worst"}, Note: "From each exit to the next entry, where the trace has that.",
			From: exits{set.Tables[tables.VCPUs]}, Name: "reason", Total: "dur", Worst: "dur",
		}.Offer(s)
	}
	return nil
}

// exits is the rows out of the guest. One that lacks its entry still counts, with no length.
type exits struct{ *table.Table }

func (x exits) Scan(ctx context.Context, times model.Span, start func() func(table.Row)) error {
	each := start()
	for _, series := range x.All() {
		for row := range series.Over(times) {
			if v := tables.VCPUOf(row); v.State != tables.InGuest && v.Partial {
				each(slices.Concat(table.Row{row[table.TS], 0}, row[table.Dur+1:]))
			} else if v.State != tables.InGuest {
				each(row)
			}
		}
	}
	return cmp.Or(ctx.Err(), x.Err())
}

// guestOf returns the tables that have the switches of the CPU that a thread is, or nil.
func guestOf(host *tables.Set, pid model.PID) (*tables.Set, int) {
	for _, guest := range host.Stream.Guests {
		for _, set := range host.Guests {
			if cpu, found := guest.CPUs[pid]; found && set.Stream == guest.Stream && set.Kinds.Has(record.Switch) {
				return set, cpu
			}
		}
	}
	return nil, 0
}

// drawWithTasks gives a vCPU's lane a second row, of the tasks that the guest ran
// there. It joins two streams' tables, so the plugin has to fill that lane itself.
func drawWithTasks(s plugins.Stream, vcpu plugins.Drawing, guest *tables.Set, cpu int) {
	var kinds []plugins.Kind
	for _, style := range styles {
		kinds = append(kinds, s.Kind(style))
	}
	task, idle := s.Kind(plugins.Style{Name: "guest's task"}), s.Kind(plugins.Style{Name: "guest is idle", Color: present.RGB(0xa9b1bd), Faint: true})
	lane, ranThere := s.Lane(vcpu.LaneSpec), guest.Series(tables.CPUSlices, int64(cpu)).Cursor()
	for row := range vcpu.Rows[0].Over(model.AllTime()) {
		v := tables.VCPUOf(row)
		lane.Add(plugins.Span{Start: v.Start, End: v.End, Kind: kinds[v.State], Label: s.Tables().Text(v.Reason)})
		for r := ranThere.After(v.Start); v.State == tables.InGuest && r != nil && r.Start() < v.End; r = ranThere.Next() {
			ran := tables.CPUSliceOf(r)
			piece := plugins.Span{Start: max(ran.Start, v.Start), End: min(ran.End, v.End), Row: 1, Kind: idle}
			if ran.PID != model.Idle {
				piece.Kind, piece.Label = task, describe.Task(guest.Comm(ran.PID, ran.Start+(ran.End-ran.Start)/2), ran.PID)
			}
			if piece.Start < piece.End {
				lane.Add(piece)
			}
		}
	}
}
