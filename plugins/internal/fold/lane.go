package fold

import (
	"math"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

// LaneSpec describes a lane that a plugin will draw.
type LaneSpec struct {
	In tables.ID
	// ID is the [table.Key.ID] of its series.
	ID           int64
	Plugin, Name string
	Unit         string
	Owner        Owner
	Prominent    bool
}

// Lane starts one. It belongs in a handler, and not in a tail.
func (c *Context) Lane(spec LaneSpec) *table.Tiers {
	c.lanes++
	row := tables.Lane{
		Number: c.lanes, In: spec.In, ID: spec.ID, PID: spec.Owner.PID, CPU: spec.Owner.CPU, Prominent: spec.Prominent,
		Plugin: c.Texts.Intern(spec.Plugin), Name: c.Texts.Intern(spec.Name), Unit: c.Texts.Intern(spec.Unit),
	}
	row.AppendTo(c.Series(tables.Lanes, 0))
	return c.writers[spec.In].Tiers(spec.ID, c.lanes)
}

// Tiers returns the series of a CPU, in a table that has one for each depth.
func (c *Context) Tiers(in tables.ID, cpu int32) *table.Tiers {
	return c.writers[in].Tiers(int64(cpu), 0)
}

// Counter writes a level that changes over time. It has none from a gap until it is set again.
type Counter struct {
	context *Context
	series  *table.Appender
	row     tables.Counter
	cpu     int32
}

// Counter starts one, with its lane.
func (c *Context) Counter(spec LaneSpec) *Counter {
	spec.In = tables.Counters
	counter := &Counter{context: c, series: c.Lane(spec).At(0), row: tables.Counter{
		PID: spec.Owner.PID, CPU: spec.Owner.CPU, Name: c.Texts.Intern(spec.Name), Unit: c.Texts.Intern(spec.Unit), Value: math.NaN(),
	}}
	c.Tail(func(end model.Time) { counter.write(Mark{end, counter.cpu}) })
	return counter
}

// Set gives it a level from a record on.
func (c *Counter) Set(r *record.Record, level float64) {
	c.write(At(r))
	c.row.Start, c.row.Value, c.cpu = r.Time, level, r.CPU
}

func (c *Counter) write(until Mark) {
	row, gaps := c.row, &c.context.Gaps
	if math.IsNaN(row.Value) {
		return
	}
	// A CPU's own counter is set where it was before. Any other can be set anywhere.
	if row.End, _ = gaps.Between(Mark{row.Start, c.cpu}, until); row.CPU != int(c.cpu) {
		row.End = gaps.Anywhere(row.Start, row.End)
	}
	row.End = max(row.End, row.Start)
	row.AppendTo(c.series)
}

// Free is [table.Tiers.Free] for a caller that keeps no tiers.
func (c *Context) Free(in tables.ID, id, lane int64, start model.Time) *table.Appender {
	for key := (table.Key{ID: id, Lane: lane}); ; key.Row++ {
		if series := c.writers[in].Series(key); series.End() <= start || key.Row == table.MaxTiers-1 {
			return series
		}
	}
}
