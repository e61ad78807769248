package query

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/stream/table"
)

// limits are the conditions that spare a source some reading.
type limits struct {
	// times must be touched by a row, if it is set.
	times *model.Span
	// selections must all pick an event. A stored table goes by their streams, and may go by their CPUs and tasks.
	selections []model.Selection
}

func (l *limits) isNone() bool { return l.times == nil && len(l.selections) == 0 }

func (l *limits) span() model.Span {
	if l.times == nil {
		return model.AllTime()
	}
	return *l.times
}

func (l *limits) allows(s *stream.Stream) bool {
	return !slices.ContainsFunc(l.selections, func(sel model.Selection) bool {
		return len(sel.Streams) > 0 && !slices.Contains(sel.Streams, s.Name)
	})
}

func (t *Table) clone(condition string) *Table {
	narrow := *t
	narrow.tests, narrow.limits.selections = slices.Clip(t.tests), slices.Clip(t.limits.selections)
	if condition != "" {
		narrow.conditions = append(slices.Clip(t.conditions), condition)
	}
	return &narrow
}

// Where returns the rows that pass a test, which is called from several goroutines at
// once. about is for [Table.Covers].
func (t *Table) Where(about string, passes func(Row) bool) *Table {
	return t.test(about, func(at Row) func() bool { return func() bool { return passes(at) } })
}

func (t *Table) test(about string, test func(Row) func() bool) *Table {
	narrow := t.clone(about)
	narrow.tests = append(narrow.tests, test)
	return narrow
}

// Touching returns the rows that start at or before the last of some times, and end at
// or after the first. It reads only the parts of the table that hold such times.
func (t *Table) Touching(times model.Span) *Table {
	narrow, old := t.clone(""), t.limits.span()
	both := model.Span{First: max(old.First, times.First), Last: min(old.Last, times.Last)}
	if narrow.limits.times = &both; !both.Empty() {
		return narrow
	}
	// Only a row that spans all that lies between will do.
	narrow.limits.times = &model.Span{First: both.First, Last: both.First}
	return narrow.Where("", func(row Row) bool { return row.Place().Start <= both.Last })
}

// Equal returns the rows in which a column has a value. For a task or a CPU it reads
// only the parts of the table that hold it, if the table is arranged that way.
func (t *Table) Equal(column int, value model.Value) *Table {
	name := t.Columns()[column].Name
	narrow := t.Where(fmt.Sprintf("%s is %s", name, t.Format().Text(t.Columns()[column], value)), func(row Row) bool {
		return Compare(row.Value(column), value) == 0
	})
	if value.Kind() == model.KindInt {
		narrow.limits = t.Around(column, value.Int()).limits
	}
	return narrow
}

// Around returns the rows in which a column is some number, and maybe others that are
// stored with them. It is for a caller that tests the rows itself.
func (t *Table) Around(column int, n int64) *Table {
	narrow := t.clone("")
	switch {
	case n < 0 || n != int64(model.PID(n)):
	case column == t.taskColumn():
		narrow.limits.selections = append(narrow.limits.selections, model.Selection{PIDs: []model.PID{model.PID(n)}})
	case column == t.cpuColumn():
		narrow.limits.selections = append(narrow.limits.selections, model.Selection{CPUs: []int{int(n)}})
	}
	return narrow
}

// taskColumn and cpuColumn return those that a selection goes by, or -1.
func (t *Table) taskColumn() int {
	if events, ok := t.rows.(*eventRows); ok && events.types != nil {
		return numberColumn(t.Columns(), "common_pid")
	}
	return numberColumn(t.Columns(), "pid")
}

func (t *Table) cpuColumn() int { return numberColumn(t.Columns(), "cpu") }

// numberColumn passes over a plugin's column that has the name but holds something else.
func numberColumn(columns []Column, name string) int {
	return slices.IndexFunc(columns, func(c Column) bool { return c.Name == name && c.Type == table.Int && !c.Dynamic })
}

func (t *Table) position(name string) int {
	return slices.IndexFunc(t.Columns(), func(c Column) bool { return c.Name == name })
}

// Search returns the rows that have some text in a column of text, in any case.
func (t *Table) Search(text string) *Table {
	return t.containing(text, bytes.ToLower)
}

func (t *Table) containing(text string, fold func([]byte) []byte) *Table {
	wanted := fold([]byte(text))
	return t.Where(fmt.Sprintf("a text has %q", text), func(row Row) bool {
		for i, c := range t.Columns() {
			if c.Dynamic || c.Type == table.Text && c.Name != streamColumn.Name {
				if value := row.Value(i); value.Kind() == model.KindText && bytes.Contains(fold(value.Bytes()), wanted) {
					return true
				}
			}
		}
		return false
	})
}

// Select returns the rows that all of some selections pick. A row must overlap a span, and is
// then taken whole. In a table that is not of events, the tasks are those of the pid
// column, the filter's fields are columns, and the text may be in any column.
//
// Parts of a selection that mean nothing for the table are left out. The second
// result says why for each, and so does [Table.Covers].
func (t *Table) Select(selections ...model.Selection) (narrow *Table, ignored []string) {
	for _, selection := range selections {
		var more []string
		t, more = t.selectOne(selection)
		ignored = append(ignored, more...)
	}
	return t, ignored
}

