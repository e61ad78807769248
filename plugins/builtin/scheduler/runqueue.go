package scheduler

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

// runQueue counts the tasks that were seen to start waiting for one CPU.
type runQueue struct {
	waiting int
	changed model.Time
	lengths *table.Appender
}

func (s *scheduler) joinQueue(t *task, c *cpu, at model.Time) {
	// With neither of these, nothing tells which CPU a woken task waits for.
	if s.filter.on || !s.Facts.Has(1<<record.Wakeup|1<<record.Migrate) {
		return
	}
	if c.lengths == nil {
		c.lengths = s.Series(tables.RunQueues, int64(c.number))
	}
	s.resize(c, c.waiting+1, at)
	t.queue, t.epoch = c, s.epoch
}

func (s *scheduler) leaveQueue(t *task, at model.Time) {
	if c := t.queue; c != nil && t.epoch == s.epoch {
		s.resize(c, c.waiting-1, at)
	}
	t.queue = nil
}

// dropFromQueue takes out a task that left at a time that is not known.
func (s *scheduler) dropFromQueue(t *task) {
	if c := t.queue; c != nil {
		s.leaveQueue(t, c.changed)
	}
}

// emptyQueues forgets who waits, since a gap may hide any of them getting a CPU.
func (s *scheduler) emptyQueues(at model.Time) {
	for _, c := range s.cpus.All() {
		if c.waiting > 0 {
			s.resize(c, 0, at)
		}
	}
	s.epoch++
}

func (s *scheduler) resize(c *cpu, waiting int, at model.Time) {
	s.writeQueue(c, at)
	c.waiting, c.changed = waiting, max(at, c.lengths.End())
}

func (s *scheduler) writeQueue(c *cpu, end model.Time) {
	if c.waiting == 0 {
		return
	}
	if end = s.Gaps.Anywhere(c.changed, end); end > c.changed {
		row := tables.RunQueue{Start: c.changed, End: end, CPU: int(c.number), Waiting: c.waiting}
		row.AppendTo(c.lengths)
	}
}
