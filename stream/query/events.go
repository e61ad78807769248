package query

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// ownFieldPrefix goes before the name of a field that another column has taken.
const ownFieldPrefix = "fields_"

// What a column of events holds. A field is its position among the table's fields.
const (
	eventTime = -1 - iota
	eventStream
	eventCPU
	eventPID
	eventComm
	eventSystem
	eventName
	eventFlags
	eventInfo
	eventProcess
)

var commonColumns = map[int]Column{
	eventTime: {Name: "ts", Type: table.Time, About: "when it was recorded"}, eventStream: streamColumn,
	eventCPU: {Name: "cpu", About: "the CPU"}, eventPID: {Name: "pid", About: "the thread that had the CPU"},
	eventComm: {Name: "comm", Type: table.Text, About: "that thread's name then"}, eventSystem: {Name: "system", Type: table.Text, About: "its type's group"},
	eventName: {Name: "event", Type: table.Text, About: "its type"}, eventFlags: {Name: "flags", Type: table.Text, About: "the state of interrupts and preemption"},
	eventInfo: {Name: "info", Type: table.Text, About: "its text"}, eventProcess: processColumn,
}

// eventRows is all the events, or those of one type.
type eventRows struct {
	catalog *Catalog
	count   int64
	// types lists what each stream has by the name. It is nil for all events.
	types    []streamType
	fullName string
	// layout is made when it is first used, since a trace describes thousands of types.
	layout func() *eventLayout
}

type streamType struct {
	stream *stream.Stream
	*model.EventType
}

type eventLayout struct {
	columns []Column
	holds   []int
	taken   names
	// fields holds, for each type, where it has each of the table's fields.
	fields map[streamType][]eventField
}

// eventField is the event's own at an index, or else derived, or else missing.
type eventField struct {
	own     bool
	index   int
	derived func(*stream.Row) model.Value
}

func (l *eventLayout) add(holds int, column Column, wanted ...string) {
	column.Name = l.taken.take(wanted...)
	l.columns, l.holds = append(l.columns, column), append(l.holds, holds)
}

func (l *eventLayout) addCommon(prefix string, holds ...int) {
	for _, what := range holds {
		column := commonColumns[what]
		l.add(what, column, prefix+column.Name, "common_"+column.Name)
	}
}

func (c *Catalog) eventTable() *Table {
	layout := &eventLayout{taken: names{}}
	layout.addCommon("", eventTime, eventStream, eventCPU, eventPID, eventComm, eventSystem, eventName, eventFlags, eventInfo, eventProcess)
	return &Table{About: "any event", catalog: c, rows: &eventRows{
		catalog: c, count: c.view.Totals().Events, layout: func() *eventLayout { return layout },
	}}
}

func (c *Catalog) addEventTypes(taken names) {
	byName := map[string]*eventRows{}
	for _, s := range c.view.Streams() {
		for _, t := range s.Types {
			rows := byName[t.FullName()]
			if rows == nil {
				rows = &eventRows{catalog: c, fullName: t.FullName()}
				rows.layout, byName[rows.fullName] = sync.OnceValue(rows.layOutFields), rows
			}
			rows.types = append(rows.types, streamType{s, t})
		}
		for _, counted := range c.view.TypeCounts(s) {
			byName[counted.Type.FullName()].count += counted.Events
		}
	}
	// Of two types with one name, one that occurs gets it.
	for _, rows := range slices.SortedFunc(maps.Values(byName), func(a, b *eventRows) int {
		return cmp.Or(cmp.Compare(min(b.count, 1), min(a.count, 1)), cmp.Compare(a.types[0].Name, b.types[0].Name), cmp.Compare(a.fullName, b.fullName))
	}) {
		t := rows.types[0]
		c.add(&Table{About: "an event of the type " + model.Printable(rows.fullName), catalog: c, rows: rows}, taken.take(t.Name, cmp.Or(t.System, "event")+"_"+t.Name))
	}
}

func (e *eventRows) layOutFields() *eventLayout {
	l, positions := &eventLayout{taken: names{}, fields: map[streamType][]eventField{}}, map[string]int{}
	l.addCommon("", eventTime, eventCPU)
	l.addCommon("common_", eventPID, eventComm)
	for _, t := range e.types {
		var fields []eventField
		add := func(name, about string, field eventField) {
			at, found := positions[name]
			if !found {
				at = len(positions)
				positions[name] = at
				wanted := []string{name, ownFieldPrefix + name}
				if strings.EqualFold(name, streamColumn.Name) {
					wanted = wanted[1:]
				}
				l.add(at, Column{About: model.Printable(about), Dynamic: true}, wanted...)
			}
			if fields = append(fields, make([]eventField, len(positions)-len(fields))...); !fields[at].own {
				fields[at] = field
			}
		}
		for i, field := range t.Decoder.Fields() {
			add(field.Name, field.Type, eventField{own: true, index: i})
		}
		if derive := e.catalog.options.Derive; derive != nil {
			for _, field := range derive(t.stream, t.EventType) {
				add(field.Name, "derived by a plugin", eventField{derived: field.Value})
			}
		}
		l.fields[t] = fields
	}
	l.addCommon("", eventProcess, eventStream)
	return l
}

func (e *eventRows) columns() []Column { return e.layout().columns }

func (e *eventRows) size() int64 { return e.count }