func (t *Table) selectOne(selection model.Selection) (narrow *Table, ignored []string) {
	narrow = t
	if span := selection.Span; span != nil && *span != model.AllTime() {
		if t.position("ts") < 0 {
			ignored = append(ignored, t.Name+" has no times")
		} else {
			narrow = narrow.overlapping(*span)
		}
	}
	selection.Span = nil
	if !t.IsOfEvents() {
		ignored = append(ignored, t.dropMeaningless(&selection)...)
		narrow = narrow.testColumns(selection)
	}
	narrow = narrow.clone("")
	if conditions := describeSelection(selection); len(conditions) > 0 {
		narrow.conditions = append(slices.Clip(narrow.conditions), conditions...)
		narrow.limits.selections = append(narrow.limits.selections, selection)
	}
	for _, why := range ignored {
		narrow.conditions = append(slices.Clip(narrow.conditions), "a selection is left out, as "+why)
	}
	return narrow, ignored
}

func (t *Table) overlapping(span model.Span) *Table {
	var ends []string
	if span.First != model.MinTime {
		ends = append(ends, "from "+t.catalog.Unit().Format(span.First))
	}
	if span.Last != model.MaxTime {
		ends = append(ends, "to "+t.catalog.Unit().Format(span.Last))
	}
	about := strings.Join(ends, " ")
	if t.position("dur") < 0 || t.IsOfEvents() {
		return t.Touching(span).clone(about)
	}
	// A row's end is the time just after it.
	return t.Touching(span).test("the whole of each row that overlaps the time "+about, func(at Row) func() bool {
		return func() bool {
			ts, dur := at.(cursor).times() //nolint:forcetypeassert // Tests are bound to cursors.
			return dur == 0 || ts+dur > int64(span.First)
		}
	})
}

func (t *Table) dropMeaningless(s *model.Selection) (ignored []string) {
	if len(s.Events) > 0 {
		s.Events, ignored = nil, append(ignored, "the rows of "+t.Name+" are not events")
	}
	if len(s.PIDs) > 0 && t.taskColumn() < 0 {
		s.PIDs, ignored = nil, append(ignored, t.Name+" has no column pid")
	}
	if len(s.CPUs) > 0 && t.cpuColumn() < 0 {
		s.CPUs, ignored = nil, append(ignored, t.Name+" has no column cpu")
	}
	if s.Filter != nil {
		if i := slices.IndexFunc(s.Filter.Fields(), func(name string) bool { return t.position(name) < 0 }); i >= 0 {
			s.Filter, ignored = nil, append(ignored, fmt.Sprintf("%s has no column %s", t.Name, model.Printable(s.Filter.Fields()[i])))
		}
	}
	return ignored
}

func (t *Table) testColumns(s model.Selection) *Table {
	if len(s.PIDs) > 0 {
		t = t.Where("", among(t.taskColumn(), s.PIDs))
	}
	if len(s.CPUs) > 0 {
		t = t.Where("", among(t.cpuColumn(), s.CPUs))
	}
	if s.Filter != nil {
		t = t.test("", t.filterTest(s.Filter))
	}
	if s.Text != "" {
		conditions := t.conditions
		t = t.containing(s.Text, func(value []byte) []byte { return value })
		t.conditions = conditions
	}
	return t
}

func among[Number int | model.PID](column int, list []Number) func(Row) bool {
	sorted := slices.Sorted(slices.Values(list))
	return func(row Row) bool {
		value := row.Value(column)
		_, found := slices.BinarySearch(sorted, Number(value.Int()))
		return found && value.Kind() != model.KindNone
	}
}

func describeSelection(s model.Selection) (conditions []string) {
	add := func(what string, items []string) {
		const maxItems = 8
		if len(items) > maxItems {
			items = append(items[:maxItems:maxItems], "…")
		}
		if len(items) > 0 {
			conditions = append(conditions, what+" "+model.Printable(strings.Join(items, ", ")))
		}
	}
	add("stream", s.Streams)
	add("CPU", decimals(s.CPUs))
	add("pid", decimals(s.PIDs))
	add("event", s.Events)
	if s.Filter != nil {
		add("where", []string{s.Filter.String()})
	}
	if s.Text != "" {
		conditions = append(conditions, fmt.Sprintf("the text has %q", s.Text))
	}
	return conditions
}

func decimals[Number int | model.PID](list []Number) (texts []string) {
	for _, n := range list {
		texts = append(texts, strconv.Itoa(int(n)))
	}
	return texts
}

// Covers says, in printable text, what the rows were narrowed by and what they are
// known to lack. It is "" for a whole table of a whole trace.
func (t *Table) Covers() string {
	facts := slices.Clip(t.conditions)
	if t.catalog.options.Filling && !t.IsOfEvents() {
		facts = append(facts, "still filling")
	}
	if losses := t.catalog.view.Totals().Losses; losses > 0 {
		facts = append(facts, "the trace lost events in "+describe.Count(losses, "place"))
	}
	return strings.Join(facts, "; ")
}
