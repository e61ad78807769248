package painter

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/state"
)

// Table says how a view's rows read as cells. Nothing changes it once in use.
type Table struct {
	View *stream.View
	// Groups gives each stream its name and colour.
	Groups  []Group
	Columns []state.Column
	Times   state.Times
	// Origin is the marker that times count from, if they do.
	Origin model.Time
	Wording
}

// Page is a run of a table's rows.
type Page struct {
	Table
	// First is the number of the first of Rows.
	First int64
	Rows  []stream.Row
	// before is the time of the row before them.
	before model.Time
	// decorated holds what the plugins make of each row.
	decorated []engine.Decorated
}

// Page reads up to n rows. It may decode blocks.
func (t Table) Page(first int64, n int) Page {
	page := Page{Table: t, First: first}
	if t.Times != state.SincePrevious || first == 0 {
		if page.Rows = t.View.Rows(first, n); len(page.Rows) > 0 {
			page.before = page.Rows[0].Time
		}
	} else if rows := t.View.Rows(first-1, n+1); len(rows) > 0 {
		page.before, page.Rows = rows[0].Time, rows[1:]
	}
	for i := range page.Rows {
		page.decorated = append(page.decorated, t.Decor.Decorate(&page.Rows[i]))
	}
	return page
}

// Setting returns what the user has made of a column.
func (t Table) Setting(name string) state.Column {
	if i := slices.IndexFunc(t.Columns, func(c state.Column) bool { return c.Name == name }); i >= 0 {
		return t.Columns[i]
	}
	return state.Column{Name: name}
}

// Shown returns the columns that show. The stream's does only if there are several.
func (t Table) Shown() []Column {
	columns := slices.DeleteFunc(Columns(), func(c Column) bool {
		return t.Setting(c.Name).Hidden || c.Name == StreamColumn && len(t.Groups) == 1
	})
	if i := slices.IndexFunc(columns, func(c Column) bool { return c.Name == TimeColumn }); i >= 0 {
		switch t.Times {
		case state.SinceMarkerA:
			columns[i].Title = "Time from A"
		case state.SinceMarkerB:
			columns[i].Title = "Time from B"
		case state.SincePrevious:
			columns[i].Title = "Since previous"
		}
	}
	return columns
}

func (t Table) groupOf(s *stream.Stream) Group {
	if i := slices.IndexFunc(t.Groups, func(g Group) bool { return g.Stream == s }); i >= 0 {
		return t.Groups[i]
	}
	return Group{}
}

// Cell returns the printable text of one of the page's rows in a column.
func (p *Page) Cell(i int, column *Column) string {
	row := &p.Rows[i]
	switch column.Name {
	case RowColumn:
		return humanize.Comma(p.First + int64(i))
	case StreamColumn:
		return p.groupOf(row.Stream).Name
	case TimeColumn:
		return p.time(i)
	case InfoColumn:
		return OneLine(string(p.appendDecorated(nil, row, p.decorated[i])))
	default:
		return string(model.AppendPrintable(nil, column.Text(nil, row)))
	}
}

func (p *Page) time(i int) string {
	row, origin := &p.Rows[i], p.Origin
	switch {
	case p.Times == state.Absolute:
		return FormatTime(row.Stream.Unit, row.Time)
	case p.Times == state.SincePrevious && i == 0:
		origin = p.before
	case p.Times == state.SincePrevious:
		origin = p.Rows[i-1].Time
	}
	text := FormatTime(row.Stream.Unit, row.Time-origin)
	if row.Time >= origin {
		text = "+" + text
	}
	return text
}

// Text returns the page's shown cells for pasting: a line a row, with tabs
// between cells, and numbers without the marks that group their digits.
func (p *Page) Text() string {
	var text strings.Builder
	columns := p.Shown()
	for i := range p.Rows {
		cells := make([]string, len(columns))
		for c := range columns {
			if cells[c] = p.Cell(i, &columns[c]); columns[c].number {
				cells[c] = strings.NewReplacer(" ", "", ",", "").Replace(cells[c])
			}
		}
		text.WriteString(strings.Join(cells, "\t") + "\n")
	}
	return text.String()
}

// OneLine returns an event's text as a printable line, with the lines of a
// stack or a message set apart.
func OneLine(text string) string {
	var lines []string
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\t", " "), "\n") {
		if lines != nil {
			line = strings.TrimSpace(line)
		}
		if line != "" {
			lines = append(lines, model.Printable(line))
		}
	}
	return strings.Join(lines, " ¶ ")
}
