package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

var (
	streamColumn  = Column{Name: "stream", Type: table.Text, About: "the buffer that it comes from"}
	processColumn = Column{Name: "tgid", About: "the thread's process, if the trace tells"}
)

// storedRows is the parts of one name, one after another.
type storedRows struct {
	all   []Column
	parts []*storedPart
	// memory bounds the rows that are sorted at a time.
	memory int64
}

type storedPart struct {
	Part
	// cells is Table, but for [Catalog.Pick], which has none.
	cells  table.Source
	schema *table.Schema
	name   string
	offset int64
	// timed is false for a table such as stack, whose ts is no time.
	timed bool
	// own holds, for each column, its position in the part's schema or one of the constants below.
	own []int
	// pid and cpu are positions in the table, or -1.
	pid, cpu int
}

const (
	absent = -1 - iota
	ofStream
	ofProcess
)

func (c *Catalog) storedTables() (tables []*Table) {
	byName, streams := map[string]*storedRows{}, c.view.Streams()
	for _, part := range c.options.Parts {
		schema := part.Table.Schema()
		rows := byName[schema.Name]
		if rows == nil {
			rows = &storedRows{memory: c.WorkingMemory() / 4}
			byName[schema.Name], tables = rows, append(tables, &Table{Name: schema.Name, About: schema.About, catalog: c, rows: rows})
		}
		p := c.newPart(part, part.Table)
		if rows.addColumns(p); slices.Contains(streams, part.Stream) {
			rows.parts = append(rows.parts, p)
		}
	}
	for _, rows := range byName {
		rows.finish()
	}
	return tables
}

func (c *Catalog) newPart(part Part, cells table.Source) *storedPart {
	schema := cells.Schema()
	return &storedPart{Part: part, cells: cells, schema: schema, name: c.StreamName(part.Stream), timed: schema.Column("ts") >= 0, offset: int64(c.view.Offset(part.Stream))}
}

func (s *storedRows) position(name string) int {
	return slices.IndexFunc(s.all, func(c Column) bool { return strings.EqualFold(c.Name, name) })
}

func (s *storedRows) addColumns(p *storedPart) {
	taken := names{streamColumn.Name: 1}
	for i, c := range p.schema.Columns {
		if c.Hidden {
			continue
		}
		name := taken.take(c.Name, ownFieldPrefix+c.Name)
		at := s.position(name)
		if at < 0 {
			at, s.all = len(s.all), append(s.all, Column{Name: name, About: c.About, Type: c.Type})
		}
		p.pad(len(s.all))
		p.own[at], s.all[at].Dynamic = i, s.all[at].Dynamic || s.all[at].Type != c.Type
	}
}

func (p *storedPart) pad(columns int) {
	p.own = append(p.own, slices.Repeat([]int{absent}, columns-len(p.own))...)
}

// finish adds the columns that are not the parts' own.
func (s *storedRows) finish() {
	var added []int
	own, pid := len(s.all), numberColumn(s.all, "pid")
	if pid >= 0 && s.position(processColumn.Name) < 0 {
		s.all, added = append(s.all, processColumn), append(added, ofProcess)
	}
	s.all, added = append(s.all, streamColumn), append(added, ofStream)
	for _, p := range s.parts {
		p.pad(own)
		p.own, p.pid, p.cpu = append(p.own, added...), pid, numberColumn(s.all, "cpu")
	}
}

func (s *storedRows) columns() []Column { return s.all }

func (s *storedRows) size() (n int64) {
	for _, p := range s.parts {
		n += p.Table.Len()
	}
	return n
}

func (s *storedRows) lookUpCost(within *limits) (cost int64) {
	for _, p := range s.parts {
		if _, limited := p.keys(within); !limited {
			cost += int64(len(p.Table.All()))
		}
	}
	return cost
}

// keys returns the IDs of the only series that can be within some limits, if those tell.
func (p *storedPart) keys(within *limits) (ids []int64, limited bool) {
	for _, s := range within.selections {
		switch key := p.schema.Key; {
		case key == "pid" && len(s.PIDs) > 0:
			return distinct(s.PIDs), true
		case key == "cpu" && len(s.CPUs) > 0:
			return distinct(s.CPUs), true
		}
	}
	return nil, false
}

