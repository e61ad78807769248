package kvm

import (
	"fmt"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/fold"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

type vcpu struct {
	series *table.Appender
	// row is what it has been in since its last event, on a CPU, if it has had one.
	row   tables.VCPU
	cpu   int32
	begun bool
}

type vcpus struct {
	*fold.Context
	threads fold.PerThread[vcpu]
}

// Fold fills the table vcpu.
func Fold(c *fold.Context) {
	k := &vcpus{Context: c}
	k.threads.Start = func(r *record.Record, owner fold.Owner) *vcpu {
		return &vcpu{series: c.Lane(fold.LaneSpec{In: tables.VCPUs, ID: int64(r.PID), Plugin: name, Name: k.nameOf(r), Owner: owner, Prominent: true}).At(0)}
	}
	c.On(k.cross, record.GuestEnter, record.GuestExit)
	c.OnDeath(func(pid model.PID, _ model.Time) {
		if v := k.threads.Find(pid); v != nil {
			v.write(v.row.Start, true)
			v.begun = false
		}
	})
	c.Tail(func(end model.Time) {
		for v := range k.threads.All() {
			// After its last exit the thread may be gone.
			if v.row.State == tables.InGuest {
				v.write(c.Gaps.On(v.cpu, v.row.Start, end), true)
			} else {
				v.write(v.row.Start, true)
			}
		}
	})
}

func (k *vcpus) nameOf(r *record.Record) string {
	// KVM's own number can have gaps, so the guest's comes first.
	for _, guest := range k.Stream.Guests {
		if cpu, found := guest.CPUs[r.PID]; found {
			return fmt.Sprintf("vCPU %d", cpu)
		}
	}
	if r.A != table.Null {
		return fmt.Sprintf("vCPU %d", r.A)
	}
	return "vCPU"
}

func (k *vcpus) cross(r *record.Record) {
	if !k.Facts.Has(1 << record.GuestExit) {
		return
	}
	v, enters := k.threads.Of(r), r.Kind == record.GuestEnter
	from := fold.Mark{Time: v.row.Start, CPU: v.cpu}
	end, crossed := k.Doubt(r.PID, from, fold.At(r))
	if v.row.State == tables.InGuest {
		// A thread cannot change CPUs without an exit.
		end, crossed = k.Gaps.Between(from, fold.At(r))
	}
	if v.row.CPU = int(r.CPU); crossed || (v.row.State == tables.InGuest) != enters {
		v.write(end, crossed)
	} else {
		// The event between is missing, so the length is not known.
		v.write(v.row.Start, true)
	}
	v.row, v.cpu, v.begun = tables.VCPU{Start: r.Time, PID: r.PID, CPU: int(r.CPU), Reason: r.Name}, r.CPU, true
	if !enters {
		v.row.State = tables.Exited
		// These are of a guest with nothing to do, on Intel, AMD and Arm.
		if reason := k.Texts.Text(r.Name); reason == "HLT" || reason == "hlt" || reason == "WFx" {
			v.row.State = tables.Halted
		}
	}
}

func (v *vcpu) write(end model.Time, partial bool) {
	if row := v.row; v.begun && (row.State != tables.InGuest || !partial || end > row.Start) {
		row.End, row.Partial = max(end, row.Start), partial
		row.AppendTo(v.series)
	}
}
