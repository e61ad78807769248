package lost

import (
	"context"
	"math"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// Counter is one that has no level from a loss until it is set again.
type Counter struct {
	log   *Log
	drawn plugins.Counter
	last  Mark
}

// Counter makes one. Call it once for each name and owner.
func (l *Log) Counter(spec plugins.LaneSpec) *Counter {
	c := &Counter{log: l, drawn: l.stream.Counter(spec), last: Mark{Time: model.MaxTime}}
	l.counters = append(l.counters, c)
	return c
}

// Set gives it a level from an event on.
func (c *Counter) Set(e *plugins.Event, level float64) {
	c.reach(At(e))
	c.drawn.Set(e.Time, level)
}

func (c *Counter) reach(now Mark) {
	if cut, crossed := c.log.Between(c.last, now); crossed {
		c.drawn.Set(cut, math.NaN())
	}
	c.last = now
}

func (l *Log) endCounters(_ context.Context, end model.Time) {
	for _, c := range l.counters {
		c.reach(Mark{end, c.last.CPU})
	}
}
