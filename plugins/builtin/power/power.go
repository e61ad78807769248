// Package power is the analysis of each CPU's frequency and idle state.
package power

import (
	"fmt"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/fold"
	"github.com/tracefin/tracefin/plugins/internal/present"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

const name = "power"

// Plugin returns the plugin.
func Plugin() *plugins.Plugin {
	return &plugins.Plugin{Name: name, About: "Each CPU's frequency and idle state", Trusted: true, Attach: attach}
}

func attach(s plugins.Stream) error {
	// Deeper idle states are darker.
	var shades []plugins.Style
	for depth := range uint32(tables.IdleShades) {
		shades = append(shades, plugins.Style{Name: "idle", Color: present.RGB(0xd0d8e4 - depth*0x14140a)})
	}
	present.Lanes(s, name, shades)
	return nil
}

type cpu struct {
	frequency *fold.Counter
	states    *table.Appender
	// idle is the state that it is in, if isIdle, since an event on a CPU.
	idle   tables.IdleState
	isIdle bool
	toldOn int32
}

type power struct {
	*fold.Context
	cpus   fold.PerCPU[cpu]
	labels [16]table.TextID
}

// Fold fills the table idle_state, and adds the frequencies to the table counter.
func Fold(c *fold.Context) {
	p := &power{Context: c}
	c.On(p.change, record.Frequency, record.Idle)
	c.Tail(func(end model.Time) {
		for _, one := range p.cpus.All() {
			p.writeIdle(one, fold.Mark{Time: end, CPU: one.toldOn})
		}
	})
}

func (p *power) change(r *record.Record) {
	// Any task can change these, so a level that a filtered trace has may not have lasted.
	if p.ByTask() {
		return
	}
	c := p.cpus.At(int32(r.B))
	if c.frequency == nil {
		spec := fold.LaneSpec{In: tables.IdleStates, ID: r.B, Plugin: name, Name: "frequency", Unit: "MHz", Owner: fold.OfCPU(int(r.B))}
		c.frequency = p.Counter(spec)
		spec.Name, spec.Unit = "idle state", ""
		c.states = p.Lane(spec).At(0)
	}
	if r.Kind == record.Frequency {
		c.frequency.Set(r, table.FloatOf(r.A))
		return
	}
	p.writeIdle(c, fold.At(r))
	if c.isIdle, c.toldOn = r.A >= 0, r.CPU; c.isIdle {
		c.idle = tables.IdleState{Start: r.Time, CPU: int(r.B), State: r.A, Label: p.labelOf(r.A)}
	}
}

func (p *power) writeIdle(c *cpu, until fold.Mark) {
	if row := c.idle; c.isIdle {
		row.End, _ = p.Gaps.Between(fold.Mark{Time: row.Start, CPU: c.toldOn}, until)
		row.End = max(row.End, row.Start)
		row.AppendTo(c.states)
	}
}

func (p *power) labelOf(state int64) table.TextID {
	if state < int64(len(p.labels)) && p.labels[state] != 0 {
		return p.labels[state]
	}
	label := p.Texts.Intern(fmt.Sprint("idle ", state))
	if state < int64(len(p.labels)) {
		p.labels[state] = label
	}
	return label
}
