// Package query asks questions of a view's events and of the tables that were made
// from them. It needs no toolkit, and serves the command line and the panels alike.
//
// A [Catalog] gives each [Table] a stream column and the view's times, and joins the
// streams' tables of one name. A table can be narrowed, read in order of time, sorted
// and paged, grouped, and counted in a histogram or a heat map. Each result leads back
// to its rows, as a narrower table. Package sql runs SQL over the same catalog.
package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// Part is one stream's share of a stored table, in that stream's own time.
type Part struct {
	Stream *stream.Stream
	Table  *table.Table
}

// Options says what a catalog has besides the events. The zero value is valid.
type Options struct {
	// Parts holds the canonical tables and the plugins'. Those of streams that the view lacks are left out.
	Parts []Part
	// Reserved names tables that were not made. No event type gets such a name.
	Reserved []string
	// Filling is set if the parts do not yet cover their streams.
	Filling bool
	// Derive, if set, gives event types more columns.
	Derive stream.Deriver
	// StreamName, if set, returns what the user calls a stream.
	StreamName func(*stream.Stream) string
}

// Catalog is the tables of a view. It never changes, and is safe for concurrent use.
type Catalog struct {
	view    *stream.View
	options Options
	// tables holds the stored ones, event, and then the event types'.
	tables []*Table
	// byName is in lower case, since SQL does not tell cases apart.
	byName map[string]*Table
}

// New returns the catalog of a view, which must be indexed. It reads no event.
func New(view *stream.View, options Options) *Catalog {
	c := &Catalog{view: view, options: options, byName: map[string]*Table{}}
	taken := names{}
	events := taken.take("event")
	for _, t := range c.storedTables() {
		c.add(t, taken.take(t.Name, t.Name+"_table"))
	}
	c.add(c.eventTable(), events)
	for _, name := range options.Reserved {
		taken.reserve(name)
	}
	c.addEventTypes(taken)
	return c
}

func (c *Catalog) add(t *Table, name string) {
	t.Name, c.tables, c.byName[strings.ToLower(name)] = name, append(c.tables, t), t
}

// Tables returns the stored tables, event, and those of the event types that occur.
func (c *Catalog) Tables() []*Table {
	return slices.DeleteFunc(c.Declared(), func(t *Table) bool {
		events, ok := t.rows.(*eventRows)
		return ok && events.types != nil && events.count == 0
	})
}

// Declared is [Catalog.Tables] with the event types that the trace describes but has none of.
func (c *Catalog) Declared() []*Table { return slices.Clone(c.tables) }

// Table returns one of [Catalog.Declared] by its name. An event type is also found as system:name.
func (c *Catalog) Table(name string) (*Table, error) {
	if t := c.byName[strings.ToLower(name)]; t != nil {
		return t, nil
	}
	for _, t := range c.tables {
		if events, ok := t.rows.(*eventRows); ok && events.types != nil && events.fullName == name {
			return t, nil
		}
	}
	return nil, fmt.Errorf("there is no table %q", name)
}

// View returns the one that the catalog is of.
func (c *Catalog) View() *stream.View { return c.view }

// Unit returns that of the tables' times.
func (c *Catalog) Unit() model.Unit { return stream.UnitOf(c.view.Streams()) }

// WorkingMemory returns the bytes that one question may take.
func (c *Catalog) WorkingMemory() int64 { return c.view.Budget().Size() / 2 }

// StreamName returns what the stream column holds for a stream.
func (c *Catalog) StreamName(s *stream.Stream) string {
	if c.options.StreamName != nil {
		return c.options.StreamName(s)
	}
	return s.Name
}