func distinct[Number int | model.PID](list []Number) (ids []int64) {
	for _, n := range list {
		ids = append(ids, int64(n))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// ownTimes returns the limits' times on the part's clock.
func (p *storedPart) ownTimes(within *limits) model.Span {
	if !p.timed {
		return model.AllTime()
	}
	return within.span().Shift(-model.Time(p.offset))
}

func (s *storedRows) scan(ctx context.Context, within *limits, progress stream.Progress, start func(worker int, at cursor) func()) error {
	counter := &rowCounter{progress: progress, rows: s.size()}
	for _, p := range s.parts {
		if !within.allows(p.Stream) {
			continue
		}
		var from table.Source = p.Table
		if ids, limited := p.keys(within); limited {
			from = p.Table.Only(ids...)
		}
		workers := 0
		err := from.Scan(ctx, p.ownTimes(within), func() func(table.Row) {
			at := &storedCursor{storedPart: p}
			moved := start(workers, at)
			workers++
			return func(row table.Row) {
				at.row = row
				counter.count(&at.read)
				moved()
			}
		})
		// A computed column reads texts, which can fail after the last row was read.
		if err = cmp.Or(err, p.Table.Err()); err != nil {
			return err
		}
	}
	return nil
}

type storedCursor struct {
	*storedPart
	row table.Row
	// read counts the rows of a scan.
	read int64
	// readers holds those of the columns that have been read.
	readers []func(table.Row) int64
	// Spare bytes keep two cores' cursors off one cache line.
	_ [64]byte
}

func (c *storedCursor) times() (ts, dur int64) { return c.row[table.TS] + c.offset, c.row[table.Dur] }

// reader is for any column but the stream's. Its texts are the part's own cells.
func (c *storedCursor) reader(column int) func(table.Row) int64 {
	if c.readers == nil {
		c.readers = make([]func(table.Row) int64, len(c.own))
	}
	if c.readers[column] == nil {
		c.readers[column] = c.newReader(column)
	}
	return c.readers[column]
}

func (c *storedCursor) newReader(column int) func(table.Row) int64 {
	switch own, schema := c.own[column], c.schema; {
	case own == absent:
		return func(table.Row) int64 { return table.Null }
	case own == ofProcess:
		pid := c.reader(c.pid)
		return func(row table.Row) int64 {
			return known(c.Stream.Tasks.Process(model.PID(max(pid(row), -1)), row.End()))
		}
	case schema.Columns[own].Type == table.Time && c.offset != 0:
		read := schema.Cell(own)
		return func(row table.Row) int64 {
			if cell := read(row); cell != table.Null {
				return cell + c.offset
			}
			return table.Null
		}
	default:
		return schema.Cell(own)
	}
}

// known returns the cell of a pid, which is negative if it is not known.
func known(pid model.PID) int64 {
	if pid < 0 {
		return table.Null
	}
	return int64(pid)
}

func (c *storedCursor) typeOf(column int) table.Type {
	if own := c.own[column]; own >= 0 {
		return c.schema.Columns[own].Type
	}
	return table.Int
}

func (c *storedCursor) Value(column int) model.Value {
	if c.own[column] == ofStream {
		return Text(c.name)
	}
	cell, kind := c.reader(column)(c.row), c.typeOf(column)
	if kind == table.Text && cell != table.Null {
		return Text(table.TextOf(c.cells, c.own[column], cell))
	}
	return numberOfCell(kind, cell)
}

func (c *storedCursor) cell(column int, texts *interner) func() int64 {
	if c.own[column] == ofStream {
		name := texts.cell(c.name)
		return func() int64 { return name }
	}
	read := c.reader(column)
	if c.typeOf(column) != table.Text {
		return func() int64 { return read(c.row) }
	}
	var own, common int64 = table.Null, table.Null
	return func() int64 {
		if cell := read(c.row); cell == table.Null {
			return table.Null
		} else if cell != own {
			own, common = cell, texts.cell(table.TextOf(c.cells, c.own[column], cell))
		}
		return common
	}
}

func (c *storedCursor) Place() Place {
	place := Place{Stream: c.Stream, CPU: -1, PID: model.NoPID}
	if c.timed {
		ts, dur := c.times()
		place.Start, place.End = model.Time(ts), model.Time(ts+dur)
	}
	if c.pid >= 0 {
		place.PID = model.PID(max(c.reader(c.pid)(c.row), -1))
	}
	if c.cpu >= 0 {
		place.CPU = int(max(c.reader(c.cpu)(c.row), -1))
	}
	return place
}
