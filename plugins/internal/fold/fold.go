// Package fold is what the built-in analyses are written against. Each gets one
// stream's records in order of time, keeps its own state, and appends rows.
//
// A fold never finishes. Asked for its tail, it writes the spans that are still open
// and changes nothing, so a load and a live capture are one path.
package fold

import (
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// Context is one stream's folds, and what they share.
type Context struct {
	Stream *stream.Stream
	Texts  *table.Texts
	Facts  *Facts
	// Span covers the events so far. Its start is known before the first record.
	Span model.Span
	Gaps Gaps

	// A fold that knows sets each of these, for the others.

	// RunningSince returns since when a task has had its CPU, or [model.MaxTime].
	RunningSince func(model.PID) model.Time
	// InExec reports whether a task is in execve.
	InExec func(model.PID) bool
	// HandlerContext returns the context of a CPU's events that do not tell their own.
	HandlerContext func(cpu int32) record.Context

	// leader follows the tasks for its followers: the instances of its machine that have no switches.
	leader    *Context
	followers []*Context

	store    *table.Store
	writers  [tables.Count]*table.Writer
	handlers [record.KindCount][]func(*record.Record)
	onGap    []func(model.Gap)
	onDeath  []func(model.PID, model.Time)
	onExec   []func(old, pid model.PID)
	tails    []func(end model.Time)
	reviews  []func()
	lanes    int64
	fault    error
}

// New returns a context with no folds.
func New(s *stream.Stream, store *table.Store, facts *Facts) *Context {
	c := &Context{
		Stream: s, Texts: store.Texts, Facts: facts, Span: model.NoTime(), store: store,
		RunningSince:   func(model.PID) model.Time { return model.MaxTime },
		InExec:         func(model.PID) bool { return false },
		HandlerContext: func(int32) record.Context { return record.UnknownContext },
	}
	for id, schema := range tables.Schemas(s, store.Texts) {
		c.writers[id] = store.NewWriter(schema)
	}
	c.Gaps.latest = model.MinTime
	return c
}

// On adds a handler for some kinds of record. It must not keep the record.
func (c *Context) On(handle func(*record.Record), kinds ...record.Kind) {
	for _, kind := range kinds {
		c.handlers[kind] = append(c.handlers[kind], handle)
	}
}

// OnGap adds a handler that is called where each of the stream's own gaps starts.
func (c *Context) OnGap(handle func(model.Gap)) { c.onGap = append(c.onGap, handle) }

// OnDeath adds a handler for the end of a pid's life.
func (c *Context) OnDeath(handle func(model.PID, model.Time)) { c.onDeath = append(c.onDeath, handle) }

// OnExec adds a handler for a thread that takes over its process's pid.
func (c *Context) OnExec(handle func(old, pid model.PID)) { c.onExec = append(c.onExec, handle) }

// Tail adds a function that writes the open spans up to a time. It must change nothing else.
func (c *Context) Tail(write func(end model.Time)) { c.tails = append(c.tails, write) }

// Review adds a function that is called after the last record, and may revise the facts.
func (c *Context) Review(review func()) { c.reviews = append(c.reviews, review) }

// Follow makes another stream tell this one of its tasks.
func (c *Context) Follow(leader *Context) {
	c.leader, leader.followers = leader, append(leader.followers, c)
}

// Leader returns the context that [Context.Follow] was given, or nil.
func (c *Context) Leader() *Context { return c.leader }

// Died calls the handlers of [Context.OnDeath].
func (c *Context) Died(pid model.PID, t model.Time) {
	for _, handle := range c.onDeath {
		handle(pid, t)
	}
	for _, follower := range c.followers {
		follower.Died(pid, t)
	}
}

// Execed calls the handlers of [Context.OnExec].
func (c *Context) Execed(old, pid model.PID) {
	for _, handle := range c.onExec {
		handle(old, pid)
	}
	for _, follower := range c.followers {
		follower.Execed(old, pid)
	}
}

// IsInExec is [Context.InExec] of whichever of the machine's streams has the system calls.
func (c *Context) IsInExec(pid model.PID) bool {
	return c.InExec(pid) || slices.ContainsFunc(c.followers, func(follower *Context) bool { return follower.InExec(pid) })
}

// Fail ends the analysis with an error.
func (c *Context) Fail(err error) {
	if c.fault == nil {
		c.fault = err
	}
}

// Err returns the first error of [Context.Fail].
func (c *Context) Err() error { return c.fault }

// ContextOf returns where a record's event was recorded, as far as that can be told.
func (c *Context) ContextOf(r *record.Record) record.Context {
	if r.Context != record.UnknownContext {
		return r.Context
	}
	return c.HandlerContext(r.CPU)
}

// Series returns the only series of a task or a CPU.
func (c *Context) Series(in tables.ID, id int64) *table.Appender {
	return c.writers[in].Series(table.Key{ID: id})
}

// Marks returns one series of marks.
func (c *Context) Marks(lane, id int64) *table.Appender {
	return c.writers[tables.Marks].Series(table.Key{ID: id, Lane: lane})
}

// Dispatch gives a record to its handlers.
func (c *Context) Dispatch(r *record.Record) {
	for _, handle := range c.handlers[r.Kind] {
		handle(r)
	}
}

// Finish follows the last record.
func (c *Context) Finish() {
	for _, review := range c.reviews {
		review()
	}
}

// Snapshot returns the tables so far, with the spans that are open at a time.
func (c *Context) Snapshot(end model.Time, filling bool) *tables.Set {
	set := &tables.Set{Stream: c.Stream, Span: model.Span{First: c.Span.First, Last: min(end, c.Span.Last)}, Filling: filling, Growing: c.Facts.Growing, Kinds: c.Facts.kinds}
	if !set.Span.Empty() {
		c.store.Tentatively(func() {
			for _, write := range c.tails {
				write(set.Span.Last)
			}
			c.writeOpenGaps(set.Span.Last)
		})
	}
	for id, w := range c.writers {
		set.Tables[id] = w.Snapshot()
	}
	return set
}
