// Package noise is the analysis of what the timerlat, osnoise and hwlat tracers measure.
package noise

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/fold"
	"github.com/tracefin/tracefin/plugins/internal/present"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

const name = "noise"

// Plugin returns the plugin.
func Plugin() *plugins.Plugin {
	return &plugins.Plugin{Name: name, About: "The latencies that timerlat, osnoise and hwlat measure", Trusted: true, Attach: func(s plugins.Stream) error {
		present.Lanes(s, name, nil)
		return nil
	}}
}

// Fold adds each CPU's measures to the table counter, and marks what they are made of.
func Fold(c *fold.Context) {
	type key struct {
		cpu  int64
		name table.TextID
	}
	counters := map[key]*fold.Counter{}
	c.On(func(r *record.Record) {
		counter := counters[key{r.B, r.Name}]
		if counter == nil {
			counter = c.Counter(fold.LaneSpec{ID: r.B, Plugin: name, Name: c.Texts.Text(r.Name), Unit: "ns", Owner: fold.OfCPU(int(r.B))})
			counters[key{r.B, r.Name}] = counter
		}
		counter.Set(r, table.FloatOf(r.A))
	}, record.Noise)
	c.On(func(r *record.Record) {
		mark := tables.Mark{Time: r.Time, PID: r.Task, Kind: tables.Interfered, Name: r.Name, A: r.A, B: int64(r.Mode)}
		if r.Mode == record.AnyNoise {
			mark.PID = r.PID
		}
		mark.AppendTo(c.Marks(tables.NoiseMarks, int64(r.CPU)))
	}, record.Interference)
	foldIRQsOff(c)
}

// foldIRQsOff marks the stretches with interrupts off that are long enough to matter.
func foldIRQsOff(c *fold.Context) {
	const notable = 100_000
	var since fold.PerCPU[record.Record]
	c.On(func(r *record.Record) { *since.At(r.CPU) = *r }, record.IRQsOff)
	c.On(func(r *record.Record) {
		// The idle task sleeps with them off, and is woken all the same.
		off := since.At(r.CPU)
		if off.Kind == record.IRQsOff && off.PID > model.Idle && r.Time-off.Time >= notable && c.Gaps.On(r.CPU, off.Time, r.Time) == r.Time && off.PID == r.PID {
			mark := tables.Mark{Time: r.Time, PID: off.PID, Kind: tables.IRQsWereOff, A: int64(r.Time - off.Time)}
			mark.AppendTo(c.Marks(tables.NoiseMarks, int64(r.CPU)))
		}
		*off = record.Record{}
	}, record.IRQsOn)
}