func (e *eventRows) lookUpCost(within *limits) int64 {
	// Decoding an event costs a fraction of passing it on.
	const perLane, cheaper = 2048, 8
	if span := within.span(); span.First == model.MinTime || span.Last == model.MaxTime {
		return e.catalog.view.Totals().Events / cheaper
	}
	return perLane * int64(len(e.catalog.view.Lanes()))
}

func (e *eventRows) viewWithin(within *limits) *stream.View {
	view := e.catalog.view
	if within.times != nil {
		view = view.Select(model.Selection{Span: within.times})
	}
	for _, selection := range within.selections {
		if filter := selection.Filter; filter != nil {
			view, selection.Filter = view.Where(filter, e.catalog.options.Derive), nil
		}
		view = view.Select(selection)
	}
	return view
}

func (e *eventRows) scan(ctx context.Context, within *limits, progress stream.Progress, start func(worker int, at cursor) func()) error {
	workers := 0
	return e.viewWithin(within).Each(ctx, func() func(*stream.Stream, *model.EventType) stream.Visitor {
		at := &eventCursor{eventLayout: e.layout()}
		workers++
		return e.chooser(at, start(workers-1, at))
	}, progress)
}

func (e *eventRows) inOrder(ctx context.Context, within *limits, start func(at cursor) func() bool) error {
	visiting, stop := context.WithCancel(ctx)
	defer stop()
	at, more := &eventCursor{eventLayout: e.layout()}, true
	visit := start(at)
	// Its only error is its context's.
	_ = e.viewWithin(within).Visit(visiting, e.chooser(at, func() {
		if more = more && visit(); !more {
			stop()
		}
	}), nil)
	return ctx.Err()
}

// chooser returns what moves a cursor to each of the table's events.
func (e *eventRows) chooser(at *eventCursor, moved func()) func(*stream.Stream, *model.EventType) stream.Visitor {
	return func(s *stream.Stream, t *model.EventType) stream.Visitor {
		fields, wanted := at.fields[streamType{s, t}]
		if !wanted && (e.types != nil || (&model.Event{Type: t}).IsLoss()) {
			return nil
		}
		kind := &eventKind{e.catalog.StreamName(s), fields}
		return func(row *stream.Row) {
			at.row, at.kind = row, kind
			moved()
		}
	}
}

type eventKind struct {
	stream string
	fields []eventField
}

type eventCursor struct {
	*eventLayout
	row  *stream.Row
	kind *eventKind
	// texts holds, for each column, the last text that had to be made.
	texts [][]byte
	_     [64]byte
}

func (c *eventCursor) times() (ts, dur int64) { return int64(c.row.Time), 0 }

func (c *eventCursor) Place() Place {
	return Place{Stream: c.row.Stream, Start: c.row.Time, End: c.row.Time, CPU: c.row.CPU, PID: c.row.PID}
}

func (c *eventCursor) number(holds int) int64 {
	switch holds {
	case eventTime:
		return int64(c.row.Time)
	case eventCPU:
		return int64(c.row.CPU)
	case eventPID:
		return int64(c.row.PID)
	default:
		return known(c.row.Stream.Tasks.Process(c.row.PID, c.row.Recorded().Time))
	}
}

func (c *eventCursor) name(holds int) string {
	switch holds {
	case eventStream:
		return c.kind.stream
	case eventComm:
		return c.row.Comm
	case eventSystem:
		return c.row.Type.System
	default:
		return c.row.Type.Name
	}
}

func (c *eventCursor) Value(column int) model.Value {
	switch holds := c.holds[column]; holds {
	case eventTime, eventCPU, eventPID, eventProcess:
		return numberOfCell(table.Int, c.number(holds))
	case eventStream, eventComm, eventSystem, eventName:
		return Text(c.name(holds))
	case eventFlags:
		return c.keep(column, c.row.Type.Decoder.AppendFlags(c.room(column), c.row.Payload))
	case eventInfo:
		return c.keep(column, c.row.Type.Decoder.AppendText(c.room(column), c.row.Payload))
	default:
		value := c.field(holds)
		if value.Kind() == model.KindArray {
			return c.keep(column, value.Append(c.room(column)))
		}
		if value.Kind() == model.KindFloat && math.IsNaN(value.Float()) {
			return model.Value{}
		}
		return value
	}
}

func (c *eventCursor) field(position int) model.Value {
	if position >= len(c.kind.fields) {
		return model.Value{}
	}
	switch field := &c.kind.fields[position]; {
	case field.own:
		return c.row.Type.Decoder.Value(c.row.Payload, field.index)
	case field.derived != nil:
		return field.derived(new(c.row.Recorded()))
	default:
		return model.Value{}
	}
}

func (c *eventCursor) room(column int) []byte {
	if c.texts == nil {
		c.texts = make([][]byte, len(c.columns))
	}
	return c.texts[column][:0]
}

func (c *eventCursor) keep(column int, text []byte) model.Value {
	c.texts[column] = text
	return model.TextValue(text)
}

func (c *eventCursor) cell(column int, texts *interner) func() int64 {
	switch holds := c.holds[column]; holds {
	case eventTime, eventCPU, eventPID, eventProcess:
		return func() int64 { return c.number(holds) }
	case eventStream, eventComm, eventSystem, eventName:
		return func() int64 { return texts.cell(c.name(holds)) }
	default:
		return func() int64 { return int64(texts.texts.InternBytes(c.Value(column).Bytes())) }
	}
}
