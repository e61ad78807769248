package sqlpanel

import (
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/widgets/internal/gridview"
	"github.com/tracefin/tracefin/widgets/internal/panel"
)

// Schema lists the tables. A click on one shows its columns, and a click on a column types it.
type Schema struct {
	*gridview.Widget

	host   panel.Host
	insert func(word string)
	tables []*query.Table
	// open names the table whose columns show.
	open  string
	lines []schemaLine
}

type schemaLine struct {
	name, about string
	isTable     bool
}

func newSchema(host panel.Host, insert func(string)) *Schema {
	s := &Schema{host: host, insert: insert}
	s.Widget = gridview.New(host, s.explain)
	s.Bare, s.Opened = true, s.click
	s.Say("The tables follow once the trace has been analysed.")
	return s
}

func (s *Schema) set(catalog *query.Catalog) {
	if s.tables = nil; catalog != nil {
		s.tables = catalog.Tables()
	}
	s.list()
}

func (s *Schema) hasAnalyses() bool {
	return slices.ContainsFunc(s.tables, func(t *query.Table) bool { return !t.IsOfEvents() })
}

func (s *Schema) list() {
	list := gridview.List{Headings: make([]query.Column, 1)}
	add := func(mark string, line schemaLine) {
		s.lines, list.Rows = append(s.lines, line), append(list.Rows, []model.Value{query.Text(mark + line.name)})
	}
	s.lines = nil
	for _, t := range s.tables {
		if t.Name != s.open {
			add("+ ", schemaLine{t.Name, "a row is " + t.About, true})
			continue
		}
		add("− ", schemaLine{t.Name, "a row is " + t.About, true})
		for _, c := range t.Columns() {
			add("      ", schemaLine{c.Name, c.About + " (" + c.TypeName() + ")", false})
		}
	}
	s.Renew(list)
}

func (s *Schema) explain(line int) { s.host.Say(s.lines[line].name + ": " + s.lines[line].about) }

func (s *Schema) click(line int) {
	clicked := s.lines[line]
	if s.explain(line); !clicked.isTable {
		s.insert(clicked.name)
		return
	}
	if s.open == clicked.name {
		s.open = ""
	} else {
		s.open = clicked.name
	}
	s.list()
	s.Highlight(slices.Index(s.lines, clicked))
}
